/* Walks along the middle axis of [outer, length, inner] floats, a group of series side by side.
 * Each series goes through the same arithmetic, in float64, however its rows are cut into calls. */
#pragma once

#include "kernels/reduction/reduce.h"

/* The rows [begin, end) that one result comes from. Rows are numbered from the start of the input,
 * modulo 2^32. Neither bound ever falls. */
typedef struct tl_span {
  uint32_t begin;
  uint32_t end;
} tl_span;

/* The windows of one call. After the last comes one that gives no result: what is held back. */
typedef struct tl_spans {
  const tl_span *listed; /* if NULL, they follow from the rest */
  int64_t size;          /* rows */
  int64_t first_end;     /* were there no end to the rows */
  int64_t rows;          /* so far */
} tl_spans;

static inline tl_span tl_counted_span(const tl_spans *spans, size_t index) {
  int64_t end = spans->first_end + (int64_t)index;
  return (tl_span){(uint32_t)TL_MAX(end - spans->size, 0), (uint32_t)TL_MIN(end, spans->rows)};
}

/* Some results of a walk, which all groups give before any goes on. */
typedef struct tl_tile {
  size_t first;
  size_t count;
  const tl_span *spans; /* `count` and one more, if the walk has any */
} tl_tile;

typedef struct tl_walk tl_walk;
typedef struct tl_lanes tl_lanes;

struct tl_walk {
  bool wide; /* float64, not float32 */
  tl_around shape;
  size_t results; /* the length of `out` */
  const void *in;
  const void *other; /* like `in`, for a statistic of two */
  void *out;
  tl_spans spans; /* of size 0 for a walk with no windows */
  bool whole;     /* no call came before, and none will follow */

  /* Set by the kernel. */
  void (*advance)(const tl_walk *walk, const tl_lanes *lanes, void *state, const tl_tile *tile);
  size_t lanes;       /* series in a group: 1, 2 or 4 */
  size_t state_bytes; /* of a group */
  size_t cost;        /* of one result, as for tl_parallel_for */
  bool splits;        /* a walk that starts a whole number of windows later soon gives the same */

  bool shares_states; /* set by tl_walk_series */
  char *state;        /* of tl_count_states groups; zeros at first */
};

static inline size_t tl_count_groups(const tl_walk *walk) {
  return (walk->shape.outer * walk->shape.inner + walk->lanes - 1) / walk->lanes;
}

/* Each group has a state of its own, except in a whole run, where they take turns with a few. */
size_t tl_count_states(const tl_threads *threads, const tl_walk *walk);

void tl_walk_series(tl_threads *threads, tl_walk *walk);
