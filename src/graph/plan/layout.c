#include "graph/plan/layout.h"

#include <string.h>

#include "graph/control.h"
#include "graph/plan/builder.h"

static unsigned flags_of(const tl_step *step) {
  return step->operation.def ? step->operation.def->flags : 0;
}

static bool has_size(const tl_fact *fact) {
  return fact->dtype && tl_has_shape(fact) && tl_fact_size(NULL, fact) <= TL_LARGEST_DIM;
}

/* A rule checks axes, bounds and the like only where it sees their values. Elementwise ops, which
 * work in place or give bools, have none; lists check for themselves. */
static bool rule_needs_values(const tl_step *step) {
  if (flags_of(step) & TL_OP_IN_PLACE || tl_list_kind_of(step->operation.def)) return false;
  bool compares = step->num_outputs == 1 && step->outputs[0]->fact.dtype == TL_BOOL &&
                  !step->operation.types[1] && step->operation.types[0] != TL_BOOL;
  for (int i = 0; !compares && i < step->num_inputs; i++) {
    const tl_fact *fact = &step->inputs[i]->fact;
    if (fact->data) continue;
    if (!tl_dtype_in(fact->dtype, TL_FLOATS) || tl_fact_size(NULL, fact) <= 2) return true;
  }
  return false;
}

static void classify(tl_step *step) {
  bool lists = tl_list_kind_of(step->operation.def);
  bool shaped = !step->rejected && (lists || !(flags_of(step) & TL_OP_SIZED_BY_DATA));
  for (int i = 0; i < step->num_inputs; i++) shaped &= has_size(&step->inputs[i]->fact);
  for (int i = 0; i < step->num_outputs; i++) shaped &= has_size(&step->outputs[i]->fact);
  step->shaped = shaped;
  step->rechecks = shaped && step->kind == TL_STEP_OP && rule_needs_values(step);
  for (int i = 0; i < step->num_outputs; i++) {
    tl_value *output = step->outputs[i];
    tl_fact *fact = &output->fact;
    bool sized = step->kind == TL_STEP_OP ? shaped : has_size(fact);
    if (sized) fact->size = (size_t)tl_fact_size(NULL, fact);
    bool plain = tl_dtype_in(fact->dtype, TL_PLAIN) && !(flags_of(step) & TL_OP_OWNS_OUTPUTS);
    output->home = !sized || !plain                ? TL_IN_HEAP
                   : flags_of(step) & TL_OP_SHARES ? TL_VIEW
                                                   : TL_IN_ARENA;
  }
}

/* A value that is held by reference needs a tensor of its own, and so does all that it shares. */
static void move_to_heap(tl_value *value) {
  while (value->home == TL_VIEW) {
    value->home = TL_IN_HEAP;
    value = value->producer->inputs[0];
  }
  if (value->home == TL_IN_ARENA) value->home = TL_IN_HEAP;
}

/* Where a value gets its contents; for a variable, anew on every iteration. */
static int birth_of(const tl_value *value) {
  return (value->update ? value->update->place.loop : value->producer)->position;
}

static void note_use(tl_value *value, tl_step *user) {
  value = value->root;
  if (!value->producer) return;
  /* What comes from outside a loop must last through all of its iterations. */
  for (tl_step *loop = user->place.loop; loop && loop->position > birth_of(value);) {
    user = loop->repeat;
    loop = loop->place.loop;
  }
  if (!value->last_use || user->position > value->last_use->position) value->last_use = user;
}

static void find_lifetimes(tl_program *program) {
  TL_FOR_EACH_STEP(program, step) {
    if (step->place.guard) note_use(step->place.guard, step);
    for (int i = 0; i < step->num_inputs; i++) note_use(step->inputs[i], step);
    for (int i = 0; i < step->num_outputs; i++) {
      tl_value *output = step->outputs[i];
      if (output->home == TL_VIEW) output->root = step->inputs[i]->root;
      bool stays = output->update && output->home == TL_IN_ARENA;
      output->last_use = stays ? output->update->place.loop->repeat : step;
    }
  }
  for (int i = 0; i < program->num_fetches; i++) program->fetches[i]->last_use = NULL;
}

/* The gaps in the arena, in order of address. A gap that does not fit in the list is given up,
 * which keeps placing a value O(1). */
enum { MOST_GAPS = 64 };

typedef struct gap {
  uint64_t start;
  uint64_t end;
} gap;

