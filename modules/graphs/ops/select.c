/* TensorFlow's first Select, which does not broadcast as SelectV2 does. */
#include "ops/elementwise.h"

/* The condition is a scalar, a vector along the first axis, or of the values' shape. */
static tl_code select_shape(tl_call *call) {
  tl_fact *condition = call->in[0];
  tl_fact *output = call->out[0];
  TL_TRY(tl_unify_shape(call, call->in[1], output));
  TL_TRY(tl_unify_shape(call, call->in[2], output));
  if (condition->rank == 1 && output->rank > 0) return tl_unify_dim(call, condition, 0, output, 0);
  return condition->rank > 0 && (condition->rank > 1 || !output->rank)
             ? tl_unify_shape(call, condition, output)
             : TL_OK;
}

static tl_code select_eval(tl_call *call) {
  tl_tensor *output = call->out[0];
  if (call->in[0]->rank != 1) return tl_elementwise_eval(call);
  tl_expression expression;
  tl_dim dims[TL_MAX_RANK];
  tl_expression_init(&expression);
  int condition = tl_expression_vector(&expression, TL_BOOL, call->in[0]->data, output, 0, dims);
  int then = tl_expression_tensor(&expression, call->in[1]);
  tl_expression_apply(&expression, TL_PRIMITIVE_SELECT, condition, then,
                      tl_expression_tensor(&expression, call->in[2]));
  tl_expression_eval(call, &expression, output->data, output);
  return TL_OK;
}

const tl_op_def tl_select_ops[] = {
    {TL_ELEMENTWISE("Select", SELECT, TL_VALUES),
     .inputs = {"condition|t|e", {TL_BOOL, TL_T, TL_T}}, .outputs = {"output", {TL_T}},
     .shape = select_shape, .eval = select_eval},
    {0},
};
