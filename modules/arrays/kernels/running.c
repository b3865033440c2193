#include "arrays/kernels/running.h"

#include <math.h>

#include "kernels/real_elements.h"
#include "kernels/simd.h"

/* One series keeps its state in a register. Several go frame by frame, a vector at a time. */
#define RUNNING_EXTREME(name, type, start, beats)                                                  \
  static void name(const tl_running *job) {                                                        \
    typedef type lanes __attribute__((vector_size(16), aligned(sizeof(type))));                    \
    enum { LANES = 16 / sizeof(type) };                                                            \
    size_t inner = job->shape.inner;                                                               \
    size_t length = job->shape.length;                                                             \
    const type *in = job->in;                                                                      \
    type *out = job->out;                                                                          \
    type *state = job->state;                                                                      \
    for (size_t i = 0; job->is_first && i < job->shape.outer * inner; i++) state[i] = (start);     \
    for (size_t left = job->shape.outer; left; left--, state += inner) {                           \
      if (inner == 1) {                                                                            \
        type best = *state;                                                                        \
        for (size_t t = 0; t < length; t++) {                                                      \
          type x = *in++;                                                                          \
          if (x beats best) best = x;                                                              \
          *out++ = x == x ? best : x;                                                              \
        }                                                                                          \
        *state = best;                                                                             \
        continue;                                                                                  \
      }                                                                                            \
      for (size_t t = 0; t < length; t++, in += inner, out += inner) {                             \
        size_t i = 0;                                                                              \
        for (; i + LANES <= inner; i += LANES) {                                                   \
          lanes x = *(const lanes *)(in + i);                                                      \
          lanes best = *(lanes *)(state + i);                                                      \
          v128_t next = wasm_v128_bitselect((v128_t)x, (v128_t)best, (v128_t)(x beats best));      \
          wasm_v128_store(state + i, next);                                                        \
          wasm_v128_store(out + i, wasm_v128_or(next, (v128_t)(x != x)));                          \
        }                                                                                          \
        for (; i < inner; i++) {                                                                   \
          if (in[i] beats state[i]) state[i] = in[i];                                              \
          out[i] = in[i] == in[i] ? state[i] : in[i];                                              \
        }                                                                                          \
      }                                                                                            \
    }                                                                                              \
  }

#define RUNNING_EXTREMES(suffix, type, least, most)                                                \
  RUNNING_EXTREME(largest_##suffix, type, least, >)                                                \
  RUNNING_EXTREME(smallest_##suffix, type, most, <)

RUNNING_EXTREMES(f32, float, -INFINITY, INFINITY)
RUNNING_EXTREMES(f64, double, -INFINITY, INFINITY)
RUNNING_EXTREMES(i32, int32_t, INT32_MIN, INT32_MAX)
RUNNING_EXTREMES(i64, int64_t, INT64_MIN, INT64_MAX)
RUNNING_EXTREMES(u64, uint64_t, 0, UINT64_MAX)

void tl_running_extreme(const tl_running *job, bool largest) {
  static void (*const walks[TL_DTYPE_COUNT][2])(const tl_running *) = {
      [TL_FLOAT32] = {smallest_f32, largest_f32}, [TL_FLOAT64] = {smallest_f64, largest_f64},
      [TL_INT32] = {smallest_i32, largest_i32},   [TL_INT64] = {smallest_i64, largest_i64},
      [TL_UINT64] = {smallest_u64, largest_u64},
  };
  walks[job->dtype][largest](job);
}

/* What brings a step within half a period. One of just half keeps its direction. */
static double correction_of(double step, double period) {
  double turns = fabs(step) / period;
  return isinf(step) ? NAN : copysign(ceil(turns - 0.5) * period, -step);
}

TL_INLINE double unwrapped(tl_unwrapping *series, double x, double period, double discontinuity) {
  double step = x - series->latest;
  if (!(fabs(step) < discontinuity)) series->correction += correction_of(step, period);
  series->latest = x;
  return x + series->correction;
}

/* Unwraps `count` elements from `at`: of one series if `is_one`, else one of each. */
TL_INLINE void unwrap_run(tl_running job, tl_unwrapping *state, size_t at, size_t count,
                          double period, double discontinuity, bool is_one, bool wide) {
  tl_unwrapping only = *state;
  for (size_t i = 0; i < count; i++, at++) {
    double x = tl_load_real(wide, job.in, at);
    tl_store_real(wide, job.out, at,
                  unwrapped(is_one ? &only : state + i, x, period, discontinuity));
  }
  if (is_one) *state = only;
}

void tl_unwrap(const tl_running *job, double period, double discontinuity) {
  size_t inner = job->shape.inner;
  size_t length = job->shape.length;
  bool wide = job->dtype == TL_FLOAT64;
  tl_unwrapping *state = job->state;
  for (size_t row = 0; row < job->shape.outer; row++, state += inner) {
    size_t at = row * length * inner;
    size_t end = at + length * inner;
    /* The first frame has no step, even where it is infinite. */
    for (size_t i = 0; job->is_first && i < inner; i++, at++) {
      state[i] = (tl_unwrapping){tl_load_real(wide, job->in, at), 0};
      tl_store_real(wide, job->out, at, state[i].latest);
    }
    if (inner == 1) {
      unwrap_run(*job, state, at, end - at, period, discontinuity, true, wide);
      continue;
    }
    for (; at < end; at += inner)
      unwrap_run(*job, state, at, inner, period, discontinuity, false, wide);
  }
}
