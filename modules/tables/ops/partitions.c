/* Ops that sort values into buckets or parts, and put the parts together again. */
#include <string.h>

#include "ops/axes.h"
#include "ops/eval.h"
#include "ops/timing.h"

/* ---- Bucketize ---- */

static tl_code bucket_shape(tl_call *call) {
  const tl_attr *boundaries = &call->attrs[0];
  for (int i = 1; i < boundaries->count; i++) {
    if (boundaries->reals[i] < boundaries->reals[i - 1])
      return tl_reject(call, "'boundaries' must rise");
  }
  return tl_shape_like_input(call);
}

/* NaN is in the last bucket. An integer is compared as a float32, as in TensorFlow. */
static tl_code bucket_eval(tl_call *call) {
  const tl_attr *boundaries = &call->attrs[0];
  bool is_double = call->types[0] == TL_FLOAT64;
  const void *values = tl_elements_as(call, call->in[0], is_double ? TL_FLOAT64 : TL_FLOAT32);
  TL_TRY_ALLOC(values);
  for (size_t i = 0; i < call->in[0]->size; i++) {
    double value = is_double ? ((const double *)values)[i] : ((const float *)values)[i];
    int low = 0;
    for (int high = boundaries->count; low < high;) {
      int middle = (low + high) / 2;
      bool is_below = value < (float)boundaries->reals[middle];
      high = is_below ? middle : high;
      low = is_below ? low : middle + 1;
    }
    ((int32_t *)call->out[0]->data)[i] = low;
  }
  return TL_OK;
}

/* ---- DynamicPartition and DynamicStitch ---- */

/* As tl_unify_cells, where the data decide how many rows there are. */
static tl_code unify_cells(const tl_call *call, tl_fact *indices, tl_fact *data, tl_fact *rows) {
  TL_TRY(tl_unify_cells(call, indices, data, rows));
  if (rows->rank > 0) tl_set_fresh_dim(call, rows, 0);
  return TL_OK;
}

/* Makes an output of that many cells, and gives the bytes of one. */
static tl_code create_rows(tl_call *call, int output, const tl_tensor *data, int skipped,
                           tl_dim count, size_t *cell) {
  tl_dim dims[TL_MAX_RANK + 1] = {count};
  memcpy(dims + 1, data->dims + skipped, (size_t)(data->rank - skipped) * sizeof *dims);
  *cell = tl_extent(data, skipped, data->rank) * tl_width(data->dtype);
  return tl_create_output(call, output, data->dtype, data->rank - skipped + 1, dims);
}

static tl_code partition_shape(tl_call *call) {
  for (int i = 0; i < call->num_outputs; i++)
    TL_TRY(unify_cells(call, call->in[1], call->in[0], call->out[i]));
  return TL_OK;
}

static tl_code partition_eval(tl_call *call) {
  const int32_t *parts = call->in[1]->data;
  size_t *counts = tl_zeroed_room(call, (size_t)call->num_outputs, sizeof *counts);
  TL_TRY_ALLOC(counts);
  for (size_t i = 0; i < call->in[1]->size; i++) {
    if (parts[i] < 0 || parts[i] >= call->num_outputs) {
      return tl_reject(call, "partition %d is not in [0, %d)", parts[i], call->num_outputs);
    }
    counts[parts[i]]++;
  }
  size_t cell = 0;
  for (int i = 0; i < call->num_outputs; i++) {
    TL_TRY(create_rows(call, i, call->in[0], call->in[1]->rank, (tl_dim)counts[i], &cell));
  }
  for (size_t i = call->in[1]->size; i--;) {
    memcpy((char *)call->out[parts[i]]->data + --counts[parts[i]] * cell,
           (const char *)call->in[0]->data + i * cell, cell);
  }
  return TL_OK;
}

/* TensorFlow has two lists, of N indices and of N data. Here all but the last input are one. */
static tl_code stitch_shape(tl_call *call) {
  int count = call->num_inputs / 2;
  if (call->num_inputs != 2 * count || call->attrs[0].integer != count) {
    return tl_reject(call, "it takes N indices and then N data, not %d inputs", call->num_inputs);
  }
  for (int i = 0; i < count; i++) {
    TL_TRY(tl_set_dtype(call, call->in[i], TL_INT32));
    if (call->types[0]) TL_TRY(tl_set_dtype(call, call->in[count + i], call->types[0]));
    TL_TRY(unify_cells(call, call->in[i], call->in[count + i], call->out[0]));
  }
  return TL_OK;
}

