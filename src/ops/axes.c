#include "ops/axes.h"

tl_code tl_resolve_axis(const tl_call *call, int64_t axis, int rank, int *resolved) {
  *resolved = 0;
  if (axis < -rank || axis >= rank) {
    return tl_reject(call, "axis %" PRId64 " is out of range for rank %d", axis, rank);
  }
  *resolved = (int)(axis < 0 ? axis + rank : axis);
  return TL_OK;
}

tl_code tl_read_axis(const tl_call *call, int input, int rank, int *axis) {
  tl_dim given;
  *axis = -1;
  TL_TRY(tl_read_scalar(call, call->in[input], &given));
  if (rank == TL_UNKNOWN_RANK || !tl_is_constant(given)) return TL_OK;
  return tl_resolve_axis(call, given, rank, axis);
}

tl_code tl_read_along(const tl_call *call, int *axis) {
  *axis = -1;
  TL_TRY(tl_set_rank(call, call->in[1], 0));
  return tl_read_axis(call, 1, call->in[0]->rank, axis);
}

tl_code tl_add_axis(const tl_call *call, int index, int *axes, int *axis) {
  tl_dim item = tl_item(call->in[1], (size_t)index);
  *axis = -1;
  if (!tl_is_constant(item)) return TL_OK;
  TL_TRY(tl_resolve_axis(call, item, call->in[0]->rank, axis));
  if (*axes >> *axis & 1) return tl_reject(call, "axis %d is listed twice", *axis);
  *axes |= 1 << *axis;
  return TL_OK;
}

tl_code tl_read_margins(const tl_call *call, const tl_fact *pairs, int row, tl_margins *margins) {
  tl_dim before = tl_item(pairs, 2 * (size_t)row);
  tl_dim after = tl_item(pairs, 2 * (size_t)row + 1);
  *margins = (tl_margins){before, after, tl_dim_add(before, after)};
  return tl_require_least(call, "a margin", TL_MIN(before, after), 0);
}

tl_code tl_unify_per_axis(const tl_call *call) {
  tl_fact *input = call->in[0];
  tl_fact *list = call->in[1];
  if (!tl_has_rank(input) && list->dims[0] <= TL_MAX_RANK) {
    TL_TRY(tl_set_rank(call, input, (int)list->dims[0]));
  }
  TL_TRY(tl_unify_rank(call, input, call->out[0]));
  if (!tl_has_rank(input) || tl_set_dim(call, list, 0, input->rank) == TL_OK) return TL_OK;
  return tl_reject(call, "input 1 has %s items for the %d axes of %s",
                   tl_dim_phrase(list->dims[0]).text, input->rank, tl_shape_phrase(input).text);
}

tl_code tl_unify_run(const tl_call *call, tl_fact *a, int first_a, tl_fact *b, int first_b,
                     int count) {
  for (int i = 0; i < count; i++) TL_TRY(tl_unify_dim(call, a, first_a + i, b, first_b + i));
  return TL_OK;
}

tl_code tl_unify_others(const tl_call *call, tl_fact *a, tl_fact *b, int skipped) {
  TL_TRY(tl_unify_rank(call, a, b));
  for (int axis = 0; axis < a->rank; axis++) {
    if (!(skipped >> axis & 1)) TL_TRY(tl_unify_dim(call, a, axis, b, axis));
  }
  return TL_OK;
}

tl_code tl_unify_dropped(const tl_call *call, tl_fact *wide, int dropped, tl_fact *narrow) {
  int count = __builtin_popcount((unsigned)dropped);
  if (!tl_has_rank(wide)) {
    if (!tl_has_rank(narrow)) return TL_OK;
    TL_TRY(tl_set_rank(call, wide, narrow->rank + count));
  }
  TL_TRY(tl_set_rank(call, narrow, wide->rank - count));
  for (int axis = 0, kept = 0; axis < wide->rank; axis++) {
    if (!(dropped >> axis & 1)) TL_TRY(tl_unify_dim(call, wide, axis, narrow, kept++));
  }
  return TL_OK;
}

tl_code tl_unify_except(const tl_call *call, int axis, tl_dim dim) {
  TL_TRY(tl_unify_others(call, call->in[0], call->out[0], axis < 0 ? -1 : 1 << axis));
  return axis < 0 ? TL_OK : tl_set_dim(call, call->out[0], axis, dim);
}

tl_code tl_set_ones(const tl_call *call, tl_fact *fact, int axes) {
  for (int axis = 0; axis < fact->rank; axis++) {
    if (!(axes >> axis & 1) || tl_set_dim(call, fact, axis, 1) == TL_OK) continue;
    return tl_reject(call, "axis %d of %s has size %s, not %s", axis, tl_shape_phrase(fact).text,
                     tl_dim_phrase(fact->dims[axis]).text, tl_dim_phrase(1).text);
  }
  return TL_OK;
}

tl_code tl_shape_along_axis(tl_call *call) {
  int axis;
  TL_TRY(tl_shape_like_input(call));
  return tl_read_along(call, &axis);
}
