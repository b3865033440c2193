#pragma once

#include "base/parallel.h"

/* The correlation of each of `count` rows with each other, over the places where neither is NaN. */
typedef struct tl_pairwise {
  const double *in;
  size_t count;
  size_t length;
  double *out; /* [count, count] */
} tl_pairwise;

void tl_correlate_pairs(tl_threads *threads, tl_pairwise *job);
