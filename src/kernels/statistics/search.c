#include "kernels/statistics/search.h"

#include <math.h>

#include "base/env.h"

/* The search halves by arithmetic, with no branch on the data, so lookups overlap in the CPU. */
#define DEFINE_BOUNDS(name, type)                                                                  \
  static void name(uint32_t *out, const type *sorted, size_t length, const type *values,           \
                   size_t count, bool upper) {                                                     \
    for (size_t i = 0; i < count; i++) out[i] = 0;                                                 \
    for (size_t left = length + 1, half; left > 1; left -= half) {                                 \
      half = left / 2;                                                                             \
      for (size_t i = 0; i < count; i++) {                                                         \
        type probe = sorted[out[i] + half - 1];                                                    \
        uint32_t passes = upper ? !(values[i] < probe) : probe < values[i];                        \
        out[i] += passes * (uint32_t)half;                                                         \
      }                                                                                            \
    }                                                                                              \
  }

DEFINE_BOUNDS(bounds_f32, float)
DEFINE_BOUNDS(bounds_f64, double)
DEFINE_BOUNDS(bounds_i32, int32_t)
DEFINE_BOUNDS(bounds_i64, int64_t)
DEFINE_BOUNDS(bounds_u64, uint64_t)

/* How many searches advance together, a level at a time. */
enum { BATCH = 64 };

__attribute__((noinline)) void tl_bounds(uint32_t *out, tl_dtype dtype, const void *sorted,
                                         size_t length, const void *values, size_t count,
                                         bool upper) {
  for (size_t at = 0; at < count; at += BATCH) {
    const void *batch = (const char *)values + at * tl_width(dtype);
    size_t size = TL_MIN(count - at, (size_t)BATCH);
    switch (dtype) {
    case TL_FLOAT32: bounds_f32(out + at, sorted, length, batch, size, upper); break;
    case TL_FLOAT64: bounds_f64(out + at, sorted, length, batch, size, upper); break;
    case TL_INT32: bounds_i32(out + at, sorted, length, batch, size, upper); break;
    case TL_INT64: bounds_i64(out + at, sorted, length, batch, size, upper); break;
    default: bounds_u64(out + at, sorted, length, batch, size, upper);
    }
  }
}

/* Rounds a number in [0, 2^31) down, near enough for a guess, at a third of a cast's cost. */
static uint32_t guess_floor(double x) {
  union {
    double real;
    uint64_t bits;
  } shifted = {x - 0.5 + 0x1.8p52};
  return (uint32_t)shifted.bits;
}

void tl_count_between_edges(uint32_t *counts, const double *edges, size_t bins,
                            const double *values, size_t count) {
  double low = edges[0], high = edges[bins], scale = (double)bins / (high - low);
  for (size_t i = 0; i < count; i++) {
    double x = values[i];
    uint32_t bin = guess_floor((x - low) * scale);
    if (bin >= bins || !(x >= edges[bin]) || !(x < edges[bin + 1])) {
      if (!(x >= low && x <= high)) continue;
      uint32_t found;
      tl_bounds(&found, TL_FLOAT64, edges + 1, bins - 1, values + i, 1, true);
      bin = found;
    }
    counts[bin]++;
  }
}

bool tl_count_in_steps(uint32_t *counts, double low, double step, size_t bins, const double *values,
                       size_t count) {
  double last = (double)(bins - 1);
  for (size_t i = 0; i < count; i++) {
    if (isnan(values[i])) return false;
    double position = (values[i] - low) / step;
    counts[position > 0 ? (int32_t)TL_MIN(position, last) : 0]++;
  }
  return true;
}

void tl_interpolate(double *out, const double *x, size_t count, const double *xs, const double *ys,
                    size_t length) {
  uint32_t above[BATCH];
  size_t first = 0;
  for (size_t at = 0; at < count; at += BATCH, x += BATCH, out += BATCH) {
    size_t size = TL_MIN(count - at, (size_t)BATCH);
    /* A batch that is in order and follows on from the last needs only a short walk. */
    size_t reach = TL_MIN(first + 4 * BATCH, length);
    bool walks = (!first || x[0] >= xs[first - 1]) &&
                 (reach == length || x[size - 1] < xs[reach]) && tl_first_disorder(x, size) == size;
    if (!walks) tl_bounds(above, TL_FLOAT64, xs, length, x, size, true);
    for (size_t i = 0; i < size; i++) {
      if (!walks) first = above[i];
      while (walks && first < length && x[i] >= xs[first]) first++;
      size_t left = first ? first - 1 : 0;
      double y = ys[left];
      if (first && first < length && x[i] != xs[left]) {
        double slope = (ys[first] - y) / (xs[first] - xs[left]);
        /* Beside an infinite y, one end or the other may still give an answer. */
        double line = slope * (x[i] - xs[left]) + y;
        if (isnan(line)) line = slope * (x[i] - xs[first]) + ys[first];
        if (!isnan(line) || y != ys[first]) y = line;
      }
      out[i] = isnan(x[i]) ? x[i] : y;
    }
  }
}

size_t tl_first_disorder(const double *values, size_t count) {
  size_t i = 0;
  for (double last = -INFINITY; i < count && values[i] >= last; i++) last = values[i];
  return i;
}
