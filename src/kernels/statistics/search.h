/* Lookups in sorted arrays, and the counting and interpolation that rest on them. */
#pragma once

#include "base/dtype.h"

/* How many of the sorted elements are below each value, or with `upper` not above it. The dtype
 * is a real of 32 or 64 bits other than uint32. */
void tl_bounds(uint32_t *out, tl_dtype dtype, const void *sorted, size_t length, const void *values,
               size_t count, bool upper);

/* Adds each value to the one of the `bins` that it lies in. A bin has its left edge, and the last
 * its right edge too; other values are skipped. The edges do not decrease. */
void tl_count_between_edges(uint32_t *counts, const double *edges, size_t bins,
                            const double *values, size_t count);
/* The same for equal bins from `low`, the outer two of them open. False if a value is NaN. */
bool tl_count_in_steps(uint32_t *counts, double low, double step, size_t bins, const double *values,
                       size_t count);

/* The line through (xs, ys) at each x, level beyond its ends. The xs do not decrease. */
void tl_interpolate(double *out, const double *x, size_t count, const double *xs, const double *ys,
                    size_t length);

/* The first index at which values decrease or are NaN; `count` when there is none. */
size_t tl_first_disorder(const double *values, size_t count);
