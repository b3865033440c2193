/* The micro-kernels of an integer product: TILE_ROWS encoded windows against packed panels. */
#pragma once

#include "quantized/kernels/tile.h"

enum { PANEL_STEP = TILE_COLUMNS * LANE_BYTES };

typedef struct tl_strip {
  bool quads;
  const char *rows, *panels;
  size_t row_bytes, panel_bytes;
  const int32_t *starts;  /* of each column's sums */
  const int32_t *offsets; /* added to each row's sums; may be NULL */
  size_t columns;

  /* That many rows become bytes. The first `rounded` columns are whole tiles of them. */
  size_t rounded_rows, rounded;
  const float *scales;
  const tl_byte_range *range;
  char *out;
  size_t out_step;

  /* With no such rows, all stay sums. There is room for all columns, to a whole panel. */
  int32_t *sums;
  size_t sums_step; /* elements */
} tl_strip;

void tl_multiply_strip(const tl_strip *strip);
/* Call it ahead of a product, and not on a worker. It settles which tiles suit the engine. */
void tl_expect_integer_multiplications(uint64_t count);
