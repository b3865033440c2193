/* tl_parallel_for on persistent workers. The shared-memory binaries link this in place of
 * parallel.c. The caller works too and never blocks, so it does not matter when workers start. */
#include "base/parallel_pool.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/engine.h"
#include "base/heap.h"
#include "base/memory.h"

enum {
  /* In the unit of item_cost. Handing a job to a spinning worker takes about 1 us. */
  LEAST_SHARED_COST = 80 * 1000,
  LEAST_CLAIM_COST = 20 * 1000,
  /* Workers start once this much work could have been shared: about half a millisecond. */
  COST_BEFORE_START = 5 * 1000 * 1000,
  /* Waking a worker, and its spinning afterwards, take some 70 us of processor time. So sleepers
   * are woken one for each quarter of a millisecond of work that they could have shared. */
  COST_A_WAKE = 2500 * 1000,
  SPIN_MICROSECONDS = 40,
  SPINS_A_CLOCK_READING = 500,
  SPIN_COST = 3,
  /* A wait of 0.2 ms more than the whole job should take is a stall. The caller then works alone
   * for a few times as long, up to 20 ms. */
  STALL_COST = 2 * 1000 * 1000,
  STALL_PENALTY = 8,
  LONGEST_SKIP = 200 * 1000 * 1000,
  STACK_BYTES = 64 << 10,
  GRAIN_BITS = 28,
  MOST_GRAINS = (1 << GRAIN_BITS) - 1,
};

struct tl_threads {
  /* The grains not yet claimed: from the lowest bits, the first, one past the last, and how many
   * modules a thread must have linked to run them.
   * The caller takes from the front and workers from the back, so that from one op to the next
   * each finds much of its data in its own cache. Whoever holds a claim may read the job. */
  _Alignas(TL_CACHE_LINE) _Atomic uint64_t unclaimed;
  _Atomic uint32_t least_claim;
  _Atomic int jobs; /* counts up; what sleepers wait on */
  _Atomic int sleepers;
  tl_task *task;
  void *job;
  size_t count;
  size_t grain;
  size_t pages; /* of linear memory, as the caller sees it */
  _Alignas(TL_CACHE_LINE) _Atomic uint32_t unfinished;
  _Atomic bool lost_work;
  _Alignas(TL_CACHE_LINE) int size; /* threads, the caller included */
  uint64_t cost_to_skip;            /* of shareable work, before the workers are next asked */
  uint64_t cost_slept_through;
  void (*start_workers)(void *stacks, size_t stack_bytes);
  void *stacks;
  uint32_t modules; /* that the caller has linked */
  struct {
    _Alignas(TL_CACHE_LINE) uint32_t held; /* grains in progress */
    size_t pages;
    uint32_t modules;
  } workers[];
};

tl_threads *tl_threads_new(int size, void (*start_workers)(void *stacks, size_t stack_bytes)) {
  size_t bytes = sizeof(tl_threads) + (size_t)(size + 1) * TL_CACHE_LINE;
  /* The stacks come now, so that they never lie in the middle of the free space. */
  void *block = tl_heap_alloc(bytes + (size_t)(size - 1) * STACK_BYTES + 16);
  if (!block) return NULL;
  tl_threads *threads = tl_align(memset(block, 0, bytes), TL_CACHE_LINE);
  threads->size = size;
  threads->stacks = tl_align((char *)block + bytes, 16);
  threads->cost_to_skip = COST_BEFORE_START;
  threads->start_workers = start_workers;
  return threads;
}

const bool tl_memory_is_shared = true;

int tl_worker_count(const tl_threads *threads) { return threads ? threads->size : 1; }

void tl_threads_add_module(tl_threads *threads) {
  threads->workers[0].modules = ++threads->modules;
}

static uint32_t first_of(uint64_t unclaimed) { return unclaimed & MOST_GRAINS; }
static uint32_t end_of(uint64_t unclaimed) { return unclaimed >> GRAIN_BITS & MOST_GRAINS; }
static uint32_t modules_of(uint64_t unclaimed) { return (uint32_t)(unclaimed >> 2 * GRAIN_BITS); }

/* Claims shrink as the job runs out, so that the threads finish together. */
static uint32_t claim(tl_threads *threads, int worker, uint32_t *first) {
  uint64_t seen = threads->unclaimed;
  for (;;) {
    uint32_t left = end_of(seen) - first_of(seen);
    if (!left || modules_of(seen) != threads->workers[worker].modules) return 0;
    uint32_t share = left / (2 * (uint32_t)threads->size);
    uint32_t least = threads->least_claim;
    uint32_t taken = TL_MIN(left, TL_MAX(share, least));
    uint64_t rest = worker ? seen - ((uint64_t)taken << GRAIN_BITS) : seen + taken;
    if (atomic_compare_exchange_weak(&threads->unclaimed, &seen, rest)) {
      *first = worker ? end_of(rest) : first_of(seen);
      return taken;
    }
  }
}

