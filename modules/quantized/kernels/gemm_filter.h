/* The plan of an integer product, and how gemm.c reads and packs its filter. */
#pragma once

#include "quantized/kernels/strip.h"

enum { FEWEST_PACKED_ROWS = 4 };

typedef struct gemm {
  const tl_integer_convolution *c;
  size_t pixels, depth, columns; /* of a group */
  bool packs;
  int filter_zero;    /* as quads hold it */
  size_t row_bytes;   /* of an encoded window */
  size_t panel_bytes; /* a whole number of vectors of each row of the filter */
  size_t chunk_rows, chunks;
  size_t block_columns, blocks;
  uint64_t worker_bytes;
  char *scratch;
} gemm;

/* A worker's scratch. */
typedef struct workspace {
  size_t *packed;       /* 1 + the block that `panels` holds */
  int32_t *starts;      /* what the sums start from */
  int32_t *column_sums; /* of quads */
  int32_t *sums;        /* TILE_ROWS rows of a block */
  char *rows;
  char *panels;
} workspace;

typedef struct block {
  size_t group, first, count; /* output channels */
} block;

/* Four rows of the filter. Past the last of the block, that one stands in. */
typedef struct filter_rows {
  const uint8_t *rows[4];
  v128_t zeros[4];
  v128_t flip;
} filter_rows;

TL_INLINE filter_rows filter_rows_at(const gemm *g, const block *b, size_t column) {
  filter_rows it = {.flip = wasm_u8x16_splat(filter_encoding(g->c, 0).flip)};
  EACH(i, 4) {
    size_t channel = b->first + TL_MIN(column + i, b->count - 1);
    it.rows[i] = g->c->filter + channel * g->depth;
    it.zeros[i] = wasm_i16x8_splat(filter_encoding(g->c, channel).zero);
  }
  return it;
}

TL_INLINE v128_t load_filter(bool quads, const filter_rows *filter, size_t row, size_t at) {
  const uint8_t *from = filter->rows[row] + at;
  if (quads) return wasm_v128_xor(wasm_v128_load(from), filter->flip);
  return widen(wasm_v128_xor(wasm_v128_load64_zero(from), filter->flip), 0, filter->zeros[row]);
}

TL_INLINE void transpose_lanes(v128_t *v) {
  v128_t low[] = {wasm_i32x4_shuffle(v[0], v[1], 0, 4, 1, 5),
                  wasm_i32x4_shuffle(v[2], v[3], 0, 4, 1, 5)};
  v128_t high[] = {wasm_i32x4_shuffle(v[0], v[1], 2, 6, 3, 7),
                   wasm_i32x4_shuffle(v[2], v[3], 2, 6, 3, 7)};
  v[0] = wasm_i64x2_shuffle(low[0], low[1], 0, 2);
  v[1] = wasm_i64x2_shuffle(low[0], low[1], 1, 3);
  v[2] = wasm_i64x2_shuffle(high[0], high[1], 0, 2);
  v[3] = wasm_i64x2_shuffle(high[0], high[1], 1, 3);
}

TL_INLINE v128_t add_four(const v128_t *v) {
  return wasm_i32x4_add(wasm_i32x4_add(v[0], v[1]), wasm_i32x4_add(v[2], v[3]));
}

/* Four columns of a panel. Gives their sums over the lanes that the product reads. */
TL_INLINE v128_t pack_columns(bool quads, const gemm *g, const filter_rows *filter, char *out) {
  v128_t ones = wasm_i8x16_splat((int8_t)g->packs);
  v128_t sums[4] = {0};
  size_t lanes = g->row_bytes / LANE_BYTES;
  for (size_t lane = 0; lane < lanes; lane += 4, out += 4 * (size_t)PANEL_STEP) {
    v128_t v[4];
    EACH(i, 4) v[i] = load_filter(quads, filter, i, lane * (quads ? 4 : 2));
    transpose_lanes(v);
    EACH(i, 4) {
      wasm_v128_store(out + i * PANEL_STEP, v[i]);
      if (quads && lane + i < lanes) sums[i] = add_dots(true, sums[i], v[i], ones);
    }
  }
  return add_four(sums);
}

TL_INLINE void pack_block(bool quads, const gemm *g, const block *b, const workspace *w) {
  const tl_integer_convolution *c = g->c;
  v128_t zero = wasm_i32x4_splat(c->ranges ? 0 : quad_zero(c, input_encoding(c, 0)));
  for (size_t column = 0; column < round_up(b->count, TILE_COLUMNS); column += 4) {
    filter_rows filter = filter_rows_at(g, b, column);
    char *panel = w->panels + column / TILE_COLUMNS * g->panel_bytes;
    v128_t sums = pack_columns(quads, g, &filter, panel + column % TILE_COLUMNS * LANE_BYTES);
    v128_t bias = wasm_v128_load(c->bias + b->first + TL_MIN(column, b->count));
    wasm_v128_store(w->column_sums + column, sums);
    wasm_v128_store(w->starts + column, wasm_i32x4_sub(bias, wasm_i32x4_mul(sums, zero)));
  }
}
