/* DenseBincount: Bincount for each row of a matrix, and for indices of 64 bits. */
#include <string.h>

#include "kernels/cast.h"
#include "ops/execute.h"
#include "ops/reducing.h"
#include "ops/timing.h"

enum { BINARY_OUTPUT };

static tl_code dense_bincount_shape(tl_call *call) {
  tl_fact *ids = call->in[0];
  tl_fact *weights = call->in[2];
  TL_TRY(tl_require_count(call, 1, "'size'", 0));
  if (ids->rank > 2)
    return tl_reject(call, "the input %s has more than 2 axes", tl_shape_phrase(ids).text);
  tl_dim weight_count = tl_fact_size(weights);
  /* No weights count as ones, and a size that nobody named may well be 0. */
  if (weight_count && tl_dim_is_named(weight_count)) TL_TRY(tl_unify_shape(call, ids, weights));
  if (!tl_has_rank(ids)) return TL_OK;
  int last = ids->rank == 2;
  TL_TRY(tl_set_rank(call, call->out[0], last + 1));
  if (last) TL_TRY(tl_unify_dim(call, ids, 0, call->out[0], 0));
  return tl_set_dim(call, call->out[0], last, tl_item(call->in[1], 0));
}

static tl_code dense_bincount_time(tl_call *call, tl_timing *timing) {
  return call->in[0]->rank != 2 || timing->axis ? tl_time_not_local(call, timing) : TL_OK;
}

/* Numbers the bins of all the rows in one run. A value that has no bin gets one past any. */
static const int32_t *number_bins(const tl_call *call, size_t rows, size_t bins) {
  const tl_tensor *given = call->in[0];
  int32_t *ids = tl_room(call, given->size, sizeof *ids);
  size_t length = given->size / rows;
  for (size_t row = 0; ids && row < rows; row++) {
    for (size_t i = row * length; i < (row + 1) * length; i++) {
      int64_t value = given->dtype == TL_INT32 ? ((const int32_t *)given->data)[i]
                                               : ((const int64_t *)given->data)[i];
      ids[i] = (uint64_t)value < bins ? (int32_t)(row * bins + (size_t)value) : INT32_MAX;
    }
  }
  return ids;
}

static tl_code sum_weights(tl_call *call, const int32_t *ids) {
  tl_tensor *output = call->out[0];
  tl_tensor flat_ids = *call->in[0];
  flat_ids.dtype = TL_INT32;
  flat_ids.data = (void *)ids;
  tl_tensor size = {.dtype = TL_INT32, .size = 1, .data = &(int32_t){(int32_t)output->size}};
  tl_tensor bins = {{(tl_dim)output->size}, output->dtype, 1, output->size, output->data};
  return tl_call_kernel(&(tl_call){.env = call->env,
                                   .def = tl_op_find("Bincount"),
                                   .types = {output->dtype},
                                   .num_inputs = 3,
                                   .num_outputs = 1,
                                   .in = (tl_tensor *[]){&flat_ids, &size, call->in[2]},
                                   .out = (tl_tensor *[]){&bins}});
}

static tl_code check_signs(const tl_call *call) {
  const tl_tensor *given = call->in[0];
  int64_t least;
  TL_TRY(tl_reduce_axes(call, given, TL_REDUCE_MIN, (1 << given->rank) - 1, &least, TL_INT64));
  return tl_require_least(call, "a value", least, 0);
}

/* Gives whether every value had a bin. */
static bool count_row(uint32_t *counts, size_t bins, const uint32_t *ids, size_t length) {
  bool all = true;
  size_t i = 0;
  for (; i + 4 <= length; i += 4) {
    uint32_t a = ids[i], b = ids[i + 1], c = ids[i + 2], d = ids[i + 3];
    if (a >= bins || b >= bins || c >= bins || d >= bins) break;
    counts[a]++;
    counts[b]++;
    counts[c]++;
    counts[d]++;
  }
  for (; i < length; i++) {
    if (ids[i] < bins) {
      counts[ids[i]]++;
    } else {
      all = false;
    }
  }
  return all;
}

static tl_code dense_bincount_eval(tl_call *call) {
  const tl_tensor *given = call->in[0];
  tl_tensor *output = call->out[0];
  if (!output->size) return check_signs(call);
  size_t bins = (size_t)output->dims[output->rank - 1];
  size_t rows = output->size / bins;
  bool binary = call->attrs[BINARY_OUTPUT].integer;
  bool weighs = call->in[2]->size && !binary;
  const int32_t *ids = given->data;
  if (given->dtype != TL_INT32 || (weighs && rows > 1)) {
    ids = number_bins(call, rows, bins);
    TL_TRY_ALLOC(ids);
    bins = output->size;
    rows = 1;
  }
  if (weighs) {
    TL_TRY(check_signs(call));
    return sum_weights(call, ids);
  }
  uint32_t *counts = tl_staging(call, output, TL_UINT32);
  TL_TRY_ALLOC(counts);
  memset(counts, 0, output->size * sizeof *counts);
  bool all = true;
  for (size_t row = 0, length = given->size / rows; row < rows; row++)
    all &= count_row(counts + row * bins, bins, (const uint32_t *)ids + row * length, length);
  for (size_t i = 0; binary && i < output->size; i++) counts[i] = counts[i] != 0;
  tl_cast(output->data, output->dtype, counts, TL_UINT32, output->size);
  return all ? TL_OK : check_signs(call);
}

const tl_op_def tl_dense_bincount_ops[] = {
    {
        .name = "DenseBincount",
        .inputs = {"input|size|weights", {TL_U, TL_U, TL_T}},
        .outputs = {"output", {TL_T}},
        .attrs = TL_ATTRS({"binary_output", TL_ATTR_BOOL, .optional = true}),
        .types = {{"T", TL_INDICES | TL_SET(TL_UINT64) | TL_SET(TL_FLOAT32) | TL_SET(TL_FLOAT64)},
                  TL_INDEX_TYPE("Tidx")},
        .flags = TL_OP_RUNS_EMPTY,
        .shape_signature = "* []",
        .shape = dense_bincount_shape,
        .time = dense_bincount_time,
        .eval = dense_bincount_eval,
    },
    {0},
};