/* Of the cells for one row, the last counts. A row that has none is zeros. */
static tl_code stitch_eval(tl_call *call) {
  int count = call->num_inputs / 2;
  tl_dim rows = 0;
  for (int i = 0; i < count; i++) {
    for (size_t k = 0; k < call->in[i]->size; k++) {
      tl_dim row = ((const int32_t *)call->in[i]->data)[k];
      if (row < 0) return tl_reject(call, "index %" PRId64 " is negative", row);
      rows = TL_MAX(rows, row + 1);
    }
  }
  size_t cell;
  TL_TRY(create_rows(call, 0, call->in[count], call->in[0]->rank, rows, &cell));
  char *out = tl_clear_output(call, 0);
  for (int i = 0; i < count; i++) {
    for (size_t k = 0; k < call->in[i]->size; k++) {
      size_t row = ((const uint32_t *)call->in[i]->data)[k];
      memcpy(out + row * cell, (const char *)call->in[count + i]->data + k * cell, cell);
    }
  }
  return TL_OK;
}

/* ---- InvertPermutation ---- */

static tl_code invert_eval(tl_call *call) {
  const tl_tensor *order = call->in[0];
  void *out = memset(call->out[0]->data, 0xff, tl_tensor_bytes(order));
  for (size_t i = 0; i < order->size; i++) {
    int64_t place = tl_load_integer(order->dtype, order->data, i);
    if (place < 0 || place >= order->dims[0] ||
        tl_load_integer(order->dtype, out, (size_t)place) >= 0) {
      return tl_reject(call, "%" PRId64 " is repeated, or not in [0, %zu)", place, order->size);
    }
    tl_store_index(order->dtype, out, (size_t)place, (int64_t)i);
  }
  return TL_OK;
}

#define STITCH(op_name)                                                                            \
  {.name = (op_name),                                                                              \
   .inputs = {"indices_and_data|last_data", {TL_MIXED | TL_LIST, TL_T}},                           \
   .outputs = {"merged", {TL_T}},                                                                  \
   .types = {{"T", TL_VALUES}},                                                                    \
   .attrs = TL_ATTRS({"N", TL_ATTR_INT}),                                                          \
   .flags = TL_OP_SIZED_BY_DATA,                                                                   \
   .shape = stitch_shape,                                                                          \
   .eval = stitch_eval}

const tl_op_def tl_partitions_ops[] = {
    {
        .name = "Bucketize",
        .inputs = {"input", {TL_T}},
        .outputs = {"output", {TL_INT32}},
        .types = {{"T", TL_INDICES | TL_SET(TL_FLOAT32) | TL_SET(TL_FLOAT64)}},
        .attrs = TL_ATTRS({"boundaries", TL_ATTR_FLOATS}),
        .shape = bucket_shape,
        .time = tl_time_by_shape,
        .eval = bucket_eval,
    },
    {
        .name = "DynamicPartition",
        .inputs = {"data|partitions", {TL_T, TL_INT32}},
        .outputs = {"outputs", {TL_T | TL_LIST}},
        .types = {{"T", TL_VALUES}},
        .attrs = TL_ATTRS({"num_partitions", TL_ATTR_INT, .counts_outputs = true}),
        .shortest_list = 1,
        .flags = TL_OP_SIZED_BY_DATA,
        .shape = partition_shape,
        .eval = partition_eval,
    },
    STITCH("DynamicStitch"),
    STITCH("ParallelDynamicStitch"),
    {
        .name = "InvertPermutation",
        .inputs = {"x", {TL_T}},
        .outputs = {"y", {TL_T}},
        .types = {TL_INDEX_TYPE("T")},
        .shape_signature = "[n] -> [n]",
        .shape = tl_shape_by_signature,
        .eval = invert_eval,
    },
    {0},
};
