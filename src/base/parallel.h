/* The one way that work is spread over threads. */
#pragma once

#include "base/env.h"

/* Does the items [begin, end). `worker` is below tl_worker_count and no two running tasks share
 * one, so it can pick a slice of scratch. A task starts no job, allocates nothing, records no
 * error, and keeps under 32 kB on the stack. */
typedef void tl_task(void *job, size_t begin, size_t end, int worker);

/* Covers [0, count) with ranges that start at multiples of `grain`, and returns when all are
 * done. Ranges may be merged, so a result must not depend on where they are cut: then it has the
 * same bits for any thread count. `item_cost` is a rough time for one item, in the time that one
 * float32 addition takes in a vector loop (about 0.1 ns); small jobs stay on the caller. */
void tl_parallel_for(tl_threads *threads, size_t count, size_t grain, size_t item_cost,
                     tl_task *task, void *job);

/* Fails, once, if a worker died in the middle of a task. */
tl_code tl_parallel_status(tl_env *env);

/* Whether this binary is one for threads. */
extern const bool tl_memory_is_shared;

/* At least 1. */
int tl_worker_count(const tl_threads *threads);
