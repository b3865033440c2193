/* The instance: its start, its errors, its argument buffer and its memory. */
#include <string.h>

#include "base/cache.h"
#include "base/engine.h"
#include "base/heap.h"
#include "base/scratch.h"
#include "exports/exports.h"

tl_instance tl_js;

__attribute__((import_module("env"), import_name("now"))) double tl_js_now(void);

static double now(void) { return tl_js_now(); }

int32_t tl_js_tagged_handle(tl_code code, const tl_handle *handle) {
  if (code != TL_OK) return -(int32_t)code;
  uint32_t index = tl_index_of(*handle);
  const tl_slot *slot = &tl_js.context->handles->slots[index];
  return (int32_t)(index << TL_JS_TAG_BITS |
                   (slot->kind == TL_SLOT_TRACED ? TL_JS_TRACED : slot->tensor->dtype));
}

void tl_js_post_handles(const tl_handle *handles, int count) {
  for (int i = 0; i < count; i++) tl_js.arguments[i] = tl_js_tagged_handle(TL_OK, &handles[i]);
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
  tl_engine_clock = now;
  tl_js.context = tl_context_new(0);
  if (!tl_js.context || tl_op_new(tl_js.context, &tl_js.op) != TL_OK) return NULL;
  tl_js.context->env->random_draws = (uint64_t)entropy_high << 32 | entropy_low;
  return tl_js.context->handles;
}

/* The address of the count of allocated bytes, which JS reads after every call. */
TL_EXPORT("allocatedAt") const size_t *tl_js_allocated_at(void) {
  return &tl_js.context->env->allocated_bytes;
}

/* The size of the allocation that failed since this was last asked, or 0. */
TL_EXPORT("takeRefusedBytes") double tl_js_take_refused_bytes(void) {
  uint64_t bytes = tl_js.context->env->refused_bytes;
  tl_js.context->env->refused_bytes = 0;
  return (double)bytes;
}

TL_EXPORT("workspaceBytes") double tl_js_workspace_bytes(void) {
  const tl_env *env = tl_js.context->env;
  return tl_allocated_size(env->plan_arena) + tl_allocated_size(env->scratch.block);
}

/* Zeroed room for the data of a module, which is never freed. 0 when out of memory. */
TL_EXPORT("allocateModule") void *tl_js_allocate_module(size_t bytes, size_t alignment) {
  void *block = tl_heap_alloc(bytes + alignment);
  return block ? tl_align(memset(block, 0, bytes + alignment), alignment) : NULL;
}

TL_EXPORT("addOps") void tl_js_add_ops(const tl_op_family *families) {
  tl_add_op_families(families);
  tl_find_deferrer(tl_js.context->env);
}

TL_EXPORT("message") const char *tl_js_message(void) { return tl_message(tl_js.context); }

/* Makes the argument buffer hold `count` doubles, keeping what it has. 0 when out of memory. */
TL_EXPORT("reserveArguments") double *tl_js_reserve_arguments(size_t count) {
  tl_code code = tl_reserve(tl_js.context->env, &tl_js.arguments, &tl_js.argument_capacity, count,
                            sizeof(double));
  return code == TL_OK ? tl_js.arguments : NULL;
}

/* Room for bytes on their way in or out. 0 when out of memory. */
TL_EXPORT("allocate") void *tl_js_allocate(double bytes) {
  return tl_alloc(tl_js.context->env, (uint64_t)bytes + TL_OVERREAD);
}

TL_EXPORT("free") void tl_js_free(void *block) { tl_free(tl_js.context->env, block); }

static void free_request_space(void) {
  tl_op *op = tl_js.op;
  tl_env *env = tl_js.context->env;
  tl_js_forget_constants();
  tl_arena_free(env, &op->arena);
  tl_free(env, op->inputs);
  op->inputs = NULL;
  op->input_capacity = 0;
}

/* `pointer` points at the address of a block from `tl_alloc`, which has its size in front. */
static bool move_down(void *pointer) {
  uint64_t *old;
  memcpy((void *)&old, pointer, sizeof old);
  uint64_t *moved = old ? (uint64_t *)tl_heap_move_down(old - 1) + 1 : NULL;
  memcpy(pointer, (void *)&moved, sizeof moved);
  return moved != old;
}

/* Joins up the free space, as far as the instance's own blocks go. It may move the argument buffer.
 */
TL_EXPORT("compact") void tl_js_compact(void) {
  tl_env *env = tl_js.context->env;
  free_request_space();
  tl_give_way(env);
  /* One move may open up the space for another. */
  while (move_down((void *)&tl_js.context->handles->slots) || move_down((void *)&tl_js.arguments)) {
  }
}

/* For leak checks: what is allocated, less the space that the instance keeps for reuse. */
TL_EXPORT("allocatedBytes") size_t tl_js_allocated_bytes(void) {
  free_request_space();
  return tl_context_memory(tl_js.context).allocated_bytes - tl_allocated_size(tl_js.arguments);
}

/* For tests of recovery: the nth allocation from now fails. Gives how many there have been. */
TL_EXPORT("failAllocation") size_t tl_js_fail_allocation(size_t nth) {
  tl_env *env = tl_js.context->env;
  env->failing_allocation = nth ? env->allocations + nth : 0;
  return env->allocations;
}
