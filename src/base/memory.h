/* All memory goes through tl_alloc. A function here that gives NULL has recorded
 * TL_RESOURCE_EXHAUSTED, so its caller only returns that code. Sizes are 64-bit so that a product
 * of two size_t cannot wrap on its way in: multiply as uint64_t. */
#pragma once

#include "base/env.h"

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define TL_SANITIZED 1
#endif
#endif
#ifndef TL_SANITIZED
#define TL_SANITIZED 0
#endif

/* Tensors and scratch are followed by this many readable bytes, so that a kernel may load one
 * whole vector at a loop's tail. Nothing may be written there. */
enum { TL_OVERREAD = 16 };
enum { TL_CACHE_LINE = 64 };

/* Returns TL_RESOURCE_EXHAUSTED from the calling function when `pointer` is NULL. */
#define TL_TRY_ALLOC(pointer)                                                                      \
  do {                                                                                             \
    if (!(pointer)) return TL_RESOURCE_EXHAUSTED;                                                  \
  } while (0)

/* Aligned to 8 bytes. Caches give way before it fails; see base/cache.h. */
void *tl_alloc(tl_env *env, uint64_t bytes);
void *tl_alloc_zeroed(tl_env *env, uint64_t bytes);
/* For what is only nice to have: a failure records nothing. */
void *tl_try_alloc(tl_env *env, uint64_t bytes);

/* What was asked for; 0 for NULL. */
static inline size_t tl_allocated_size(const void *block) {
  return block ? (size_t)((const uint64_t *)block)[-1] : 0;
}

/* NULL is harmless. */
void tl_free(tl_env *env, void *block);

/* tl_free keeps one block of each small size for the next tl_alloc. This gives them back. */
void tl_free_spares(tl_env *env);

/* Grows the array that `items` points at (a T **) to hold `count` items, doubling as it goes.
 * On failure the array is as it was. */
tl_code tl_reserve(tl_env *env, void *items, size_t *capacity, size_t count, size_t item_size);

static inline void *tl_align(void *pointer, size_t alignment) {
  return (char *)pointer + (-(uintptr_t)pointer & (alignment - 1));
}

/* Many small blocks that end together. Starts as {0}. */
typedef struct tl_arena {
  struct tl_arena_chunk *chunks;
  size_t used; /* bytes of the newest chunk */
} tl_arena;

/* Zeroed, and aligned to 8 bytes. */
void *tl_arena_alloc(tl_env *env, tl_arena *arena, uint64_t bytes);
/* A copy with a NUL after it. */
void *tl_arena_copy(tl_env *env, tl_arena *arena, const void *source, size_t bytes);
size_t tl_arena_bytes(const tl_arena *arena);
/* Ends every block but keeps the first chunk, so that light reuse allocates nothing. */
void tl_arena_clear(tl_env *env, tl_arena *arena);
void tl_arena_free(tl_env *env, tl_arena *arena);
