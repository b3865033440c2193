/* Ops that put a series onto another grid: interpolated, or thinned for a chart. */
#include "distributions/rising.h"
#include "ops/reducing.h"
#include "ops/timing.h"
#include "series/kernels/interpolate.h"
#include "series/kernels/lttb.h"

static tl_code interp_shape(tl_call *call) {
  TL_TRY(tl_require_size(call, call->in[1], 0, 1));
  return tl_shape_like_input(call);
}

static tl_code interp_eval(tl_call *call) {
  const double *xs = call->in[1]->data;
  size_t length = call->in[1]->size;
  TL_TRY(tl_check_rising(call, "xp", xs, length));
  tl_interpolate(call->out[0]->data, call->in[0]->data, call->in[0]->size, xs, call->in[2]->data,
                 length);
  return TL_OK;
}

static tl_code downsample_shape(tl_call *call) {
  tl_dim buckets = tl_item(call->in[2], 0);
  int axis;
  TL_TRY(tl_read_along(call, &axis));
  TL_TRY(tl_require_least(call, "'buckets'", buckets, 1));
  if (axis >= 0) buckets = tl_dim_min(buckets, call->in[0]->dims[axis]);
  TL_TRY(tl_unify_except(call, axis, buckets));
  return tl_unify_shape(call, call->out[0], call->out[1]);
}

/* Bucket b of n frames starts at floor(b * n / buckets). */
static tl_code downsample_eval(tl_call *call) {
  tl_dtype dtype = call->types[0];
  int axis = tl_given_axis(call, 1, 0);
  tl_around shape = tl_around_axis(call->in[0], axis);
  size_t buckets = (size_t)call->out[0]->dims[axis], inner = shape.inner;
  tl_reducer reducers[] = {tl_reducer_for(TL_REDUCE_SKIPS_NAN | TL_REDUCE_MIN, dtype),
                           tl_reducer_for(TL_REDUCE_SKIPS_NAN | TL_REDUCE_MAX, dtype)};
  size_t width = tl_width(reducers[0].input), count = call->out[0]->size;
  const char *in = tl_elements_as(call, call->in[0], reducers[0].input);
  char *totals = tl_scratch(call->env, (uint64_t)count * width + TL_FOLD_PADDING);
  TL_TRY_ALLOC(in && totals);
  for (int side = 0; side < 2; side++) {
    tl_fold_start(reducers[side].kind, totals, count);
    for (size_t b = 0, begin = 0, end; b * inner < count; b++, begin = end) {
      end = (size_t)((uint64_t)(b + 1) * shape.length / buckets);
      tl_reduce_into(&reducers[side], totals + b * inner * width, in + begin * inner * width,
                     end - begin, inner, inner);
    }
    tl_reduce_finish(&reducers[side], call->out[side]->data, dtype, totals, count, 0);
  }
  return TL_OK;
}

static tl_code lttb_shape(tl_call *call) {
  TL_TRY(tl_require_count(call, 2, "'count'", 2));
  return tl_set_dim(call, call->out[0], 0,
                    tl_dim_min(tl_item(call->in[2], 0), call->in[0]->dims[0]));
}

static tl_code lttb_eval(tl_call *call) {
  int32_t *kept = call->out[0]->data;
  size_t count = call->out[0]->size, length = call->in[0]->size;
  if (count < length) {
    tl_thin_by_triangles(kept, count, call->in[0]->data, call->in[1]->data, length);
  } else {
    for (size_t i = 0; i < count; i++) kept[i] = (int32_t)i;
  }
  return TL_OK;
}

const tl_op_def tl_sampling_ops[] = {
    {
        .name = "Interp",
        .inputs = {"x|xp|fp", {TL_FLOAT64, TL_FLOAT64, TL_FLOAT64}},
        .outputs = {"output", {TL_FLOAT64}},
        .flags = TL_OP_OURS,
        .shape_signature = "* [n] [n]",
        .shape = interp_shape,
        .time = tl_time_by_shape,
        .eval = interp_eval,
    },
    {
        .name = "DownsampleMinMax",
        .inputs = {"x|axis|buckets", {TL_T, TL_INT32, TL_INT64}},
        .outputs = {"min|max", {TL_T, TL_T}},
        .types = {{"T", TL_REALS | TL_SET(TL_BOOL)}},
        .flags = TL_OP_OURS,
        .shape_signature = "* * []",
        .shape = downsample_shape,
        .time = tl_time_by_shape,
        .eval = downsample_eval,
    },
    {
        .name = "Lttb",
        .inputs = {"x|y|count", {TL_FLOAT64, TL_FLOAT64, TL_INT64}},
        .outputs = {"indices", {TL_INT32}},
        .flags = TL_OP_OURS,
        .shape_signature = "[n] [n] [] -> [?]",
        .shape = lttb_shape,
        .eval = lttb_eval,
    },
    {0},
};
