/* Comparisons, logic on bools and on bits, and selection. */

#include "ops/elementwise.h"
#include "tensor/box.h"

/* Whether the inputs are known not to broadcast, and the op is to answer rather than fail. */
static bool tolerates_mismatch(const tl_call *call) {
  const tl_fact *x = call->in[0];
  const tl_fact *y = call->in[1];
  tl_dim dims[TL_MAX_RANK];
  return !call->attrs[0].integer && !tl_broadcast_dims(x->rank, x->dims, y->rank, y->dims, dims);
}

static tl_code equal_shape(tl_call *call) {
  bool is_settled = call->attrs[0].integer || !call->in[0]->rank || !call->in[1]->rank;
  if (is_settled) return tl_broadcast_shape(call);
  if (!tl_has_shape(call->in[0]) || !tl_has_shape(call->in[1])) return TL_OK;
  return tolerates_mismatch(call) ? tl_set_rank(call, call->out[0], 0) : tl_broadcast_shape(call);
}

static tl_code equal_eval(tl_call *call) {
  bool *answers = call->out[0]->data;
  bool if_different = tl_primitive_of(call->def) == TL_PRIMITIVE_NOT_EQUAL;
  if (tolerates_mismatch(call)) {
    *answers = if_different;
    return TL_OK;
  }
  if (call->types[0] != TL_STRING) return tl_elementwise_eval(call);
  tl_box **xs = tl_broadcast_boxes(call, call->in[0]);
  tl_box **ys = tl_broadcast_boxes(call, call->in[1]);
  TL_TRY_ALLOC(xs && ys);
  for (size_t i = 0; i < call->out[0]->size; i++) {
    answers[i] = tl_same_strings(xs[i], ys[i]) != if_different;
  }
  return TL_OK;
}

static tl_code compare_strings_eval(tl_call *call) {
  int8_t *orders = call->out[0]->data;
  tl_box **xs = tl_broadcast_boxes(call, call->in[0]);
  tl_box **ys = tl_broadcast_boxes(call, call->in[1]);
  TL_TRY_ALLOC(xs && ys);
  for (size_t i = 0; i < call->out[0]->size; i++) {
    orders[i] = (int8_t)tl_compare_bytes(tl_box_bytes(xs[i]), tl_box_bytes(ys[i]));
  }
  return TL_OK;
}

static const tl_attr_def equality_attrs[] = {
    {"incompatible_shape_error", TL_ATTR_BOOL, .optional = true, .number = 1}, {0}};

#define TEST(op_name, primitive)                                                                   \
  {TL_ELEMENTWISE(op_name, primitive, TL_FLOATS), .inputs = {"x", {TL_T}},                         \
   .outputs = {"y", {TL_BOOL}}, .shape = tl_shape_like_input, .eval = tl_elementwise_eval}
#define ORDER(op_name, primitive)                                                                  \
  {TL_ELEMENTWISE(op_name, primitive, TL_REALS), .inputs = {"x|y", {TL_T, TL_T}},                  \
   .outputs = {"z", {TL_BOOL}}, .shape = tl_broadcast_shape, .eval = tl_elementwise_eval}
#define EQUALITY(op_name, primitive)                                                               \
  {TL_ELEMENTWISE(op_name, primitive, TL_VALUES),                                                  \
   .inputs = {"x|y", {TL_T, TL_T}},                                                                \
   .outputs = {"z", {TL_BOOL}},                                                                    \
   .attrs = equality_attrs,                                                                        \
   .shape = equal_shape,                                                                           \
   .eval = equal_eval}
#define LOGICAL(op_name, primitive, output, ...)                                                   \
  {.name = (op_name),                                                                              \
   .inputs = {__VA_ARGS__},                                                                        \
   .outputs = {(output), {TL_BOOL}},                                                               \
   .variant = TL_PRIMITIVE_MARK | TL_PRIMITIVE_##primitive,                                        \
   .flags = TL_OP_IN_PLACE,                                                                        \
   .time = tl_time_by_shape,                                                                       \
   .shape = tl_broadcast_shape,                                                                    \
   .eval = tl_elementwise_eval}

const tl_op_def tl_logic_ops[] = {
    TEST("IsNan", IS_NAN),
    TEST("IsInf", IS_INF),
    TEST("IsFinite", IS_FINITE),
    ORDER("Less", LESS),
    ORDER("LessEqual", LESS_EQUAL),
    ORDER("Greater", GREATER),
    ORDER("GreaterEqual", GREATER_EQUAL),
    EQUALITY("Equal", EQUAL),
    EQUALITY("NotEqual", NOT_EQUAL),
    {.name = "CompareStrings",
     .inputs = {"x|y", {TL_STRING, TL_STRING}},
     .outputs = {"order", {TL_INT8}},
     .flags = TL_OP_OURS,
     .shape = tl_broadcast_shape,
     .time = tl_time_by_shape,
     .eval = compare_strings_eval},
    LOGICAL("LogicalAnd", AND, "z", "x|y", {TL_BOOL, TL_BOOL}),
    LOGICAL("LogicalOr", OR, "z", "x|y", {TL_BOOL, TL_BOOL}),
    LOGICAL("LogicalNot", INVERT, "y", "x", {TL_BOOL}),
    TL_BINARY_OP("BitwiseAnd", AND, TL_INTEGERS),
    TL_BINARY_OP("BitwiseOr", OR, TL_INTEGERS),
    TL_BINARY_OP("BitwiseXor", XOR, TL_INTEGERS),
    TL_BINARY_OP("LeftShift", SHIFT_LEFT, TL_INTEGERS),
    TL_BINARY_OP("RightShift", SHIFT_RIGHT, TL_INTEGERS),
    TL_UNARY_OP("Invert", INVERT, TL_INTEGERS),
    {TL_ELEMENTWISE("SelectV2", SELECT, TL_VALUES),
     .inputs = {"condition|t|e", {TL_BOOL, TL_T, TL_T}}, .outputs = {"output", {TL_T}},
     .shape = tl_broadcast_shape, .eval = tl_elementwise_eval},
    {0},
};
