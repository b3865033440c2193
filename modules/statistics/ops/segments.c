/* Ops that reduce rows into the groups that their ids name. */
#include <float.h>

#include "kernels/cast.h"
#include "kernels/fill.h"
#include "ops/reducing.h"
#include "statistics/kernels/scatter.h"

/* Ids beyond int32 are beyond every output too. */
static const int32_t *read_ids(tl_call *call, const tl_tensor *given) {
  if (given->dtype == TL_INT32) return given->data;
  int32_t *ids = tl_room(call, given->size, sizeof *ids);
  for (size_t i = 0; ids && i < given->size; i++) {
    int64_t id = tl_load_integer(given->dtype, given->data, i);
    ids[i] = (int32_t)TL_MAX(TL_MIN(id, INT32_MAX), INT32_MIN);
  }
  return ids;
}

static tl_code extreme_id(tl_call *call, const tl_tensor *ids, unsigned how, int64_t *id) {
  return tl_reduce_axes(call, ids, how, (1 << ids->rank) - 1, id, TL_INT64);
}

/* A run of sorted ids. As in TensorFlow, an integer mean is that of a sum that has wrapped. */
static void finish_run(const tl_reducer *reducer, void *out, tl_dtype dtype, void *totals,
                       size_t inner, size_t rows) {
  if (reducer->how == TL_REDUCE_AVERAGES && tl_dtype_in(dtype, TL_INTEGERS)) {
    tl_cast(out, dtype, totals, reducer->total, inner);
    tl_cast(totals, reducer->total, out, dtype, inner);
  }
  tl_reduce_finish(reducer, out, dtype, totals, inner, rows);
}

/* Takes the rows of `data` into output 0. With sorted ids, a group with no rows gets zeros. */
static tl_code reduce_groups(tl_call *call, const tl_tensor *data, const tl_tensor *given,
                             bool sorted) {
  tl_tensor *output = call->out[0];
  tl_dtype dtype = tl_part_dtype(data->dtype);
  tl_reducer reducer = tl_reducer_for(call->def->variant, dtype);
  bool in_parts = dtype != data->dtype, sums = (reducer.how & TL_REDUCE_KIND) == TL_REDUCE_SUM;
  size_t groups = (size_t)output->dims[0], inner = tl_extent(output, 1, output->rank) << in_parts;
  size_t count = groups * inner, rows = given->size, width = tl_width(reducer.total);
  const void *in = in_parts ? data->data : tl_elements_as(call, data, reducer.input);
  const int32_t *ids = read_ids(call, given);
  char *totals = tl_scratch(call->env, (uint64_t)count * width + TL_FOLD_PADDING);
  TL_TRY_ALLOC(in && ids && totals);
  tl_fold_start(reducer.kind, totals, count);
  if (sums) {
    /* A sum wraps in the dtype of its terms, so signed ones need no bias. */
    reducer.flip = reducer.undo = 0;
  } else if (!sorted && tl_dtype_in(dtype, TL_FLOATS)) {
    /* TensorFlow starts from the farthest finite value. */
    double farthest = dtype == TL_FLOAT16 ? -65504 : dtype == TL_FLOAT32 ? -FLT_MAX : -DBL_MAX;
    if (reducer.kind == TL_FOLD_MIN_F32) farthest = -farthest;
    tl_cast(totals, reducer.total, &farthest, TL_FLOAT64, 1);
    tl_fill(totals, count, width, totals);
  }
  tl_scatter_reduce(&reducer, totals, groups, in, ids, rows, inner);
  if (!sorted) {
    tl_reduce_finish(&reducer, output->data, dtype, totals, count, 0);
    return TL_OK;
  }
  char *out = tl_clear_output(call, 0);
  for (size_t r = 0, run; r < rows; r += run) {
    if (ids[r] < (r ? ids[r - 1] : 0) || (size_t)ids[r] >= groups) {
      return tl_reject(call, "ids must rise from 0, but id %zu is %s", r,
                       tl_dim_phrase(tl_item(given, r)).text);
    }
    size_t at = (size_t)ids[r] * inner;
    run = tl_run_length(ids + r, rows - r);
    finish_run(&reducer, out + at * tl_width(dtype), dtype, totals + at * width, inner, run);
  }
  return TL_OK;
}

static tl_code unsorted_eval(tl_call *call) {
  tl_dim groups = call->out[0]->dims[0];
  int64_t largest;
  if (!call->in[0]->size && !call->out[0]->size) return TL_OK;
  TL_TRY(extreme_id(call, call->in[1], TL_REDUCE_MAX, &largest));
  if (largest >= groups)
    return tl_reject(call, "id %" PRId64 " is not below %s", largest, tl_dim_phrase(groups).text);
  return reduce_groups(call, call->in[0], call->in[1], false);
}

