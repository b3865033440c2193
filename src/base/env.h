/* The state that every layer shares: the latest error, the allocator's counts and the threads. */
#pragma once

#include "base/text.h"

#define TL_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define TL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TL_MAX(a, b) ((a) > (b) ? (a) : (b))

static inline int64_t tl_clamp(int64_t value, int64_t least, int64_t most) {
  return value < least ? least : value > most ? most : value;
}

/* Returns from the calling function when `expression` gives an error. */
#define TL_TRY(expression)                                                                         \
  do {                                                                                             \
    tl_code try_code = (expression);                                                               \
    if (try_code != TL_OK) return try_code;                                                        \
  } while (0)

enum { TL_MESSAGE_CAPACITY = 4096, TL_SPARE_SIZES = 32 };

typedef struct tl_threads tl_threads;
struct tl_env;

/* A stack of working space; see base/scratch.h. */
typedef struct tl_scratch_stack {
  char *block;
  size_t capacity;
  size_t used;
  size_t peak;
  struct tl_scratch_spill *spills;
} tl_scratch_stack;

/* Eager results that are yet to be computed; see modules/fusion/deferral.h. */
typedef struct tl_deferrals {
  const struct tl_op_def *op; /* that takes the calls on large tensors; NULL without the module */
  struct tl_tensor *latest;
  /* Set with `latest`. Computes those that alone keep an input alive. */
  void (*release_inputs)(struct tl_env *env);
} tl_deferrals;

/* Is shown each op that the builder has run or recorded; see modules/gradients. It releases the
 * outputs if it fails. */
typedef struct tl_observer {
  tl_code (*observe)(const tl_op *op, const tl_handle *outputs, int num_outputs);
  struct tl_observer *next; /* for `observe` to pass the op on to */
} tl_observer;

typedef struct tl_env {
  size_t allocated_bytes;
  size_t memory_limit;
  size_t allocations;        /* how many were ever asked for */
  size_t failing_allocation; /* the value of `allocations` at which one fails; 0 for none */
  tl_scratch_stack scratch;
  tl_threads *threads;   /* NULL runs everything on the caller */
  uint64_t random_draws; /* advances with each unseeded draw; starts at the host's entropy */
  void *plan_arena;      /* shared by all plans, which free it */
  size_t plan_arena_bytes;
  bool plan_running;
  struct tl_cache *caches;          /* see base/cache.h */
  uint64_t refused_bytes;           /* the size of the latest allocation that failed */
  uint64_t *spares[TL_SPARE_SIZES]; /* see tl_free_spares */
  tl_deferrals deferrals;
  tl_observer *observer; /* NULL for none */
  tl_code code;
  char message[TL_MESSAGE_CAPACITY];
  char description[TL_MESSAGE_CAPACITY]; /* the latest shape that a caller asked for as text */
} tl_env;

/* Records an error and returns `code`. */
TL_PRINTF(3) tl_code tl_fail(tl_env *env, tl_code code, const char *format, ...);
/* Puts where it happened in front of the latest message, and returns its code. */
TL_PRINTF(2) tl_code tl_fail_within(tl_env *env, const char *format, ...);
