/* Reads and writes the rows of a group of series, as one or two vectors of float64. */
#pragma once

#include <float.h>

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

/* How many bytes after an element of `in` that of `other` lies. */
TL_INLINE ptrdiff_t tl_distance_to_other(const tl_walk *walk) {
  return (ptrdiff_t)((uintptr_t)walk->other - (uintptr_t)walk->in);
}

#define TL_FOR_EACH_HALF(halves, h)                                                                \
  TL_UNROLL                                                                                        \
  for (size_t h = 0; h < (halves); h++)

/* Two lanes of the row at `in` for each of `halves`. */
TL_INLINE void tl_load_lanes(const tl_lanes *lanes, bool wide, const char *in, size_t halves,
                             v128_t *x) {
  if (lanes->adjacent && wide) {
    TL_FOR_EACH_HALF(halves, h) x[h] = wasm_v128_load(in + 16 * h);
  } else if (lanes->adjacent) {
    TL_FOR_EACH_HALF(halves, h)
    x[h] = wasm_f64x2_promote_low_f32x4(wasm_v128_load64_zero(in + 8 * h));
  } else if (wide) {
    TL_FOR_EACH_HALF(halves, h) {
      v128_t first = wasm_v128_load64_zero(h ? in + lanes->in_offsets[2] : in);
      x[h] = wasm_v128_load64_lane(in + lanes->in_offsets[2 * h + 1], first, 1);
    }
  } else {
    TL_FOR_EACH_HALF(halves, h) {
      v128_t first = wasm_v128_load32_zero(h ? in + lanes->in_offsets[2] : in);
      x[h] = wasm_f64x2_promote_low_f32x4(
          wasm_v128_load32_lane(in + lanes->in_offsets[2 * h + 1], first, 1));
    }
  }
}

TL_INLINE v128_t tl_narrowed(size_t halves, const v128_t y[2]) {
  v128_t low = wasm_f32x4_demote_f64x2_zero(y[0]);
  return wasm_i64x2_shuffle(low, halves > 1 ? wasm_f32x4_demote_f64x2_zero(y[1]) : low, 0, 2);
}

/* A root in float32 takes a quarter of the time, and serves where its square is a normal number. */
TL_INLINE v128_t tl_narrowed_roots(size_t halves, v128_t y[2]) {
  v128_t squares = tl_narrowed(halves, y), roots = wasm_f32x4_sqrt(squares);
  v128_t strays = wasm_f32x4_lt(squares, wasm_f32x4_splat(FLT_MIN)) |
                  wasm_f32x4_gt(squares, wasm_f32x4_splat(FLT_MAX));
  if (__builtin_expect(!wasm_v128_any_true(strays), 1)) return roots;
  TL_FOR_EACH_HALF(halves, h) y[h] = wasm_f64x2_sqrt(y[h]);
  return tl_select32(tl_narrowed(halves, y), roots, strays);
}

/* Stores the values, or their square `roots`, lane by lane in order. */
TL_INLINE void tl_store_lanes(const tl_lanes *lanes, bool wide, char *out, size_t halves,
                              const v128_t *values, bool roots) {
  v128_t y[2] = {values[0], values[halves - 1]};
  if (wide) {
    if (roots) TL_FOR_EACH_HALF(halves, h) y[h] = wasm_f64x2_sqrt(y[h]);
    if (lanes->adjacent) {
      TL_FOR_EACH_HALF(halves, h) wasm_v128_store(out + 16 * h, y[h]);
      return;
    }
    TL_FOR_EACH_HALF(halves, h) {
      wasm_v128_store64_lane(h ? out + lanes->out_offsets[2] : out, y[h], 0);
      wasm_v128_store64_lane(out + lanes->out_offsets[2 * h + 1], y[h], 1);
    }
    return;
  }
  v128_t narrow = roots ? tl_narrowed_roots(halves, y) : tl_narrowed(halves, y);
  if (lanes->adjacent && halves > 1) {
    wasm_v128_store(out, narrow);
  } else if (lanes->adjacent) {
    wasm_v128_store64_lane(out, narrow, 0);
  } else {
    wasm_v128_store32_lane(out, narrow, 0);
    wasm_v128_store32_lane(out + lanes->out_offsets[1], narrow, 1);
    if (halves == 1) return;
    wasm_v128_store32_lane(out + lanes->out_offsets[2], narrow, 2);
    wasm_v128_store32_lane(out + lanes->out_offsets[3], narrow, 3);
  }
}
