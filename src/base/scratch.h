/* Working space that lasts for one kernel. The block is kept between kernels, so a steady run
 * allocates none, and nobody frees it by hand, so no error path can leak it. */
#pragma once

#include "base/memory.h"

/* Uninitialised, aligned to a cache line, with TL_OVERREAD bytes after it. NULL when out of
 * memory. It ends at the enclosing tl_scratch_rewind, which the runtime calls after a kernel. */
void *tl_scratch(tl_env *env, uint64_t bytes);

/* The same, with `bytes` for each worker of `threads`. */
void *tl_worker_scratch(tl_env *env, const tl_threads *threads, uint64_t bytes);

void tl_scratch_shrink(tl_env *env, size_t mark);

static inline size_t tl_scratch_mark(const tl_env *env) { return env->scratch.used; }

static inline void tl_scratch_rewind(tl_env *env, size_t mark) {
  if (env->scratch.used != mark) tl_scratch_shrink(env, mark);
}

/* Gives the kept block back. No scratch may be in use. */
void tl_scratch_free(tl_env *env);
