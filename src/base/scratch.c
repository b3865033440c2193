#include "base/scratch.h"

#include "base/parallel.h"

/* A request that the kept block had no room for. */
typedef struct tl_scratch_spill {
  struct tl_scratch_spill *older;
  size_t offset;
} tl_scratch_spill;

/* Beyond this, an allocation is nothing beside the kernel that needs it. A sanitized build keeps
 * no block, so that every request has guard zones of its own. */
enum { LARGEST_KEPT_BYTES = TL_SANITIZED ? 0 : 4 << 20 };

void *tl_scratch(tl_env *env, uint64_t bytes) {
  tl_scratch_stack *stack = &env->scratch;
  uint64_t readable = TL_MIN(bytes, INT64_MAX) + TL_OVERREAD;
  uint64_t end = stack->used + ((readable + TL_CACHE_LINE - 1) & ~(uint64_t)(TL_CACHE_LINE - 1));
  char *start;
  if (end <= stack->capacity) {
    start = stack->block + stack->used;
  } else {
    tl_scratch_spill *spill = tl_alloc(env, sizeof *spill + TL_CACHE_LINE + readable);
    if (!spill) return NULL;
    *spill = (tl_scratch_spill){stack->spills, stack->used};
    stack->spills = spill;
    start = (char *)(spill + 1);
  }
  stack->used = (size_t)end;
  if (end <= LARGEST_KEPT_BYTES) stack->peak = TL_MAX(stack->peak, stack->used);
  return tl_align(start, TL_CACHE_LINE);
}

void *tl_worker_scratch(tl_env *env, const tl_threads *threads, uint64_t bytes) {
  return tl_scratch(env, TL_MIN(bytes, UINT32_MAX) * (uint64_t)tl_worker_count(threads));
}

/* Best effort: the kernel is done, so a failure here must not replace its outcome. */
static void grow_kept_block(tl_env *env) {
  size_t peak = env->scratch.peak;
  tl_scratch_free(env);
  char *block = tl_try_alloc(env, peak + TL_CACHE_LINE);
  if (!block) return;
  env->scratch = (tl_scratch_stack){.block = block, .capacity = peak, .peak = peak};
}

void tl_scratch_shrink(tl_env *env, size_t mark) {
  tl_scratch_stack *stack = &env->scratch;
  while (stack->spills && stack->spills->offset >= mark) {
    tl_scratch_spill *spill = stack->spills;
    stack->spills = spill->older;
    tl_free(env, spill);
  }
  stack->used = mark;
  if (mark == 0 && stack->peak > stack->capacity) grow_kept_block(env);
}

void tl_scratch_free(tl_env *env) {
  tl_free(env, env->scratch.block);
  env->scratch = (tl_scratch_stack){0};
}
