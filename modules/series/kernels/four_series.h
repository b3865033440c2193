/* Four series that are walked side by side, as two vectors of float64. */
#pragma once

#include "kernels/simd.h"
#include "series/kernels/rolling.h"

/* A run of frames of four series. Offsets and the step are in bytes. */
typedef struct tl_lanes {
  const char *in;
  char *out;
  size_t offsets[4];
  size_t step;
  size_t frames;
  size_t groups; /* of four series, each right after the last; above 1 only when adjacent */
  bool adjacent;
  bool wide;
} tl_lanes;

/* Continues a rolling statistic from each group's vectors of state, which start as NaN. `position`
 * is that of the first frame within its window's block. */
void tl_roll(const tl_walk *walk, const tl_lanes *lanes, v128_t *vectors, size_t position);
uint64_t tl_rolling_vectors(const tl_walk *walk);

TL_INLINE void tl_load_lanes(const tl_lanes *lanes, v128_t x[2]) {
  const char *in = lanes->in;
  TL_UNROLL
  for (int h = 0; h < 2; h++) {
    const char *first = in + (h ? lanes->offsets[2] : 0), *second = in + lanes->offsets[2 * h + 1];
    if (lanes->adjacent) {
      x[h] = lanes->wide ? wasm_v128_load(in + 16 * h)
                         : wasm_f64x2_promote_low_f32x4(wasm_v128_load64_zero(in + 8 * h));
    } else if (lanes->wide) {
      x[h] = wasm_v128_load64_lane(second, wasm_v128_load64_zero(first), 1);
    } else {
      x[h] = wasm_f64x2_promote_low_f32x4(
          wasm_v128_load32_lane(second, wasm_v128_load32_zero(first), 1));
    }
  }
}

TL_INLINE void tl_store_wide_lanes(const tl_lanes *lanes, const v128_t y[2]) {
  char *out = lanes->out;
  if (lanes->adjacent) {
    wasm_v128_store(out, y[0]);
    wasm_v128_store(out + 16, y[1]);
    return;
  }
  wasm_v128_store64_lane(out, y[0], 0);
  wasm_v128_store64_lane(out + lanes->offsets[1], y[0], 1);
  wasm_v128_store64_lane(out + lanes->offsets[2], y[1], 0);
  wasm_v128_store64_lane(out + lanes->offsets[3], y[1], 1);
}

TL_INLINE void tl_store_narrow_lanes(const tl_lanes *lanes, v128_t y) {
  char *out = lanes->out;
  if (lanes->adjacent) {
    wasm_v128_store(out, y);
    return;
  }
  wasm_v128_store32_lane(out, y, 0);
  wasm_v128_store32_lane(out + lanes->offsets[1], y, 1);
  wasm_v128_store32_lane(out + lanes->offsets[2], y, 2);
  wasm_v128_store32_lane(out + lanes->offsets[3], y, 3);
}
