#include "ops/slices.h"

#include "ops/axes.h"
#include "ops/timing.h"

enum { BEGIN_MASK, END_MASK, ELLIPSIS_MASK, NEW_AXIS_MASK, SHRINK_AXIS_MASK };
/* The masks are 32 bits wide, and TensorFlow keeps one for an implied ellipsis. */
enum { MOST_ENTRIES = 31 };

tl_code tl_slice_selection(const tl_call *call, tl_selection *selection) {
  const tl_fact *input = call->in[0];
  TL_TRY(tl_unify_per_axis(call));
  selection->out_rank = input->rank;
  for (int axis = 0; axis < input->rank; axis++) {
    bool excerpted = tl_excerpt_at(call, axis);
    tl_dim begin = excerpted ? 0 : tl_item(call->in[1], (size_t)axis);
    tl_dim size = excerpted ? -1 : tl_item(call->in[2], (size_t)axis);
    tl_dim end = size == -1 ? input->dims[axis] : tl_dim_add(begin, size);
    tl_dim length = size == -1 ? tl_dim_sub(end, begin) : size;
    if (begin < 0 || length < 0 || tl_dim_sub(input->dims[axis], end) < 0) {
      return tl_reject(call, "size %D from %D is outside axis %d of %S", size, begin, axis, input);
    }
    selection->spans[axis] =
        (tl_span){begin, 1, length, size == -1 ? begin : TL_UNKNOWN, axis, end};
  }
  return TL_OK;
}

/* Where a bound of a range falls on an axis, between `first` and `first + length`. */
static tl_dim place_bound(tl_dim bound, tl_dim length, tl_dim first) {
  tl_dim last = tl_dim_add(length, first);
  if (tl_is_constant(bound) && tl_is_constant(length)) {
    return TL_MAX(first, TL_MIN(bound < 0 ? bound + length : bound, last));
  }
  /* Converters write an open end as the largest int32 or int64. */
  if (bound <= -INT32_MAX) return first;
  if (tl_is_constant(bound) && bound >= INT32_MAX) return last;
  if (bound == 0 && !first) return 0;
  if (!tl_dim_is_named(bound) || !tl_dim_is_named(length)) return TL_UNKNOWN;
  bool from_end = bound != 0 && tl_dim_max(bound, 0) == 0;
  return from_end ? tl_dim_add(bound, length) : bound;
}

static bool is_masked(const tl_call *call, int mask, int entry) {
  return (uint64_t)call->attrs[mask].integer >> entry & 1;
}

static tl_code select_span(const tl_call *call, int entry, int axis, tl_span *span) {
  tl_dim length = call->in[0]->dims[axis];
  tl_dim begin = tl_item(call->in[1], (size_t)entry);
  tl_dim end = tl_item(call->in[2], (size_t)entry);
  tl_dim step = tl_item(call->in[3], (size_t)entry);
  bool single = is_masked(call, SHRINK_AXIS_MASK, entry);
  TL_TRY(tl_require_least(call, "the size of a stride", step < 0 && !single ? -step : step, 1));
  if (single) {
    *span = (tl_span){begin < 0 ? tl_dim_add(begin, length) : begin, 1, 1, TL_UNKNOWN};
    if (span->begin >= 0 && tl_dim_sub(length, span->begin) > 0) return TL_OK;
    return tl_reject(call, "index %D is outside axis %d of %S", begin, axis, call->in[0]);
  }
  *span = (tl_span){TL_UNKNOWN, step, TL_UNKNOWN, TL_UNKNOWN};
  if (!tl_is_constant(step)) return TL_OK;
  tl_dim far = step > 0 ? TL_DIM_LIMIT : -TL_DIM_LIMIT;
  bool excerpted = tl_excerpt_at(call, axis);
  if (excerpted || is_masked(call, BEGIN_MASK, entry)) begin = -far;
  if (excerpted || is_masked(call, END_MASK, entry)) end = far;
  span->begin = place_bound(begin, length, step > 0 ? 0 : -1);
  if (step == 1 && (begin >= 0 || begin == -far) && (end < 0 || end == far)) {
    span->trimmed = tl_dim_sub(TL_MAX(begin, 0), TL_MIN(end, 0));
  }
  span->end = end = place_bound(end, length, step > 0 ? 0 : -1);
  length = tl_dim_div_up(tl_dim_sub(end, span->begin), step);
  span->length = TL_MAX(length, 0);
  return TL_OK;
}

static void keep_axes(const tl_fact *input, int *axis, int count, tl_selection *selection) {
  for (; count > 0; count--, ++*axis) {
    tl_dim length = input->dims[*axis];
    selection->spans[*axis] = (tl_span){0, 1, length, 0, selection->out_rank++, length};
  }
}

tl_code tl_strided_slice_selection(const tl_call *call, tl_selection *selection) {
  const tl_fact *input = call->in[0];
  uint64_t ellipses = (uint64_t)call->attrs[ELLIPSIS_MASK].integer;
  selection->out_rank = TL_UNKNOWN_RANK;
  if (ellipses & (ellipses - 1)) return tl_reject(call, "a slice may hold only one ellipsis");
  tl_dim listed = call->in[1]->dims[0];
  if (!tl_is_constant(listed) || !tl_has_rank(input)) return TL_OK;
  int entries = (int)TL_MIN(listed, MOST_ENTRIES);
  int indexed = 0;
  for (int entry = 0; entry < entries; entry++) {
    indexed += !is_masked(call, ELLIPSIS_MASK, entry) && !is_masked(call, NEW_AXIS_MASK, entry);
  }
  if (indexed > input->rank || listed > entries) {
    return tl_reject(call, "%D indices are too many for %S", listed, input);
  }
  int axis = 0;
  selection->out_rank = 0;
  for (int entry = 0; entry < entries; entry++) {
    if (is_masked(call, ELLIPSIS_MASK, entry)) {
      keep_axes(input, &axis, input->rank - indexed, selection);
    } else if (is_masked(call, NEW_AXIS_MASK, entry)) {
      selection->out_rank++;
    } else {
      tl_span *span = &selection->spans[axis];
      TL_TRY(select_span(call, entry, axis++, span));
      span->out_axis = is_masked(call, SHRINK_AXIS_MASK, entry) ? -1 : selection->out_rank++;
    }
  }
  keep_axes(input, &axis, input->rank - axis, selection);
  return TL_OK;
}
