/* The instance: its start, its errors, its mailbox and its memory. */
#include "api/exports/exports.h"
#include "base/scratch.h"
#include "kernels/dense/tiles.h"

tl_instance tl_js;

int32_t tl_js_ticket(tl_code code, const tl_handle *handle) {
  if (code != TL_OK) return -(int32_t)code;
  uint32_t index = tl_index_of(*handle);
  const tl_slot *slot = &tl_js.context->handles->slots[index];
  return (int32_t)(index << 6 | (slot->kind == TL_SLOT_TRACED ? 32 : slot->tensor->dtype));
}

void tl_js_post_tickets(const tl_handle *handles, int count) {
  for (int i = 0; i < count; i++) tl_js.mailbox[i] = tl_js_ticket(TL_OK, &handles[i]);
}

int32_t tl_js_address(tl_code code, void *const *made) {
  return code == TL_OK ? (int32_t)((uintptr_t)*made / 8) : -(int32_t)code;
}

tl_code tl_js_read_integers(const double **cursor, int capacity, int *count, int64_t *values) {
  *count = (int)*(*cursor)++;
  if (*count > capacity) {
    return tl_fail(tl_js.context->env, TL_INVALID_ARGUMENT, "%d axes are more than the limit of %d",
                   *count, capacity);
  }
  for (int i = 0; i < *count; i++) values[i] = (int64_t)*(*cursor)++;
  return TL_OK;
}

/* Gives the address of the handle table's `count` and `bytes`, or 0 when out of memory. */
TL_EXPORT("start")
tl_handles *tl_js_start(uint32_t entropy_high, uint32_t entropy_low, bool engine_spills) {
  tl_engine_spills = engine_spills;
  tl_js.context = tl_context_new(0);
  if (!tl_js.context || tl_op_new(tl_js.context, &tl_js.op) != TL_OK) return NULL;
  tl_js.context->env->random_draws = (uint64_t)entropy_high << 32 | entropy_low;
  return tl_js.context->handles;
}

TL_EXPORT("message") const char *tl_js_message(void) { return tl_message(tl_js.context); }

/* Makes the mailbox hold `count` doubles, keeping what it has. 0 when out of memory. */
TL_EXPORT("reserveMailbox") double *tl_js_reserve_mailbox(size_t count) {
  tl_code code = tl_reserve(tl_js.context->env, &tl_js.mailbox, &tl_js.mailbox_capacity, count,
                            sizeof(double));
  return code == TL_OK ? tl_js.mailbox : NULL;
}

/* Room for bytes on their way in or out. 0 when out of memory. */
TL_EXPORT("allocate") void *tl_js_allocate(double bytes) {
  return tl_alloc(tl_js.context->env, (uint64_t)bytes + TL_OVERREAD);
}

TL_EXPORT("free") void tl_js_free(void *block) { tl_free(tl_js.context->env, block); }

/* For leak checks: what is allocated, less the space that the instance keeps for reuse. */
TL_EXPORT("allocatedBytes") size_t tl_js_allocated_bytes(void) {
  tl_op *op = tl_js.op;
  tl_env *env = tl_js.context->env;
  tl_js_forget_constants();
  tl_arena_free(env, &op->arena);
  tl_free(env, op->inputs);
  op->inputs = NULL;
  op->input_capacity = 0;
  return tl_context_memory(tl_js.context).allocated_bytes - tl_allocated_size(tl_js.mailbox);
}

/* For tests of recovery: the nth allocation from now fails. Gives how many there have been. */
TL_EXPORT("failAllocation") size_t tl_js_fail_allocation(size_t nth) {
  tl_env *env = tl_js.context->env;
  env->failing_allocation = nth ? env->allocations + nth : 0;
  return env->allocations;
}
