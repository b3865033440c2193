#include "networks/kernels/moments.h"

#include <string.h>

#include "base/env.h"
#include "kernels/cast.h"
#include "kernels/simd.h"

enum { BLOCK = 256 };

/* Averages the values or, given `centres`, their squared distances from those. */
static TL_NOINLINE void average(double *averages, const double *centres, const char *x,
                                tl_dtype dtype, size_t outer, size_t channels, size_t inner) {
  memset(averages, 0, channels * sizeof *averages);
  size_t size = outer * channels * inner;
  size_t channel = 0;
  size_t left = inner;
  for (size_t done = 0, count; done < size; done += count) {
    double block[BLOCK];
    count = TL_MIN(size - done, BLOCK);
    tl_cast(block, TL_FLOAT64, x + done * tl_width(dtype), dtype, count);
    for (size_t i = 0; i < count; i++) {
      averages[channel] +=
          centres ? (block[i] - centres[channel]) * (block[i] - centres[channel]) : block[i];
      if (--left) continue;
      left = inner;
      if (++channel == channels) channel = 0;
    }
  }
  for (size_t c = 0; c < channels; c++) averages[c] /= (double)outer * (double)inner;
}

void tl_channel_moments(double *means, double *variances, const void *x, tl_dtype dtype,
                        size_t outer, size_t channels, size_t inner) {
  average(means, NULL, x, dtype, outer, channels, inner);
  average(variances, means, x, dtype, outer, channels, inner);
}
