/* Float32 convolution with fewer multiplications, for filters that are 3, 5 or more high and move
 * down by one. Transforming the lines leaves six convolutions with filters one high. If those are 3
 * or 5 wide, transforming across leaves plain matrix products. */
#pragma once

#include "base/parallel.h"
#include "products/kernels/epilogue.h"
#include "windows/kernels/window_geometry.h"

/* One group of channels. */
typedef struct tl_winograd {
  tl_images images;
  const float *filter;
  size_t out_channels;
  tl_epilogue epilogue;
} tl_winograd;

/* The scratch for all workers, or 0 when the convolution does not suit or would gain nothing. */
uint64_t tl_winograd_scratch_bytes(const tl_threads *threads, const tl_winograd *winograd);
/* False when it met a NaN or an infinity, which it would spread to neighbouring pixels: the output
 * must then be worked out directly. */
bool tl_convolve_winograd(tl_threads *threads, const tl_winograd *winograd, void *scratch);
