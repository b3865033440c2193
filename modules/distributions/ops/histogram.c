/* Ops that count values, or pairs of them, into bins. In a stream they are totals. */
#include "distributions/kernels/search.h"
#include "distributions/rising.h"
#include "kernels/cast.h"
#include "ops/eval.h"
#include "ops/timing.h"

/* How many values get their bins at a time. */
enum { BLOCK = 1024 };

enum { BETWEEN_EDGES, EQUAL_BINS };

/* The inputs are the values for each axis of the output, and then the edges for each. */
static int count_axes(const tl_call *call) { return call->num_inputs / 2; }

static tl_code fixed_width_shape(tl_call *call) {
  TL_TRY(tl_require_count(call, 2, "'nbins'", 1));
  return tl_set_dim(call, call->out[0], 0, tl_item(call->in[2], 0));
}

static tl_code histogram_shape(tl_call *call) {
  for (int axis = 0, axes = count_axes(call); axis < axes; axis++) {
    const tl_fact *edges = call->in[axes + axis];
    TL_TRY(tl_require_size(call, edges, 0, 2));
    TL_TRY(tl_set_dim(call, call->out[0], axis, tl_dim_sub(edges->dims[0], 1)));
  }
  return TL_OK;
}

static tl_code histogram_time(tl_call *call, tl_timing *timing) {
  if (timing->input >= count_axes(call)) return tl_time_not_local(call, timing);
  timing->kind = TL_TIME_SUMMARY;
  timing->together = (1U << count_axes(call)) - 1;
  return TL_OK;
}

/* One axis of the counts. */
typedef struct binning {
  const tl_tensor *values;
  const double *edges; /* for equal bins, the outer two */
  size_t bins;
  int32_t *ids; /* of a block of the values; -1 for no bin */
} binning;

static tl_code start_binning(const tl_call *call, int axis, binning *along) {
  const tl_tensor *given = call->in[count_axes(call) + axis];
  const double *edges = tl_elements_as(call, given, TL_FLOAT64);
  bool equal = call->def->variant == EQUAL_BINS;
  *along =
      (binning){call->in[axis], edges, equal ? (size_t)tl_item(call->in[2], 0) : given->size - 1,
                tl_room(call, BLOCK, sizeof(int32_t))};
  TL_TRY_ALLOC(edges && along->ids);
  TL_TRY(tl_check_rising(call, "edges", edges, given->size));
  if (!equal || edges[0] != edges[1]) return TL_OK;
  return tl_reject(call, "the range is empty: both ends are %g", edges[0]);
}

static tl_code find_bins(const tl_call *call, const binning *along, size_t first, size_t count,
                         double *room) {
  tl_dtype dtype = along->values->dtype;
  const void *values = (char *)along->values->data + first * tl_width(dtype);
  if (dtype != TL_FLOAT64) {
    tl_cast(room, TL_FLOAT64, values, dtype, count);
    values = room;
  }
  if (call->def->variant == BETWEEN_EDGES) {
    tl_bins_between_edges(along->ids, along->edges, along->bins, values, count);
    return TL_OK;
  }
  double low = along->edges[0], step = (along->edges[1] - low) / (double)along->bins;
  if (tl_bins_in_steps(along->ids, low, step, along->bins, values, count)) return TL_OK;
  return tl_reject(call, "the values hold a NaN");
}

static tl_code histogram_eval(tl_call *call) {
  int axes = count_axes(call);
  binning along[2] = {0};
  uint64_t cells = 1;
  for (int axis = 0; axis < axes; axis++) {
    TL_TRY(start_binning(call, axis, &along[axis]));
    cells *= along[axis].bins;
  }
  /* The counts are 64-bit, since a stream may run for very long. */
  int64_t *counts = tl_carried_state(call, cells * sizeof *counts);
  double *room = tl_room(call, BLOCK, sizeof *room);
  TL_TRY_ALLOC(counts && room);
  for (size_t at = 0, size = call->in[0]->size; at < size; at += BLOCK) {
    size_t count = TL_MIN(size - at, (size_t)BLOCK);
    for (int axis = 0; axis < axes; axis++) TL_TRY(find_bins(call, &along[axis], at, count, room));
    tl_count_bins(counts, along[0].ids, along[1].ids, along[1].bins, count);
  }
  if (!tl_input_has_ended(call)) return TL_OK;
  tl_tensor *output = call->out[0];
  for (size_t i = 0; output->dtype == TL_INT32 && i < output->size; i++) {
    if (counts[i] > INT32_MAX) return tl_reject(call, "a bin has more values than int32 counts");
  }
  tl_cast(output->data, output->dtype, counts, TL_INT64, output->size);
  return TL_OK;
}

#define COUNTABLE (TL_REALS | TL_SET(TL_BOOL))

const tl_op_def tl_histogram_ops[] = {
    {
        .name = "HistogramFixedWidth",
        .inputs = {"values|value_range|nbins", {TL_T, TL_T, TL_INT32}},
        .outputs = {"out", {TL_U}},
        .types = {{"T", TL_REALS}, TL_INDEX_TYPE("dtype")},
        .variant = EQUAL_BINS,
        .shape_signature = "* [2] [] -> [?]",
        .shape = fixed_width_shape,
        .time = histogram_time,
        .eval = histogram_eval,
    },
    {
        .name = "Histogram",
        .inputs = {"values|edges", {TL_T, TL_FLOAT64}},
        .outputs = {"out", {TL_INT32}},
        .types = {{"T", COUNTABLE}},
        .flags = TL_OP_OURS,
        .shape_signature = "* [?] -> [?]",
        .shape = histogram_shape,
        .time = histogram_time,
        .eval = histogram_eval,
    },
    {
        .name = "Histogram2D",
        .inputs = {"x|y|x_edges|y_edges", {TL_T, TL_U, TL_FLOAT64, TL_FLOAT64}},
        .outputs = {"out", {TL_INT32}},
        .types = {{"T", COUNTABLE}, {"U", COUNTABLE}},
        .flags = TL_OP_OURS,
        .shape_signature = "[n] [n] [?] [?] -> [?,?]",
        .shape = histogram_shape,
        .time = histogram_time,
        .eval = histogram_eval,
    },
    {0},
};
