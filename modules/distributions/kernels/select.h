/* Quantiles by selection, which takes linear time where sorting does not. */
#pragma once

#include <math.h>

#include "base/parallel.h"

/* From the nearer end, as NumPy does, but right beside an infinity too. */
static inline double tl_blend(double low, double high, double fraction) {
  double span = high - low;
  if (!fraction) return low;
  if (!isfinite(span)) return low * (1 - fraction) + high * fraction;
  return fraction < 0.5 ? low + span * fraction : high - span * (1 - fraction);
}

/* Reorders the values, of which none is NaN. With no values it gives NaN. */
double tl_median(double *values, size_t count);

/* The quantiles of each of some adjacent rows. */
typedef struct tl_quantiles {
  bool wide; /* `in` is float64, not float32 */
  bool skips_nan;
  const void *in;
  size_t rows;
  size_t length;
  const double *fractions;
  const double *rising; /* the same fractions, in order */
  size_t count;
  double *out;       /* [count, rows] */
  double *workspace; /* `length + count` for each worker */
} tl_quantiles;

void tl_find_quantiles(tl_threads *threads, tl_quantiles *job);
