/* Projective transforms of NHWC images. Positions are worked out as TensorFlow does, in float32 and
 * never fused, since a rounding can choose another pixel. */
#pragma once

#include "base/dtype.h"
#include "base/parallel.h"

/* What lies outside an image. */
typedef enum tl_fill_mode {
  TL_FILL_CONSTANT,
  TL_FILL_REFLECT,
  TL_FILL_WRAP,
  TL_FILL_NEAREST,
} tl_fill_mode;

/* The output's (x, y) reads the input at ((t0 x + t1 y + t2) / k, (t3 x + t4 y + t5) / k), where
 * k = t6 x + t7 y + 1. */
typedef struct tl_warp {
  const char *in;
  tl_dtype dtype; /* of `in`; to interpolate, float32 or uint8 */
  char *out;      /* of that dtype; or if it interpolates, float32 */
  bool interpolates;
  size_t count, height, width, channels, out_height, out_width;
  const float *transforms;
  size_t transform_step; /* 8, or 0 if the images share one */
  tl_fill_mode mode;
  const char *outside; /* a pixel of `dtype` */
} tl_warp;

void tl_warp_images(tl_threads *threads, const tl_warp *warp);
