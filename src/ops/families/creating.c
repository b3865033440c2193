/* Ops that make a tensor from a few values. */
#include "kernels/fill.h"
#include "ops/moving.h"

static tl_code fill_output(tl_call *call, const void *element) {
  tl_tensor *output = call->out[0];
  tl_fill(output->data, output->size, tl_width(output->dtype), element);
  return TL_OK;
}

static tl_code fill_shape(tl_call *call) {
  tl_fact *value = call->in[1];
  tl_dim dims[TL_MAX_RANK];
  int rank;
  /* Old graphs give the value as a vector of one. */
  if (value->rank > 0) TL_TRY(tl_set_shape(call, value, 1, &(tl_dim){1}));
  TL_TRY(tl_read_vector(call, call->in[0], &rank, dims));
  return tl_set_shape(call, call->out[0], rank, dims);
}

static tl_code fill_eval(tl_call *call) { return fill_output(call, call->in[1]->data); }

static tl_code zeros_eval(tl_call *call) { return fill_output(call, (uint64_t[2]){0}); }

static tl_code ones_eval(tl_call *call) {
  uint64_t bits[2] = {1};
  switch (call->out[0]->dtype) {
  case TL_FLOAT16: bits[0] = 0x3c00; break;
  case TL_FLOAT32:
  case TL_COMPLEX64: bits[0] = 0x3f800000; break;
  case TL_FLOAT64:
  case TL_COMPLEX128: bits[0] = 0x3ff0000000000000; break;
  default: break;
  }
  return fill_output(call, bits);
}

#define LIKE                                                                                       \
  .inputs = TL_ARGS({"x", TL_T}), .outputs = TL_ARGS({"y", TL_T}), .flags = TL_OP_IN_PLACE,        \
  .shape = tl_shape_like_input

const tl_op_def tl_creating_ops[] = {
    {
        .name = "Fill",
        .inputs = TL_ARGS({"dims", TL_U}, {"value", TL_T}),
        TL_MOVED_OUTPUT,
        .types = {TL_ANY_T, TL_INDEX_TYPE("index_type")},
        .flags = TL_OP_MOVES,
        .shape = fill_shape,
        .eval = fill_eval,
    },
    {.name = "ZerosLike", LIKE, .types = {{"T", TL_VALUES}}, .eval = zeros_eval},
    {.name = "OnesLike", LIKE, .types = {{"T", TL_PLAIN}}, .eval = ones_eval},
    {0},
};
