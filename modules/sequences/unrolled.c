/* Where it knows the length, Keras spells TimeDistributed as a copy of the layer for each row, and
 * a Pack of their results. That is a scan with no states. */
#include <string.h>

#include "base/scratch.h"
#include "sequences/patterns.h"
#include "sequences/rewrites.h"

enum { MOST_STEPS = 256, MOST_ARGUMENTS = 16 };

/* A step of the first copy, and the same step of the copy that is being compared or made. */
typedef struct pair {
  const tl_step *first;
  const tl_step *other;
  tl_value **made;
} pair;

typedef struct unrolling {
  tl_builder *builder;
  const tl_step *pack;
  tl_value *rows;
  int index; /* of the copy */
  pair *pairs;
  int count;
} unrolling;

/* The tensor of which the value is row `index`, or NULL. */
static tl_value *row_source(const tl_value *value, int index) {
  const tl_step *step = value->producer;
  if (tl_step_is(step, "Unpack")) {
    bool is_row = !tl_step_integer(step, "axis") && index < step->num_outputs;
    return is_row && step->outputs[index] == value ? step->inputs[0] : NULL;
  }
  bool is_row = tl_step_is(step, "StridedSlice") && tl_only_item(step->inputs[1]) == index &&
                tl_step_integer(step, "shrink_axis_mask") == 1 &&
                !tl_step_integer(step, "ellipsis_mask") && !tl_step_integer(step, "new_axis_mask");
  return is_row ? step->inputs[0] : NULL;
}

static pair *pair_of(const unrolling *it, const tl_step *first) {
  for (int i = 0; i < it->count; i++) {
    if (it->pairs[i].first == first) return &it->pairs[i];
  }
  return NULL;
}

static int output_index(const tl_value *value) {
  int index = 0;
  while (value->producer->outputs[index] != value) index++;
  return index;
}

/* Whether `other` is to its row what `first` is to row 0. */
static bool matches(unrolling *it, const tl_value *first, const tl_value *other) {
  if (tl_is_constant_value(first) || tl_is_constant_value(other)) {
    return first->home == other->home && tl_same_tensor(first->tensor, other->tensor);
  }
  tl_value *rows = row_source(first, 0);
  if (rows && rows == row_source(other, it->index) && (!it->rows || it->rows == rows)) {
    it->rows = rows;
    return true;
  }
  const tl_step *a = first->producer;
  const tl_step *b = other->producer;
  if (!a || !b || a == b || a->kind != TL_STEP_OP || !a->operation.def || a->rejected ||
      a->operation.def->flags & TL_OP_IMPURE || a->num_inputs != b->num_inputs ||
      a->num_inputs > MOST_ARGUMENTS || output_index(first) != output_index(other)) {
    return false;
  }
  const pair *known = pair_of(it, a);
  if (known) return known->other == b;
  if (it->count == MOST_STEPS || !tl_same_operation(&a->operation, &b->operation)) return false;
  it->pairs[it->count++] = (pair){a, b};
  for (int i = 0; i < a->num_inputs; i++) {
    if (!matches(it, a->inputs[i], b->inputs[i])) return false;
  }
  return true;
}

/* Adds the steps of the first copy again, on `row`. NULL on failure. */
static tl_value *copy(const unrolling *it, tl_value *value, tl_value *row) {
  if (tl_is_constant_value(value)) return value;
  const tl_step *step = value->producer;
  pair *own = pair_of(it, step);
  if (!own) return row;
  if (!own->made) {
    tl_value *inputs[MOST_ARGUMENTS];
    for (int i = 0; i < step->num_inputs; i++) {
      inputs[i] = copy(it, step->inputs[i], row);
      if (!inputs[i]) return NULL;
    }
    own->made = tl_builder_alloc(it->builder, step->num_outputs, sizeof(tl_value *));
    it->builder->here.node = step->place.node;
    if (!own->made || tl_emit(it->builder, &step->operation, step->num_inputs, inputs,
                              step->num_outputs, own->made) != TL_OK) {
      return NULL;
    }
  }
  return own->made[output_index(value)];
}

static tl_code add_body(void *source, tl_value *const *parameters, tl_wire *results) {
  const unrolling *it = source;
  results[0] = (tl_wire){copy(it, it->pack->inputs[0], parameters[0])};
  return results[0].value ? TL_OK : TL_RESOURCE_EXHAUSTED;
}

tl_code tl_find_unrolled_map(tl_builder *builder, const tl_step *step, tl_value **better) {
  int rank = step->outputs[0]->fact.rank;
  if (step->num_inputs < 2 || rank < 2) return TL_OK;
  unrolling it = {builder, step, .pairs = tl_scratch(builder->env, MOST_STEPS * sizeof(pair))};
  TL_TRY_ALLOC(it.pairs);
  for (it.index = 1; it.index < step->num_inputs; it.index++) {
    it.count = 0;
    if (!matches(&it, step->inputs[0], step->inputs[it.index])) return TL_OK;
  }
  if (!it.rows || it.rows->fact.rank < 1 || it.rows->fact.dims[0] != step->num_inputs) return TL_OK;
  tl_value *stack;
  TL_TRY(tl_lower_scan(builder, (tl_scan_counts){1, 0, 1}, &it.rows, &(tl_value *){NULL}, add_body,
                       &it, true, &stack));
  *better = tl_move_axis(builder, stack, 0, (int)(tl_step_integer(step, "axis") + rank) % rank);
  return *better ? TL_OK : TL_RESOURCE_EXHAUSTED;
}
