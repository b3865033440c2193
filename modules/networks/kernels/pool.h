/* Maxima and means over windows of NHWC images. Padding takes no part in either. */
#pragma once

#include "base/dtype.h"
#include "base/parallel.h"
#include "windows/kernels/window_geometry.h"

typedef struct tl_pool {
  tl_dtype type; /* float32 or float64; for maxima also int64 */
  bool averages;
  tl_images images; /* with no dilation, and an input in every window */
} tl_pool;

/* The scratch that each worker needs, a multiple of the cache line. */
size_t tl_pool_scratch_bytes(const tl_pool *pool);
void tl_pool_images(tl_threads *threads, const tl_pool *pool, void *scratch);
