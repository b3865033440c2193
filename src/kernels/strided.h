/* The one strided copy behind transposing, slicing, joining, padding, tiling and reversing. */
#pragma once

#include "base/parallel.h"

/* Tiling and the block ops split each axis of a tensor in two. */
enum { TL_MAX_COPY_AXES = 2 * TL_MAX_RANK };

/* Strides count elements. Either may be negative, and `in` may be 0. */
typedef struct tl_copy_axis {
  size_t count;
  ptrdiff_t in;
  ptrdiff_t out;
} tl_copy_axis;

/* Copies the element of `width` bytes at every index of the axes, which may come in any order.
 * `in` and `out` point at index 0. No element is written twice, or both read and written. It may
 * read TL_OVERREAD bytes past any element, and writes only its own. `threads` may be NULL. */
void tl_copy_strided(tl_threads *threads, void *out, const void *in, size_t width, int rank,
                     const tl_copy_axis *axes);
