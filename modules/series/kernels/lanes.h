/* Reads and writes the rows of a group of series, as one or two vectors of float64. */
#pragma once

#include "kernels/simd.h"
#include "series/kernels/walk.h"

/* A vector in a walk's state, which is aligned to 8 bytes only. */
typedef v128_t tl_stored __attribute__((aligned(8)));

/* Where a group's first row lies. Offsets and the step are in bytes. */
struct tl_lanes {
  const char *in;
  char *out;
  size_t in_offsets[4];
  size_t out_offsets[4];
  size_t step;
  bool adjacent;
};

/* Lanes 0 and 1, or for `half` 1 the other two, of the row at `in`. */
TL_INLINE v128_t tl_load_lanes(const tl_lanes *lanes, bool wide, const char *in, size_t half) {
  if (lanes->adjacent) {
    return wide ? wasm_v128_load(in + 16 * half)
                : wasm_f64x2_promote_low_f32x4(wasm_v128_load64_zero(in + 8 * half));
  }
  const char *first = half ? in + lanes->in_offsets[2] : in;
  const char *second = in + lanes->in_offsets[2 * half + 1];
  return wide ? wasm_v128_load64_lane(second, wasm_v128_load64_zero(first), 1)
              : wasm_f64x2_promote_low_f32x4(
                    wasm_v128_load32_lane(second, wasm_v128_load32_zero(first), 1));
}

TL_INLINE void tl_store_lanes(const tl_lanes *lanes, bool wide, char *out, size_t half, v128_t y) {
  if (!wide) y = wasm_f32x4_demote_f64x2_zero(y);
  if (lanes->adjacent) {
    if (wide) {
      wasm_v128_store(out + 16 * half, y);
    } else {
      wasm_v128_store64_lane(out + 8 * half, y, 0);
    }
    return;
  }
  char *first = half ? out + lanes->out_offsets[2] : out;
  char *second = out + lanes->out_offsets[2 * half + 1];
  if (wide) {
    wasm_v128_store64_lane(first, y, 0);
    wasm_v128_store64_lane(second, y, 1);
  } else {
    wasm_v128_store32_lane(first, y, 0);
    wasm_v128_store32_lane(second, y, 1);
  }
}
