/* Lookups in sorted arrays, and the counting into bins that rests on them. */
#pragma once

#include "base/dtype.h"

/* How many of the sorted elements are below each value, or with `upper` not above it. The dtype
 * is a real of 64 bits. */
void tl_bounds(uint32_t *out, tl_dtype dtype, const void *sorted, size_t length, const void *values,
               size_t count, bool upper);

/* The one of the `bins` that each value lies in, or -1. A bin has its left edge, and the last its
 * right edge too. The edges do not decrease. */
void tl_bins_between_edges(int32_t *ids, const double *edges, size_t bins, const double *values,
                           size_t count);
/* The same for equal bins from `low`, the outer two of them open. False if a value is NaN. */
bool tl_bins_in_steps(int32_t *ids, double low, double step, size_t bins, const double *values,
                      size_t count);

/* Adds one to counts[row, column] for each pair in which neither is -1. `columns` may be NULL. */
void tl_count_bins(int64_t *counts, const int32_t *rows, const int32_t *columns, size_t width,
                   size_t count);

/* The first index at which values decrease or are NaN; `count` when there is none. */
size_t tl_first_disorder(const double *values, size_t count);
