/* Maxima and means over windows of NHWC images. Padding takes no part in either. */
#pragma once

#include "base/dtype.h"
#include "base/parallel.h"
#include "windows/kernels/window_geometry.h"

typedef struct tl_pool {
  tl_dtype type; /* float32 or float64; for maxima also int64, and in tl_pool_images bytes */
  bool averages;
  tl_images images; /* with no dilation, and an input in every window */
} tl_pool;

/* The scratch that each worker needs, a multiple of the cache line. */
size_t tl_pool_scratch_bytes(const tl_pool *pool);
void tl_pool_images(tl_threads *threads, const tl_pool *pool, void *scratch);

/* Pools along `y` alone, each line of which is one pixel, in a time that does not depend on the
 * window. A mean's last bits depend on where its window lies in the whole input, so `start` says
 * how far past the very first window this call's first one starts. */
void tl_pool_long_windows(tl_threads *threads, const tl_pool *pool, int64_t start);

/* Maxima, and for each the index in the input of the first element that has it: within its image,
 * unless `counts_images`. */
void tl_pool_with_indices(tl_threads *threads, const tl_pool *pool, uint32_t *indices,
                          bool counts_images);
/* The same, in a time that does not depend on the window. */
uint64_t tl_long_indices_scratch_bytes(const tl_pool *pool);
void tl_pool_long_with_indices(const tl_pool *pool, uint32_t *indices, bool counts_images,
                               void *scratch);
