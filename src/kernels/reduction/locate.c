#include "kernels/reduction/locate.h"

#include <math.h>

#include "kernels/simd.h"
#include "kernels/wide.h"

/* Down columns, how many rows are searched before moving across. */
enum { TILE_ROWS = 16 };

typedef struct search {
  uint32_t *places;
  const void *in;
  const void *targets;
  tl_around shape;
  bool floats;
} search;

TL_INLINE v128_t matches(const float *in, v128_t target) {
  v128_t x = wasm_v128_load(in);
  return wasm_f32x4_eq(x, target) | wasm_f32x4_ne(x, x);
}

/* Up to 16 elements are searched without a branch on the data, which short rows would mispredict.
 */
static void along_rows(void *shared, size_t begin, size_t end, int worker) {
  search job = *(const search *)shared;
  size_t length = job.shape.length;
  for (size_t r = begin; r < end; r++) {
    const float *row = (const float *)job.in + r * length;
    v128_t target = wasm_v128_load32_splat((const float *)job.targets + r);
    size_t at = 0;
    for (; length - at > 16; at += 16) {
      v128_t any = {0};
      TL_UNROLL
      for (int k = 0; k < 16; k += 4) any |= matches(row + at + k, target);
      if (wasm_v128_any_true(any)) break;
    }
    uint32_t found = 0;
    for (size_t k = 0, stop = TL_MIN(length - at, (size_t)16); k < stop; k += 4) {
      found |= (uint32_t)wasm_i32x4_bitmask(matches(row + at + k, target)) << k;
    }
    job.places[r] = (uint32_t)(at + (size_t)__builtin_ctz(found));
  }
}

/* Goes from the last row to the first, so that the first match is the one that stays. */
static void down_columns(void *shared, size_t begin, size_t end, int worker) {
  search job = *(const search *)shared;
  size_t length = job.shape.length, inner = job.shape.inner;
  for (size_t count; begin < end; begin += count) {
    size_t column = begin % inner;
    const float *slab = (const float *)job.in + (begin - column) * length + column;
    count = TL_MIN(end - begin, inner - column);
    for (size_t top, bottom = length; bottom; bottom = top) {
      top = bottom > TILE_ROWS && count > 4 ? bottom - TILE_ROWS : 0;
      for (size_t j = 0; j < count; j += 4) {
        uint32_t *out = job.places + begin + j;
        v128_t target = wasm_v128_load((const float *)job.targets + begin + j);
        v128_t best = wasm_v128_load(out), place = wasm_u32x4_splat((uint32_t)bottom);
        const float *row = slab + bottom * inner + j;
        for (size_t r = bottom; r > top; r--) {
          place = wasm_i32x4_add(place, wasm_i32x4_splat(-1));
          best = tl_select32(place, best, matches(row -= inner, target));
        }
        size_t left = count - j;
        wasm_v128_store32_lane(out, best, 0);
        if (left > 1) wasm_v128_store64_lane(out, best, 0);
        if (left > 2) wasm_v128_store32_lane(out + 2, best, 2);
        if (left > 3) wasm_v128_store32_lane(out + 3, best, 3);
      }
    }
  }
}

/* Two lanes would gain little on a walk that stops at the match. */
static void search_64(void *shared, size_t begin, size_t end, int worker) {
  search job = *(const search *)shared;
  size_t inner = job.shape.inner;
  for (; begin < end; begin++) {
    size_t column = begin % inner;
    const tl_wide *x = (const tl_wide *)job.in + (begin - column) * job.shape.length + column;
    tl_wide target = ((const tl_wide *)job.targets)[begin];
    uint32_t place = 0;
    for (; job.floats ? x->real != target.real && !isnan(x->real) : x->integer != target.integer;
         x += inner)
      place++;
    job.places[begin] = place;
  }
}

void tl_locate(tl_threads *threads, uint32_t *places, const void *in, const void *targets,
               tl_dtype dtype, tl_around shape) {
  tl_parallel_for(threads, shape.outer * shape.inner, TL_MIN(shape.inner, (size_t)256),
                  shape.length,
                  dtype != TL_FLOAT32 ? search_64
                  : shape.inner == 1  ? along_rows
                                      : down_columns,
                  &(search){places, in, targets, shape, dtype == TL_FLOAT64});
}
