/* Several frames count as one row, so that vectors are full however few series a frame has. Each
 * column of those rows has its own sums, taken from the series' first sample so that an offset
 * costs no digits. */
#include "signal/kernels/trend.h"

#include "kernels/tile_helpers.h"
#include "signal/kernels/samples.h"

/* A tile of columns keeps its sums in registers, for as many rows as stay in the cache. */
enum { TILE_PAIRS = 4, TILE_COLUMNS = 2 * TILE_PAIRS, BAND_ROWS = 32 };

/* The fewest that make whole tiles. */
static size_t frames_per_row(const tl_trend *trend) {
  size_t frames = 1;
  while (frames * trend->shape.inner % TILE_COLUMNS) frames *= 2;
  return frames;
}

uint64_t tl_trend_worker_bytes(const tl_trend *trend) {
  uint64_t bytes = (uint64_t)3 * frames_per_row(trend) * trend->shape.inner * sizeof(double);
  return (bytes / TL_CACHE_LINE + 1) * TL_CACHE_LINE;
}

/* First the sums of the samples and of their products with the row's number; then the trend in row
 * 0, and its rise from row to row. */
typedef struct columns {
  size_t count;
  size_t rows; /* that are whole */
  double *origins;
  double *levels;
  double *rises;
} columns;

static void fit_lines(const tl_trend *trend, const columns *c) {
  size_t inner = trend->shape.inner, frames = frames_per_row(trend);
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

/* Takes the sums of a tile's rows [first, end) or, if it `subtracts`, takes the trend off them. */
TL_INLINE void pass_over_tile(bool wide, bool subtracts, const columns *c, char *out,
                              const char *in, size_t column, size_t first, size_t end) {
  v128_t origins[TILE_PAIRS], levels[TILE_PAIRS], rises[TILE_PAIRS];
  EACH(v, TILE_PAIRS) {
    origins[v] = wasm_v128_load(c->origins + column + 2 * v);
    levels[v] = wasm_v128_load(c->levels + column + 2 * v);
    rises[v] = wasm_v128_load(c->rises + column + 2 * v);
  }
  size_t step = c->count * sample_bytes(wide);
  size_t at = first * step + column * sample_bytes(wide);
  for (; first < end; first++, at += step) {
    v128_t row = wasm_f64x2_splat((double)first);
    EACH(v, TILE_PAIRS) {
      v128_t x = wasm_f64x2_sub(load_pair(wide, in + at, 2 * v), origins[v]);
      if (subtracts) {
        store_pair(wide, out + at, 2 * v,
                   wasm_f64x2_sub(x, tl_f64x2_madd(row, rises[v], levels[v])));
      } else {
        levels[v] = wasm_f64x2_add(levels[v], x);
        rises[v] = tl_f64x2_madd(row, x, rises[v]);
      }
    }
  }
  if (subtracts) return;
  EACH(v, TILE_PAIRS) {
    wasm_v128_store(c->levels + column + 2 * v, levels[v]);
    wasm_v128_store(c->rises + column + 2 * v, rises[v]);
  }
}

TL_INLINE void pass_over_rows(bool wide, bool subtracts, columns c, char *out, const char *in,
                              size_t size) {
  size_t rows = c.rows, done = rows * c.count;
  for (size_t first = 0; first < rows; first += BAND_ROWS) {
    for (size_t column = 0; column < c.count; column += TILE_COLUMNS) {
      pass_over_tile(wide, subtracts, &c, out, in, column, first, TL_MIN(first + BAND_ROWS, rows));
    }
  }
  for (size_t k = 0; done + k < size; k++) {
    double x = tl_load_real(wide, in, done + k) - c.origins[k];
    if (subtracts) {
      tl_store_real(wide, out, done + k, x - (c.levels[k] + (double)rows * c.rises[k]));
    } else {
      c.levels[k] += x;
      c.rises[k] += (double)rows * x;
    }
  }
}

TL_INLINE void detrend_blocks(bool wide, const tl_trend *trend, size_t begin, size_t end,
                              int worker) {
  size_t inner = trend->shape.inner, size = trend->shape.length * inner;
  size_t count = frames_per_row(trend) * inner;
  double *work = (double *)(trend->work + (size_t)worker * (size_t)tl_trend_worker_bytes(trend));
  columns c = {count, trend->shape.length / frames_per_row(trend), work, work + count,
               work + 2 * count};
  for (size_t outer = begin; outer < end; outer++) {
    size_t offset = outer * size * sample_bytes(wide);
    for (size_t k = 0; k < count; k++) {
      c.origins[k] = k < inner ? tl_load_real(wide, trend->in + offset, k) : c.origins[k - inner];
      c.levels[k] = c.rises[k] = 0;
    }
    pass_over_rows(wide, false, c, NULL, trend->in + offset, size);
    fit_lines(trend, &c);
    pass_over_rows(wide, true, c, trend->out + offset, trend->in + offset, size);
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
