/* Dot products of four bytes to a lane, where the engine has exact ones. */
#pragma once

#include "kernels/lane_kind.h"
#include "kernels/simd.h"

#ifdef __wasm_relaxed_simd__
enum { HAS_QUADS = 1 };
#define add_quads wasm_i32x4_relaxed_dot_i8x16_i7x16_add
#else
enum { HAS_QUADS = 0 };
#define add_quads(filter, input, sums) ((void)(filter), (void)(input), (sums)) /* never reached */
#endif

/* Relaxed SIMD leaves open what its dot product makes of a second operand of 8 bits, but an engine
 * must always answer alike. With VNNI it is unsigned, on Arm signed, and elsewhere pairs saturate.
 */
static inline tl_lane_kind probe_lane_kind(void) {
#ifdef __wasm_relaxed_simd__
  static const volatile int8_t extremes[] = {INT8_MIN, -1, INT8_MIN};
  v128_t filter = wasm_i8x16_splat(extremes[0]);
  int32_t sums[2];
  for (int i = 0; i < 2; i++) {
    v128_t input = wasm_i8x16_splat(extremes[1 + i]);
    v128_t sum = add_quads(filter, input, wasm_i32x4_const_splat(0));
    sums[i] = wasm_i32x4_extract_lane(sum, 0);
  }
  if (sums[0] == 4 * INT8_MIN * UINT8_MAX) return TL_UNSIGNED_QUADS;
  if (sums[0] == 4 * -INT8_MIN && sums[1] == 4 * INT8_MIN * INT8_MIN) return TL_SIGNED_QUADS;
#endif
  return TL_WORD_PAIRS;
}
