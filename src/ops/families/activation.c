/* The activations of neural networks. */
#include "ops/elementwise.h"

static tl_code leaky_relu_eval(tl_call *call) {
  tl_formula formula;
  tl_formula_init(&formula);
  int x = tl_formula_tensor(&formula, call->in[0]);
  int alpha = tl_formula_constant(&formula, call->types[0], call->attrs[0].real);
  tl_formula_apply(&formula, TL_MAP_PRELU, x, alpha, 0);
  tl_formula_eval(call, &formula, call->out[0]->data, call->out[0]);
  return TL_OK;
}

#define ACTIVATION(op_name, map, dtypes)                                                           \
  TL_ELEMENTWISE(op_name, map, dtypes), .inputs = {TL_IN("features", TL_T)},                       \
      .outputs = {"activations", {TL_T}}, .shape = tl_shape_like_input

const tl_op_def tl_activation_ops[] = {
    {ACTIVATION("Relu", RELU, TL_REALS), .eval = tl_map_eval},
    {ACTIVATION("Relu6", RELU6, TL_REALS), .eval = tl_map_eval},
    {ACTIVATION("Elu", ELU, TL_FLOATS), .eval = tl_map_eval},
    {ACTIVATION("Selu", SELU, TL_FLOATS), .eval = tl_map_eval},
    {ACTIVATION("Softplus", SOFTPLUS, TL_FLOATS), .eval = tl_map_eval},
    {ACTIVATION("Softsign", SOFTSIGN, TL_FLOATS), .eval = tl_map_eval},
    {
        ACTIVATION("LeakyRelu", PRELU, TL_FLOATS),
        .attrs = TL_ATTRS({"alpha", TL_ATTR_FLOAT, .optional = true, .number = 0.2F}),
        .eval = leaky_relu_eval,
    },
    {
        TL_ELEMENTWISE("Prelu", PRELU, TL_REALS),
        .inputs = {TL_IN("x", TL_T), TL_IN("alpha", TL_T)},
        .outputs = {"y", {TL_T}},
        .shape = tl_broadcast_shape,
        .eval = tl_map_eval,
    },
    {0},
};
