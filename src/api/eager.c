/* The eager context: ops run as they are executed. */
#include <stdlib.h>

#include "api/context.h"
#include "base/heap.h"
#include "base/scratch.h"
#include "ops/execute.h"

typedef struct eager_context {
  tl_context context;
  tl_handles handles;
  tl_env env;
} eager_context;

static tl_code execute_on(tl_op *op, tl_tensor **tensors, tl_handle *outputs, int num_outputs) {
  tl_context *context = op->context;
  tl_call call = tl_call_of(context->env, &op->operation);
  call.num_inputs = op->num_inputs;
  call.num_outputs = num_outputs;
  call.in = tensors;
  call.out = tensors + op->num_inputs;
  size_t largest = 0;
  for (int i = 0; i < call.num_inputs; i++) {
    const tl_slot *slot = tl_handles_find(call.env, context->handles, op->inputs[i], TL_A_TENSOR);
    if (!slot) return TL_FAILED_PRECONDITION;
    call.in[i] = slot->tensor;
    largest = TL_MAX(largest, slot->tensor->size);
  }
  const tl_op_def *deferrer = largest >= TL_LEAST_DEFERRED ? call.env->deferrals.op : NULL;
  TL_TRY(deferrer ? deferrer->eval(&call) : tl_call_execute(&call));
  tl_context_adopt_all(context, num_outputs, call.out, outputs);
  return TL_OK;
}

tl_code tl_execute_now(tl_op *op, tl_handle *outputs, int num_outputs) {
  tl_env *env = op->context->env;
  if (op->operation.def->flags & TL_OP_GRAPH_ONLY) {
    return tl_fail(env, TL_INVALID_ARGUMENT, "it runs only in a graph");
  }
  size_t mark = tl_scratch_mark(env);
  uint64_t count = (uint64_t)op->num_inputs + (uint64_t)num_outputs;
  tl_tensor *few[8];
  tl_tensor **tensors = count <= TL_COUNT_OF(few) ? few : tl_scratch(env, count * sizeof(void *));
  TL_TRY_ALLOC(tensors);
  tl_code code = execute_on(op, tensors, outputs, num_outputs);
  tl_scratch_rewind(env, mark);
  return code;
}

static void destroy(tl_context *context) {
  tl_handles_free(context->env, context->handles);
  tl_scratch_free(context->env);
  tl_free_spares(context->env);
  free(context);
}

tl_context *tl_context_new(size_t memory_limit) {
  eager_context *eager = tl_heap_alloc(sizeof *eager);
  if (!eager) return NULL;
  *eager = (eager_context){.context = {&eager->env, &eager->handles, tl_execute_now, destroy}};
  eager->env.memory_limit = memory_limit ? memory_limit : UINT32_MAX;
  tl_find_deferrer(&eager->env);
  tl_handles_init(&eager->handles);
  return &eager->context;
}
