/* Several frames count as one row, so that vectors are full however few series a frame has. Each
 * column of those rows has its own sums, taken from the series' first sample so that an offset
 * costs no digits. */
#include "signal/kernels/trend.h"

#include "kernels/tile_helpers.h"
#include "signal/kernels/samples.h"

/* Enough that the sums of one row are stored by the time that the next one needs them. */
enum { LEAST_COLUMNS = 16 };

/* Even, so that a row is whole pairs. */
static size_t frames_per_row(const tl_trend *trend) {
  return 2 * divide_up(LEAST_COLUMNS / 2, trend->shape.inner);
}

uint64_t tl_trend_worker_bytes(const tl_trend *trend) {
  uint64_t bytes = (uint64_t)3 * frames_per_row(trend) * trend->shape.inner * sizeof(double);
  return (bytes / TL_CACHE_LINE + 1) * TL_CACHE_LINE;
}

/* First the sums of the samples and of their products with the row's number; then the trend in row
 * 0, and its rise from row to row. */
typedef struct columns {
  size_t count;
  double *origins;
  double *levels;
  double *rises;
} columns;

static void fit_lines(const tl_trend *trend, const columns *c) {
  size_t inner = trend->shape.inner, frames = c->count / inner;
  double n = (double)trend->shape.length, middle = (n - 1) / 2;
  for (size_t i = 0; i < inner; i++) {
    double sum = 0, moment = 0;
    for (size_t t = 0, k = i; t < frames; t++, k += inner) {
      sum += c->levels[k];
      moment += (double)frames * c->rises[k] + ((double)t - middle) * c->levels[k];
    }
    double mean = sum / n, slope = trend->linear && n > 1 ? 12 * moment / (n * (n * n - 1)) : 0;
    for (size_t t = 0, k = i; t < frames; t++, k += inner) {
      c->levels[k] = mean + slope * ((double)t - middle);
      c->rises[k] = slope * (double)frames;
    }
  }
}

/* Takes the sums or, given `out`, subtracts the trend. */
TL_INLINE void sweep(bool wide, bool subtracts, columns c, char *out, const char *in, size_t size) {
  v128_t row = wasm_f64x2_const_splat(0);
  for (size_t start = 0; start < size; start += c.count) {
    size_t count = TL_MIN(c.count, size - start);
    for (size_t k = 0; k < count; k += 2) {
      bool alone = k + 1 == count;
      v128_t x = wasm_f64x2_sub(load_pair(wide, in, start + k), wasm_v128_load(c.origins + k));
      v128_t level = wasm_v128_load(c.levels + k), rise = wasm_v128_load(c.rises + k);
      if (subtracts) {
        x = wasm_f64x2_sub(x, tl_f64x2_madd(row, rise, level));
        if (alone) {
          store_sample(wide, out, start + k, wasm_f64x2_extract_lane(x, 0));
        } else {
          store_pair(wide, out, start + k, x);
        }
        continue;
      }
      if (alone) x = wasm_f64x2_replace_lane(x, 1, 0);
      wasm_v128_store(c.levels + k, wasm_f64x2_add(level, x));
      wasm_v128_store(c.rises + k, tl_f64x2_madd(row, x, rise));
    }
    row = wasm_f64x2_add(row, wasm_f64x2_const_splat(1));
  }
}

TL_INLINE void detrend_blocks(bool wide, const tl_trend *trend, size_t begin, size_t end,
                              int worker) {
  size_t inner = trend->shape.inner, size = trend->shape.length * inner;
  size_t count = frames_per_row(trend) * inner;
  double *work = (double *)(trend->work + (size_t)worker * (size_t)tl_trend_worker_bytes(trend));
  columns c = {count, work, work + count, work + 2 * count};
  for (size_t outer = begin; outer < end; outer++) {
    size_t offset = outer * size * sample_bytes(wide);
    for (size_t k = 0; k < count; k++) {
      c.origins[k] = k < inner ? load_sample(wide, trend->in + offset, k) : c.origins[k - inner];
      c.levels[k] = c.rises[k] = 0;
    }
    sweep(wide, false, c, NULL, trend->in + offset, size);
    fit_lines(trend, &c);
    sweep(wide, true, c, trend->out + offset, trend->in + offset, size);
  }
}

static void detrend_f32(void *job, size_t begin, size_t end, int worker) {
  detrend_blocks(false, job, begin, end, worker);
}

static void detrend_f64(void *job, size_t begin, size_t end, int worker) {
  detrend_blocks(true, job, begin, end, worker);
}

void tl_remove_trend(tl_threads *threads, tl_trend *trend) {
  size_t size = trend->shape.length * trend->shape.inner;
  tl_parallel_for(threads, trend->shape.outer, 1, 6 * TL_MIN(size, (size_t)1 << 24),
                  trend->wide ? detrend_f64 : detrend_f32, trend);
}
