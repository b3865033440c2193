/* Puts rows into equal stretches of time, and summarises each stretch. */
#pragma once

#include "base/env.h"

/* floor(time / interval) - first, which must fit. */
void tl_bucket_integers(int32_t *ids, const int64_t *times, size_t count, int64_t interval,
                        int64_t first);
void tl_bucket_floats(int32_t *ids, const double *times, size_t count, double interval,
                      double first);

static inline int64_t tl_bucket_of(int64_t time, int64_t interval) {
  return time / interval - (time % interval < 0);
}

typedef enum tl_summary {
  TL_SUMMARY_SUM,
  TL_SUMMARY_COUNT,
  TL_SUMMARY_MEAN,
  TL_SUMMARY_MIN,
  TL_SUMMARY_MAX,
  TL_SUMMARY_LAST,
} tl_summary;

/* Fills [buckets, inner] from [rows, inner], skipping NaN. With no value, a sum or a count is 0
 * and the others are NaN. `counts` starts as zeros, as many as `out` has entries. */
void tl_summarise(double *out, uint32_t *counts, size_t buckets, tl_summary how, const double *in,
                  const int32_t *ids, size_t rows, size_t inner);
