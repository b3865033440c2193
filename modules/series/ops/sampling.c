/* Ops that put a series onto another grid: interpolated, bucketed, or thinned for a chart. */
#include <math.h>

#include "ops/reducing.h"
#include "ops/timing.h"
#include "series/kernels/buckets.h"
#include "series/kernels/interpolate.h"
#include "distributions/rising.h"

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

/* The buckets run from that of the earliest time to that of the latest. A row whose time is NaN
 * is left out. */
static tl_code resample_eval(tl_call *call) {
  tl_tensor shape = *call->in[0];
  tl_tensor *times = call->in[1];
  double interval = *(const double *)call->in[2]->data, earliest, latest;
  TL_TRY(
      tl_reduce_axes(call, times, TL_REDUCE_SKIPS_NAN | TL_REDUCE_MIN, 1, &earliest, TL_FLOAT64));
  TL_TRY(tl_reduce_axes(call, times, TL_REDUCE_SKIPS_NAN | TL_REDUCE_MAX, 1, &latest, TL_FLOAT64));
  double first = floor(earliest / interval);
  double buckets = earliest <= latest ? floor(latest / interval) - first + 1 : 0;
  if (!(interval > 0)) return tl_reject(call, "the interval must be positive, not %g", interval);
  if (!(buckets < INT32_MAX)) {
    return tl_reject(call, "the times span %g intervals, which is more than the limit of %d",
                     isnan(buckets) ? (double)INFINITY : buckets, INT32_MAX - 1);
  }
  shape.dims[0] = (tl_dim)buckets;
  TL_TRY(tl_create_output(call, 0, TL_FLOAT64, shape.rank, shape.dims));
  uint32_t *counts = tl_zeroed_room(call, call->out[0]->size, sizeof *counts);
  int32_t *ids = tl_room(call, times->size, sizeof *ids);
  TL_TRY_ALLOC(counts && ids);
  tl_number_buckets(ids, times->data, times->size, interval, first);
  tl_summarise(call->out[0]->data, counts, (size_t)shape.dims[0],
               (tl_summary)call->attrs[0].integer, shape.data, ids, times->size,
               tl_extent(&shape, 1, shape.rank));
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
        .name = "Resample",
        .inputs = {"x|times|interval", {TL_FLOAT64, TL_FLOAT64, TL_FLOAT64}},
        .outputs = {"output", {TL_FLOAT64}},
        .attrs = TL_ATTRS({"how", TL_ATTR_STRING, .optional = true, .number = TL_SUMMARY_MEAN,
                           .choices = "sum|count|mean|min|max|last"}),
        .flags = TL_OP_OURS | TL_OP_SIZED_BY_DATA,
        .shape_signature = "* [?] []",
        .shape = tl_shape_grouping_rows,
        .eval = resample_eval,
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
    {0},
};
