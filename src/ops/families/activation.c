/* The activations of neural networks. */
#include "ops/elementwise.h"

static tl_code leaky_relu_eval(tl_call *call) {
  tl_expression expression;
  tl_expression_init(&expression);
  int x = tl_expression_tensor(&expression, call->in[0]);
  int alpha = tl_expression_constant(&expression, call->types[0], call->attrs[0].real);
  tl_expression_apply(&expression, TL_PRIMITIVE_PRELU, x, alpha, 0);
  tl_expression_eval(call, &expression, call->out[0]->data, call->out[0]);
  return TL_OK;
}

#define ACTIVATION(op_name, primitive, dtypes)                                                     \
  TL_ELEMENTWISE(op_name, primitive, dtypes), .inputs = {"features", {TL_T}},                      \
      .outputs = {"activations", {TL_T}}, .shape = tl_shape_like_input

const tl_op_def tl_activation_ops[] = {
    {ACTIVATION("Relu", RELU, TL_REALS), .eval = tl_elementwise_eval},
    {ACTIVATION("Relu6", RELU6, TL_REALS), .eval = tl_elementwise_eval},
    {ACTIVATION("Elu", ELU, TL_FLOATS), .eval = tl_elementwise_eval},
    {ACTIVATION("Selu", SELU, TL_FLOATS), .eval = tl_elementwise_eval},
    {ACTIVATION("Softplus", SOFTPLUS, TL_FLOATS), .eval = tl_elementwise_eval},
    {ACTIVATION("Softsign", SOFTSIGN, TL_FLOATS), .eval = tl_elementwise_eval},
    {
        ACTIVATION("LeakyRelu", PRELU, TL_FLOATS),
        .attrs = TL_ATTRS({"alpha", TL_ATTR_FLOAT, .optional = true, .number = 0.2F}),
        .eval = leaky_relu_eval,
    },
    {
        TL_ELEMENTWISE("Prelu", PRELU, TL_REALS),
        .inputs = {"x|alpha", {TL_T, TL_T}},
        .outputs = {"y", {TL_T}},
        .shape = tl_broadcast_shape,
        .eval = tl_elementwise_eval,
    },
    {0},
};
