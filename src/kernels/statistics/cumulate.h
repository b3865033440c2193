/* Running sums and products along the middle axis of [outer, length, inner]. */
#pragma once

#include "kernels/statistics/reduce.h"

typedef struct tl_cumulation {
  /* float32, float64 or int64; for sums int32 too, and for products complex128 */
  tl_dtype dtype;
  bool multiplies;
  bool exclusive;
  bool reverse;
  tl_around shape;
  const void *in;
  void *out;
  /* [outer, inner] of tl_cumulation_total, read at the start and left as they are at the end */
  void *totals;
} tl_cumulation;

/* float32 runs in float64, so that a long series does not drift. */
static inline tl_dtype tl_cumulation_total(tl_dtype dtype) {
  return dtype == TL_FLOAT32 ? TL_FLOAT64 : dtype;
}

void tl_cumulate(tl_threads *threads, tl_cumulation *job);
