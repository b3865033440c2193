#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#include "base/cache.h"
#include "base/heap.h"

/* Small blocks come in steps. A sanitized build keeps none, so that a use after free is seen. */
enum { STEP = 16, LARGEST_SPARE = TL_SANITIZED ? 0 : (TL_SPARE_SIZES - 1) * STEP };
/* A block of this size should not find the free space cut up by spares. */
enum { LARGE_BYTES = 1 << 20 };

void tl_free_spares(tl_env *env) {
  for (int i = 0; i < TL_SPARE_SIZES; i++) {
    free(env->spares[i]);
    env->spares[i] = NULL;
  }
}

static size_t steps_of(size_t bytes) { return (bytes + STEP - 1) / STEP; }

static uint64_t *take_block(tl_env *env, size_t bytes) {
  if (bytes < LARGEST_SPARE) {
    uint64_t *spare = env->spares[steps_of(bytes)];
    env->spares[steps_of(bytes)] = NULL;
    if (spare) return spare;
    bytes = steps_of(bytes) * STEP;
  }
  if (bytes >= LARGE_BYTES) tl_free_spares(env);
  return tl_heap_alloc(sizeof(uint64_t) + bytes);
}

/* Each block has its size in front: what malloc says of a block may change while it lives. */
void *tl_try_alloc(tl_env *env, uint64_t bytes) {
  size_t room = env->memory_limit - env->allocated_bytes;
  uint64_t *header =
      bytes < room && room - bytes >= sizeof *header ? take_block(env, (size_t)bytes) : NULL;
  if (!header) return NULL;
  *header = bytes;
  env->allocated_bytes += (size_t)bytes;
  return header + 1;
}

void *tl_alloc(tl_env *env, uint64_t bytes) {
  bool allowed = ++env->allocations != env->failing_allocation || !env->failing_allocation;
  void *block = allowed ? tl_try_alloc(env, bytes) : NULL;
  if (!block && allowed && bytes < env->memory_limit) {
    tl_give_way(env);
    block = tl_try_alloc(env, bytes);
  }
  if (!block) {
    env->refused_bytes = bytes;
    tl_fail(env, TL_RESOURCE_EXHAUSTED,
            "out of memory: %" PRId64 " more bytes do not fit beside %zu in use",
            (int64_t)TL_MIN(bytes, INT64_MAX), env->allocated_bytes);
  }
  return block;
}

void *tl_alloc_zeroed(tl_env *env, uint64_t bytes) {
  void *block = tl_alloc(env, bytes);
  return block ? memset(block, 0, (size_t)bytes) : NULL;
}

void tl_free(tl_env *env, void *block) {
  if (!block) return;
  size_t bytes = tl_allocated_size(block);
  uint64_t *header = (uint64_t *)block - 1;
  env->allocated_bytes -= bytes;
  if (bytes < LARGEST_SPARE && !env->spares[steps_of(bytes)]) {
    env->spares[steps_of(bytes)] = header;
  } else {
    free(header);
  }
}

tl_code tl_reserve(tl_env *env, void *items, size_t *capacity, size_t count, size_t item_size) {
  if (count <= *capacity) return TL_OK;
  uint64_t room = TL_MAX(TL_MAX((uint64_t)*capacity * 2, count), 8);
  void *grown = tl_alloc(env, room * item_size);
  TL_TRY_ALLOC(grown);
  void *old;
  memcpy(&old, items, sizeof old);
  if (old) memcpy(grown, old, *capacity * item_size);
  tl_free(env, old);
  memcpy(items, &grown, sizeof grown);
  *capacity = (size_t)room;
  return TL_OK;
}

typedef struct tl_arena_chunk {
  struct tl_arena_chunk *older;
  size_t capacity;
  int64_t words[];
} tl_arena_chunk;

enum { FIRST_CHUNK_BYTES = 512, LARGEST_CHUNK_BYTES = 64 << 10 };

void *tl_arena_alloc(tl_env *env, tl_arena *arena, uint64_t bytes) {
  bytes = (TL_MIN(bytes, INT64_MAX) + 7) & ~(uint64_t)7;
  tl_arena_chunk *chunk = arena->chunks;
  if (!chunk || bytes > chunk->capacity - arena->used || TL_SANITIZED) {
    size_t usual = chunk ? TL_MIN(chunk->capacity, LARGEST_CHUNK_BYTES / 2) * 2 : FIRST_CHUNK_BYTES;
    uint64_t capacity = TL_SANITIZED ? bytes : TL_MAX(bytes, usual);
    chunk = tl_alloc(env, sizeof *chunk + capacity);
    if (!chunk) return NULL;
    *chunk = (tl_arena_chunk){arena->chunks, (size_t)capacity};
    *arena = (tl_arena){chunk, 0};
  }
  void *block = (char *)chunk->words + arena->used;
  arena->used += (size_t)bytes;
  return memset(block, 0, (size_t)bytes);
}

void *tl_arena_copy(tl_env *env, tl_arena *arena, const void *source, size_t bytes) {
  void *copy = tl_arena_alloc(env, arena, (uint64_t)bytes + 1);
  if (copy && bytes) memcpy(copy, source, bytes);
  return copy;
}

size_t tl_arena_bytes(const tl_arena *arena) {
  size_t bytes = 0;
  for (const tl_arena_chunk *chunk = arena->chunks; chunk; chunk = chunk->older) {
    bytes += tl_allocated_size(chunk);
  }
  return bytes;
}

void tl_arena_clear(tl_env *env, tl_arena *arena) {
  while (arena->chunks && arena->chunks->older) {
    tl_arena_chunk *chunk = arena->chunks;
    arena->chunks = chunk->older;
    tl_free(env, chunk);
  }
  arena->used = 0;
}

void tl_arena_free(tl_env *env, tl_arena *arena) {
  tl_arena_clear(env, arena);
  tl_free(env, arena->chunks);
  arena->chunks = NULL;
}
