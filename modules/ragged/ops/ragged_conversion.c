/* Ops that make dense and sparse tensors of ragged ones. */
#include <string.h>

#include "ops/axes.h"
#include "ops/eval.h"
#include "ragged/splits.h"

/* ---- RaggedTensorToTensor ----
 * The levels are all given as ROW_SPLITS; or else as VALUE_ROWIDS, after a FIRST_DIM_SIZE. */

enum { SHAPE, VALUES, FALLBACK, PARTITIONS };
#define NOWHERE SIZE_MAX

static bool has_row_ids(const tl_call *call) {
  return call->attrs[0].count && strcmp(call->attrs[0].text, "FIRST_DIM_SIZE") == 0;
}

static int depth_of(const tl_call *call) {
  return call->num_inputs - PARTITIONS - has_row_ids(call);
}

static tl_code check_partitions(const tl_call *call) {
  const tl_attr *kinds = &call->attrs[0];
  bool by_ids = has_row_ids(call);
  int input = PARTITIONS;
  for (int at = 0; at < kinds->count && input < call->num_inputs;
       at += (int)strlen(kinds->text + at) + 1) {
    bool is_count = by_ids && !at;
    if (!is_count && strcmp(kinds->text + at, by_ids ? "VALUE_ROWIDS" : "ROW_SPLITS") != 0) break;
    TL_TRY(tl_set_rank(call, call->in[input++], !is_count));
  }
  if (input == call->num_inputs && depth_of(call) > 0) return TL_OK;
  return tl_reject(
      call,
      "'row_partition_types' must be all ROW_SPLITS, or FIRST_DIM_SIZE and then VALUE_ROWIDS");
}

/* What the `shape` input says of an axis; negative if it leaves it to the data. */
static tl_dim asked_size(const tl_call *call, int axis) {
  const tl_fact *shape = call->in[SHAPE];
  return !shape->rank ? -1 : tl_has_rank(shape) ? tl_item(shape, (size_t)axis) : TL_UNKNOWN;
}

static tl_dim count_rows(const tl_call *call) {
  const tl_fact *first = call->in[PARTITIONS];
  return has_row_ids(call) ? tl_item(first, 0) : tl_dim_sub(first->dims[0], 1);
}

static tl_code to_dense_shape(tl_call *call) {
  tl_fact *values = call->in[VALUES];
  tl_fact *out = call->out[0];
  TL_TRY(check_partitions(call));
  TL_TRY(tl_require_rank(call, values, 1));
  if (!tl_has_rank(values)) return TL_OK;
  int depth = depth_of(call);
  TL_TRY(tl_set_rank(call, out, depth + values->rank));
  if (call->in[SHAPE]->rank > 0)
    TL_TRY(tl_set_shape(call, call->in[SHAPE], 1, &(tl_dim){out->rank}));
  TL_TRY(tl_unify_run(call, values, 1, out, depth + 1, values->rank - 1));
  for (int axis = 0; axis < out->rank; axis++) {
    tl_dim size = asked_size(call, axis);
    if (size >= 0 || !axis)
      TL_TRY(tl_set_dim(call, out, axis, size >= 0 ? size : count_rows(call)));
    tl_set_fresh_dim(call, out, axis);
  }
  return TL_OK;
}

/* The row of each item of a level, and its column there. */
typedef struct level {
  size_t count;
  size_t *rows;
  size_t *columns;
  size_t widest;
} level;

