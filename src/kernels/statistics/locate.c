#include "kernels/statistics/locate.h"

#include "kernels/simd.h"

/* Down columns, how many rows are searched before moving across. */
enum { TILE_ROWS = 16 };

typedef struct search {
  uint32_t *places;
  const char *in;
  const char *targets;
  tl_around shape;
} search;

/* Four elements: narrow ones in 32-bit lanes, 64-bit ones in two vectors. */
typedef struct quad {
  v128_t low, high;
} quad;

TL_INLINE quad load_quad(size_t width, const char *in, bool whole) {
  v128_t low = width == 2 ? wasm_u32x4_load16x4(in) : wasm_v128_load(in);
  if (width == 1) low = wasm_u32x4_extend_low_u16x8(wasm_u16x8_extend_low_u8x16(low));
  return (quad){low, width == 8 ? wasm_v128_load(in + (whole ? 16 : 0)) : low};
}

TL_INLINE v128_t matches(size_t width, bool floats, v128_t x, v128_t target) {
  if (floats && width == 4) return wasm_f32x4_eq(x, target) | wasm_f32x4_ne(x, x);
  if (floats) return wasm_f64x2_eq(x, target) | wasm_f64x2_ne(x, x);
  switch (width) {
  case 1: return wasm_i8x16_eq(x, target);
  case 2: return wasm_i16x8_eq(x, target);
  case 4: return wasm_i32x4_eq(x, target);
  default: return wasm_i64x2_eq(x, target);
  }
}

TL_INLINE v128_t splat(size_t width, const char *element) {
  switch (width) {
  case 1: return wasm_v128_load8_splat(element);
  case 2: return wasm_v128_load16_splat(element);
  case 4: return wasm_v128_load32_splat(element);
  default: return wasm_v128_load64_splat(element);
  }
}

/* Up to 64 bytes are searched without a branch on the data, which short rows would mispredict. */
TL_INLINE void along_rows(size_t width, bool floats, const search *job, size_t begin, size_t end) {
  size_t bytes = job->shape.length * width;
  for (size_t r = begin; r < end; r++) {
    const char *row = job->in + r * bytes;
    v128_t target = splat(width, job->targets + r * width);
    size_t at = 0;
    for (; bytes - at > 64; at += 64) {
      v128_t any = {0};
      TL_UNROLL
      for (int k = 0; k < 64; k += 16) {
        any |= matches(width, floats, wasm_v128_load(row + at + k), target);
      }
      if (wasm_v128_any_true(any)) break;
    }
    uint64_t found = 0;
    for (size_t k = 0, stop = TL_MIN(bytes - at, (size_t)64); k < stop; k += 16) {
      v128_t hits = matches(width, floats, wasm_v128_load(row + at + k), target);
      found |= (uint64_t)wasm_i8x16_bitmask(hits) << k;
    }
    job->places[r] = (uint32_t)((at + (size_t)__builtin_ctzll(found)) / width);
  }
}

/* Goes from the last row to the first, so that the first match is the one that stays. */
TL_INLINE void down_columns(size_t width, bool floats, const search *job, size_t begin,
                            size_t end) {
  size_t length = job->shape.length, inner = job->shape.inner;
  size_t stride = inner * width;
  for (size_t count; begin < end; begin += count) {
    size_t column = begin % inner;
    const char *slab = job->in + ((begin - column) * length + column) * width;
    count = TL_MIN(end - begin, inner - column);
    for (size_t top, bottom = length; bottom; bottom = top) {
      top = bottom > TILE_ROWS && count > 4 ? bottom - TILE_ROWS : 0;
      for (size_t j = 0; j < count; j += 4) {
        bool whole = count - j > 2;
        uint32_t *out = job->places + begin + j;
        quad target = load_quad(width, job->targets + (begin + j) * width, whole);
        v128_t best = wasm_v128_load(out), place = wasm_u32x4_splat((uint32_t)bottom);
        const char *row = slab + bottom * stride + j * width;
        for (size_t r = bottom; r > top; r--) {
          quad x = load_quad(width, row -= stride, whole);
          v128_t hits = matches(TL_MAX(width, (size_t)4), floats, x.low, target.low);
          if (width == 8) {
            hits = wasm_i32x4_shuffle(hits, matches(8, floats, x.high, target.high), 0, 2, 4, 6);
          }
          place = wasm_i32x4_sub(place, wasm_i32x4_splat(1));
          best = tl_select32(place, best, hits);
        }
        if (count - j >= 4) {
          wasm_v128_store(out, best);
        } else {
          tl_store_partial(out, best, 4 * (count - j));
        }
      }
    }
  }
}

#define DEFINE_SEARCH(name, width, floats)                                                         \
  static void name(void *shared, size_t begin, size_t end, int worker) {                           \
    search job = *(const search *)shared;                                                          \
    if (job.shape.inner == 1) {                                                                    \
      along_rows(width, floats, &job, begin, end);                                                 \
    } else {                                                                                       \
      down_columns(width, floats, &job, begin, end);                                               \
    }                                                                                              \
  }

DEFINE_SEARCH(search_8, 1, false)
DEFINE_SEARCH(search_16, 2, false)
DEFINE_SEARCH(search_32, 4, false)
DEFINE_SEARCH(search_64, 8, false)
DEFINE_SEARCH(search_f32, 4, true)
DEFINE_SEARCH(search_f64, 8, true)

void tl_locate(tl_threads *threads, uint32_t *places, const void *in, const void *targets,
               tl_dtype dtype, tl_around shape) {
  static tl_task *const tasks[] = {search_8,  search_16,  search_32,
                                   search_64, search_f32, search_f64};
  int task = __builtin_ctz((unsigned)tl_width(dtype)) + (tl_dtype_in(dtype, TL_FLOATS) ? 2 : 0);
  tl_parallel_for(threads, shape.outer * shape.inner, TL_MIN(shape.inner, (size_t)256),
                  shape.length, tasks[task], &(search){places, in, targets, shape});
}
