/* The thin layer over wasm SIMD that lets one source serve the plain and the relaxed build, and a
 * native build through SIMDe. Only this folder is compiled for both, so only it may include this.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __wasm_simd128__
#include <wasm_simd128.h>
#else
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/wasm/simd128.h>
#endif

#define TL_INLINE static inline __attribute__((always_inline))
#define TL_NOINLINE __attribute__((noinline))
#define TL_UNROLL _Pragma("clang loop unroll(full)")

#ifdef __wasm_relaxed_simd__
#define TL_HAS_FMA 1
/* a * b + c, and c - a * b. Whether they round once or twice depends on the build and the CPU. */
#define tl_f32x4_madd wasm_f32x4_relaxed_madd
#define tl_f64x2_madd wasm_f64x2_relaxed_madd
#define tl_f32x4_nmadd wasm_f32x4_relaxed_nmadd
#define tl_f64x2_nmadd wasm_f64x2_relaxed_nmadd
/* a where the lane of `mask` is all ones, b where it is all zeros. */
#define tl_select32 wasm_i32x4_relaxed_laneselect
#define tl_select64 wasm_i64x2_relaxed_laneselect
/* Lanes below 16 pick a byte, and 0x80 gives zero. */
#define tl_swizzle wasm_i8x16_relaxed_swizzle
#else
#define TL_HAS_FMA 0
#define tl_f32x4_madd(a, b, c) wasm_f32x4_add(wasm_f32x4_mul(a, b), c)
#define tl_f64x2_madd(a, b, c) wasm_f64x2_add(wasm_f64x2_mul(a, b), c)
#define tl_f32x4_nmadd(a, b, c) wasm_f32x4_sub(c, wasm_f32x4_mul(a, b))
#define tl_f64x2_nmadd(a, b, c) wasm_f64x2_sub(c, wasm_f64x2_mul(a, b))
#define tl_select32 wasm_v128_bitselect
#define tl_select64 wasm_v128_bitselect
#define tl_swizzle wasm_i8x16_swizzle
#endif

/* All ones in the first `bytes` bytes, which are at most 16. */
TL_INLINE v128_t tl_leading_mask(size_t bytes) {
  static const int64_t ones_then_zeros[4] = {-1, -1};
  return wasm_v128_load((const char *)ones_then_zeros + 16 - bytes);
}

/* Stores the first `bytes` bytes of a vector, fewer than 16. */
TL_INLINE void tl_store_partial(void *target, v128_t vector, size_t bytes) {
  char *out = target;
  if (bytes & 8) {
    wasm_v128_store64_lane(out, vector, 0);
    vector = wasm_i64x2_shuffle(vector, vector, 1, 1);
    out += 8;
  }
  if (bytes & 4) {
    wasm_v128_store32_lane(out, vector, 0);
    vector = wasm_u64x2_shr(vector, 32);
    out += 4;
  }
  if (bytes & 2) {
    wasm_v128_store16_lane(out, vector, 0);
    vector = wasm_u64x2_shr(vector, 16);
    out += 2;
  }
  if (bytes & 1) wasm_v128_store8_lane(out, vector, 0);
}