static tl_code read_level(const tl_call *call, const tl_tensor *partition, int64_t num_rows,
                          int64_t count, level *it) {
  bool by_ids = has_row_ids(call);
  if (!by_ids) TL_TRY(tl_check_splits(call, partition, count));
  if (by_ids && partition->dims[0] != count) {
    return tl_reject(call, "there are %zu row ids for %" PRId64 " values", partition->size, count);
  }
  *it = (level){(size_t)count, tl_room(call, (size_t)count, sizeof(size_t)),
                tl_room(call, (size_t)count, sizeof(size_t))};
  TL_TRY_ALLOC(it->rows && it->columns);
  int64_t row = 0;
  for (size_t i = 0; i < it->count; i++) {
    int64_t before = row;
    if (by_ids) row = tl_split_at(partition, i);
    while (!by_ids && tl_split_at(partition, (size_t)row + 1) <= (int64_t)i) row++;
    if (row < before || row >= num_rows) {
      return tl_reject(call, "row ids must rise within [0, %" PRId64 "), but one is %" PRId64,
                       num_rows, row);
    }
    it->rows[i] = (size_t)row;
    it->columns[i] = i && row == before ? it->columns[i - 1] + 1 : 0;
    it->widest = TL_MAX(it->widest, it->columns[i] + 1);
  }
  return TL_OK;
}

/* Sets the first `depth` + 1 of `dims`, and gives each value's place among the cells that those
 * make. */
static tl_code place_values(const tl_call *call, tl_dim *dims, const size_t **places) {
  bool by_ids = has_row_ids(call);
  tl_tensor **partitions = call->in + PARTITIONS + by_ids;
  int depth = depth_of(call);
  int64_t num_rows = count_rows(call);
  if (num_rows < 0 || num_rows > TL_LARGEST_DIM)
    return tl_reject(call, "it cannot have %" PRId64 " rows", num_rows);
  dims[0] = asked_size(call, 0) < 0 ? num_rows : asked_size(call, 0);
  *places = NULL;
  for (int k = 0; k < depth; k++) {
    int64_t count = k + 1 == depth ? call->in[VALUES]->dims[0]
                    : by_ids       ? partitions[k]->dims[0]
                                   : partitions[k + 1]->dims[0] - 1;
    if (count < 0) return tl_reject(call, "splits %d are empty", k + 1);
    level it = {0};
    TL_TRY(read_level(call, partitions[k], num_rows, count, &it));
    dims[k + 1] = asked_size(call, k + 1) < 0 ? (tl_dim)it.widest : asked_size(call, k + 1);
    for (size_t i = 0; i < it.count; i++) {
      size_t row = *places                        ? (*places)[it.rows[i]]
                   : (tl_dim)it.rows[i] < dims[0] ? it.rows[i]
                                                  : NOWHERE;
      bool fits = row != NOWHERE && (tl_dim)it.columns[i] < dims[k + 1];
      it.rows[i] = fits ? row * (size_t)dims[k + 1] + it.columns[i] : NOWHERE;
    }
    *places = it.rows;
    num_rows = count;
  }
  return TL_OK;
}

static tl_code to_dense_eval(tl_call *call) {
  const tl_tensor *values = call->in[VALUES];
  const tl_tensor *fallback = call->in[FALLBACK];
  int depth = depth_of(call);
  int spare = values->rank - fallback->rank;
  bool is_cell = spare > 0 && !memcmp(fallback->dims, values->dims + spare,
                                      (size_t)fallback->rank * sizeof(tl_dim));
  if (fallback->size != 1 && !is_cell) {
    return tl_reject(call, "the default %s must be one value, or have the last axes of %s",
                     tl_shape_phrase(fallback).text, tl_shape_phrase(values).text);
  }
  tl_dim dims[TL_MAX_RANK];
  const size_t *places = NULL;
  TL_TRY(place_values(call, dims, &places));
  memcpy(dims + depth + 1, values->dims + 1, (size_t)(values->rank - 1) * sizeof *dims);
  TL_TRY(tl_create_output(call, 0, values->dtype, depth + values->rank, dims));
  char *out = call->out[0]->data;
  size_t bytes = tl_tensor_bytes(call->out[0]);
  for (size_t at = 0; at < bytes; at += tl_tensor_bytes(fallback)) {
    memcpy(out + at, fallback->data, tl_tensor_bytes(fallback));
  }
  size_t cell = tl_extent(values, 1, values->rank) * tl_width(values->dtype);
  for (size_t i = 0; bytes && places && i < (size_t)values->dims[0]; i++) {
    if (places[i] != NOWHERE)
      memcpy(out + places[i] * cell, (const char *)values->data + i * cell, cell);
  }
  return TL_OK;
}

