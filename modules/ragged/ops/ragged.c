/* Ops that make ragged tensors: nested splits, and the values that the innermost cut into rows. */
#include <math.h>
#include <string.h>

#include "kernels/cast.h"
#include "ops/axes.h"
#include "ops/eval.h"
#include "ragged/splits.h"

/* ---- RaggedRange ---- */

/* Each input is a scalar, or has an item for each row. */
static tl_code range_shape(tl_call *call) {
  tl_fact *vector = NULL;
  bool all_scalars = true;
  for (int i = 0; i < 3; i++) {
    tl_fact *input = call->in[i];
    if (input->rank > 1)
      return tl_reject(call, "input %d must be a scalar or a vector, not %s", i,
                       tl_shape_phrase(input).text);
    all_scalars &= !input->rank;
    if (input->rank == 1 && vector) TL_TRY(tl_unify_dim(call, input, 0, vector, 0));
    if (input->rank == 1) vector = input;
  }
  TL_TRY(tl_set_dim(call, call->out[0], 0,
                    vector        ? tl_dim_add(vector->dims[0], 1)
                    : all_scalars ? 2
                                  : TL_UNKNOWN));
  return TL_OK;
}

static const void *operand(const tl_call *call, int input, size_t row) {
  const tl_tensor *tensor = call->in[input];
  return (const char *)tensor->data + (tensor->rank ? row * tl_width(tensor->dtype) : 0);
}

/* The quotient is taken in the op's dtype if that is a float. */
static tl_code measure_row(const tl_call *call, size_t row, int64_t *length) {
  tl_dtype dtype = call->types[0];
  double reals[3];
  for (int i = 0; i < 3; i++) tl_cast(&reals[i], TL_FLOAT64, operand(call, i, row), dtype, 1);
  if (reals[2] == 0) return tl_reject(call, "the delta of row %zu is 0", row);
  double span = reals[1] - reals[0];
  if (tl_dtype_in(dtype, TL_INDICES)) {
    int64_t exact;
    int64_t start = tl_load_integer(dtype, operand(call, 0, row), 0);
    if (!__builtin_sub_overflow(tl_load_integer(dtype, operand(call, 1, row), 0), start, &exact))
      span = (double)exact;
  }
  double count = ceil(dtype == TL_FLOAT32 ? (float)span / (float)reals[2] : span / reals[2]);
  if (!(count <= INT32_MAX)) return tl_reject(call, "row %zu would have %g values", row, count);
  *length = (int64_t)TL_MAX(count, 0);
  return TL_OK;
}

#define FILL_RANGE(type)                                                                           \
  do {                                                                                             \
    type value = *(const type *)start;                                                             \
    for (size_t i = 0; i < count; i++, value += *(const type *)delta) ((type *)out)[i] = value;    \
  } while (0)

static void fill_range(void *out, tl_dtype dtype, const void *start, const void *delta,
                       size_t count) {
  switch (dtype) {
  case TL_FLOAT32: FILL_RANGE(float); break;
  case TL_FLOAT64: FILL_RANGE(double); break;
  case TL_INT32: FILL_RANGE(uint32_t); break;
  default: FILL_RANGE(uint64_t);
  }
}

static tl_code range_eval(tl_call *call) {
  tl_tensor *splits = call->out[0];
  tl_dim total = 0;
  tl_clear_output(call, 0);
  for (size_t row = 0; row + 1 < splits->size; row++) {
    int64_t length = 0;
    TL_TRY(measure_row(call, row, &length));
    total += length;
    if (total > INT32_MAX) return tl_reject(call, "it would have over %d values", INT32_MAX);
    tl_store_index(splits->dtype, splits->data, row + 1, total);
  }
  tl_dtype dtype = call->types[0];
  TL_TRY(tl_create_output(call, 1, dtype, 1, &total));
  for (size_t row = 0; row + 1 < splits->size; row++) {
    size_t first = (size_t)tl_split_at(splits, row);
    fill_range((char *)call->out[1]->data + first * tl_width(dtype), dtype, operand(call, 0, row),
               operand(call, 2, row), (size_t)tl_split_at(splits, row + 1) - first);
  }
  return TL_OK;
}

/* ---- RaggedGather ---- */

static tl_code gather_shape(tl_call *call) {
  int depth = call->num_inputs - 2;
  tl_fact *values = call->in[depth];
  tl_fact *indices = call->in[depth + 1];
  int last = call->num_outputs - 1;
  if (!depth) return tl_reject(call, "it takes 1 or more splits");
  if (last < depth - 1) return tl_reject(call, "OUTPUT_RAGGED_RANK must be %d or more", depth - 1);
  TL_TRY(tl_set_rank(call, indices, last - depth + 1));
  for (int i = 0; i < depth; i++) TL_TRY(tl_set_rank(call, call->in[i], 1));
  for (int i = 0; i < last; i++) TL_TRY(tl_set_rank(call, call->out[i], 1));
  TL_TRY(tl_require_rank(call, values, 1));
  return tl_has_rank(values) ? tl_unify_others(call, values, call->out[last], 1) : TL_OK;
}

