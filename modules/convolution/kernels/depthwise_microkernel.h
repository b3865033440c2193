/* The micro-kernel of depthwise convolutions. A tile is four pixels by two vectors of channels. It
 * finds its inputs through a table of pointers, in which padding points at zeros. */
#pragma once

#include "base/dtype.h"
#include "products/kernels/epilogue.h"
#include "windows/kernels/window_geometry.h"

enum { TL_TILE_PIXELS = 4 };

/* Adjacent tiles. Steps are in bytes. */
typedef struct tl_depthwise_span {
  tl_dtype type; /* float32 or float64 */
  size_t taps;   /* see tl_shared_taps */
  /* In groups, each with the inputs of `taps` adjacent taps, which the pixels share. */
  const char *const *table;
  const char *const *table_end;
  size_t tile_step; /* of the input */
  const char *filter;
  size_t filter_step; /* from one tap to the next */
  size_t period;      /* after which a tap's weights repeat; at least two vectors */
  size_t pixels;      /* a multiple of TL_TILE_PIXELS, or fewer */
  size_t pixel_bytes; /* of the output; at least two vectors */
  char *out;
  tl_epilogue epilogue; /* the tiles apply its bias and its clamp */
} tl_depthwise_span;

/* How many adjacent taps the tiles take at once, when their pixels lie along this axis. */
size_t tl_shared_taps(tl_dtype type, const tl_window_geometry *geometry);

static inline size_t tl_group_length(size_t taps) { return TL_TILE_PIXELS - 1 + taps; }

/* Room for the table of any window of these images, in whole cache lines. */
uint64_t tl_table_bytes(const tl_images *images);

void tl_depthwise_microkernel(const tl_depthwise_span *span);
