/* Ops on sparse tensors, which are three dense ones: indices [n, rank], values [n] and a shape. */
#include <string.h>

#include "kernels/fill.h"
#include "ops/axes.h"
#include "ops/execute.h"
#include "ops/indices.h"

/* ---- SparseToDense ---- */

/* A vector of indices, or a scalar, is of a dense vector. A scalar value is every entry's. */
static tl_code to_dense_shape(tl_call *call) {
  tl_fact *indices = call->in[0];
  tl_fact *values = call->in[2];
  if (indices->rank > 2 || values->rank > 1) {
    return tl_reject(call, "the indices %s must be [n, rank], and the values %s a vector",
                     tl_shape_phrase(indices).text, tl_shape_phrase(values).text);
  }
  if (tl_has_rank(indices)) {
    TL_TRY(tl_set_dim(call, call->in[1], 0, indices->rank == 2 ? indices->dims[1] : 1));
    if (values->rank == 1)
      TL_TRY(tl_set_dim(call, values, 0, indices->rank ? indices->dims[0] : 1));
  }
  return tl_set_listed_shape(call, 1);
}

static tl_code to_dense_eval(tl_call *call) {
  const tl_tensor *indices = call->in[0];
  tl_tensor *output = call->out[0];
  size_t count = indices->rank ? (size_t)indices->dims[0] : 1;
  size_t width = tl_width(output->dtype);
  const uint32_t *places;
  TL_TRY(tl_find_places(call, indices, count, output->rank, output->dims, false, &places));
  for (size_t i = 1; call->attrs[0].integer && i < count; i++) {
    if (places[i] <= places[i - 1])
      return tl_reject(call, "the index at position %zu is repeated or out of order", i);
  }
  void *values = call->in[2]->data;
  if (!call->in[2]->rank) {
    values = tl_room(call, count, width);
    TL_TRY_ALLOC(values);
    tl_fill(values, count, width, call->in[2]->data);
  }
  tl_fill(output->data, output->size, width, call->in[3]->data);
  tl_scatter_cells(output->dtype, false, output->data, values, places, count, width);
  return TL_OK;
}

/* ---- SparseFillEmptyRows ---- */

static tl_code fill_rows_shape(tl_call *call) {
  TL_TRY(tl_require_size(call, call->in[2], 0, 1));
  TL_TRY(tl_set_dim(call, call->out[2], 0, tl_item(call->in[2], 0)));
  tl_set_fresh_dim(call, call->out[2], 0);
  return TL_OK;
}

/* A counting sort by row, in which an empty row counts as one entry. */
static tl_code fill_rows_eval(tl_call *call) {
  const int64_t *indices = call->in[0]->data;
  size_t count = call->in[1]->size;
  size_t rank = call->in[2]->size;
  size_t width = tl_width(call->types[0]);
  tl_dim rows = tl_item(call->in[2], 0);
  TL_TRY(tl_create_output(call, 2, TL_BOOL, 1, &rows));
  size_t *places = tl_zeroed_room(call, (size_t)rows, sizeof *places);
  TL_TRY_ALLOC(places);
  for (size_t i = 0; i < count; i++) {
    int64_t row = indices[i * rank];
    if (row < 0 || row >= rows)
      return tl_reject(call, "row %" PRId64 " is not in [0, %s)", row, tl_dim_phrase(rows).text);
    places[row]++;
  }
  bool *is_empty = call->out[2]->data;
  tl_dim dims[] = {0, (tl_dim)rank};
  for (size_t row = 0; row < (size_t)rows; row++) {
    is_empty[row] = !places[row];
    tl_dim entries = (tl_dim)places[row] + is_empty[row];
    places[row] = (size_t)dims[0];
    dims[0] += entries;
  }
  TL_TRY(tl_create_output(call, 0, TL_INT64, 2, dims));
  TL_TRY(tl_create_output(call, 1, call->types[0], 1, dims));
  int64_t *out_indices = tl_clear_output(call, 0);
  char *values = call->out[1]->data;
  for (size_t row = 0; row < (size_t)rows; row++) {
    if (!is_empty[row]) continue;
    out_indices[places[row] * rank] = (int64_t)row;
    memcpy(values + places[row] * width, call->in[3]->data, width);
  }
  for (size_t i = 0; i < count; i++) {
    size_t place = places[indices[i * rank]]++;
    memcpy(out_indices + place * rank, indices + i * rank, rank * sizeof *indices);
    memcpy(values + place * width, (const char *)call->in[1]->data + i * width, width);
    ((uint64_t *)call->out[3]->data)[i] = place;
  }
  return TL_OK;
}

/* ---- SparseReshape ---- */

/* The product of the dimensions but `skipped`; -1 if one is negative or it overflows. */
static int64_t volume(const int64_t *dims, size_t rank, size_t skipped) {
  int64_t product = 1;
  for (size_t axis = 0; axis < rank; axis++) {
    if (axis == skipped) continue;
    if (dims[axis] < 0 || (product && dims[axis] > INT64_MAX / product)) return -1;
    product *= dims[axis];
  }
  return product;
}

