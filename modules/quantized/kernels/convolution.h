/* Convolutions of 8-bit images by 8-bit filters. A matrix product is one over images of one pixel.
 * Filters are read where they lie, so no second copy of them is kept. */
#pragma once

#include "base/env.h"
#include "quantized/kernels/encoding.h"
#include "quantized/kernels/linear.h"
#include "windows/kernels/window_geometry.h"

typedef struct tl_integer_convolution {
  tl_images images;
  tl_dtype input_dtype, filter_dtype;
  int input_zero_point;
  /* In place of that, the range that each image was quantised over; or NULL. The output is then
   * float32. */
  const tl_linear_range *ranges;
  const uint8_t *filter; /* [out, height, width, in / groups]; depthwise, [height, width, out] */
  size_t out_channels, groups;
  /* Quads need a filter with one zero point, and a depthwise one with the middle of its dtype. */
  tl_lane_kind lanes;

  /* One for each output channel. */
  const uint8_t *filter_zero_points;
  const int32_t *bias;
  const float *scales;
  const float *offsets; /* of a float32 output */

  tl_byte_range output; /* its dtype may also be int32 or float32, and the rest is then unused */
  float least, most;    /* of a float32 output */
} tl_integer_convolution;

/* Makes the `count` outputs of a pixel from channel `first` on, of their sums, which lack nothing.
 */
void tl_finish_sums(const tl_integer_convolution *c, const int32_t *sums, size_t pixel,
                    size_t first, size_t count);

/* Scratch for each worker. */
uint64_t tl_integer_gemm_bytes(const tl_integer_convolution *c, int workers);
void tl_integer_gemm(tl_threads *threads, const tl_integer_convolution *c, void *scratch);

/* The input has as many channels as the output. Scratch for the filter, and for each worker. */
uint64_t tl_integer_depthwise_filter_bytes(const tl_integer_convolution *c);
uint64_t tl_integer_depthwise_bytes(const tl_integer_convolution *c);
void tl_integer_depthwise(tl_threads *threads, const tl_integer_convolution *c, void *filter_room,
                          void *scratch);
