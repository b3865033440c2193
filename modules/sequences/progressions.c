/* Tables of indices that go up in even steps: as constants, or as the ops that would make them. */
#include "sequences/patterns.h"

/* Steps that are looked through; and a bound on the numbers, so that no product of two wraps. */
enum { DEEPEST = 12, LARGEST = INT32_MAX };

static bool read_at(const tl_value *value, tl_progression *it, int depth);

static bool is_small(tl_dim number) { return number >= -LARGEST && number <= LARGEST; }

static bool read_constant(const tl_fact *table, tl_progression *it) {
  if (!table->size) return false;
  it->first = tl_item(table, 0);
  for (size_t i = 0; i < table->size; i++) {
    tl_dim item = tl_item(table, i);
    if (!is_small(item)) return false;
    int64_t expected = it->first;
    size_t rest = i;
    for (int axis = table->rank - 1; axis >= 0; axis--) {
      size_t length = (size_t)table->dims[axis];
      bool is_first_step = length > 1 && i == tl_extent(table, axis + 1, table->rank);
      if (is_first_step) it->steps[axis] = item - it->first;
      expected += (int64_t)(rest % length) * it->steps[axis];
      rest /= length;
    }
    if (item != expected) return false;
  }
  return true;
}

/* The same elements, with axes of length 1 put in or taken out. */
static bool read_reshaped(const tl_value *source, const tl_fact *output, tl_progression *it,
                          int depth) {
  const tl_fact *input = &source->fact;
  tl_progression given;
  if (!read_at(source, &given, depth)) return false;
  it->first = given.first;
  for (int axis = 0, from = 0;; axis++, from++) {
    while (axis < output->rank && output->dims[axis] == 1) axis++;
    while (from < input->rank && input->dims[from] == 1) from++;
    if (axis == output->rank || from == input->rank) {
      return axis == output->rank && from == input->rank;
    }
    if (output->dims[axis] != input->dims[from]) return false;
    it->steps[axis] = given.steps[from];
  }
}

/* A sum of two, or the product of one and a number. */
static bool read_arithmetic(const tl_step *step, tl_progression *it, int depth) {
  bool scales = tl_step_does(step, TL_PRIMITIVE_MUL);
  int rank = step->outputs[0]->fact.rank;
  for (int i = 0; i < 2; i++) {
    const tl_value *input = step->inputs[i];
    tl_dim factor = scales ? tl_only_item(step->inputs[!i]) : 1;
    tl_progression term;
    if (!is_small(factor)) continue;
    if (!read_at(input, &term, depth)) return false;
    it->first += term.first * factor;
    for (int axis = 0; axis < input->fact.rank; axis++) {
      it->steps[rank - input->fact.rank + axis] += term.steps[axis] * factor;
    }
    if (scales) return true;
  }
  return !scales;
}

/* TensorFlow's vectorized_map picks `length > 1 ? range(length) : 0`, which is the range. */
static bool read_selection(const tl_step *step, tl_progression *it, int depth) {
  const tl_value *condition = step->inputs[0];
  const tl_fact *range = &step->inputs[1]->fact;
  const tl_step *test = condition->producer;
  if (range->rank != 1 || step->outputs[0]->fact.rank != 1 || tl_only_item(step->inputs[2]) ||
      !read_at(step->inputs[1], it, depth) || it->first) {
    return false;
  }
  if (tl_is_constant_value(condition)) {
    return !condition->fact.rank && (tl_is_true(condition->tensor) || range->dims[0] == 1);
  }
  return tl_step_does(test, TL_PRIMITIVE_GREATER) && tl_only_item(test->inputs[1]) == 1 &&
         tl_only_item(test->inputs[0]) == range->dims[0];
}

/* Whether it is `i + (i < 0) * length`, with which ONNX's indices may count from the end. */
static bool wraps_negatives(const tl_step *sum) {
  const tl_step *product = sum->inputs[1]->producer;
  if (!tl_step_does(product, TL_PRIMITIVE_MUL)) return false;
  const tl_step *cast = product->inputs[0]->producer;
  const tl_step *test = tl_step_is(cast, "Cast") ? cast->inputs[0]->producer : NULL;
  return test && tl_step_does(test, TL_PRIMITIVE_LESS) && test->inputs[0] == sum->inputs[0] &&
         !tl_only_item(test->inputs[1]) &&
         tl_same_shape(&sum->inputs[0]->fact, &sum->outputs[0]->fact);
}

static bool is_never_negative(const tl_progression *it) {
  bool holds = it->first >= 0;
  for (int axis = 0; axis < TL_MAX_RANK; axis++) holds &= it->steps[axis] >= 0;
  return holds;
}

static bool read_step(const tl_step *step, tl_progression *it, int depth) {
  if (!step || !step->operation.def || step->num_outputs != 1) return false;
  tl_value *const *inputs = step->inputs;
  if (tl_step_is(step, "Range")) {
    *it = (tl_progression){tl_only_item(inputs[0]), {tl_only_item(inputs[2])}};
    return true;
  }
  bool keeps = step->operation.def->flags & TL_OP_SHARES
                   ? inputs[0]->fact.dtype == step->outputs[0]->fact.dtype
                   : tl_step_is(step, "Pack") && step->num_inputs == 1;
  if (keeps) return read_reshaped(inputs[0], &step->outputs[0]->fact, it, depth);
  if (tl_step_does(step, TL_PRIMITIVE_ADD) && wraps_negatives(step)) {
    return read_at(inputs[0], it, depth) && is_never_negative(it);
  }
  if (tl_step_does(step, TL_PRIMITIVE_ADD) || tl_step_does(step, TL_PRIMITIVE_MUL)) {
    return read_arithmetic(step, it, depth);
  }
  if (tl_step_is(step, "SelectV2")) return read_selection(step, it, depth);
  const tl_fact *table = tl_is_gather(step) ? &inputs[0]->fact : NULL;
  return table && table->rank == 1 && tl_same_shape(table, &inputs[1]->fact) &&
         read_at(inputs[1], it, depth) && !it->first && it->steps[0] == (table->dims[0] != 1) &&
         read_at(inputs[0], it, depth);
}

static bool read_at(const tl_value *value, tl_progression *it, int depth) {
  const tl_fact *fact = &value->fact;
  *it = (tl_progression){0};
  if (depth == DEEPEST || !tl_dtype_in(fact->dtype, TL_INDICES) || !tl_same_shape(fact, fact)) {
    return false;
  }
  bool known = fact->data ? read_constant(fact, it) : read_step(value->producer, it, depth + 1);
  for (int axis = 0; known && axis < fact->rank; axis++) {
    if (fact->dims[axis] == 1) it->steps[axis] = 0;
    known = is_small(it->steps[axis]);
  }
  return known && is_small(it->first);
}

bool tl_read_progression(const tl_value *value, tl_progression *progression) {
  return read_at(value, progression, 0);
}

bool tl_counts_up_to(const tl_value *value, tl_dim length) {
  tl_progression it;
  if (value->fact.rank != 1 || value->fact.dims[0] != length) return false;
  return !length || (read_at(value, &it, 0) && !it.first && it.steps[0] == (length != 1));
}
