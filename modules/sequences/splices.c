#include "sequences/splices.h"

static bool joins_rows(const tl_step *step) {
  return tl_step_is(step, "ConcatV2") && !tl_only_item(step->inputs[step->num_inputs - 1]);
}

static tl_value *element_of(tl_value *row) {
  const tl_step *step = row->producer;
  if (!tl_step_is(step, "Reshape") && !tl_step_is(step, "ExpandDims")) return row;
  tl_fact element = row->fact;
  element.rank--;
  for (int axis = 0; axis < element.rank; axis++) element.dims[axis] = element.dims[axis + 1];
  return tl_same_shape(&element, &step->inputs[0]->fact) ? step->inputs[0] : row;
}

static bool is_one_row(const tl_fact *fact) { return fact->rank > 0 && fact->dims[0] == 1; }

static bool is_always(tl_linear linear, int64_t number) {
  return !linear.rate && linear.offset == number;
}

/* A Slice of whole rows. */
static bool read_span(const tl_added_loop *loop, const tl_step *step, const tl_value *rows,
                      tl_linear *begin, tl_linear *size) {
  if (!tl_step_is(step, "Slice") || step->inputs[0] != rows) return false;
  for (int axis = rows->fact.rank - 1; axis >= 0; axis--) {
    if (!tl_read_linear(loop, step->inputs[1], (size_t)axis, begin) ||
        !tl_read_linear(loop, step->inputs[2], (size_t)axis, size)) {
      return false;
    }
    if (!axis) return true;
    if (!is_always(*begin, 0) || !is_always(*size, -1)) return false;
  }
  return false;
}

static bool is_next(tl_linear next, tl_linear index) {
  return next.rate == index.rate && next.offset == index.offset + 1;
}

static bool read_update(const tl_added_loop *loop, const tl_step *step, const tl_value *rows,
                        tl_splice *splice) {
  static const char *const MASKS[] = {"begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask",
                                      "shrink_axis_mask"};
  enum { ROWS, BEGIN, END, STRIDES, ROW };
  tl_value *const *inputs = step->inputs;
  const tl_fact *row = &inputs[ROW]->fact;
  if (inputs[ROWS] != rows || !is_one_row(row)) return false;
  for (size_t i = 0; i < TL_COUNT_OF(MASKS); i++) {
    if (tl_step_integer(step, MASKS[i])) return false;
  }
  *splice = (tl_splice){.row = inputs[ROW], .element = element_of(inputs[ROW])};
  for (int axis = 0; axis < row->rank; axis++) {
    tl_linear begin;
    tl_linear end;
    tl_linear stride;
    if (!tl_read_linear(loop, inputs[BEGIN], (size_t)axis, &begin) ||
        !tl_read_linear(loop, inputs[END], (size_t)axis, &end) ||
        !tl_read_linear(loop, inputs[STRIDES], (size_t)axis, &stride) || !is_always(stride, 1) ||
        !(axis ? is_always(begin, 0) && is_always(end, row->dims[axis]) : is_next(end, begin))) {
      return false;
    }
    if (!axis) splice->index = begin;
  }
  return true;
}

bool tl_read_splice(const tl_added_loop *loop, const tl_step *step, const tl_value *rows,
                    tl_splice *splice) {
  if (tl_step_is(step, "TensorStridedSliceUpdate")) return read_update(loop, step, rows, splice);
  if (!joins_rows(step) || step->num_inputs != 4 || !is_one_row(&step->inputs[1]->fact)) {
    return false;
  }
  tl_value *const *parts = step->inputs;
  *splice = (tl_splice){parts[0]->producer, parts[2]->producer, parts[1], element_of(parts[1])};
  tl_linear start;
  tl_linear resumed;
  tl_linear rest;
  return read_span(loop, splice->before, rows, &start, &splice->index) &&
         read_span(loop, splice->after, rows, &resumed, &rest) && is_always(start, 0) &&
         is_always(rest, -1) && is_next(resumed, splice->index);
}

const tl_value *tl_first_element(const tl_value *rows) {
  const tl_step *join = rows->producer;
  for (int i = 0; joins_rows(join) && i < join->num_inputs - 1; i++) {
    const tl_fact *part = &join->inputs[i]->fact;
    if (is_one_row(part)) return element_of(join->inputs[i]);
    if (part->rank < 1 || part->dims[0]) break;
  }
  return NULL;
}
