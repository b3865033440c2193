#pragma once

#include <stdbool.h>

#include "kernels/simd.h"

/* Four channels as floats, from element `index` on of floats, or with `bytes` of uint8. */
TL_INLINE v128_t load_channels(const void *row, size_t index, const bool bytes) {
  if (!bytes) return wasm_v128_load((const float *)row + index);
  return wasm_f32x4_convert_i32x4(
      wasm_u32x4_extend_low_u16x8(wasm_u16x8_load8x8((const uint8_t *)row + index)));
}
