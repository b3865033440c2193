#include "base/cache.h"

#include "base/scratch.h"

void tl_free_plan_arena(tl_env *env) {
  if (env->plan_running) return;
  tl_free(env, env->plan_arena);
  env->plan_arena = NULL;
  env->plan_arena_bytes = 0;
}

void tl_give_way(tl_env *env) {
  tl_release_deferred_inputs(env);
  for (tl_cache *cache = env->caches; cache; cache = cache->next) cache->trim(cache);
  tl_free_plan_arena(env);
  if (!env->scratch.used) tl_scratch_free(env);
  tl_free_spares(env);
}
