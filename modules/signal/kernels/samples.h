/* Samples of float32 or float64, read and written as float64. */
#pragma once

#include <stdbool.h>

#include "base/env.h"
#include "kernels/real_elements.h"
#include "kernels/simd.h"

TL_INLINE size_t sample_bytes(bool wide) { return wide ? 8 : 4; }

/* The sample at `index` and the next. */
TL_INLINE v128_t load_pair(bool wide, const void *samples, size_t index) {
  if (wide) return wasm_v128_load((const double *)samples + index);
  return wasm_f64x2_promote_low_f32x4(wasm_v128_load64_zero((const float *)samples + index));
}

TL_INLINE void store_pair(bool wide, void *samples, size_t index, v128_t pair) {
  if (wide) {
    wasm_v128_store((double *)samples + index, pair);
  } else {
    wasm_v128_store64_lane((float *)samples + index, wasm_f32x4_demote_f64x2_zero(pair), 0);
  }
}

/* The least whole number that is not below `value / unit`, for a value of either sign. */
TL_INLINE int64_t quotient_up(int64_t value, int64_t unit) {
  if (unit == 1) return value;
  return value > 0 ? (value + unit - 1) / unit : value / unit;
}
