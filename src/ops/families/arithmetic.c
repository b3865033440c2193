/* Arithmetic, rounding and clipping. */
#include "ops/elementwise.h"
#include "tensor/box.h"

/* Add also joins strings. */
static tl_code add_eval(tl_call *call) {
  tl_tensor *output = call->out[0];
  if (output->dtype != TL_STRING) return tl_elementwise_eval(call);
  tl_box **heads = tl_broadcast_boxes(call, call->in[0]);
  tl_box **tails = tl_broadcast_boxes(call, call->in[1]);
  TL_TRY_ALLOC(heads && tails);
  for (size_t i = 0; i < output->size; i++) {
    tl_box **joined = (tl_box **)output->data + i;
    *joined = tl_box_join(call->env, heads[i], tails[i]);
    TL_TRY_ALLOC(*joined);
  }
  return TL_OK;
}

/* Integers cannot be divided by zero, or raised to a negative power. */
static tl_code checked_eval(tl_call *call) {
  bool is_power = tl_primitive_of(call->def) == TL_PRIMITIVE_POW;
  bool found = false;
  if (tl_dtype_in(call->types[0], TL_INTEGERS)) {
    TL_TRY(tl_find_element(call, call->in[1], is_power ? TL_PRIMITIVE_LESS : TL_PRIMITIVE_EQUAL, 0,
                           &found));
  }
  if (!found) return tl_elementwise_eval(call);
  return tl_reject(call, "%s %s", tl_dtype_name(call->types[0]),
                   is_power ? "to a negative power" : "division by zero");
}

static tl_code add_n_shape(tl_call *call) {
  for (int i = 0; i < call->num_inputs; i++)
    TL_TRY(tl_unify_shape(call, call->in[i], call->out[0]));
  return TL_OK;
}

/* Adds a handful of inputs in each pass over the output. */
static tl_code add_n_eval(tl_call *call) {
  enum { INPUTS_A_PASS = 8 };
  tl_tensor *output = call->out[0];
  int next = 1;
  do {
    tl_expression expression;
    tl_expression_init(&expression);
    int sum = tl_expression_tensor(&expression, next == 1 ? call->in[0] : output);
    if (call->num_inputs == 1) tl_expression_cast(&expression, sum, output->dtype);
    for (int end = TL_MIN(next + INPUTS_A_PASS, call->num_inputs); next < end; next++) {
      sum = tl_expression_apply(&expression, TL_PRIMITIVE_ADD, sum,
                                tl_expression_tensor(&expression, call->in[next]), 0);
    }
    tl_expression_eval(call, &expression, output->data, output);
  } while (next < call->num_inputs);
  return TL_OK;
}

/* Each bound is a scalar, or has the shape of the values. */
static tl_code clip_shape(tl_call *call) {
  for (int i = 1; i < 3; i++) {
    if (call->in[i]->rank > 0) TL_TRY(tl_unify_shape(call, call->in[0], call->in[i]));
  }
  return tl_shape_like_input(call);
}

const tl_op_def tl_arithmetic_ops[] = {
    {TL_BINARY("Add", ADD, TL_NUMBERS | TL_SET(TL_STRING)), .eval = add_eval,
     .on_dims = tl_dim_add},
    {TL_BINARY("AddV2", ADD, TL_NUMBERS), .eval = tl_elementwise_eval, .on_dims = tl_dim_add},
    {TL_BINARY("Sub", SUB, TL_NUMBERS), .eval = tl_elementwise_eval, .on_dims = tl_dim_sub},
    {TL_BINARY("Mul", MUL, TL_NUMBERS), .eval = tl_elementwise_eval, .on_dims = tl_dim_mul},
    {TL_BINARY("Maximum", MAXIMUM, TL_REALS), .eval = tl_elementwise_eval, .on_dims = tl_dim_max},
    {TL_BINARY("Minimum", MINIMUM, TL_REALS), .eval = tl_elementwise_eval, .on_dims = tl_dim_min},
    {TL_BINARY("FloorDiv", FLOOR_DIV, TL_REALS), .eval = checked_eval, .on_dims = tl_dim_div},
    {TL_BINARY("FloorMod", FLOOR_MOD, TL_REALS), .eval = checked_eval, .on_dims = tl_dim_mod},
    {TL_BINARY("Div", DIV, TL_NUMBERS), .eval = checked_eval},
    {TL_BINARY("Mod", MOD, TL_REALS), .eval = checked_eval},
    {TL_BINARY("Pow", POW, TL_NUMBERS), .eval = checked_eval},
    TL_BINARY_OP("RealDiv", DIV, TL_INEXACT),
    TL_BINARY_OP("DivNoNan", DIV_NO_NAN, TL_INEXACT),
    TL_BINARY_OP("SquaredDifference", SQUARED_DIFFERENCE, TL_NUMBERS),
    TL_UNARY_OP("Neg", NEG, TL_SIGNED | TL_INEXACT),
    TL_UNARY_OP("Abs", ABS, TL_SIGNED | TL_FLOATS),
    TL_UNARY_OP("Sign", SIGN, TL_SIGNED | TL_INEXACT),
    TL_UNARY_OP("Square", SQUARE, TL_NUMBERS),
    TL_UNARY_OP("Sqrt", SQRT, TL_INEXACT),
    TL_UNARY_OP("Rsqrt", RSQRT, TL_INEXACT),
    TL_UNARY_OP("Reciprocal", RECIPROCAL, TL_INEXACT),
    TL_UNARY_OP("Floor", FLOOR, TL_FLOATS),
    TL_UNARY_OP("Ceil", CEIL, TL_FLOATS),
    TL_UNARY_OP("Round", ROUND, TL_SIGNED | TL_FLOATS),
    TL_UNARY_OP("Rint", ROUND, TL_FLOATS),
    {
        TL_ELEMENTWISE("ClipByValue", CLIP, TL_NUMBERS),
        .inputs = {"t|clip_value_min|clip_value_max", {TL_T, TL_T, TL_T}},
        .outputs = {"output", {TL_T}},
        .shape = clip_shape,
        .eval = tl_elementwise_eval,
    },
    {
        .name = "AddN",
        .role = TL_ROLE_SUM,
        .inputs = {"inputs", {TL_T | TL_LIST}},
        .outputs = {"sum", {TL_T}},
        .types = {{"T", TL_NUMBERS}},
        .list_attr = "N",
        .shortest_list = 1,
        .shape = add_n_shape,
        .time = tl_time_by_shape,
        .eval = add_n_eval,
    },
    {0},
};
