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

typedef struct running_total {
  int64_t frames;
  char cells[];
} running_total;

static tl_code add_chunk(const tl_stage *stage, tl_call *call, running_total *total, size_t size,
                         tl_dtype dtype) {
  tl_tensor chunk = *call->in[0];
  size_t bytes = size * tl_width(dtype);
  char *both = tl_scratch(call->env, 2 * (uint64_t)bytes);
  if (chunk.dtype == TL_COMPLEX64) {
    chunk.data = (void *)tl_elements_as(call, &chunk, dtype);
    chunk.dtype = dtype;
  }
  TL_TRY_ALLOC(both && chunk.data);

  tl_timing timing = stage->stage_inputs->timing;
  if (!timing.reduce) timing.reduce = tl_reduce_axes;
  unsigned how = call->def->variant & ~(unsigned)TL_REDUCE_AVERAGES;
  bool first = !total->frames;
  total->frames += chunk.dims[timing.axis];
  void *part = first ? total->cells : both + bytes;
  TL_TRY(timing.reduce(call, &chunk, how, tl_given_axes(call), part, dtype));
  if (first) return TL_OK;
  tl_tensor pair = {{2, (tl_dim)size}, dtype, 2, 2 * size, memcpy(both, total->cells, bytes)};
  /* A NaN that is skipped in the data still stands for inf - inf in a sum. */
  if ((how & TL_REDUCE_KIND) == TL_REDUCE_SUM) how &= ~(unsigned)TL_REDUCE_SKIPS_NAN;
  return timing.reduce(call, &pair, how, 1, total->cells, dtype);
}

tl_code tl_run_total(const tl_stage *stage, tl_call *call) {
  tl_flow *flow = stage->step->outputs[0]->flow;
  tl_tensor *shape = call->out[0] = &flow->chunk;
  if (call->carry->ended) {
    flow->made = tl_tensor_create(call->env, shape->dtype, shape->rank, shape->dims);
    if (!flow->made) return call->env->code;
  }
  size_t size = shape->size = tl_extent(shape, 0, shape->rank);
  if (!size) return TL_OK;
  bool sums = (call->def->variant & TL_REDUCE_KIND) == TL_REDUCE_SUM;
  tl_dtype dtype = sums ? dtype_of_sums(shape->dtype) : shape->dtype;
  uint64_t bytes = (uint64_t)size * tl_width(dtype);
  running_total *total = tl_carried_state(call, sizeof *total + bytes);
  TL_TRY_ALLOC(total);
  TL_TRY(add_chunk(stage, call, total, size, dtype));
  if (!flow->made) return TL_OK;
  const tl_flow *from = stage->stage_inputs->flow;
  size_t frame = from->rows * from->bytes / tl_width(from->chunk.dtype);
  if (call->def->variant & TL_REDUCE_AVERAGES) {
    divide(dtype, total->cells, (size_t)bytes / sizeof(int64_t),
           total->frames * (int64_t)(frame / size));
  }
  tl_cast(flow->made->data, shape->dtype, total->cells, dtype, size);
  return TL_OK;
}
