/* Maxima of vectors of float32, float64, int64 or bytes, in which NaN is the largest value. `type`
 * is a constant wherever these are inlined. */
#pragma once

#include "kernels/tile_helpers.h"

TL_INLINE v128_t lanes_max(tl_dtype type, v128_t so_far, v128_t x) {
  if (type == TL_INT8) return wasm_i8x16_max(so_far, x);
  if (type == TL_UINT8) return wasm_u8x16_max(so_far, x);
  if (type == TL_INT64) return tl_select64(x, so_far, wasm_i64x2_gt(x, so_far));
  /* pmax keeps a NaN that it holds, and a lane of all ones is a NaN. */
  if (type == TL_FLOAT64) return wasm_v128_or(wasm_f64x2_pmax(so_far, x), wasm_f64x2_ne(x, x));
  return wasm_v128_or(wasm_f32x4_pmax(so_far, x), wasm_f32x4_ne(x, x));
}

TL_INLINE v128_t lanes_least(tl_dtype type) {
  if (type == TL_INT64) return wasm_i64x2_splat(INT64_MIN);
  return type == TL_FLOAT64 ? wasm_f64x2_splat(-__builtin_inf())
                            : wasm_f32x4_splat(-__builtin_inff());
}

/* Stores a vector, or as many of its lanes as fit in `room` bytes. */
TL_INLINE void store_lanes(char *out, v128_t lanes, size_t room) {
  if (room >= VECTOR_BYTES) {
    wasm_v128_store(out, lanes);
  } else {
    tl_store_partial(out, lanes, room & 12);
  }
}