/* ---- RaggedTensorToSparse ---- */

static tl_code to_sparse_shape(tl_call *call) {
  int depth = call->num_inputs - 1;
  tl_fact *values = call->in[depth];
  for (int i = 0; i < depth; i++) TL_TRY(tl_set_rank(call, call->in[i], 1));
  TL_TRY(tl_require_rank(call, values, 1));
  if (!tl_has_rank(values)) return TL_OK;
  TL_TRY(
      tl_set_shape(call, call->out[0], 2, (tl_dim[]){tl_fact_size(values), depth + values->rank}));
  TL_TRY(tl_set_dim(call, call->out[1], 0, tl_fact_size(values)));
  return tl_set_dim(call, call->out[2], 0, depth + values->rank);
}

static tl_code to_sparse_eval(tl_call *call) {
  int depth = call->num_inputs - 1;
  const tl_tensor *values = call->in[depth];
  size_t rank = call->out[2]->size;
  TL_TRY(tl_check_nested_splits(call, call->in, depth));
  int64_t *dims = tl_clear_output(call, 2);
  size_t *rows = tl_zeroed_room(call, (size_t)depth, sizeof *rows);
  TL_TRY_ALLOC(rows);
  dims[0] = call->in[0]->dims[0] - 1;
  for (int k = 0; k < depth; k++) {
    for (size_t row = 1; row < call->in[k]->size; row++) {
      dims[k + 1] =
          TL_MAX(dims[k + 1], tl_split_at(call->in[k], row) - tl_split_at(call->in[k], row - 1));
    }
  }
  memcpy(dims + depth + 1, values->dims + 1, (size_t)(values->rank - 1) * sizeof *dims);
  memcpy(call->out[1]->data, values->data, tl_tensor_bytes(values));
  for (size_t i = 0; i < values->size; i++) {
    int64_t *index = (int64_t *)call->out[0]->data + i * rank;
    int64_t item = (int64_t)i;
    for (int axis = values->rank; --axis; item /= values->dims[axis])
      index[depth + axis] = item % values->dims[axis];
    for (int k = depth; k--; item = (int64_t)rows[k]) {
      while (tl_split_at(call->in[k], rows[k] + 1) <= item) rows[k]++;
      index[k + 1] = item - tl_split_at(call->in[k], rows[k]);
    }
    index[0] = item;
  }
  return TL_OK;
}

const tl_op_def tl_ragged_conversion_ops[] = {
    {
        .name = "RaggedTensorToTensor",
        .inputs = {"shape|values|default_value|row_partition_tensors",
                   {TL_V, TL_T, TL_T, TL_U | TL_LIST}},
        .outputs = {"result", {TL_T}},
        .types = {{"T", TL_VALUES}, {"Tindex", TL_INDICES}, {"Tshape", TL_INDICES}},
        .attrs = TL_ATTRS({"row_partition_types", TL_ATTR_STRINGS}),
        .list_attr = "num_row_partition_tensors",
        .shortest_list = 1,
        .flags = TL_OP_SIZED_BY_DATA | TL_OP_RUNS_EMPTY,
        .shape = to_dense_shape,
        .eval = to_dense_eval,
    },
    {
        .name = "RaggedTensorToSparse",
        .inputs = {"rt_nested_splits|rt_dense_values", {TL_U | TL_LIST, TL_T}},
        .outputs = {"sparse_indices|sparse_values|sparse_dense_shape", {TL_INT64, TL_T, TL_INT64}},
        .types = {{"T", TL_VALUES}, {"Tsplits", TL_INDICES, TL_INT64}},
        .list_attr = "RAGGED_RANK",
        .shortest_list = 1,
        .shape_signature = "-> [n,r] [n] [r]",
        .shape = to_sparse_shape,
        .eval = to_sparse_eval,
    },
    {0},
};