/* Of the rows of one level, or of the values. */
typedef struct run {
  size_t start, end;
} run;

/* The axes of the indices, but for the first, become levels whose rows are of one length. */
static tl_code split_evenly(tl_call *call, const tl_tensor *indices) {
  for (int axis = 1; axis < indices->rank; axis++) {
    tl_dim count = 1;
    for (int before = 0; before < axis; before++) count = tl_dim_mul(count, indices->dims[before]);
    count = tl_dim_add(count, 1);
    TL_TRY(tl_create_output(call, axis - 1, call->types[2], 1, &count));
    for (tl_dim row = 0; row < count; row++) {
      tl_store_index(call->types[2], call->out[axis - 1]->data, (size_t)row,
                     row * indices->dims[axis]);
    }
  }
  return TL_OK;
}

static tl_dim total_of(const run *runs, size_t count) {
  tl_dim total = 0;
  for (size_t i = 0; i < count; i++) total += runs[i].end - runs[i].start;
  return total;
}

static tl_code gather_splits(tl_call *call, const tl_tensor *splits, const run *runs, size_t count,
                             int output) {
  TL_TRY(tl_create_output(call, output, splits->dtype, 1, &(tl_dim){total_of(runs, count) + 1}));
  void *out = tl_clear_output(call, output);
  size_t place = 0;
  int64_t end = 0;
  for (size_t i = 0; i < count; i++) {
    for (size_t row = runs[i].start; row < runs[i].end; row++) {
      end += tl_split_at(splits, row + 1) - tl_split_at(splits, row);
      tl_store_index(splits->dtype, out, ++place, end);
    }
  }
  return TL_OK;
}

static tl_code gather_eval(tl_call *call) {
  int depth = call->num_inputs - 2;
  const tl_tensor *values = call->in[depth];
  const tl_tensor *indices = call->in[depth + 1];
  TL_TRY(tl_check_nested_splits(call, call->in, depth));
  run *runs = tl_room(call, indices->size, sizeof *runs);
  TL_TRY_ALLOC(runs);
  int64_t rows = call->in[0]->dims[0] - 1;
  for (size_t i = 0; i < indices->size; i++) {
    int64_t row = tl_load_integer(indices->dtype, indices->data, i);
    if (row < 0 || row >= rows)
      return tl_reject(call, "index %" PRId64 " is not in [0, %" PRId64 ")", row, rows);
    runs[i] = (run){(size_t)row, (size_t)row + 1};
  }
  TL_TRY(split_evenly(call, indices));
  for (int level = 0; level < depth; level++) {
    const tl_tensor *splits = call->in[level];
    int output = level + indices->rank - 1;
    if (output >= 0) TL_TRY(gather_splits(call, splits, runs, indices->size, output));
    for (size_t i = 0; i < indices->size; i++) {
      runs[i] = (run){(size_t)tl_split_at(splits, runs[i].start),
                      (size_t)tl_split_at(splits, runs[i].end)};
    }
  }
  tl_tensor shape = *values;
  shape.dims[0] = total_of(runs, indices->size);
  TL_TRY(tl_create_output(call, call->num_outputs - 1, shape.dtype, shape.rank, shape.dims));
  char *out = call->out[call->num_outputs - 1]->data;
  size_t row_bytes = tl_extent(values, 1, values->rank) * tl_width(values->dtype);
  for (size_t i = 0; i < indices->size; i++) {
    size_t bytes = (runs[i].end - runs[i].start) * row_bytes;
    memcpy(out, (const char *)values->data + runs[i].start * row_bytes, bytes);
    out += bytes;
  }
  return TL_OK;
}

const tl_op_def tl_ragged_ops[] = {
    {
        .name = "RaggedRange",
        .inputs = {"starts|limits|deltas", {TL_T, TL_T, TL_T}},
        .outputs = {"rt_nested_splits|rt_dense_values", {TL_U, TL_T}},
        .types = {{"T", TL_INDICES | TL_SET(TL_FLOAT32) | TL_SET(TL_FLOAT64), TL_INT32},
                  {"Tsplits", TL_INDICES, TL_INT64}},
        .flags = TL_OP_SIZED_BY_DATA,
        .shape_signature = "-> [?] [K]",
        .shape = range_shape,
        .eval = range_eval,
    },
    {
        .name = "RaggedGather",
        .inputs = {"params_nested_splits|params_dense_values|indices",
                   {TL_V | TL_LIST, TL_T, TL_U}},
        .outputs = {"output_nested_splits|output_dense_values", {TL_V | TL_LIST, TL_T}},
        .types = {{"Tvalues", TL_VALUES},
                  {"Tindices", TL_INDICES},
                  {"Tsplits", TL_INDICES, TL_INT64}},
        .attrs = TL_ATTRS({"OUTPUT_RAGGED_RANK", TL_ATTR_INT, .counts_outputs = true}),
        .list_attr = "PARAMS_RAGGED_RANK",
        .flags = TL_OP_SIZED_BY_DATA,
        .shape = gather_shape,
        .eval = gather_eval,
    },
    {0},
};