static tl_code reshape_eval(tl_call *call) {
  const int64_t *old_dims = call->in[1]->data;
  size_t old_rank = call->in[1]->size;
  size_t rank = call->in[2]->size;
  size_t count = rank ? call->out[0]->size / rank : 0;
  int64_t *dims = memcpy(call->out[1]->data, call->in[2]->data, rank * sizeof *dims);
  int64_t size = volume(old_dims, old_rank, old_rank);
  for (size_t axis = 0; axis < rank; axis++) {
    if (dims[axis] != -1) continue;
    int64_t others = volume(dims, rank, axis);
    if (others > 0) dims[axis] = size / others;
    break;
  }
  if (size < 0 || volume(dims, rank, rank) != size || (count && !size)) {
    return tl_reject(call, "shape %s does not fit %s", tl_list_phrase((int)old_rank, old_dims).text,
                     tl_list_phrase((int)rank, call->in[2]->data).text);
  }
  const uint64_t *from = call->in[0]->data;
  uint64_t *to = call->out[0]->data;
  for (size_t i = 0; i < count; i++, to += rank) {
    uint64_t flat = 0;
    for (size_t axis = 0; axis < old_rank; axis++) flat = flat * (uint64_t)old_dims[axis] + *from++;
    for (size_t axis = rank - 1; axis; axis--) {
      to[axis] = flat % (uint64_t)dims[axis];
      flat /= (uint64_t)dims[axis];
    }
    to[0] = flat;
  }
  return TL_OK;
}

/* ---- SparseSegmentSum and SparseSegmentMean ---- */

/* Runs an op of two inputs and one output, whose attributes do not matter. */
static tl_code apply(tl_call *call, const char *op, tl_tensor *a, tl_tensor *b, tl_tensor **out) {
  tl_call step = {.env = call->env,
                  .def = tl_op_find(op),
                  .attrs = call->attrs,
                  .num_inputs = 2,
                  .num_outputs = 1,
                  .in = (tl_tensor *[]){a, b},
                  .out = out};
  return tl_call_execute(&step);
}

/* A gather, and then the dense op, which is named as this one less its prefix. */
static tl_code segment_eval(tl_call *call) {
  tl_tensor *rows;
  TL_TRY(apply(call, "Gather", call->in[0], call->in[1], &rows));
  tl_tensor_release(call->env, call->out[0]);
  tl_code code = apply(call, call->def->name + strlen("Sparse"), rows, call->in[2], call->out);
  tl_tensor_release(call->env, rows);
  return code;
}

#define SEGMENT_OP(op_name, dtypes)                                                                \
  {.name = (op_name),                                                                              \
   .inputs = {"data|indices|segment_ids", {TL_T, TL_U, TL_V}},                                     \
   .outputs = {"output", {TL_T}},                                                                  \
   .attrs = TL_ATTRS({"sparse_gradient", TL_ATTR_BOOL, .optional = true}),                         \
   .types = {{"T", dtypes}, TL_INDEX_TYPE("Tidx"), TL_INDEX_TYPE("Tsegmentids")},                  \
   .flags = TL_OP_SIZED_BY_DATA,                                                                   \
   .shape_signature = "* [n] [n]",                                                                 \
   .shape = tl_shape_regrouping,                                                                   \
   .eval = segment_eval}

const tl_op_def tl_sparse_ops[] = {
    {
        .name = "SparseToDense",
        .inputs = {"sparse_indices|output_shape|sparse_values|default_value",
                   {TL_U, TL_U, TL_T, TL_T}},
        .outputs = {"dense", {TL_T}},
        .attrs = TL_ATTRS({"validate_indices", TL_ATTR_BOOL, .optional = true, .number = 1}),
        .types = {{"T", TL_VALUES}, TL_INDEX_TYPE("Tindices")},
        .flags = TL_OP_RUNS_EMPTY,
        .shape_signature = "* [?] * []",
        .shape = to_dense_shape,
        .eval = to_dense_eval,
    },
    {
        .name = "SparseFillEmptyRows",
        .inputs = {"indices|values|dense_shape|default_value", {TL_INT64, TL_T, TL_INT64, TL_T}},
        .outputs = {"output_indices|output_values|empty_row_indicator|reverse_index_map",
                    {TL_INT64, TL_T, TL_BOOL, TL_INT64}},
        .types = {{"T", TL_VALUES}},
        .flags = TL_OP_SIZED_BY_DATA,
        .shape_signature = "[n,r] [n] [r] [] -> [K,r] [K] [?] [n]",
        .shape = fill_rows_shape,
        .eval = fill_rows_eval,
    },
    {
        .name = "SparseReshape",
        .inputs = {"input_indices|input_shape|new_shape", {TL_INT64, TL_INT64, TL_INT64}},
        .outputs = {"output_indices|output_shape", {TL_INT64, TL_INT64}},
        .flags = TL_OP_RUNS_EMPTY,
        .shape_signature = "[n,r] [r] [s] -> [n,s] [s]",
        .shape = tl_shape_by_signature,
        .eval = reshape_eval,
    },
    SEGMENT_OP("SparseSegmentSum", TL_REALS),
    SEGMENT_OP("SparseSegmentMean", TL_FLOATS),
    {0},
};
