/* The usual size is the geometric mean of the largest value of each block, which neither a spike
 * nor the zeros of a Relu move. Sizes are compared by the exponents in their bits. */
#include "convolution/kernels/outliers.h"

#include "base/env.h"
#include "kernels/simd.h"

enum {
  BLOCK = 64,
  MANTISSA_BITS = 23,
  /* Winograd's error is about 1e-6 of the largest input of a tile, so at 2^7 times the usual size
   * it reaches 1e-4 of a usual output. */
  MOST_EXTRA_BITS = 7,
};

static uint32_t largest_exponent(const float *block) {
  v128_t magnitude = wasm_i32x4_splat(INT32_MAX);
  v128_t even = wasm_i32x4_splat(0), odd = even;
#pragma clang loop unroll(full)
  for (int i = 0; i < BLOCK; i += 8) {
    even = wasm_u32x4_max(even, wasm_v128_and(wasm_v128_load(block + i), magnitude));
    odd = wasm_u32x4_max(odd, wasm_v128_and(wasm_v128_load(block + i + 4), magnitude));
  }
  v128_t most = wasm_u32x4_max(even, odd);
  most = wasm_u32x4_max(most, wasm_i32x4_shuffle(most, most, 2, 3, 0, 1));
  most = wasm_u32x4_max(most, wasm_i32x4_shuffle(most, most, 1, 0, 3, 2));
  return wasm_u32x4_extract_lane(most, 0) >> MANTISSA_BITS;
}

bool tl_has_outliers(const float *values, size_t count) {
  if (count < BLOCK) return true;
  uint64_t sum = 0, blocks = 0, nonzero = 0;
  uint32_t most = 0;
  for (size_t at = 0; at < count; at += BLOCK, blocks++) {
    uint32_t exponent = largest_exponent(values + TL_MIN(at, count - BLOCK));
    sum += exponent;
    nonzero += exponent != 0;
    most = TL_MAX(most, exponent);
  }
  return nonzero < blocks / 4 || most * nonzero > sum + MOST_EXTRA_BITS * nonzero;
}