static tl_code sorted_eval(tl_call *call) {
  tl_tensor *ids = call->in[1];
  tl_tensor shape = *call->in[0];
  /* Ids below zero are refused with those out of order. */
  shape.dims[0] = ids->size ? TL_MAX(tl_item(ids, ids->size - 1), -1) + 1 : 0;
  TL_TRY(tl_create_output(call, 0, shape.dtype, shape.rank, shape.dims));
  return reduce_groups(call, call->in[0], ids, true);
}

static tl_code bincount_shape(tl_call *call) {
  TL_TRY(tl_require_count(call, 1, "'size'", 0));
  tl_dim ids = tl_fact_size(call->in[0]);
  tl_dim weights = tl_fact_size(call->in[2]);
  if (weights && tl_is_constant(TL_MAX(ids, weights)) && ids != weights) {
    return tl_reject(call, "weights %s do not match %s", tl_shape_phrase(call->in[2]).text,
                     tl_shape_phrase(call->in[0]).text);
  }
  return tl_set_dim(call, call->out[0], 0, tl_item(call->in[1], 0));
}

static tl_code bincount_eval(tl_call *call) {
  tl_tensor *ids = call->in[0];
  tl_tensor *output = call->out[0];
  int64_t least;
  TL_TRY(extreme_id(call, ids, TL_REDUCE_MIN, &least));
  TL_TRY(tl_require_least(call, "a value", least, 0));
  if (call->in[2]->size) return reduce_groups(call, call->in[2], ids, false);
  uint32_t *counts = tl_zeroed_room(call, output->size, sizeof *counts);
  TL_TRY_ALLOC(counts);
  tl_count_ids(counts, output->size, ids->data, ids->size);
  tl_unstage(output, counts, TL_UINT32);
  return TL_OK;
}

#define SORTED_INPUTS                                                                              \
  {                                                                                                \
    "data|segment_ids", { TL_T, TL_U }                                                             \
  }
#define UNSORTED_INPUTS                                                                            \
  {                                                                                                \
    "data|segment_ids|num_segments", { TL_T, TL_U, TL_V }                                          \
  }

#define SORTED(op_name, how, dtypes)                                                               \
  {.name = (op_name),                                                                              \
   .inputs = SORTED_INPUTS,                                                                        \
   .outputs = {"output", {TL_T}},                                                                  \
   .types = {{"T", (dtypes)}, {"Tindices", TL_INDICES}},                                           \
   .flags = TL_OP_SIZED_BY_DATA,                                                                   \
   .variant = (how),                                                                               \
   .shape_signature = "* [?]",                                                                     \
   .shape = tl_shape_grouping_rows,                                                                \
   .eval = sorted_eval}
#define UNSORTED(op_name, how, dtypes)                                                             \
  {.name = (op_name),                                                                              \
   .inputs = UNSORTED_INPUTS,                                                                      \
   .outputs = {"output", {TL_T}},                                                                  \
   .types = {{"T", (dtypes)},                                                                      \
             {"Tindices", TL_INDICES | TL_SET(TL_INT16)},                                          \
             TL_INDEX_TYPE("Tnumsegments")},                                                       \
   .flags = TL_OP_RUNS_EMPTY,                                                                      \
   .variant = (how),                                                                               \
   .shape_signature = "* * []",                                                                    \
   .shape = tl_shape_unsorted_segments,                                                            \
   .eval = unsorted_eval}

const tl_op_def tl_segments_ops[] = {
    SORTED("SegmentSum", TL_REDUCE_SUM, TL_NUMBERS),
    SORTED("SegmentMean", TL_REDUCE_AVERAGES, TL_NUMBERS),
    SORTED("SegmentMin", TL_REDUCE_MIN, TL_REALS),
    SORTED("SegmentMax", TL_REDUCE_MAX, TL_REALS),
    UNSORTED("UnsortedSegmentSum", TL_REDUCE_SUM, TL_NUMBERS),
    UNSORTED("UnsortedSegmentMin", TL_REDUCE_MIN, TL_REALS),
    UNSORTED("UnsortedSegmentMax", TL_REDUCE_MAX, TL_REALS),
    {
        .name = "Bincount",
        .inputs = {"arr|size|weights", {TL_INT32, TL_INT32, TL_T}},
        .outputs = {"bins", {TL_T}},
        .types = {{"T", TL_NUMBERS}},
        .flags = TL_OP_RUNS_EMPTY,
        .shape_signature = "* [] -> [?]",
        .shape = bincount_shape,
        .eval = bincount_eval,
    },
    {0},
};
