#include "kernels/statistics/locate.h"

#include "kernels/simd.h"

/* Down columns, how many rows are searched before moving across. */
enum { TILE_ROWS = 16 };

typedef struct search {
  uint32_t *places;
  const char *in;
  const char *targets;
  tl_around shape;
  bool floats;
} search;

/* float32 has a loop of its own; 64-bit elements are compared both ways, and `floats` picks. */
TL_INLINE v128_t matches(size_t width, v128_t floats, const char *in, v128_t target) {
  v128_t x = wasm_v128_load(in);
  if (width == 4) return wasm_f32x4_eq(x, target) | wasm_f32x4_ne(x, x);
  return tl_select64(wasm_f64x2_eq(x, target) | wasm_f64x2_ne(x, x), wasm_i64x2_eq(x, target),
                     floats);
}

/* Up to 64 bytes are searched without a branch on the data, which short rows would mispredict. */
TL_INLINE void along_rows(size_t width, const search *job, size_t begin, size_t end) {
  size_t bytes = job->shape.length * width;
  v128_t floats = wasm_i32x4_splat(-job->floats);
  for (size_t r = begin; r < end; r++) {
    const char *row = job->in + r * bytes, *wanted = job->targets + r * width;
    v128_t target = width == 4 ? wasm_v128_load32_splat(wanted) : wasm_v128_load64_splat(wanted);
    size_t at = 0;
    for (; bytes - at > 64; at += 64) {
      v128_t any = {0};
      TL_UNROLL
      for (int k = 0; k < 64; k += 16) any |= matches(width, floats, row + at + k, target);
      if (wasm_v128_any_true(any)) break;
    }
    uint64_t found = 0;
    for (size_t k = 0, stop = TL_MIN(bytes - at, (size_t)64); k < stop; k += 16) {
      found |= (uint64_t)wasm_i8x16_bitmask(matches(width, floats, row + at + k, target)) << k;
    }
    job->places[r] = (uint32_t)((at + (size_t)__builtin_ctzll(found)) / width);
  }
}

/* Goes from the last row to the first, so that the first match is the one that stays. */
TL_INLINE void down_columns(size_t width, const search *job, size_t begin, size_t end) {
  size_t length = job->shape.length, inner = job->shape.inner;
  size_t stride = inner * width, lanes = 16 / width;
  v128_t floats = wasm_i32x4_splat(-job->floats);
  for (size_t count; begin < end; begin += count) {
    size_t column = begin % inner;
    const char *slab = job->in + ((begin - column) * length + column) * width;
    count = TL_MIN(end - begin, inner - column);
    for (size_t top, bottom = length; bottom; bottom = top) {
      top = bottom > TILE_ROWS && count > 4 ? bottom - TILE_ROWS : 0;
      for (size_t j = 0; j < count; j += lanes) {
        uint32_t *out = job->places + begin + j;
        v128_t target = wasm_v128_load(job->targets + (begin + j) * width);
        v128_t best = wasm_v128_load(out), place = wasm_u32x4_splat((uint32_t)bottom);
        if (width == 8) best = wasm_i32x4_shuffle(best, best, 0, 0, 1, 1);
        const char *row = slab + bottom * stride + j * width;
        for (size_t r = bottom; r > top; r--) {
          place = wasm_i32x4_add(place, wasm_i32x4_splat(-1));
          best = tl_select32(place, best, matches(width, floats, row -= stride, target));
        }
        if (width == 8) best = wasm_i32x4_shuffle(best, best, 0, 2, 0, 2);
        size_t left = count - j;
        wasm_v128_store32_lane(out, best, 0);
        if (left > 1) wasm_v128_store64_lane(out, best, 0);
        if (width == 4 && left > 2) wasm_v128_store32_lane(out + 2, best, 2);
        if (width == 4 && left > 3) wasm_v128_store32_lane(out + 3, best, 3);
      }
    }
  }
}

#define DEFINE_SEARCH(name, width)                                                                 \
  static void name(void *shared, size_t begin, size_t end, int worker) {                           \
    search job = *(const search *)shared;                                                          \
    if (job.shape.inner == 1) {                                                                    \
      along_rows(width, &job, begin, end);                                                         \
    } else {                                                                                       \
      down_columns(width, &job, begin, end);                                                       \
    }                                                                                              \
  }

DEFINE_SEARCH(search_float32, 4)
DEFINE_SEARCH(search_64, 8)

void tl_locate(tl_threads *threads, uint32_t *places, const void *in, const void *targets,
               tl_dtype dtype, tl_around shape) {
  tl_parallel_for(threads, shape.outer * shape.inner, TL_MIN(shape.inner, (size_t)256),
                  shape.length, dtype == TL_FLOAT32 ? search_float32 : search_64,
                  &(search){places, in, targets, shape, dtype == TL_FLOAT64});
}
