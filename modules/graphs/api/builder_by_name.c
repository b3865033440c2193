/* The calls of the op builder that only C makes, since JS knows ops and attributes by number. */
#include "api/context.h"
#include "ops/lookup.h"

void tl_op_delete(tl_op *op) {
  if (!op) return;
  tl_env *env = op->context->env;
  tl_tensor_release(env, op->held_attr);
  tl_arena_free(env, &op->arena);
  tl_free(env, op->inputs);
  tl_free(env, op);
}

tl_code tl_op_reset(tl_op *op, const char *type) {
  const tl_op_def *def = tl_op_find(type);
  op->operation.def = NULL;
  if (!def) return tl_fail(op->context->env, TL_NOT_FOUND, "there is no op named '%s'", type);
  tl_op_start(op, def);
  return TL_OK;
}

tl_code tl_op_add_input_list(tl_op *op, const tl_handle *inputs, int count) {
  TL_TRY(tl_op_check_started(op));
  if (count < 0)
    return tl_fail(op->context->env, TL_INVALID_ARGUMENT, "a list of %d inputs", count);
  TL_TRY(tl_reserve(op->context->env, &op->inputs, &op->input_capacity,
                    (size_t)op->num_inputs + (size_t)count, sizeof *inputs));
  for (int i = 0; i < count; i++) op->inputs[op->num_inputs++] = inputs[i];
  return TL_OK;
}

tl_code tl_op_set_attr(tl_op *op, const char *name, tl_attr value) {
  TL_TRY(tl_op_check_started(op));
  int index = tl_attr_index(op->operation.def, name);
  if (index != TL_NO_ATTR) return tl_op_set_attr_at(op, index, value);
  return tl_within_op(op,
                      tl_fail(op->context->env, TL_INVALID_ARGUMENT, "no attribute '%s'", name));
}

tl_code tl_op_execute(tl_op *op, tl_handle *outputs, int *count) {
  int num_outputs = 0;
  TL_TRY(tl_op_check_started(op));
  TL_TRY(tl_op_check(op, &num_outputs));
  if (num_outputs > *count) {
    return tl_within_op(op, tl_fail(op->context->env, TL_INVALID_ARGUMENT,
                                    "%d outputs do not fit in room for %d", num_outputs, *count));
  }
  TL_TRY(tl_op_finish(op, outputs, num_outputs));
  *count = num_outputs;
  return TL_OK;
}
