/* RaggedBincount and SparseBincount: how often each row has each number. Both take the numbers as
 * input 1, and end with the size and the weights. */
#include "ops/eval.h"
#include "ragged/splits.h"

enum { RAGGED, SPARSE };

static tl_code count_shape(tl_call *call) {
  tl_fact *out = call->out[0];
  TL_TRY(tl_require_count(call, call->num_inputs - 2, "'size'", 0));
  tl_dim size = tl_item(call->in[call->num_inputs - 2], 0);
  if (call->def->variant == RAGGED) {
    TL_TRY(tl_require_size(call, call->in[0], 0, 1));
    return tl_set_shape(call, out, 2, (tl_dim[]){tl_dim_sub(call->in[0]->dims[0], 1), size});
  }
  tl_dim rank = call->in[2]->dims[0];
  if (!tl_is_constant(rank)) return TL_OK;
  if (rank == 1) return tl_set_shape(call, out, 1, &size);
  if (rank != 2) return tl_reject(call, "the sparse tensor must have rank 1 or 2");
  return tl_set_shape(call, out, 2, (tl_dim[]){tl_item(call->in[2], 0), size});
}

#define ADD(type)                                                                                  \
  ((type *)out->data)[place] =                                                                     \
      (sets ? 0 : ((type *)out->data)[place]) + (weight ? *(const type *)weight : 1)

/* No `weight` is 1. */
static void add(const tl_tensor *out, size_t place, const void *weight, bool sets) {
  switch (out->dtype) {
  case TL_FLOAT32: ADD(float); break;
  case TL_FLOAT64: ADD(double); break;
  case TL_INT32: ADD(uint32_t); break;
  default: ADD(uint64_t);
  }
}

static tl_code count_eval(tl_call *call) {
  const tl_tensor *numbers = call->in[1];
  const tl_tensor *weights = call->in[call->num_inputs - 1];
  const tl_tensor *out = call->out[0];
  bool is_ragged = call->def->variant == RAGGED;
  bool is_binary = call->attrs[0].integer;
  if (is_ragged) TL_TRY(tl_check_splits(call, call->in[0], numbers->dims[0]));
  if (weights->size && weights->size != numbers->size) {
    return tl_reject(call, "there are %zu weights for %zu values", weights->size, numbers->size);
  }
  tl_clear_output(call, 0);
  tl_dim size = out->dims[out->rank - 1];
  int64_t row = 0;
  for (size_t i = 0; i < numbers->size; i++) {
    while (is_ragged && tl_split_at(call->in[0], (size_t)row + 1) <= (int64_t)i) row++;
    if (!is_ragged && out->rank == 2) row = ((const int64_t *)call->in[0]->data)[2 * i];
    int64_t number = tl_load_integer(numbers->dtype, numbers->data, i);
    if (number < 0 || row < 0 || (out->rank == 2 && row >= out->dims[0])) {
      return tl_reject(call, "value %zu is negative, or lies outside the rows", i);
    }
    const char *weight =
        weights->size && !is_binary ? (const char *)weights->data + i * tl_width(out->dtype) : NULL;
    if (number < size) add(out, (size_t)(row * size + number), weight, is_binary);
  }
  return TL_OK;
}

#define COUNTS(op_name, kind)                                                                      \
  .name = (op_name), .variant = (kind), .outputs = {"output", {TL_T}},                             \
  .types = {{"T", TL_INDICES | TL_SET(TL_FLOAT32) | TL_SET(TL_FLOAT64)}, {"Tidx", TL_INDICES}},    \
  .attrs = TL_ATTRS({"binary_output", TL_ATTR_BOOL, .optional = true}), .flags = TL_OP_RUNS_EMPTY, \
  .shape = count_shape, .eval = count_eval

const tl_op_def tl_row_counts_ops[] = {
    {
        COUNTS("RaggedBincount", RAGGED),
        .inputs = {"splits|values|size|weights", {TL_INT64, TL_U, TL_U, TL_T}},
        .shape_signature = "[?] [?] []",
    },
    {
        COUNTS("SparseBincount", SPARSE),
        .inputs = {"indices|values|dense_shape|size|weights",
                   {TL_INT64, TL_U, TL_INT64, TL_U, TL_T}},
        .shape_signature = "[n,r] [n] [r] []",
    },
    {0},
};
