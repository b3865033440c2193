/* The tile of sums that integer products and depthwise convolutions keep in registers. */
#pragma once

#include "kernels/quads.h"
#include "quantized/kernels/convolution.h"
#include "quantized/kernels/requantize.h"

/* Pixels by channels, which are two vectors. A lane is 4 bytes. */
enum { TILE_ROWS = 4, TILE_COLUMNS = 8, TILE_SUMS = 8, LANE_BYTES = 4 };

TL_INLINE bool uses_quads(const tl_integer_convolution *c) {
  return HAS_QUADS && c->lanes != TL_WORD_PAIRS;
}

TL_INLINE v128_t add_dots(bool quads, v128_t sums, v128_t filter, v128_t input) {
  if (quads) return add_quads(filter, input, sums);
  return wasm_i32x4_add(sums, wasm_i32x4_dot_i16x8(filter, input));
}

/* The low or the high eight bytes as int16, less `zero`. */
TL_INLINE v128_t widen(v128_t bytes, size_t half, v128_t zero) {
  return wasm_i16x8_sub(
      half ? wasm_u16x8_extend_high_u8x16(bytes) : wasm_u16x8_extend_low_u8x16(bytes), zero);
}

TL_INLINE void start_tile(v128_t *sums, const int32_t *starts) {
  EACH(i, TILE_SUMS) sums[i] = wasm_v128_load(starts + i % 2 * 4);
}

/* Rounds a whole tile, whose rows are `step` bytes apart. */
TL_INLINE void store_tile(const rounder *to, const v128_t *sums, const float *scales, char *out,
                          size_t step) {
  EACH(pair, TILE_ROWS / 2) {
    v128_t reals[4];
    EACH(i, 4) reals[i] = scale_sums(sums[4 * pair + i], wasm_v128_load(scales + i % 2 * 4));
    v128_t bytes = round_to_bytes(to, reals);
    wasm_v128_store64_lane(out + 2 * pair * step, bytes, 0);
    wasm_v128_store64_lane(out + (2 * pair + 1) * step, bytes, 1);
  }
}

/* The same for the first `rows` and `columns` of a tile. */
TL_INLINE void store_part_of_tile(const rounder *to, const v128_t *sums, const float *scales,
                                  char *out, size_t step, size_t rows, size_t columns) {
  /* What follows the scales may be subnormal, and so slow to multiply. */
  v128_t factors[2];
  EACH(v, 2) {
    size_t first = TL_MIN(columns, 4 * v), count = TL_MIN(columns - first, 4);
    factors[v] =
        wasm_v128_and(wasm_v128_load(scales + first), tl_leading_mask(count * sizeof *scales));
  }
  EACH(pair, TILE_ROWS / 2) {
    v128_t reals[4];
    EACH(i, 4) reals[i] = scale_sums(sums[4 * pair + i], factors[i % 2]);
    v128_t bytes = round_to_bytes(to, reals);
    EACH(r, 2) {
      if (2 * pair + r >= rows) continue;
      tl_store_partial(out + (2 * pair + r) * step,
                       r ? wasm_i64x2_shuffle(bytes, bytes, 1, 1) : bytes, columns);
    }
  }
}

/* Stores the sums as they are, in rows that are `step` elements apart. */
TL_INLINE void spill_tile(const v128_t *sums, int32_t *out, size_t step) {
  EACH(r, TILE_ROWS) store_vectors(opaque(out + r * step), sums + 2 * r, 2);
}

static inline size_t round_up(size_t count, size_t unit) { return divide_up(count, unit) * unit; }

static inline tl_encoding input_encoding(const tl_integer_convolution *c, size_t image) {
  int zero_point = c->ranges ? c->ranges[image].zero_point : c->input_zero_point;
  return tl_encoding_of(c->input_dtype, zero_point, c->lanes == TL_SIGNED_QUADS);
}

/* The number that the dot product takes the input's zero point for. */
static inline int32_t quad_zero(const tl_integer_convolution *c, tl_encoding input) {
  return c->lanes == TL_SIGNED_QUADS ? (int8_t)input.zero : input.zero;
}

static inline tl_encoding filter_encoding(const tl_integer_convolution *c, size_t channel) {
  return tl_encoding_of(c->filter_dtype, c->filter_zero_points[channel], c->lanes != TL_WORD_PAIRS);
}
