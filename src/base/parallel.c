/* tl_parallel_for on the caller alone; see parallel_pool.c for the other one. */
#include "base/parallel.h"

const bool tl_memory_is_shared = false;

void tl_parallel_for(tl_threads *threads, size_t count, size_t grain, size_t item_cost,
                     tl_task *task, void *job) {
  if (count) task(job, 0, count, 0);
}

tl_code tl_parallel_status(tl_env *env) { return TL_OK; }

int tl_worker_count(const tl_threads *threads) { return 1; }
