/* Cast, and the ops between real and complex numbers. */
#include "kernels/cast.h"
#include "ops/elementwise.h"

static tl_code cast_shape(tl_call *call) {
  tl_dtype from = call->types[0];
  if (from && (from == TL_STRING) != (call->types[1] == TL_STRING)) {
    return tl_reject(call, "%s cannot be cast to %s", tl_dtype_name(from),
                     tl_dtype_name(call->types[1]));
  }
  return tl_shape_like_input(call);
}

/* The low bits of a float32 or float64 that a narrower float has no room for. */
static int dropped_bits(tl_dtype from, tl_dtype to) {
  static const uint8_t fraction_bits[TL_DTYPE_COUNT] = {
      [TL_FLOAT16] = 10, [TL_FLOAT32] = 23, [TL_FLOAT64] = 52, [TL_COMPLEX64] = 23};
  return tl_dtype_in(from, TL_FLOATS) && fraction_bits[to] ? fraction_bits[from] - fraction_bits[to]
                                                           : 0;
}

static tl_code cast_eval(tl_call *call) {
  const tl_tensor *input = call->in[0];
  tl_tensor *output = call->out[0];
  tl_expression expression;
  tl_expression_init(&expression);
  int dropped = call->attrs[0].integer ? dropped_bits(input->dtype, output->dtype) : 0;
  int x = tl_expression_tensor(&expression, input);
  if (dropped > 0) {
    /* Truncating: the bits are cleared as an integer's. */
    tl_dtype bits = input->dtype == TL_FLOAT32 ? TL_INT32 : TL_INT64;
    expression.terms[x].dtype = bits;
    x = tl_expression_apply(&expression, TL_PRIMITIVE_AND, x,
                            tl_expression_constant(&expression, bits, -(double)(1LL << dropped)),
                            0);
    expression.terms[x].dtype = input->dtype;
  }
  tl_expression_cast(&expression, x, output->dtype);
  tl_expression_eval(call, &expression, output->data, output);
  return TL_OK;
}

/* Tout has TensorFlow's default, which only suits single precision. */
static tl_code parts_shape(tl_call *call) {
  tl_primitive primitive =
      tl_primitive_of(call->def) == TL_PRIMITIVE_COMPLEX ? TL_PRIMITIVE_COMPLEX : TL_PRIMITIVE_IMAG;
  tl_dtype from = call->types[0];
  if (from && call->types[1] != tl_primitive_result(primitive, from)) {
    return tl_reject(call, "Tout must be %s for %s",
                     tl_dtype_name(tl_primitive_result(primitive, from)), tl_dtype_name(from));
  }
  return tl_broadcast_shape(call);
}

static tl_code real_eval(tl_call *call) {
  tl_cast(call->out[0]->data, call->types[1], call->in[0]->data, call->types[0], call->in[0]->size);
  return TL_OK;
}

enum { PARTS = TL_SET(TL_FLOAT32) | TL_SET(TL_FLOAT64) };

#define TO_REAL(op_name, primitive)                                                                \
  TL_ELEMENTWISE(op_name, primitive, TL_COMPLEXES), .types[1] = {"Tout", PARTS, TL_FLOAT32},       \
                                                    .shape = parts_shape

const tl_op_def tl_conversion_ops[] = {
    {
        .name = "Cast",
        .role = TL_ROLE_ORDERED_COPY,
        .inputs = {"x", {TL_T}},
        .outputs = {"y", {TL_U}},
        .attrs = TL_ATTRS({"Truncate", TL_ATTR_BOOL, .optional = true}),
        .types = {{"SrcT", TL_VALUES}, {"DstT", TL_VALUES}},
        .flags = TL_OP_IN_PLACE,
        .variant = TL_PRIMITIVE_MARK | TL_PRIMITIVE_CAST,
        .shape = cast_shape,
        .time = tl_time_by_shape,
        .eval = cast_eval,
    },
    {
        TL_ELEMENTWISE("Complex", COMPLEX, PARTS),
        .types[1] = {"Tout", TL_COMPLEXES, TL_COMPLEX64},
        .inputs = {"real|imag", {TL_T, TL_T}},
        .outputs = {"out", {TL_U}},
        .shape = parts_shape,
        .eval = tl_elementwise_eval,
    },
    {TO_REAL("Real", CAST), .inputs = {"input", {TL_T}}, .outputs = {"output", {TL_U}},
     .eval = real_eval},
    {TO_REAL("Imag", IMAG), .inputs = {"input", {TL_T}}, .outputs = {"output", {TL_U}},
     .eval = tl_elementwise_eval},
    {TO_REAL("Angle", ANGLE), .inputs = {"input", {TL_T}}, .outputs = {"output", {TL_U}},
     .eval = tl_elementwise_eval},
    {TO_REAL("ComplexAbs", MODULUS), .inputs = {"x", {TL_T}}, .outputs = {"y", {TL_U}},
     .eval = tl_elementwise_eval},
    {TL_ELEMENTWISE("Conj", CONJ, TL_COMPLEXES), .inputs = {"input", {TL_T}},
     .outputs = {"output", {TL_T}}, .shape = tl_shape_like_input, .eval = tl_elementwise_eval},
    {0},
};
