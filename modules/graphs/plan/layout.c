#include "graphs/plan/layout.h"

#include "graphs/graph/control.h"
#include "graphs/plan/builder.h"

static unsigned flags_of(const tl_step *step) {
  return step->operation.def ? step->operation.def->flags : 0;
}

/* Sets `size`, if it is known. */
static bool has_size(tl_fact *fact) {
  tl_dim size = tl_constant_size(fact);
  fact->size = (size_t)size;
  return fact->dtype && size <= TL_LARGEST_DIM;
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
    if (!tl_dtype_in(fact->dtype, TL_FLOATS) || fact->size <= 2) return true;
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
  for (int i = 0; i < program->request.num_fetches; i++) program->fetches[i]->last_use = NULL;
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

/* Values are placed this many at a time, in the order that they are made, and more than
 * MOST_SURVIVORS from earlier batches are not searched for gaps. So time is linear. */
enum { BATCH = 256, MOST_SURVIVORS = 1024 };

/* Below this many bytes of arena a step, a second layout would cost as much as a run. */
enum { WORTH_A_SECOND_TRY = 4096 };

/* Each leaves gaps in some graphs that the other does not. */
typedef enum strategy {
  /* The largest values are placed first, each as low as it can lie. */
  LARGEST_LOWEST,
  /* Those that take the most room for the longest are placed first, each at the bottom or else at
   * the top if it can be, which leaves the room between them in one piece. */
  LASTING_AT_THE_ENDS,
} strategy;

typedef struct space {
  strategy by;
  tl_value *waiting; /* the most urgent first */
  tl_value *placed;  /* the lowest first */
  uint64_t floor;    /* what is below is never used again */
  uint64_t top;
} space;

/* Whole cache lines. */
static uint64_t room_for(const tl_value *value) {
  uint64_t bytes = (uint64_t)value->fact.size * tl_width(value->fact.dtype);
  return (TL_MAX(bytes, 1) + TL_CACHE_LINE - 1) & ~(uint64_t)(TL_CACHE_LINE - 1);
}

static void insert(tl_value **link, tl_value *value) {
  value->next = *link;
  *link = value;
}

/* The lowest place from `start` on that no value has at the same time. */
static uint64_t first_gap(const space *arena, const tl_value *value, uint64_t start) {
  uint64_t bytes = room_for(value);
  for (tl_value *it = arena->placed; it && it->offset < start + bytes; it = it->next) {
    if (it->producer->position <= value->last_use->position &&
        value->producer->position <= it->last_use->position) {
      start = TL_MAX(start, it->offset + room_for(it));
    }
  }
  return start;
}

static void place(space *arena, tl_value *value) {
  uint64_t bytes = room_for(value);
  uint64_t start = first_gap(arena, value, arena->floor);
  uint64_t highest = arena->top - bytes;
  if (arena->by == LASTING_AT_THE_ENDS && start && start + bytes < arena->top &&
      first_gap(arena, value, highest) == highest)
    start = highest;
  /* An arena whose offsets do not fit is refused. */
  value->offset = (size_t)start;
  arena->top = TL_MAX(arena->top, start + bytes);
  tl_value **link = &arena->placed;
  while (*link && (*link)->offset < start) link = &(*link)->next;
  insert(link, value);
}

/* Places the waiting values, and forgets those that end before `position`. */
static void place_batch(space *arena, int position) {
  while (arena->waiting) {
    tl_value *value = arena->waiting;
    arena->waiting = value->next;
    place(arena, value);
  }
  int survivors = 0;
  for (tl_value **link = &arena->placed; *link;) {
    if ((*link)->last_use->position < position) {
      *link = (*link)->next;
    } else {
      link = &(*link)->next;
      survivors++;
    }
  }
  if (survivors > MOST_SURVIVORS) {
    arena->placed = NULL;
    arena->floor = arena->top;
  }
}

static uint64_t urgency_of(const tl_value *value, strategy by) {
  int steps = by == LARGEST_LOWEST ? 1 : value->last_use->position - value->producer->position + 1;
  return room_for(value) * (uint32_t)steps;
}

static uint64_t place_values(tl_program *program, strategy by) {
  space arena = {by};
  int count = 0;
  TL_FOR_EACH_STEP(program, step) {
    for (int i = 0; i < step->num_outputs; i++) {
      tl_value *output = step->outputs[i];
      if (output->home != TL_IN_ARENA || output->root != output) continue;
      uint64_t urgency = urgency_of(output, by);
      tl_value **link = &arena.waiting;
      while (*link && urgency_of(*link, by) >= urgency) link = &(*link)->next;
      insert(link, output);
      if (++count % BATCH == 0) place_batch(&arena, step->position);
    }
  }
  place_batch(&arena, 0);
  return arena.top;
}

/* An output that is written over an input takes that one's root, and makes it last longer. */
static void settle_roots(tl_program *program) {
  TL_FOR_EACH_STEP(program, step) {
    for (int i = 0; i < step->num_outputs; i++) {
      tl_value *output = step->outputs[i];
      tl_value *reused = !i && output->home == TL_IN_ARENA ? reusable_input(step) : NULL;
      if (reused) reused->last_use = output->last_use;
      output->root = reused ? reused : output->root->root;
      if (output->home == TL_IN_HEAP && output->last_use) insert(&output->last_use->ending, output);
    }
  }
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
    tl_list_kind kind = tl_list_kind_of(step->operation.def);
    if (kind == TL_LIST_FROM_TENSOR || kind == TL_ARRAY_SCATTER) {
      move_to_heap(step->inputs[kind == TL_ARRAY_SCATTER ? 2 : 0]);
    }
  }
  for (int i = 0; i < program->request.num_fetches; i++) move_to_heap(program->fetches[i]);
  find_lifetimes(program);
  settle_roots(program);
  uint64_t bytes = place_values(program, LARGEST_LOWEST);
  if (bytes / WORTH_A_SECOND_TRY <= (uint64_t)position) return bytes;
  uint64_t other = place_values(program, LASTING_AT_THE_ENDS);
  return other <= bytes ? other : place_values(program, LARGEST_LOWEST);
}