static bool work(tl_threads *threads, int worker) {
  uint32_t first;
  uint32_t taken = claim(threads, worker, &first);
  if (!taken) return false;
  threads->workers[worker].held = taken;
  if (worker && threads->workers[worker].pages != threads->pages) {
    /* A worker that has not slept may not know that memory grew, and would trap on memory.fill. */
    threads->workers[worker].pages = __builtin_wasm_memory_grow(0, 0);
  }
  uint64_t end = (uint64_t)(first + taken) * threads->grain;
  threads->task(threads->job, first * threads->grain, (size_t)TL_MIN(end, threads->count), worker);
  threads->workers[worker].held = 0;
  threads->unfinished -= taken;
  return true;
}

void tl_threads_serve(tl_threads *threads, int worker, uint32_t modules) {
  threads->workers[worker].modules = modules;
  for (;;) {
    int jobs;
    double idle_since = tl_engine_clock();
    do {
      jobs = threads->jobs;
      for (int spins = 0; spins < SPINS_A_CLOCK_READING; spins++) {
        uint64_t seen = threads->unclaimed;
        if (modules_of(seen) > modules) return;
        if (first_of(seen) == end_of(seen)) continue;
        while (work(threads, worker)) continue;
        idle_since = tl_engine_clock();
      }
    } while (tl_engine_clock() - idle_since < SPIN_MICROSECONDS / 1000.0);
    threads->sleepers++;
    __builtin_wasm_memory_atomic_wait32((int *)&threads->jobs, jobs, -1);
    threads->sleepers--;
  }
}

void tl_threads_abandon(tl_threads *threads, int worker) {
  if (!threads->workers[worker].held) return;
  threads->lost_work = true;
  threads->unfinished -= threads->workers[worker].held;
}

tl_code tl_parallel_status(tl_env *env) {
  if (!env->threads || !env->threads->lost_work) return TL_OK;
  env->threads->lost_work = false;
  return tl_fail(env, TL_DATA_LOSS, "a worker thread died with its part of the result");
}

static bool should_share(tl_threads *threads, uint64_t cost) {
  threads->cost_to_skip -= TL_MIN(cost, threads->cost_to_skip);
  if (threads->cost_to_skip) return false;
  if (!threads->start_workers) return true;
  threads->start_workers(threads->stacks, STACK_BYTES);
  threads->start_workers = NULL;
  return true;
}

void tl_parallel_for(tl_threads *threads, size_t count, size_t grain, size_t item_cost,
                     tl_task *task, void *job) {
  uint64_t cost = (uint64_t)count * item_cost;
  grain = TL_MAX(grain, 1);
  if (!threads || cost < LEAST_SHARED_COST || count <= grain || !should_share(threads, cost)) {
    if (count) task(job, 0, count, 0);
    return;
  }
  while (count / grain >= MOST_GRAINS) grain *= 2;
  uint32_t grains = (count - 1) / grain + 1;
  threads->task = task;
  threads->job = job;
  threads->count = count;
  threads->grain = grain;
  threads->pages = __builtin_wasm_memory_size(0);
  threads->least_claim = (uint32_t)(LEAST_CLAIM_COST / ((uint64_t)grain * item_cost)) + 1;
  threads->unfinished = grains;
  threads->unclaimed = ((uint64_t)threads->modules << GRAIN_BITS | grains) << GRAIN_BITS;
  threads->jobs++;
  if (threads->sleepers) threads->cost_slept_through += cost;
  if (threads->cost_slept_through >= COST_A_WAKE) {
    uint64_t wakes = TL_MIN(threads->cost_slept_through / COST_A_WAKE, grains - 1);
    __builtin_wasm_memory_atomic_notify((int *)&threads->jobs, (uint32_t)wakes);
    threads->cost_slept_through = 0;
  }
  while (work(threads, 0)) continue;
  uint64_t waited = 0;
  while (threads->unfinished) waited += SPIN_COST;
  /* A worker that lost its core holds the caller up; with the cores busy, alone is faster. */
  if (waited > cost + STALL_COST)
    threads->cost_to_skip = TL_MIN(waited * STALL_PENALTY, LONGEST_SKIP);
}
