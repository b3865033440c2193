/* Resizes images of interleaved channels by cubic convolution, to float32. */
#pragma once

#include "base/dtype.h"
#include "base/parallel.h"

enum { TL_CUBIC_TAPS = 4 };

/* Output i weighs the inputs from `centres[i] - 1` to `centres[i] + 2`, where the first and the
 * last input stand for those past the ends. Both arrays run on to a multiple of four outputs. */
typedef struct tl_cubic_axis {
  size_t in, out;
  uint32_t *centres;
  float *weights; /* TL_CUBIC_TAPS an output */
} tl_cubic_axis;

typedef struct tl_bicubic {
  const char *in;
  tl_dtype dtype;
  float *out;
  size_t count, channels;
  tl_cubic_axis y, x;
  char *scratch;
} tl_bicubic;

/* The scratch that each worker needs, a multiple of the cache line. */
uint64_t tl_bicubic_scratch_bytes(const tl_bicubic *job);
void tl_resize_bicubic(tl_threads *threads, const tl_bicubic *job);
