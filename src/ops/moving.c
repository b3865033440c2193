#include "ops/moving.h"

#include <string.h>

void tl_dense_axes(const tl_tensor *out, const tl_tensor *in, tl_copy_axis *axes) {
  size_t in_stride = in->size != 0;
  size_t out_stride = out->size != 0;
  for (int axis = in->rank; axis--;) {
    axes[axis] =
        (tl_copy_axis){(size_t)in->dims[axis], (ptrdiff_t)in_stride, (ptrdiff_t)out_stride};
    in_stride *= (size_t)in->dims[axis];
    out_stride *= (size_t)out->dims[axis];
  }
}

void tl_move(const tl_call *call, ptrdiff_t out_offset, const tl_tensor *in, ptrdiff_t in_offset,
             int rank, const tl_copy_axis *axes) {
  ptrdiff_t width = (ptrdiff_t)tl_width(in->dtype);
  tl_copy_strided(call->env->threads, (char *)call->out[0]->data + out_offset * width,
                  (const char *)in->data + in_offset * width, (size_t)width, rank, axes);
}

void tl_clear_output(const tl_call *call) {
  memset(call->out[0]->data, 0, tl_tensor_bytes(call->out[0]));
}

tl_code tl_require_rank(const tl_call *call, const tl_fact *fact, int least) {
  if (!tl_has_rank(fact) || fact->rank >= least) return TL_OK;
  return tl_reject(call, "the rank of %S must be at least %d", fact, least);
}

tl_code tl_require_least(const tl_call *call, const char *what, tl_dim value, int least) {
  if (value >= least) return TL_OK;
  return tl_reject(call, "%s must be at least %d, not %D", what, least, value);
}

tl_code tl_unify_per_axis(const tl_call *call, int rank) {
  tl_fact *input = call->in[0];
  tl_fact *list = call->in[1];
  TL_TRY(tl_set_rank(call, list, rank));
  if (!tl_has_rank(input) && list->dims[0] <= TL_MAX_RANK) {
    TL_TRY(tl_set_rank(call, input, (int)list->dims[0]));
  }
  TL_TRY(tl_unify_rank(call, input, call->out[0]));
  if (!tl_has_rank(input) || tl_set_dim(call, list, 0, input->rank) == TL_OK) return TL_OK;
  return tl_reject(call, "input 1 has %D items for the %d axes of %S", list->dims[0], input->rank,
                   input);
}

tl_code tl_read_axis(const tl_call *call, int input, int rank, int *axis) {
  tl_dim given;
  *axis = -1;
  TL_TRY(tl_read_scalar(call, call->in[input], &given));
  if (rank == TL_UNKNOWN_RANK || !tl_is_constant(given)) return TL_OK;
  return tl_resolve_axis(call, given, rank, axis);
}

tl_code tl_set_listed_shape(const tl_call *call, int input) {
  tl_dim dims[TL_MAX_RANK];
  int rank;
  TL_TRY(tl_read_vector(call, call->in[input], &rank, dims));
  return tl_set_shape(call, call->out[0], rank, dims);
}

tl_code tl_read_margins(const tl_call *call, const tl_fact *pairs, int row, tl_margins *margins) {
  tl_dim before = tl_item(pairs, 2 * (size_t)row);
  tl_dim after = tl_item(pairs, 2 * (size_t)row + 1);
  *margins = (tl_margins){before, after, tl_dim_add(before, after)};
  return tl_require_least(call, "a margin", TL_MIN(before, after), 0);
}

tl_code tl_unify_run(const tl_call *call, tl_fact *a, int first_a, tl_fact *b, int first_b,
                     int count) {
  for (int i = 0; i < count; i++) TL_TRY(tl_unify_dim(call, a, first_a + i, b, first_b + i));
  return TL_OK;
}

tl_code tl_unify_others(const tl_call *call, tl_fact *a, tl_fact *b, int skipped) {
  TL_TRY(tl_unify_run(call, a, 0, b, 0, skipped));
  return tl_unify_run(call, a, skipped + 1, b, skipped + 1, a->rank - skipped - 1);
}

tl_code tl_unify_inserted(const tl_call *call, tl_fact *wide, int axis, tl_fact *narrow) {
  if (tl_has_rank(narrow)) TL_TRY(tl_set_rank(call, wide, narrow->rank + 1));
  TL_TRY(tl_set_rank(call, narrow, wide->rank - 1));
  TL_TRY(tl_unify_run(call, wide, 0, narrow, 0, axis));
  return tl_unify_run(call, wide, axis + 1, narrow, axis, narrow->rank - axis);
}
