/* Distances from each of some points to each of others. Differences are taken before anything is
 * squared, so points far from the origin keep their digits. */
#pragma once

#include "products/kernels/row_sums.h"

/* For tl_search.find. The cosine distance sums in float64. It needs `query_squares`, as do the
 * others for TL_I8_AS_I8. */
tl_row_finisher tl_find_euclidean, tl_find_squared_euclidean, tl_find_cosine;

/* Points with few coordinates, for which SIMD lanes go across the points instead. */
typedef struct tl_short_points {
  const double *a;
  const double *b; /* a row for each coordinate */
  size_t a_count, b_count, depth;
  bool squared;
  void *out;
  tl_dtype result; /* float32 or float64 */
} tl_short_points;

void tl_find_short_distances(tl_threads *threads, const tl_short_points *points);
