/* The sparse ops by which a model reads its features: ordering, products and embeddings. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ops/axes.h"
#include "ops/eval.h"

/* ---- SparseReorder ---- */

typedef struct entry {
  const int64_t *index;
  size_t rank;
} entry;

/* Equal indices keep their order. */
static int compare_entries(const void *first, const void *second) {
  const entry *a = first;
  const entry *b = second;
  for (size_t axis = 0; axis < a->rank; axis++) {
    if (a->index[axis] != b->index[axis]) return a->index[axis] < b->index[axis] ? -1 : 1;
  }
  return (a->index > b->index) - (a->index < b->index);
}

static tl_code reorder_shape(tl_call *call) { return tl_require_size(call, call->in[2], 0, 1); }

static tl_code reorder_eval(tl_call *call) {
  const int64_t *indices = call->in[0]->data;
  size_t count = call->in[1]->size;
  size_t rank = call->in[2]->size;
  size_t width = tl_width(call->types[0]);
  entry *entries = tl_room(call, count, sizeof *entries);
  TL_TRY_ALLOC(entries);
  for (size_t i = 0; i < count; i++) entries[i] = (entry){indices + i * rank, rank};
  qsort(entries, count, sizeof *entries, compare_entries);
  for (size_t i = 0; i < count; i++) {
    size_t source = (size_t)(entries[i].index - indices) / rank;
    memcpy((int64_t *)call->out[0]->data + i * rank, entries[i].index, rank * sizeof *indices);
    memcpy((char *)call->out[1]->data + i * width, (const char *)call->in[1]->data + source * width,
           width);
  }
  return TL_OK;
}

/* ---- Sums of scaled rows ---- */

/* out += scale * row, for float32 or float64. `step` is between the row's elements. */
static void add_scaled(tl_dtype dtype, void *out, double scale, const void *row, size_t step,
                       size_t count) {
  if (dtype == TL_FLOAT32) {
    for (size_t i = 0; i < count; i++)
      ((float *)out)[i] += (float)scale * ((const float *)row)[i * step];
  } else {
    for (size_t i = 0; i < count; i++)
      ((double *)out)[i] += scale * ((const double *)row)[i * step];
  }
}

enum { ADJOINT_A, ADJOINT_B };

static tl_code product_shape(tl_call *call) {
  bool flips_a = call->attrs[ADJOINT_A].integer;
  bool flips_b = call->attrs[ADJOINT_B].integer;
  TL_TRY(tl_set_dim(call, call->in[3], flips_b, tl_item(call->in[2], !flips_a)));
  TL_TRY(tl_set_dim(call, call->out[0], 0, tl_item(call->in[2], flips_a)));
  return tl_unify_dim(call, call->out[0], 1, call->in[3], !flips_b);
}

static tl_code product_eval(tl_call *call) {
  const tl_tensor *indices = call->in[0];
  const tl_tensor *b = call->in[3];
  bool flips_a = call->attrs[ADJOINT_A].integer;
  bool flips_b = call->attrs[ADJOINT_B].integer;
  const double *values = tl_elements_as(call, call->in[1], TL_FLOAT64);
  TL_TRY_ALLOC(values);
  char *out = tl_clear_output(call, 0);
  size_t columns = (size_t)call->out[0]->dims[1];
  size_t width = tl_width(b->dtype);
  for (size_t i = 0; i < call->in[1]->size; i++) {
    int64_t row = tl_load_integer(indices->dtype, indices->data, 2 * i + flips_a);
    int64_t inner = tl_load_integer(indices->dtype, indices->data, 2 * i + !flips_a);
    if (row < 0 || row >= call->out[0]->dims[0] || inner < 0 || inner >= b->dims[flips_b]) {
      return tl_reject(call, "index %zu lies outside the matrix", i);
    }
    add_scaled(b->dtype, out + (size_t)row * columns * width, values[i],
               (const char *)b->data + (size_t)inner * (flips_b ? 1 : columns) * width,
               flips_b ? (size_t)b->dims[1] : 1, columns);
  }
  return TL_OK;
}

static tl_code sqrt_n_eval(tl_call *call) {
  const tl_tensor *data = call->in[0];
  size_t count = call->in[1]->size;
  const int64_t *rows = tl_elements_as(call, call->in[1], TL_INT64);
  const int64_t *segments = tl_elements_as(call, call->in[2], TL_INT64);
  TL_TRY_ALLOC(rows && segments);
  tl_tensor shape = *data;
  shape.dims[0] = 0;
  for (size_t i = 0; i < count; i++) {
    if (rows[i] < 0 || rows[i] >= data->dims[0] || segments[i] < TL_MAX(shape.dims[0] - 1, 0) ||
        segments[i] > INT32_MAX) {
      return tl_reject(call,
                       "at position %zu, the index is out of range or the segments do not rise", i);
    }
    shape.dims[0] = segments[i] + 1;
  }
  TL_TRY(tl_create_output(call, 0, shape.dtype, shape.rank, shape.dims));
  char *out = tl_clear_output(call, 0);
  size_t size = tl_extent(data, 1, data->rank);
  size_t bytes = size * tl_width(data->dtype);
  for (size_t i = 0, start = 0, end = 0; i < count; i++) {
    for (start = i == end ? i : start; end < count && segments[end] == segments[i];) end++;
    add_scaled(data->dtype, out + (size_t)segments[i] * bytes, 1 / sqrt((double)(end - start)),
               (const char *)data->data + (size_t)rows[i] * bytes, 1, size);
  }
  return TL_OK;
}

#define REAL_TYPE {"T", TL_SET(TL_FLOAT32) | TL_SET(TL_FLOAT64)}

const tl_op_def tl_sparse_features_ops[] = {
    {
        .name = "SparseReorder",
        .inputs = {"input_indices|input_values|input_shape", {TL_INT64, TL_T, TL_INT64}},
        .outputs = {"output_indices|output_values", {TL_INT64, TL_T}},
        .types = {{"T", TL_VALUES}},
        .shape_signature = "[n,r] [n] [r] -> [n,r] [n]",
        .shape = reorder_shape,
        .eval = reorder_eval,
    },
    {
        .name = "SparseTensorDenseMatMul",
        .inputs = {"a_indices|a_values|a_shape|b", {TL_U, TL_T, TL_INT64, TL_T}},
        .outputs = {"product", {TL_T}},
        .types = {REAL_TYPE, {"Tindices", TL_INDICES, TL_INT64}},
        .attrs = TL_ATTRS({"adjoint_a", TL_ATTR_BOOL, .optional = true},
                          {"adjoint_b", TL_ATTR_BOOL, .optional = true}),
        .shape_signature = "[n,2] [n] [2] [?,?] -> [?,?]",
        .shape = product_shape,
        .eval = product_eval,
    },
    {
        .name = "SparseSegmentSqrtN",
        .inputs = {"data|indices|segment_ids", {TL_T, TL_U, TL_V}},
        .outputs = {"output", {TL_T}},
        .types = {REAL_TYPE, TL_INDEX_TYPE("Tidx"), TL_INDEX_TYPE("Tsegmentids")},
        .flags = TL_OP_SIZED_BY_DATA,
        .shape_signature = "* [n] [n]",
        .shape = tl_shape_regrouping,
        .eval = sqrt_n_eval,
    },
    {0},
};
