/* The steps of an epilogue on sums that are in registers: `count` vectors, in rows of `across`,
 * whose first column is `at` bytes into a row. */
#pragma once

#include "kernels/tile_helpers.h"
#include "products/kernels/epilogue.h"

enum { MOST_ACROSS = 4 };

TL_INLINE v128_t load_columns(const float *values, size_t at, size_t vector) {
  return wasm_v128_load((const char *)values + at + vector * VECTOR_BYTES);
}

TL_INLINE void add_bias(const tl_epilogue *epilogue, size_t at, size_t across, size_t count,
                        v128_t *sums) {
  if (!epilogue->bias) return;
  EACH(i, count) sums[i] = wasm_f32x4_add(sums[i], load_columns(epilogue->bias, at, i % across));
}

TL_INLINE void activate(const tl_epilogue *epilogue, size_t at, size_t across, size_t count,
                        v128_t *sums) {
  tl_activation activation = epilogue->activation;
  if (activation == TL_LINEAR) return;
  v128_t limit = wasm_v128_load32_splat(&epilogue->limit);
  if (activation == TL_CLAMP) {
    /* NaN stays NaN. */
    EACH(i, count) sums[i] = wasm_f32x4_pmax(sums[i], wasm_f32x4_const_splat(0));
    if (epilogue->limit == __builtin_inff()) return;
    EACH(i, count) sums[i] = wasm_f32x4_pmin(sums[i], limit);
  } else {
    v128_t zero = wasm_f32x4_const_splat(0);
    /* V8 widens a pair of vectors only if both come from one basic block. */
    v128_t slopes[MOST_ACROSS] = {limit, limit, limit, limit};
    if (epilogue->slopes) {
      EACH(v, across) slopes[v] = load_columns(epilogue->slopes, at, v);
    }
    EACH(i, count) {
      v128_t x = sums[i];
      sums[i] = tl_select32(x, wasm_f32x4_mul(x, slopes[i % across]), wasm_f32x4_gt(x, zero));
    }
  }
}
