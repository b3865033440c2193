/* What every kind of context does alike. */
#include "api/context.h"

#include "base/cache.h"

void tl_context_delete(tl_context *context) {
  if (context) context->destroy(context);
}

const char *tl_message(const tl_context *context) { return context->env->message; }

tl_memory tl_context_memory(const tl_context *context) {
  const tl_handles *handles = context->handles;
  tl_release_deferred_inputs(context->env);
  size_t working =
      tl_allocated_size(handles->slots) + tl_allocated_size(context->env->scratch.block);
  return (tl_memory){handles->count, handles->bytes, context->env->allocated_bytes - working};
}

tl_code tl_context_tensor(tl_context *context, tl_handle handle, unsigned kinds,
                          tl_tensor **tensor) {
  const tl_slot *slot = tl_handles_find(context->env, context->handles, handle, kinds);
  if (!slot) return TL_FAILED_PRECONDITION;
  *tensor = tl_tensor_computed(context->env, slot->tensor);
  return TL_OK;
}

void tl_context_adopt_all(tl_context *context, int count, tl_tensor *const *tensors,
                          tl_handle *handles) {
  for (int i = 0; i < count; i++) {
    handles[i] = tl_handles_add(context->handles, TL_SLOT_TENSOR, tensors[i]);
  }
}

tl_code tl_context_adopt(tl_context *context, tl_slot_kind kind, tl_tensor *tensor,
                         tl_handle *handle) {
  if (!tensor) return context->env->code;
  if (tl_handles_reserve(context->env, context->handles, 1) != TL_OK) {
    tl_tensor_release(context->env, tensor);
    return TL_RESOURCE_EXHAUSTED;
  }
  *handle = tl_handles_add(context->handles, kind, tensor);
  return TL_OK;
}

tl_code tl_share(tl_context *context, tl_handle tensor, tl_handle *shared) {
  TL_TRY(tl_handles_reserve(context->env, context->handles, 1));
  const tl_slot *slot =
      tl_handles_find(context->env, context->handles, tensor, TL_A_TENSOR | TL_A_TRACED);
  if (!slot) return TL_FAILED_PRECONDITION;
  if (slot->kind == TL_SLOT_TENSOR) tl_tensor_retain(slot->tensor);
  *shared = tl_handles_add(context->handles, slot->kind, slot->tensor);
  return TL_OK;
}

tl_code tl_release(tl_context *context, tl_handle handle) {
  tl_slot *slot = tl_handles_find(context->env, context->handles, handle,
                                  TL_A_TENSOR | TL_A_BUFFER | TL_A_TRACED);
  if (!slot) return TL_FAILED_PRECONDITION;
  tl_handles_remove(context->env, context->handles, slot);
  return TL_OK;
}
