/* Cast, and the ops between real and complex numbers. */
#include "kernels/cast.h"
#include "ops/elementwise.h"

static tl_code cast_shape(tl_call *call) {
  tl_dtype from = call->types[0];
  if (from && (from == TL_STRING) != (call->types[1] == TL_STRING)) {
    return tl_reject(call, "%t cannot be cast to %t", from, call->types[1]);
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
  tl_formula formula;
  tl_formula_init(&formula);
  int dropped = call->attrs[0].integer ? dropped_bits(input->dtype, output->dtype) : 0;
  int x = tl_formula_tensor(&formula, input);
  if (dropped > 0) {
    /* Truncating: the bits are cleared as an integer's. */
    tl_dtype bits = input->dtype == TL_FLOAT32 ? TL_INT32 : TL_INT64;
    formula.terms[x].dtype = bits;
    x = tl_formula_apply(&formula, TL_MAP_AND, x,
                         tl_formula_constant(&formula, bits, -(double)(1LL << dropped)), 0);
    formula.terms[x].dtype = input->dtype;
  }
  tl_formula_cast(&formula, x, output->dtype);
  tl_formula_eval(call, &formula, output->data, output);
  return TL_OK;
}

/* Tout has TensorFlow's default, which only suits single precision. */
static tl_code parts_shape(tl_call *call) {
  tl_map map = tl_map_of(call->def) == TL_MAP_COMPLEX ? TL_MAP_COMPLEX : TL_MAP_IMAG;
  tl_dtype from = call->types[0];
  if (from && call->types[1] != tl_map_result(map, from)) {
    return tl_reject(call, "Tout must be %t for %t", tl_map_result(map, from), from);
  }
  return tl_broadcast_shape(call);
}

static tl_code real_eval(tl_call *call) {
  tl_cast(call->out[0]->data, call->types[1], call->in[0]->data, call->types[0], call->in[0]->size);
  return TL_OK;
}

enum { PARTS = TL_SET(TL_FLOAT32) | TL_SET(TL_FLOAT64) };

#define TO_REAL(op_name, map)                                                                      \
  TL_ELEMENTWISE(op_name, map, TL_COMPLEXES), .types[1] = {"Tout", PARTS, TL_FLOAT32},             \
                                              .shape = parts_shape

const tl_op_def tl_conversion_ops[] = {
    {
        .name = "Cast",
        .inputs = {TL_IN("x", TL_T)},
        .outputs = {"y", {TL_U}},
        .attrs = TL_ATTRS({"Truncate", TL_ATTR_BOOL, .optional = true}),
        .types = {{"SrcT", TL_VALUES}, {"DstT", TL_VALUES}},
        .flags = TL_OP_IN_PLACE,
        .variant = TL_MAP_MARK | TL_MAP_CAST,
        .shape = cast_shape,
        .time = tl_time_by_shape,
        .eval = cast_eval,
    },
    {
        TL_ELEMENTWISE("Complex", COMPLEX, PARTS),
        .types[1] = {"Tout", TL_COMPLEXES, TL_COMPLEX64},
        .inputs = {TL_IN("real", TL_T), TL_IN("imag", TL_T)},
        .outputs = {"out", {TL_U}},
        .shape = parts_shape,
        .eval = tl_map_eval,
    },
    {TO_REAL("Real", CAST), .inputs = {TL_IN("input", TL_T)}, .outputs = {"output", {TL_U}},
     .eval = real_eval},
    {TO_REAL("Imag", IMAG), .inputs = {TL_IN("input", TL_T)}, .outputs = {"output", {TL_U}},
     .eval = tl_map_eval},
    {TO_REAL("Angle", ANGLE), .inputs = {TL_IN("input", TL_T)}, .outputs = {"output", {TL_U}},
     .eval = tl_map_eval},
    {TO_REAL("ComplexAbs", MODULUS), .inputs = {TL_IN("x", TL_T)}, .outputs = {"y", {TL_U}},
     .eval = tl_map_eval},
    {TL_ELEMENTWISE("Conj", CONJ, TL_COMPLEXES), .inputs = {TL_IN("input", TL_T)},
     .outputs = {"output", {TL_T}}, .shape = tl_shape_like_input, .eval = tl_map_eval},
    {0},
};
