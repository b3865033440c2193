#include "products/kernels/pairs.h"

#include "kernels/tile_helpers.h"

/* The `left` values at `in` that belong to the line, and zeros for the rest. Their bits beyond
 * int16 join `excess`. */
TL_INLINE v128_t load_checked(const int32_t *in, size_t left, v128_t *excess) {
  v128_t x = wasm_v128_load(in);
  if (left < 4) x = wasm_v128_and(x, tl_leading_mask(left * sizeof *in));
  *excess = wasm_v128_or(*excess, wasm_v128_xor(x, wasm_i32x4_shr(wasm_i32x4_shl(x, 16), 16)));
  return x;
}

bool tl_pair_along(int32_t *out, const int32_t *in, size_t lines, size_t depth) {
  v128_t excess = wasm_i32x4_const_splat(0);
  for (; lines && !wasm_v128_any_true(excess); lines--, in += depth, out += divide_up(depth, 2)) {
    for (size_t at = 0; at < depth; at += 4) {
      v128_t x = load_checked(in + at, depth - at, &excess);
      wasm_v128_store64_lane(out + at / 2, wasm_i16x8_narrow_i32x4(x, x), 0);
    }
  }
  return !wasm_v128_any_true(excess);
}

bool tl_pair_down(int32_t *out, const int32_t *in, size_t depth, size_t columns) {
  v128_t excess = wasm_i32x4_const_splat(0);
  for (size_t k = 0; k < depth && !wasm_v128_any_true(excess); k += 2, out += columns) {
    for (size_t at = 0; at < columns; at += 4) {
      const int32_t *from = in + k * columns + at;
      v128_t low = load_checked(from, columns - at, &excess);
      v128_t high = k + 1 < depth ? load_checked(from + columns, columns - at, &excess)
                                  : wasm_i32x4_const_splat(0);
      low = wasm_u32x4_shr(wasm_i32x4_shl(low, 16), 16);
      wasm_v128_store(out + at, wasm_v128_or(low, wasm_i32x4_shl(high, 16)));
    }
  }
  return !wasm_v128_any_true(excess);
}
