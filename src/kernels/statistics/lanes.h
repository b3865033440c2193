/* Four series that are walked side by side, as two vectors of float64. */
#pragma once

#include "kernels/simd.h"
#include "kernels/statistics/series.h"

typedef enum tl_lane_layout {
  TL_LANES_ADJACENT,
  TL_LANES_APART,
  TL_LANES_SINGLE, /* all four are the same series */
} tl_lane_layout;

/* A run of frames of four series. Offsets and the step are in bytes. */
typedef struct tl_lanes {
  const char *in;
  char *out;
  size_t offsets[4];
  size_t step;
  size_t frames;
  tl_lane_layout layout;
  bool wide;
} tl_lanes;

/* Continues a rolling statistic from its vectors of state. `position` is that of the first frame
 * within its window's block. */
void tl_roll(const tl_walk *walk, const tl_lanes *lanes, v128_t *vectors, size_t position);
uint64_t tl_rolling_vectors(const tl_walk *walk);
void tl_rolling_start(const tl_walk *walk, v128_t *state);

TL_INLINE v128_t tl_nans(void) { return wasm_f64x2_splat(__builtin_nan("")); }

TL_INLINE void tl_load_lanes(const tl_lanes *lanes, v128_t x[2]) {
  const char *in = lanes->in;
  if (lanes->layout == TL_LANES_SINGLE) {
    x[0] = x[1] = lanes->wide ? wasm_v128_load64_splat(in)
                              : wasm_f64x2_promote_low_f32x4(wasm_v128_load32_splat(in));
    return;
  }
  TL_UNROLL
  for (int h = 0; h < 2; h++) {
    const char *first = in + (h ? lanes->offsets[2] : 0), *second = in + lanes->offsets[2 * h + 1];
    if (lanes->layout == TL_LANES_ADJACENT) {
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

/* Stores a frame and moves on to the next. */
TL_INLINE void tl_store_lanes(tl_lanes *lanes, const v128_t y[2]) {
  char *out = lanes->out;
  lanes->in += lanes->step;
  lanes->out += lanes->step;
  if (lanes->wide) {
    if (lanes->layout == TL_LANES_ADJACENT) {
      wasm_v128_store(out, y[0]);
      wasm_v128_store(out + 16, y[1]);
      return;
    }
    wasm_v128_store64_lane(out, y[0], 0);
    if (lanes->layout == TL_LANES_SINGLE) return;
    wasm_v128_store64_lane(out + lanes->offsets[1], y[0], 1);
    wasm_v128_store64_lane(out + lanes->offsets[2], y[1], 0);
    wasm_v128_store64_lane(out + lanes->offsets[3], y[1], 1);
    return;
  }
  v128_t low = wasm_f32x4_demote_f64x2_zero(y[0]);
  if (lanes->layout == TL_LANES_SINGLE) {
    wasm_v128_store32_lane(out, low, 0);
    return;
  }
  v128_t high = wasm_f32x4_demote_f64x2_zero(y[1]);
  if (lanes->layout == TL_LANES_ADJACENT) {
    wasm_v128_store(out, wasm_i64x2_shuffle(low, high, 0, 2));
    return;
  }
  wasm_v128_store32_lane(out, low, 0);
  wasm_v128_store32_lane(out + lanes->offsets[1], low, 1);
  wasm_v128_store32_lane(out + lanes->offsets[2], high, 0);
  wasm_v128_store32_lane(out + lanes->offsets[3], high, 1);
}
