/* Grayscale dilation of NHWC images: the largest sum of a pixel and its tap of the filter. */
#pragma once

#include "base/dtype.h"
#include "base/parallel.h"
#include "windows/kernels/window_geometry.h"

typedef struct tl_dilation {
  tl_dtype type; /* float32 or float64 */
  tl_images images;
  const void *filter; /* [height, width, joined, channels]: each tap is there `joined` times */
  size_t joined;      /* how many neighbouring pixels go at once; 1 unless the stride across is */
  double least;       /* no result is less; a window of padding alone gives it */
} tl_dilation;

void tl_dilate(tl_threads *threads, const tl_dilation *dilation);
