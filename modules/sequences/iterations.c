#include "sequences/iterations.h"

/* Steps that are looked through; and a bound on the numbers, so that no product of two wraps. */
enum { DEEPEST = 10, LARGEST = INT32_MAX };

static bool linear_at(const tl_added_loop *loop, const tl_value *value, size_t index, tl_linear *it,
                      int depth);

bool tl_is_in_loop(const tl_added_loop *loop, const tl_value *value) {
  const tl_step *step = value->update ? value->update : value->producer;
  while (step && step != loop->step) step = step->place.loop;
  return step;
}

/* The loop copies a value that an update could overwrite. */
tl_value *tl_next_value(const tl_added_loop *loop, int variable) {
  tl_value *next = loop->current[variable]->update->inputs[0];
  const tl_step *step = next->producer;
  bool copied = step && step->kind == TL_STEP_CHOOSE && step->num_inputs == 1 &&
                step->place.guard == loop->branch->outputs[1] && !next->update;
  return copied ? step->inputs[0] : next;
}

/* A variable that starts at a constant, and to which the body adds one. */
static bool read_counter(const tl_added_loop *loop, const tl_value *value, tl_linear *it) {
  for (int i = 0; i < loop->count; i++) {
    if (loop->current[i] != value) continue;
    const tl_step *sum = tl_next_value(loop, i)->producer;
    if (value->fact.rank || !tl_step_does(sum, TL_PRIMITIVE_ADD)) return false;
    int own = sum->inputs[1] == value;
    *it = (tl_linear){tl_only_item(sum->inputs[!own]), tl_only_item(loop->initial[i])};
    return sum->inputs[own] == value;
  }
  return false;
}

static bool is_masked(const tl_step *slice, const char *mask, size_t entry) {
  return tl_step_integer(slice, mask) >> entry & 1;
}

/* A StridedSlice with one index, whose other entries take their axes whole. */
static bool read_slice(const tl_added_loop *loop, const tl_step *step, tl_row_read *read,
                       int depth) {
  const tl_fact *strides = &step->inputs[3]->fact;
  if (!strides->data || strides->size > TL_MAX_RANK || tl_step_integer(step, "new_axis_mask")) {
    return false;
  }
  int indices = 0;
  bool from_end = false;
  for (size_t entry = 0; entry < strides->size; entry++) {
    if (is_masked(step, "ellipsis_mask", entry)) {
      from_end = true;
    } else if (is_masked(step, "shrink_axis_mask", entry)) {
      indices++;
      read->axis = (int)entry + (from_end ? read->source->fact.rank - (int)strides->size : 0);
      if (!linear_at(loop, step->inputs[1], entry, &read->index, depth)) return false;
    } else if (tl_item(strides, entry) != 1) {
      return false;
    }
  }
  return indices == 1;
}

static bool row_at(const tl_added_loop *loop, const tl_step *step, tl_row_read *read, int depth) {
  if (!step || step->num_inputs < 2 || tl_is_in_loop(loop, step->inputs[0])) return false;
  tl_value *const *inputs = step->inputs;
  *read = (tl_row_read){inputs[0]};
  if (tl_step_is(step, "StridedSlice")) {
    if (!read_slice(loop, step, read, depth)) return false;
  } else {
    if (tl_list_step(step) == TL_LIST_GET) {
      read->source = tl_rows_in_list(inputs[0]);
    } else if (tl_list_step(step) == TL_ARRAY_READ) {
      read->source = tl_rows_in_array(inputs[0], inputs[2]);
    } else if (tl_is_gather(step)) {
      read->axis = tl_gather_axis(step);
    } else {
      return false;
    }
    if (inputs[1]->fact.rank || !linear_at(loop, inputs[1], 0, &read->index, depth)) return false;
  }
  if (!read->source || read->axis < 0 || read->axis >= read->source->fact.rank) return false;
  tl_fact row = read->source->fact;
  row.rank--;
  for (int axis = read->axis; axis < row.rank; axis++) row.dims[axis] = row.dims[axis + 1];
  const tl_fact *output = &step->outputs[0]->fact;
  return output->dtype == row.dtype && tl_same_shape(output, &row);
}

bool tl_read_row(const tl_added_loop *loop, const tl_step *step, tl_row_read *read) {
  return row_at(loop, step, read, 0);
}

/* A row of a table of indices. */
static bool read_lookup(const tl_added_loop *loop, const tl_step *step, size_t index, tl_linear *it,
                        int depth) {
  tl_row_read read;
  tl_progression table;
  if (!row_at(loop, step, &read, depth) || read.axis || read.source->fact.rank > 2 ||
      read.index.rate != 1 || read.index.offset ||
      read.source->fact.dims[0] != tl_count_iterations(loop) ||
      !tl_read_progression(read.source, &table)) {
    return false;
  }
  /* With one iteration, any rate is right. */
  *it = (tl_linear){read.source->fact.dims[0] == 1 ? 1 : table.steps[0],
                    table.first + (int64_t)index * table.steps[1]};
  return true;
}

/* The index in an operand of an elementwise step, whose result is at most a vector. */
static size_t index_in(const tl_value *operand, size_t index) {
  return tl_constant_size(&operand->fact) == 1 ? 0 : index;
}

