/* Reductions over time: each chunk is reduced, and then that result together with the total so far.
 * Sums are kept in 64 bits, so that a long stream neither drifts nor wraps. */
#include <string.h>

#include "kernels/cast.h"
#include "ops/reducing.h"
#include "streams/stream/schedule.h"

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

tl_code tl_run_total(const tl_stage *stage, tl_call *call) {
  const tl_flow *flow = stage->stage_inputs->flow;
  int64_t frames = flow->stage->total;
  tl_tensor *result = call->out[0];
  tl_tensor chunk = *call->in[0];
  unsigned how = call->def->variant & ~(unsigned)TL_REDUCE_AVERAGES;
  bool sums = (how & TL_REDUCE_KIND) == TL_REDUCE_SUM;
  tl_dtype dtype = sums ? dtype_of_sums(result->dtype) : result->dtype;
  size_t size = result->size;
  if (!size) return TL_OK;
  int axes = tl_given_axes(call);
  size_t bytes = size * tl_width(dtype);
  char *total = tl_carried_state(call, bytes);
  char *both = tl_scratch(call->env, 2 * (uint64_t)bytes);
  if (chunk.dtype == TL_COMPLEX64) {
    chunk.data = (void *)tl_elements_as(call, &chunk, dtype);
    chunk.dtype = dtype;
  }
  TL_TRY_ALLOC(total && both && chunk.data);

  tl_timing timing = stage->stage_inputs->timing;
  if (!timing.reduce) timing.reduce = tl_reduce_axes;
  bool first = chunk.dims[flow->axis] == frames;
  TL_TRY(timing.reduce(call, &chunk, how, axes, first ? total : both + bytes, dtype));
  tl_tensor pair = {{2, (tl_dim)size}, dtype, 2, 2 * size, memcpy(both, total, bytes)};
  /* A NaN that is skipped in the data still stands for inf - inf in a sum. */
  unsigned merging = sums ? how & ~(unsigned)TL_REDUCE_SKIPS_NAN : how;
  if (!first) TL_TRY(timing.reduce(call, &pair, merging, 1, total, dtype));
  if (!stage->added) return TL_OK;
  memcpy(both, total, bytes);
  chunk.dims[flow->axis] = 1;
  int64_t terms = frames * (int64_t)(tl_extent(&chunk, 0, chunk.rank) / size);
  if (how != call->def->variant) divide(dtype, both, bytes / sizeof(int64_t), terms);
  tl_cast(result->data, result->dtype, both, dtype, size);
  return TL_OK;
}
