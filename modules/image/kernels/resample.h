/* Samples an image of interleaved channels on a grid: the work of resizing and of cropping. */
#pragma once

#include "base/dtype.h"

/* Where each output position reads along one axis: `weight` of the way from `low` to `high`.
 * The weight is 0 exactly where the two are the same, and otherwise they are neighbours. Rows are
 * counted in rows, and columns in elements. The arrays run on to a multiple of four taps. */
typedef struct tl_taps {
  uint32_t *low;
  uint32_t *high;
  float *weight;
  size_t count;
} tl_taps;

typedef struct tl_resampling {
  const char *image;
  tl_dtype dtype;
  size_t row_length; /* elements */
  size_t channels;
  tl_taps rows, columns;
  char *out;
  size_t out_row_bytes;
  float *work; /* tl_resampling_work floats */
} tl_resampling;

static inline uint64_t tl_resampling_work(uint64_t in_row_length, uint64_t out_row_length) {
  return in_row_length + 2 * out_row_length + 32;
}

/* Each writes the output rows [begin, end). The first gives float32. */
void tl_resample_bilinear(const tl_resampling *job, size_t begin, size_t end);
/* Reads `low` alone, and gives `to`: the image's dtype, or float32. */
void tl_resample_nearest(const tl_resampling *job, tl_dtype to, size_t begin, size_t end);
