#include "products/kernels/pack.h"

#include <string.h>

#include "base/env.h"
#include "kernels/tile_helpers.h"
#include "products/kernels/gemm_microkernels.h"

/* Reading this many rows side by side writes whole cache lines, in few enough streams. */
enum { ROWS_AT_ONCE = 8 };

void tl_pack_panels(const tl_packing *packing) {
  tl_packing p = *packing;
  size_t bytes = p.columns * p.width;
  for (size_t first = 0; first < p.depth; first += ROWS_AT_ONCE) {
    size_t rows = TL_MIN(p.depth - first, ROWS_AT_ONCE);
    char *panel = p.packed + first * TL_PANEL_BYTES;
    for (size_t across = 0; across < bytes; across += TL_PANEL_BYTES, panel += p.panel_step) {
      const char *from = p.b + first * p.b_step + across;
      size_t second = bytes - across > VECTOR_BYTES ? VECTOR_BYTES : 0;
      for (char *to = panel; to != panel + rows * TL_PANEL_BYTES; to += TL_PANEL_BYTES) {
        wasm_v128_store(to, wasm_v128_load(from));
        wasm_v128_store(to + VECTOR_BYTES, wasm_v128_load(from + second));
        from += p.b_step;
      }
    }
  }
}

/* Turns one vector of each of a vector's worth of columns into that many half rows of a panel. */
TL_INLINE void transpose_square(size_t width, const char *const *columns, size_t at, char *to) {
  v128_t a = wasm_v128_load(columns[0] + at);
  v128_t b = wasm_v128_load(columns[1] + at);
  if (width == 4) {
    v128_t c = wasm_v128_load(columns[2] + at);
    v128_t d = wasm_v128_load(columns[3] + at);
    v128_t late_ab = wasm_i32x4_shuffle(a, b, 2, 6, 3, 7);
    v128_t late_cd = wasm_i32x4_shuffle(c, d, 2, 6, 3, 7);
    wasm_v128_store(to + 2 * TL_PANEL_BYTES, wasm_i64x2_shuffle(late_ab, late_cd, 0, 2));
    wasm_v128_store(to + 3 * TL_PANEL_BYTES, wasm_i64x2_shuffle(late_ab, late_cd, 1, 3));
    a = wasm_i32x4_shuffle(a, b, 0, 4, 1, 5);
    b = wasm_i32x4_shuffle(c, d, 0, 4, 1, 5);
  }
  wasm_v128_store(to, wasm_i64x2_shuffle(a, b, 0, 2));
  wasm_v128_store(to + TL_PANEL_BYTES, wasm_i64x2_shuffle(a, b, 1, 3));
}

void tl_pack_transposed_panels(const tl_packing *packing) {
  tl_packing p = *packing;
  size_t lanes = VECTOR_BYTES / p.width;
  for (size_t half = 0; half < 2 * divide_up(p.columns, 2 * lanes); half++) {
    const char *columns[4];
    TL_UNROLL
    for (size_t i = 0; i < 4; i++) {
      columns[i] = p.b + TL_MIN(half * lanes + i, p.columns - 1) * p.b_step;
    }
    char *to = p.packed + half / 2 * p.panel_step + half % 2 * VECTOR_BYTES;
    for (size_t at = 0; at < p.depth * p.width; at += VECTOR_BYTES) {
      transpose_square(p.width, columns, at, to);
      to += lanes * TL_PANEL_BYTES;
    }
  }
}

void tl_pack_columns(const tl_packing *packing) {
  tl_packing p = *packing;
  for (size_t column = 0; column < p.columns; column++) {
    const char *from = p.b + column * p.width;
    char *to = p.packed + column * p.panel_step;
    for (size_t k = 0; k < p.depth; k++, from += p.b_step, to += p.width) {
      memcpy(to, from, 4);
      if (p.width == 8) memcpy(to + 4, from + 4, 4);
    }
  }
}