/* A Maximum or a Minimum with a bound that no iteration passes. */
static bool read_clamp(const tl_added_loop *loop, const tl_step *step, size_t index, tl_linear *it,
                       int depth) {
  const tl_value *bound = step->inputs[1];
  if (!linear_at(loop, step->inputs[0], index_in(step->inputs[0], index), it, depth) ||
      it->rate < 0 || it->rate > 1) {
    return false;
  }
  tl_dim limit = tl_item(&bound->fact, index_in(bound, index));
  if (limit == TL_UNKNOWN) return false;
  if (tl_step_does(step, TL_PRIMITIVE_MAXIMUM)) return limit <= it->offset;
  if (limit == INT32_MAX && bound->fact.dtype == TL_INT32) return true;
  tl_dim last = it->rate ? tl_dim_add(tl_count_iterations(loop), it->offset - 1) : it->offset;
  tl_dim room = tl_dim_sub(limit, last);
  return tl_is_constant(room) && room >= 0;
}

static bool read_step(const tl_added_loop *loop, const tl_step *step, size_t index, tl_linear *it,
                      int depth) {
  tl_value *const *inputs = step->inputs;
  if (tl_step_is(step, "Pack") && !inputs[0]->fact.rank) {
    return linear_at(loop, inputs[index], 0, it, depth);
  }
  if (tl_step_is(step, "ConcatV2") && step->outputs[0]->fact.rank == 1) {
    for (int i = 0; i < step->num_inputs - 1; i++) {
      tl_dim size = tl_constant_size(&inputs[i]->fact);
      if (size < 0) break;
      if ((tl_dim)index < size) return linear_at(loop, inputs[i], index, it, depth);
      index -= (size_t)size;
    }
    return false;
  }
  const tl_fact *output = &step->outputs[0]->fact;
  bool widens = tl_step_is(step, "Cast") &&
                (output->dtype == TL_INT64 || output->dtype == inputs[0]->fact.dtype);
  if (widens || tl_step_is(step, "Reshape") || tl_role_of(step) == TL_ROLE_INSERT_AXIS) {
    return linear_at(loop, inputs[0], index, it, depth);
  }
  if (tl_step_does(step, TL_PRIMITIVE_MAXIMUM) || tl_step_does(step, TL_PRIMITIVE_MINIMUM)) {
    return output->rank <= 1 && read_clamp(loop, step, index, it, depth);
  }
  bool subtracts = tl_step_does(step, TL_PRIMITIVE_SUB);
  if (!subtracts && !tl_step_does(step, TL_PRIMITIVE_ADD)) {
    return read_lookup(loop, step, index, it, depth);
  }
  tl_linear other;
  if (output->rank > 1 || !linear_at(loop, inputs[0], index_in(inputs[0], index), it, depth) ||
      !linear_at(loop, inputs[1], index_in(inputs[1], index), &other, depth)) {
    return false;
  }
  it->rate += subtracts ? -other.rate : other.rate;
  it->offset += subtracts ? -other.offset : other.offset;
  return true;
}

static bool linear_at(const tl_added_loop *loop, const tl_value *value, size_t index, tl_linear *it,
                      int depth) {
  const tl_fact *fact = &value->fact;
  tl_dim size = tl_constant_size(fact);
  if (depth == DEEPEST || !tl_dtype_in(fact->dtype, TL_INDICES) || size > TL_SMALL_VALUE ||
      (tl_dim)index >= size) {
    return false;
  }
  *it = (tl_linear){0, tl_item(fact, index)};
  bool known = !tl_is_in_loop(loop, value) ||
               (value->update ? read_counter(loop, value, it)
                              : read_step(loop, value->producer, index, it, depth + 1));
  return known && it->rate >= -LARGEST && it->rate <= LARGEST && it->offset >= -LARGEST &&
         it->offset <= LARGEST;
}

bool tl_read_linear(const tl_added_loop *loop, const tl_value *value, size_t index,
                    tl_linear *linear) {
  return linear_at(loop, value, index, linear, 0);
}

/* TL_DIM_LIMIT for a condition that always holds. */
static tl_dim count_while(const tl_added_loop *loop, const tl_value *condition, int depth) {
  const tl_step *test = condition->producer;
  if (condition->fact.rank || depth == DEEPEST) return TL_UNKNOWN;
  if (tl_is_constant_value(condition)) return tl_is_true(condition->tensor) ? TL_DIM_LIMIT : 0;
  if (tl_step_is(test, "LogicalAnd")) {
    tl_dim a = count_while(loop, test->inputs[0], depth + 1);
    tl_dim b = count_while(loop, test->inputs[1], depth + 1);
    if (a == TL_DIM_LIMIT || b == TL_DIM_LIMIT) return a == TL_DIM_LIMIT ? b : a;
    tl_dim longer = tl_dim_sub(a, b);
    return !tl_is_constant(longer) ? TL_UNKNOWN : longer > 0 ? b : a;
  }
  bool flipped = tl_step_does(test, TL_PRIMITIVE_GREATER);
  if (!flipped && !tl_step_does(test, TL_PRIMITIVE_LESS)) return TL_UNKNOWN;
  const tl_value *counter = test->inputs[flipped];
  const tl_value *bound = test->inputs[!flipped];
  tl_linear count;
  if (tl_is_in_loop(loop, bound) || !tl_is_in_loop(loop, counter) ||
      !read_counter(loop, counter, &count) || count.rate != 1) {
    return TL_UNKNOWN;
  }
  return tl_dim_sub(tl_only_item(bound), count.offset);
}

tl_dim tl_count_iterations(const tl_added_loop *loop) {
  return count_while(loop, loop->branch->inputs[0], 0);
}
