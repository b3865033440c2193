/* Reductions over time: each chunk is reduced, and then that result together with the total so far.
 * Sums are kept in 64 bits, so that a long stream neither drifts nor wraps. */
#include <string.h>

#include "kernels/cast.h"
#include "ops/reducing.h"
#include "stream/schedule.h"

static tl_dtype dtype_of_sums(tl_dtype dtype) {
  if (tl_dtype_in(dtype, TL_FLOATS)) return TL_FLOAT64;
  if (tl_dtype_in(dtype, TL_COMPLEXES)) return TL_COMPLEX128;
  return tl_dtype_in(dtype, TL_UNSIGNED) ? TL_UINT64 : TL_INT64;
}

/* `count` is that of the numbers, of which a complex sum has two. */
static void divide(tl_dtype dtype, void *sums, size_t count, int64_t terms) {
  for (size_t i = 0; i < count; i++) {
    if (!tl_dtype_in(dtype, TL_INTEGERS)) {
      ((double *)sums)[i] /= (double)terms;
    } else if (terms && dtype == TL_INT64) {
      ((int64_t *)sums)[i] /= terms;
    } else if (terms) {
      ((uint64_t *)sums)[i] /= (uint64_t)terms;
    }
  }
}

tl_code tl_run_total(tl_call *call, const tl_fact *shape, int axis, int64_t frames) {
  tl_tensor chunk = *call->in[0];
  unsigned how = call->def->variant & ~(unsigned)TL_REDUCE_AVERAGES;
  bool sums = (how & TL_REDUCE_KIND) == TL_REDUCE_SUM;
  tl_dtype dtype = sums ? dtype_of_sums(shape->dtype) : shape->dtype;
  size_t size = tl_extent(shape, 0, shape->rank);
  if (!size) return TL_OK;
  int axes;
  TL_TRY(tl_read_axes(call, &axes));
  uint64_t wanted = (uint64_t)size * tl_width(dtype);
  char *total = tl_carried_state(call, wanted);
  char *both = tl_scratch(call->env, 2 * wanted);
  if (chunk.dtype == TL_COMPLEX64) {
    chunk.data = (void *)tl_elements_as(call, &chunk, dtype);
    chunk.dtype = dtype;
  }
  TL_TRY_ALLOC(total && both && chunk.data);
  size_t bytes = (size_t)wanted;
  bool first = chunk.dims[axis] == frames;
  TL_TRY(tl_reduce_axes(call, &chunk, how, axes, first ? total : both + bytes, dtype));
  tl_tensor pair = {{2, (tl_dim)size}, dtype, 2, 2 * size, memcpy(both, total, bytes)};
  /* A NaN that is skipped in the data still stands for inf - inf in a sum. */
  if (!first) TL_TRY(tl_reduce_axes(call, &pair, sums ? TL_REDUCE_SUM : how, 1, total, dtype));
  if (!call->out[0]) return TL_OK;
  memcpy(both, total, bytes);
  chunk.dims[axis] = 1;
  int64_t terms = frames * (int64_t)(tl_extent(&chunk, 0, chunk.rank) / size);
  if (how != call->def->variant) divide(dtype, both, bytes / sizeof(int64_t), terms);
  tl_cast(call->out[0]->data, shape->dtype, both, dtype, size);
  return TL_OK;
}
