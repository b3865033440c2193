#include "kernels/statistics/cumulate.h"

#include "kernels/simd.h"

/* How many frames a strip of columns runs for before the next strip's turn. */
enum { TILE_FRAMES = 4 };

/* `bytes` of adjacent series through some frames, `step` bytes apart. */
typedef void strip_loop(char *out, const char *in, char *totals, size_t frames, ptrdiff_t step,
                        size_t bytes, bool exclusive);
/* A series whose frames are adjacent, forwards and inclusive. */
typedef void line_loop(void *out, const void *in, void *total, size_t frames);

TL_INLINE void store_some(char *out, v128_t x, size_t bytes) {
  if (bytes >= 16) {
    wasm_v128_store(out, x);
  } else {
    if (bytes & 8) wasm_v128_store64_lane(out, x, 0);
    if (bytes == 4) wasm_v128_store32_lane(out, x, 0);
    if (bytes == 12) wasm_v128_store32_lane(out + 8, x, 2);
  }
}

TL_INLINE v128_t combine(tl_dtype dtype, bool multiplies, v128_t a, v128_t x) {
  switch (dtype) {
  case TL_INT32: return wasm_i32x4_add(a, x);
  case TL_INT64: return multiplies ? wasm_i64x2_mul(a, x) : wasm_i64x2_add(a, x);
  case TL_COMPLEX128: {
    v128_t turned = wasm_i64x2_shuffle(x, wasm_f64x2_neg(x), 3, 0);
    return wasm_f64x2_add(wasm_f64x2_mul(wasm_i64x2_shuffle(a, a, 0, 0), x),
                          wasm_f64x2_mul(wasm_i64x2_shuffle(a, a, 1, 1), turned));
  }
  default: return multiplies ? wasm_f64x2_mul(a, x) : wasm_f64x2_add(a, x);
  }
}

TL_INLINE v128_t widen_pair(const void *in) {
  return wasm_f64x2_promote_low_f32x4(wasm_v128_load64_zero(in));
}

TL_INLINE v128_t narrow_pairs(v128_t low, v128_t high) {
  return wasm_i64x2_shuffle(wasm_f32x4_demote_f64x2_zero(low), wasm_f32x4_demote_f64x2_zero(high),
                            0, 2);
}

/* The totals of one vector of series: for float32 two vectors, and else only `low`. */
typedef struct running {
  v128_t low, high;
} running;

TL_INLINE v128_t shown(tl_dtype dtype, running total) {
  return dtype == TL_FLOAT32 ? narrow_pairs(total.low, total.high) : total.low;
}

TL_INLINE running advance(tl_dtype dtype, bool multiplies, running total, const char *in) {
  if (dtype != TL_FLOAT32) {
    return (running){combine(dtype, multiplies, total.low, wasm_v128_load(in))};
  }
  return (running){combine(dtype, multiplies, total.low, widen_pair(in)),
                   combine(dtype, multiplies, total.high, widen_pair(in + 8))};
}

TL_INLINE void run_strips(tl_dtype dtype, bool multiplies, char *out, const char *in, char *totals,
                          size_t frames, size_t step, size_t bytes, bool exclusive) {
  bool widens = dtype == TL_FLOAT32;
  size_t j = 0;
  /* The usual case, unrolled so that the prefetcher sees each load keep a steady stride. */
  for (; !multiplies && !exclusive && frames == TILE_FRAMES && j + 16 <= bytes; j += 16) {
    char *held = totals + (j << widens);
    running total = {wasm_v128_load(held), wasm_v128_load(held + 16 * widens)};
    TL_UNROLL
    for (size_t k = 0; k < TILE_FRAMES; k++) {
      ptrdiff_t at = (ptrdiff_t)(j + k * step);
      total = advance(dtype, multiplies, total, in + at);
      wasm_v128_store(out + at, shown(dtype, total));
    }
    wasm_v128_store(held, total.low);
    if (widens) wasm_v128_store(held + 16, total.high);
  }
  for (; j < bytes; j += 16) {
    char *held = totals + (j << widens);
    size_t left = bytes - j;
    running total = {wasm_v128_load(held), wasm_v128_load(held + (widens && left > 8 ? 16 : 0))};
    for (size_t k = frames, at = j; k; k--, at += step) {
      running before = total;
      total = advance(dtype, multiplies, total, in + (ptrdiff_t)at);
      store_some(out + (ptrdiff_t)at, shown(dtype, exclusive ? before : total), left);
    }
    store_some(held, total.low, left << widens);
    if (widens && left > 8) store_some(held + 16, total.high, 2 * left - 16);
  }
}

#define DEFINE_STRIP(name, dtype, multiplies)                                                      \
  static void name(char *out, const char *in, char *totals, size_t frames, ptrdiff_t step,         \
                   size_t bytes, bool exclusive) {                                                 \
    run_strips(dtype, multiplies, out, in, totals, frames, (size_t)step, bytes, exclusive);        \
  }

