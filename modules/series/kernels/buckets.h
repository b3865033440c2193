/* Summarises the rows that fall into each of some numbered buckets. */
#pragma once

#include "base/env.h"

/* floor(time / interval) - first, which must be from 0 to INT32_MAX. */
void tl_number_buckets(int32_t *ids, const double *times, size_t count, double interval,
                       double first);

typedef enum tl_summary {
  TL_SUMMARY_SUM,
  TL_SUMMARY_COUNT,
  TL_SUMMARY_MEAN,
  TL_SUMMARY_MIN,
  TL_SUMMARY_MAX,
  TL_SUMMARY_LAST,
} tl_summary;

/* Fills [buckets, inner] from [rows, inner], skipping NaN. Row r is in bucket ids[r], which is
 * below `buckets`. With no value, a sum or a count is 0 and the others are NaN. `counts` starts as
 * zeros, as many as `out` has entries. */
void tl_summarise(double *out, uint32_t *counts, size_t buckets, tl_summary how, const double *in,
                  const int32_t *ids, size_t rows, size_t inner);
