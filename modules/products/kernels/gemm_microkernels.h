/* The micro-kernels of a matrix product: each keeps a tile of sums in registers. */
#pragma once

#include "products/kernels/epilogue.h"

/* B is read in panels two vectors wide. */
enum { TL_PANEL_BYTES = 32 };
/* The most panels that tl_tile_kernels.wide takes. */
enum { TL_WIDE_PANELS = 256 };

/* Some rows of A times a block of B. Steps and offsets are in bytes. */
typedef struct tl_tiles {
  const char *const *rows; /* where each row of A starts */
  size_t row_count;
  const size_t *runs; /* a row is these stretches, each at an offset from its start */
  size_t run_count;
  size_t run_length; /* elements; at least 1 */

  const char *b;
  size_t b_step;     /* from one depth to the next */
  size_t panel_step; /* from one panel to the next */
  size_t panels;

  char *out;
  size_t out_step;
  const char *addend; /* added to the sums, unless NULL; laid out as `out`, and may be `out` */
  bool subtracts;     /* floats: the sums are taken off the addend instead */
  /* The float32 `tall` kernel adds its bias before the addend, and applies its activation. */
  tl_epilogue epilogue;
} tl_tiles;

typedef void tl_tile_kernel(const tl_tiles *tiles);

typedef struct tl_tile_kernels {
  /* Several rows by one panel at a time. */
  tl_tile_kernel *tall;
  /* One row by all panels, which are adjacent, with the same bits. Any addend is `out`. May be
   * NULL. */
  tl_tile_kernel *wide;
  /* For few columns: a "panel" is one column, with its depths adjacent. May be NULL. */
  tl_tile_kernel *dot;
  /* As `tall`, for the first half of one panel. May be NULL. */
  tl_tile_kernel *half;
  /* As `tall`, by two panels at a time; see tile_trial.h. There is an even number. May be NULL. */
  tl_tile_kernel *doubled;
} tl_tile_kernels;

/* For float32, float64, int32 and int64; and for int16, as tl_product.has_pairs describes. */
const tl_tile_kernels *tl_tile_kernels_of(tl_dtype type);
