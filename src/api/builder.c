/* The op builder. */
#include <string.h>

#include "api/context.h"
#include "ops/attrs.h"
#include "ops/execute.h"

tl_code tl_op_new(tl_context *context, tl_op **op) {
  *op = tl_alloc_zeroed(context->env, sizeof **op);
  TL_TRY_ALLOC(*op);
  (*op)->context = context;
  return TL_OK;
}

static void hold_attr(tl_op *op, tl_tensor *tensor) {
  tl_tensor_release(op->context->env, op->held_attr);
  op->held_attr = tensor;
}

void tl_op_start(tl_op *op, const tl_op_def *def) {
  if (op->held_attr) hold_attr(op, NULL);
  if (op->arena.used) tl_arena_clear(op->context->env, &op->arena);
  tl_operation_init(&op->operation, def, op->attrs);
  op->name = NULL;
  op->listed = -1;
  op->num_inputs = 0;
}

tl_code tl_op_check_started(const tl_op *op) {
  if (op->operation.def) return TL_OK;
  tl_fail(op->context->env, TL_FAILED_PRECONDITION, "the op has no type: call tl_op_reset first");
  return TL_FAILED_PRECONDITION;
}

tl_code tl_within_op(const tl_op *op, tl_code code) {
  return code == TL_OK ? code : tl_fail_within_op(op->context->env, op->operation.def, op->name);
}

tl_code tl_op_set_name(tl_op *op, const char *name) {
  TL_TRY(tl_op_check_started(op));
  op->name = tl_arena_copy(op->context->env, &op->arena, name, strlen(name));
  TL_TRY_ALLOC(op->name);
  return TL_OK;
}

tl_code tl_op_add_input(tl_op *op, tl_handle input) {
  TL_TRY(tl_op_check_started(op));
  if ((size_t)op->num_inputs == op->input_capacity) {
    TL_TRY(tl_reserve(op->context->env, &op->inputs, &op->input_capacity, op->input_capacity + 1,
                      sizeof input));
  }
  op->inputs[op->num_inputs++] = input;
  return TL_OK;
}

static tl_code set_attr_at(tl_op *op, int index, tl_attr value) {
  if (index == TL_LIST_ATTR) {
    op->listed = value.kind == TL_ATTR_INT ? value.integer : value.count;
    return TL_OK;
  }
  if (value.kind == TL_ATTR_TENSOR) {
    TL_TRY(tl_context_tensor(op->context, value.handle, TL_A_TENSOR, &value.tensor));
  }
  TL_TRY(tl_operation_set(op->context->env, &op->arena, &op->operation, index, value));
  if (value.kind == TL_ATTR_TENSOR) hold_attr(op, tl_tensor_retain(value.tensor));
  return TL_OK;
}

tl_code tl_op_set_attr_at(tl_op *op, int index, tl_attr value) {
  return tl_within_op(op, set_attr_at(op, index, value));
}

tl_code tl_op_check(tl_op *op, int *num_outputs) {
  tl_env *env = op->context->env;
  const tl_op_def *def = op->operation.def;
  tl_code code = tl_operation_check(env, &op->operation, op->num_inputs, num_outputs);
  if (code == TL_OK && op->listed != -1) {
    int length = tl_list_length(def->inputs.args, op->num_inputs);
    if (op->listed != length) {
      code = tl_fail(env, TL_INVALID_ARGUMENT, "attribute '%s' is for %" PRId64 " inputs, not %d",
                     def->list_attr, op->listed, length);
    }
  }
  return tl_within_op(op, code);
}

tl_code tl_op_finish(tl_op *op, tl_handle *outputs, int num_outputs) {
  tl_context *context = op->context;
  tl_code code = tl_handles_reserve(context->env, context->handles, (size_t)num_outputs);
  if (code == TL_OK) code = context->execute(op, outputs, num_outputs);
  const tl_observer *observer = context->env->observer;
  if (observer && code == TL_OK) code = observer->observe(op, outputs, num_outputs);
  return tl_within_op(op, code);
}