typedef struct space {
  gap gaps[MOST_GAPS];
  int count;
  uint64_t top;
} space;

/* Whole cache lines. */
static uint64_t room_for(const tl_value *value) {
  uint64_t bytes = (uint64_t)value->fact.size * tl_width(value->fact.dtype);
  return (TL_MAX(bytes, 1) + TL_CACHE_LINE - 1) & ~(uint64_t)(TL_CACHE_LINE - 1);
}

static void remove_gap(space *arena, gap *which) {
  arena->count--;
  memmove(which, which + 1, (size_t)(arena->gaps + arena->count - which) * sizeof *which);
}

/* The smallest gap that fits, or else the end of the arena. */
static uint64_t take(space *arena, uint64_t bytes) {
  gap *best = NULL;
  for (gap *it = arena->gaps; it < arena->gaps + arena->count; it++) {
    uint64_t size = it->end - it->start;
    if (size >= bytes ? !best || size < best->end - best->start : !best && it->end == arena->top) {
      best = it;
    }
  }
  uint64_t start = best ? best->start : arena->top;
  arena->top = TL_MAX(arena->top, start + bytes);
  if (best) best->start += bytes;
  if (best && best->start >= best->end) remove_gap(arena, best);
  return start;
}

static void give_back(space *arena, gap freed) {
  gap *it = arena->gaps;
  while (it < arena->gaps + arena->count && it->end < freed.start) it++;
  while (it < arena->gaps + arena->count && it->start <= freed.end) {
    freed = (gap){TL_MIN(freed.start, it->start), TL_MAX(freed.end, it->end)};
    remove_gap(arena, it);
  }
  if (arena->count == MOST_GAPS) return;
  memmove(it + 1, it, (size_t)(arena->gaps + arena->count++ - it) * sizeof *it);
  *it = freed;
}

/* An input that ends here, and that output 0 may be written over. */
static tl_value *reusable_input(const tl_step *step) {
  const tl_fact *output = &step->outputs[0]->fact;
  for (int i = 0; flags_of(step) & TL_OP_IN_PLACE && i < step->num_inputs; i++) {
    const tl_value *input = step->inputs[i];
    if (input->root->home == TL_IN_ARENA && input->root->last_use == step &&
        tl_same_shape(&input->fact, output) &&
        tl_width(input->fact.dtype) == tl_width(output->dtype)) {
      return input->root;
    }
  }
  return NULL;
}

static uint64_t place_values(tl_program *program) {
  space arena = {.count = 0};
  TL_FOR_EACH_STEP(program, step) {
    tl_value *reused = NULL;
    for (int i = 0; i < step->num_outputs; i++) {
      tl_value *output = step->outputs[i];
      if (output->home == TL_IN_ARENA) {
        if (!i) reused = reusable_input(step);
        output->offset = !i && reused ? reused->offset : (size_t)take(&arena, room_for(output));
      }
      if (output->home == TL_VIEW || !output->last_use) continue;
      output->next = output->last_use->ending;
      output->last_use->ending = output;
    }
    /* Only what a run must release stays in the list. */
    for (tl_value **link = &step->ending; *link;) {
      tl_value *value = *link;
      if (value->home == TL_IN_HEAP) {
        link = &value->next;
        continue;
      }
      if (value != reused) give_back(&arena, (gap){value->offset, value->offset + room_for(value)});
      *link = value->next;
    }
  }
  return arena.top;
}

uint64_t tl_lay_out(tl_program *program) {
  int position = 0;
  TL_FOR_EACH_STEP(program, step) {
    step->position = position++;
    classify(step);
  }
  TL_FOR_EACH_STEP(program, step) {
    bool refers = flags_of(step) & (TL_OP_SHARES | TL_OP_OWNS_OUTPUTS);
    if (refers && step->num_inputs && step->outputs[0]->home == TL_IN_HEAP) {
      move_to_heap(step->inputs[0]);
    }
    /* A list keeps the rows that it is made from. */
    if (tl_step_is(step, "TensorListFromTensor")) move_to_heap(step->inputs[0]);
    if (tl_step_is(step, "TensorArrayScatterV3")) move_to_heap(step->inputs[2]);
  }
  for (int i = 0; i < program->num_fetches; i++) move_to_heap(program->fetches[i]);
  find_lifetimes(program);
  return place_values(program);
}
