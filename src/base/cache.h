/* Memory that is kept only to save time, such as plans. It gives way before an allocation fails. */
#pragma once

#include "base/env.h"

/* A member of whatever keeps such memory. */
typedef struct tl_cache {
  struct tl_cache *next;
  struct tl_cache **link; /* what points at it */
  /* Frees what is not in use. Any allocation may call it, and it may not allocate. */
  void (*trim)(struct tl_cache *cache);
} tl_cache;

static inline void tl_cache_register(tl_env *env, tl_cache *cache, void (*trim)(tl_cache *cache)) {
  *cache = (tl_cache){env->caches, &env->caches, trim};
  if (cache->next) cache->next->link = &cache->next;
  env->caches = cache;
}
static inline void tl_cache_unregister(tl_cache *cache) {
  *cache->link = cache->next;
  if (cache->next) cache->next->link = cache->link;
}

/* Frees the arena that plans share, unless one is running. */
void tl_free_plan_arena(tl_env *env);
/* Frees the tensors that only deferred results still need. */
static inline void tl_release_deferred_inputs(tl_env *env) {
  if (env->deferrals.latest) env->deferrals.release_inputs(env);
}
/* Trims every cache, and frees the working space that is not in use. */
void tl_give_way(tl_env *env);
