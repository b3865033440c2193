/* The ops that a plan puts in place of a chain. */
#include "chains/chain.h"
#include "chains/reduction.h"
#include "chains/walk.h"
#include "ops/elementwise.h"
#include "ops/eval.h"
#include "ops/execute.h"

enum { PROGRAM, REDUCTION, KEEP_DIMS };

static tl_code build(const tl_call *call, int num_inputs, tl_expression *expression) {
  const tl_attr *program = &call->attrs[PROGRAM];
  int steps = program->count / TL_CHAIN_STEP_LENGTH;
  if (tl_build_chain(expression, num_inputs, call->in, steps, program->integers)) return TL_OK;
  return tl_reject(call, "the program is malformed");
}

static bool has_dtypes(const tl_call *call) {
  for (int i = 0; i < call->num_inputs; i++) {
    if (!call->in[i]->dtype) return false;
  }
  return true;
}

static tl_code chain_shape(tl_call *call) {
  if (!has_dtypes(call)) return TL_OK;
  tl_expression expression;
  TL_TRY(build(call, call->num_inputs, &expression));
  TL_TRY(tl_set_dtype(call, call->out[0], expression.terms[expression.count - 1].dtype));
  return tl_broadcast_shape(call);
}

static tl_code chain_eval(tl_call *call) {
  tl_expression expression;
  TL_TRY(build(call, call->num_inputs, &expression));
  tl_run_chain(&expression, call->env->threads, call->out[0]);
  return TL_OK;
}

/* The call of the reduction that ends a chain. The op's last input is its axes. */
typedef struct ending {
  tl_expression expression;
  tl_fact result;
  tl_fact *inputs[2];
  tl_call call;
} ending;

static tl_code infer_ending(const tl_call *call, ending *it) {
  int last = call->num_inputs - 1;
  const tl_op_def *def = tl_op_find(call->attrs[REDUCTION].text);
  if (!def || def->role != TL_ROLE_REDUCTION) return tl_reject(call, "'reduction' names none");
  TL_TRY(build(call, last, &it->expression));
  tl_fact_clear(&it->result);
  it->result.dtype = it->expression.terms[it->expression.count - 1].dtype;
  TL_TRY(tl_set_broadcast(call, &it->result, last, call->in));
  it->inputs[0] = &it->result;
  it->inputs[1] = call->in[last];
  it->call = (tl_call){call->env,
                       call->symbols,
                       def,
                       &call->attrs[KEEP_DIMS],
                       {[2] = call->types[0]},
                       .num_inputs = 2,
                       .num_outputs = 1,
                       .in = it->inputs,
                       .out = call->out};
  return tl_call_infer(&it->call);
}

static tl_code reduction_shape(tl_call *call) {
  ending it;
  return has_dtypes(call) ? infer_ending(call, &it) : TL_OK;
}

static tl_code reduction_eval(tl_call *call) {
  ending it;
  TL_TRY(infer_ending(call, &it));
  if (!tl_can_reduce_chain(&it.result, tl_given_axes(&it.call))) {
    return tl_reject(call, "these axes of %s cannot be fused", tl_fact_phrase(&it.result).text);
  }
  it.result.size = (size_t)tl_fact_size(&it.result);
  return tl_reduce_chain(&it.call, &it.expression);
}

#define CHAIN                                                                                      \
  .inputs = {"inputs", {TL_MIXED | TL_LIST}}, .outputs = {"output", {TL_MIXED}}, .list_attr = "T"

const tl_op_def tl_chains_ops[] = {
    {
        .name = "_Elementwise",
        CHAIN,
        .attrs = TL_ATTRS({"program", TL_ATTR_INTS}),
        .flags = TL_OP_IN_PLACE | TL_OP_OURS,
        .shape = chain_shape,
        .time = tl_time_by_shape,
        .eval = chain_eval,
    },
    {
        .name = "_ElementwiseReduction",
        CHAIN,
        .attrs = TL_ATTRS({"program", TL_ATTR_INTS}, {"reduction", TL_ATTR_STRING},
                          {"keep_dims", TL_ATTR_BOOL, .optional = true}),
        .types = {{"out_type", TL_PLAIN}},
        .shortest_list = 2,
        .flags = TL_OP_OURS,
        .shape = reduction_shape,
        .eval = reduction_eval,
    },
    {0},
};