DEFINE_STRIP(add_i32, TL_INT32, false)
DEFINE_STRIP(add_i64, TL_INT64, false)
DEFINE_STRIP(add_f32, TL_FLOAT32, false)
DEFINE_STRIP(add_f64, TL_FLOAT64, false)
DEFINE_STRIP(multiply_i64, TL_INT64, true)
DEFINE_STRIP(multiply_f32, TL_FLOAT32, true)
DEFINE_STRIP(multiply_f64, TL_FLOAT64, true)
DEFINE_STRIP(multiply_c128, TL_COMPLEX128, true)

#define DEFINE_LINE(name, type)                                                                    \
  static void name(void *out, const void *in, void *total, size_t frames) {                        \
    type sum = *(type *)total, *to = out;                                                          \
    const type *from = in;                                                                         \
    for (; frames >= 4; frames -= 4) {                                                             \
      TL_UNROLL                                                                                    \
      for (int k = 0; k < 4; k++) *to++ = sum += *from++;                                          \
    }                                                                                              \
    for (; frames; frames--) *to++ = sum += *from++;                                               \
    *(type *)total = sum;                                                                          \
  }

DEFINE_LINE(line_i32, uint32_t)
DEFINE_LINE(line_i64, uint64_t)
DEFINE_LINE(line_f64, double)

/* Four frames are summed among themselves first, so one addition in four waits for another. The
 * 29 spare bits of float64 hide the change of order. */
static void line_f32(void *out, const void *in, void *total, size_t frames) {
  float *to = out;
  const float *from = in;
  v128_t base = wasm_v128_load64_splat(total), zero = {0};
  for (; frames >= 4; frames -= 4, from += 4, to += 4) {
    v128_t low = widen_pair(from), high = widen_pair(from + 2);
    low = wasm_f64x2_add(low, wasm_i64x2_shuffle(zero, low, 0, 2));
    high = wasm_f64x2_add(high, wasm_i64x2_shuffle(zero, high, 0, 2));
    high = wasm_f64x2_add(high, wasm_i64x2_shuffle(low, low, 1, 1));
    wasm_v128_store(to, narrow_pairs(wasm_f64x2_add(base, low), wasm_f64x2_add(base, high)));
    base = wasm_f64x2_add(base, wasm_i64x2_shuffle(high, high, 1, 1));
  }
  double sum = wasm_f64x2_extract_lane(base, 0);
  for (; frames; frames--) *to++ = (float)(sum += *from++);
  *(double *)total = sum;
}

static size_t loop_index(tl_dtype dtype) {
  return dtype == TL_COMPLEX128 ? 4 : 2U * tl_dtype_in(dtype, TL_FLOATS) + (tl_width(dtype) == 8);
}

static void lines_task(void *shared, size_t begin, size_t end, int worker) {
  static line_loop *const loops[] = {line_i32, line_i64, line_f32, line_f64};
  const tl_cumulation *job = shared;
  line_loop *loop = loops[loop_index(job->dtype)];
  size_t frames = job->shape.length, bytes = frames * tl_width(job->dtype);
  size_t total_width = tl_width(tl_cumulation_total(job->dtype));
  for (size_t i = begin; i < end; i++) {
    loop((char *)job->out + i * bytes, (const char *)job->in + i * bytes,
         (char *)job->totals + i * total_width, frames);
  }
}

static void strips_task(void *shared, size_t begin, size_t end, int worker) {
  static strip_loop *const loops[] = {add_i32,      add_i64,      add_f32,      add_f64,
                                      multiply_i64, multiply_f32, multiply_f64, multiply_c128};
  const tl_cumulation *job = shared;
  strip_loop *loop = loops[loop_index(job->dtype) + (job->multiplies ? 3 : 0)];
  size_t length = job->shape.length, inner = job->shape.inner, width = tl_width(job->dtype);
  size_t stride = inner * width, growth = tl_width(tl_cumulation_total(job->dtype)) / width;
  ptrdiff_t step = (ptrdiff_t)(job->reverse ? 0 - stride : stride);
  for (size_t count; begin < end; begin += count) {
    size_t column = begin % inner;
    count = TL_MIN(end - begin, inner - column);
    size_t slab = ((begin - column) * length + column) * width, bytes = count * width;
    for (size_t done = 0, frames; done < length; done += frames) {
      frames = TL_MIN(length - done, (size_t)TILE_FRAMES * (bytes >= 64 ? 1 : 32));
      size_t at = slab + (job->reverse ? length - 1 - done : done) * stride;
      loop((char *)job->out + at, (const char *)job->in + at,
           (char *)job->totals + begin * width * growth, frames, step, bytes, job->exclusive);
    }
  }
}

void tl_cumulate(tl_threads *threads, tl_cumulation *job) {
  tl_around shape = job->shape;
  bool lines = shape.inner == 1 && !job->multiplies && !job->exclusive && !job->reverse;
  tl_parallel_for(threads, shape.outer * shape.inner, TL_MIN(shape.inner, (size_t)256),
                  3 * shape.length, lines ? lines_task : strips_task, job);
}
