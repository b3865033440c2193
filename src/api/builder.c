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

void tl_op_delete(tl_op *op) {
  if (!op) return;
  tl_env *env = op->context->env;
  tl_tensor_release(env, op->held_attr);
  tl_arena_free(env, &op->arena);
  tl_free(env, op->inputs);
  tl_free(env, op);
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

tl_code tl_op_reset(tl_op *op, const char *type) {
  const tl_op_def *def = tl_op_find(type);
  op->operation.def = NULL;
  if (!def) return tl_fail(op->context->env, TL_NOT_FOUND, "there is no op named '%s'", type);
  tl_op_start(op, def);
  return TL_OK;
}

static tl_code check_started(const tl_op *op) {
  if (op->operation.def) return TL_OK;
  tl_fail(op->context->env, TL_FAILED_PRECONDITION, "the op has no type: call tl_op_reset first");
  return TL_FAILED_PRECONDITION;
}

static tl_code within_op(const tl_op *op, tl_code code) {
  return code == TL_OK ? code : tl_fail_within_op(op->context->env, op->operation.def, op->name);
}

tl_code tl_op_set_name(tl_op *op, const char *name) {
  TL_TRY(check_started(op));
  op->name = tl_arena_copy(op->context->env, &op->arena, name, strlen(name));
  TL_TRY_ALLOC(op->name);
  return TL_OK;
}

tl_code tl_op_add_input(tl_op *op, tl_handle input) {
  TL_TRY(check_started(op));
  if ((size_t)op->num_inputs == op->input_capacity) {
    TL_TRY(tl_reserve(op->context->env, &op->inputs, &op->input_capacity, op->input_capacity + 1,
                      sizeof input));
  }
  op->inputs[op->num_inputs++] = input;
  return TL_OK;
}

tl_code tl_op_add_input_list(tl_op *op, const tl_handle *inputs, int count) {
  TL_TRY(check_started(op));
  if (count < 0)
    return tl_fail(op->context->env, TL_INVALID_ARGUMENT, "a list of %d inputs", count);
  TL_TRY(tl_reserve(op->context->env, &op->inputs, &op->input_capacity,
                    (size_t)op->num_inputs + (size_t)count, sizeof *inputs));
  for (int i = 0; i < count; i++) op->inputs[op->num_inputs++] = inputs[i];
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
  return within_op(op, set_attr_at(op, index, value));
}

tl_code tl_op_set_attr(tl_op *op, const char *name, tl_attr value) {
  TL_TRY(check_started(op));
  int index = tl_attr_index(op->operation.def, name);
  if (index != TL_NO_ATTR) return tl_op_set_attr_at(op, index, value);
  return within_op(op, tl_fail(op->context->env, TL_INVALID_ARGUMENT, "no attribute '%s'", name));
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
  return within_op(op, code);
}

tl_code tl_op_finish(tl_op *op, tl_handle *outputs, int num_outputs) {
  tl_context *context = op->context;
  tl_code code = tl_handles_reserve(context->env, context->handles, (size_t)num_outputs);
  if (code == TL_OK) code = context->execute(op, outputs, num_outputs);
  const tl_observer *observer = context->env->observer;
  if (observer && code == TL_OK) code = observer->observe(op, outputs, num_outputs);
  return within_op(op, code);
}

tl_code tl_op_execute(tl_op *op, tl_handle *outputs, int *count) {
  int num_outputs = 0;
  TL_TRY(check_started(op));
  TL_TRY(tl_op_check(op, &num_outputs));
  if (num_outputs > *count) {
    return within_op(op, tl_fail(op->context->env, TL_INVALID_ARGUMENT,
                                 "%d outputs do not fit in room for %d", num_outputs, *count));
  }
  TL_TRY(tl_op_finish(op, outputs, num_outputs));
  *count = num_outputs;
  return TL_OK;
}
