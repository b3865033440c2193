#include "series/kernels/times.h"

#include <math.h>

#include "distributions/kernels/search.h"
#include "kernels/simd.h"

TL_INLINE bool is_in_order(tl_wide a, tl_wide b, bool exact) {
  return exact ? (int64_t)a.integer <= (int64_t)b.integer : a.real <= b.real;
}

size_t tl_first_step_back(const tl_wide *times, size_t count, bool exact, bool skips_missing,
                          tl_wide *latest) {
  size_t i = 0;
  tl_wide last = *latest;
  /* Most times are float64 and in order, and pass four at a time. */
  if (!exact && count && last.real <= times[0].real) {
    for (; i + 4 < count; i += 4) {
      v128_t first = wasm_f64x2_le(wasm_v128_load(times + i), wasm_v128_load(times + i + 1));
      v128_t second = wasm_f64x2_le(wasm_v128_load(times + i + 2), wasm_v128_load(times + i + 3));
      if (!wasm_i64x2_all_true(first & second)) break;
    }
    last = times[i];
  }
  for (; i < count; i++) {
    if (is_in_order(last, times[i], exact)) {
      last = times[i];
    } else if (!skips_missing || !tl_time_is_missing(times[i], exact)) {
      break;
    }
  }
  *latest = last;
  return i;
}

/* ---- Windows ---- */

/* No branch predicts how many rows leave a window of uneven times. So they are counted among this
 * many, from a place that half as many windows share and need not wait for. */
enum { LOOKAHEAD = 8 };

TL_INLINE const tl_wide *time_of(const tl_timeline *line, uint32_t row) {
  int32_t place = (int32_t)(row - line->rows_before);
  return __builtin_expect(place < 0, 0) ? line->ring + (row & line->mask) : line->times + place;
}

TL_INLINE double elapsed(const tl_timeline *line, uint32_t from, const tl_wide *to) {
  const tl_wide *start = time_of(line, from);
  return line->exact ? (double)(to->integer - start->integer) : to->real - start->real;
}

/* How many of the LOOKAHEAD float64 times at `early` are at least `behind` before `time`. */
TL_INLINE uint32_t count_expired(const tl_wide *early, const tl_wide *time, double behind) {
  v128_t count = {0};
  TL_UNROLL
  for (size_t i = 0; i < LOOKAHEAD; i += 2) {
    v128_t age = wasm_f64x2_sub(wasm_v128_load64_splat(time), wasm_v128_load(early + i));
    count = wasm_i32x4_sub(count, wasm_f64x2_ge(age, wasm_f64x2_splat(behind)));
  }
  return wasm_u32x4_extract_lane(count, 0) + wasm_u32x4_extract_lane(count, 2);
}

/* 2.3 - 1.3 is a little under 1. A time within such rounding of an edge is on it. */
static double margin_of(double duration) { return TL_MIN(duration * 0x1p-30, 0x1p-10); }

size_t tl_constant_window(const double *times, size_t count, double duration) {
  double behind = duration - margin_of(duration);
  size_t rows = 1;
  while (rows < count && times[rows] - times[0] < behind) rows++;
  if (rows + 2 > count) return 0;
  for (size_t next = rows; next < count; next += 2) {
    const double *at = times + TL_MIN(next, count - 2);
    v128_t outside = wasm_f64x2_sub(wasm_v128_load(at), wasm_v128_load(at - rows));
    v128_t inside = wasm_f64x2_sub(wasm_v128_load(at), wasm_v128_load(at - rows + 1));
    v128_t edge = wasm_f64x2_splat(behind);
    if (!wasm_i64x2_all_true(wasm_f64x2_ge(outside, edge) & wasm_f64x2_lt(inside, edge))) return 0;
  }
  return rows;
}

/* Lists the next trailing windows of float64 times, while the candidates to leave them are in the
 * chunk and are enough. Gives the first row that it left. */
static TL_NOINLINE uint32_t list_quickly(tl_span *spans, const tl_timeline *line, uint32_t row,
                                         uint32_t begin, double behind) {
  uint32_t before = line->rows_before, rows = line->rows;
  const tl_wide *times = line->times;
  if (line->exact || (int32_t)(begin - before) < 0) return row;
  while (rows - row >= LOOKAHEAD) {
    const tl_wide *early = times + (begin - before), *time = times + (row - before);
    uint32_t expired = 0;
    for (size_t i = 0; i < LOOKAHEAD / 2; i++) {
      expired = count_expired(early, time + i, behind);
      if (expired == LOOKAHEAD) return row;
      *spans++ = (tl_span){begin + expired, ++row};
    }
    begin += expired;
  }
  return row;
}

size_t tl_list_spans(tl_span *spans, const tl_timeline *given, uint32_t first, uint32_t oldest,
                     double duration, bool centred, bool ended, uint32_t *most) {
  const tl_timeline line = *given;
  double reach = centred ? duration / 2 : duration;
  double behind = reach - margin_of(duration), ahead = reach + margin_of(duration);
  /* A window that waited had every row so far. */
  tl_span span = {oldest, line.rows_before};
  uint32_t row = first;
  while (row != line.rows) {
    const tl_wide *time = time_of(&line, row);
    if (centred) {
      while (span.end != line.rows && elapsed(&line, row, time_of(&line, span.end)) <= ahead) {
        span.end++;
      }
      if (span.end == line.rows && !ended) break;
    }
    if (!centred || span.end == row) span.end = row + 1;
    while (elapsed(&line, span.begin, time) >= behind && span.begin != row) span.begin++;
    spans[row++ - first] = span;
    if (!centred) row = list_quickly(spans + (row - first), given, row, span.begin, behind);
    span = spans[row - first - 1];
  }
  size_t count = row - first;
  spans[count] = (tl_span){span.begin, line.rows};
  uint32_t widest = 0;
  for (size_t i = 0; i <= count; i++) widest = TL_MAX(widest, spans[i].end - spans[i].begin);
  *most = widest;
  return count;
}

/* ---- Buckets ---- */

/* Gives a time's bucket, and in `*limit` a time below which all from this one on are in it too. */
static int64_t bucket_of(const tl_buckets *grid, const tl_wide *time, tl_wide *limit) {
  *limit = *time;
  if (tl_time_is_missing(*time, grid->exact)) return TL_NO_BUCKET;
  if (grid->count) {
    uint32_t above;
    tl_bounds(&above, grid->exact ? TL_INT64 : TL_FLOAT64, grid->edges, grid->count, time, 1, true);
    if (above < grid->count) *limit = grid->edges[above];
    return (int64_t)above - 1;
  }
  if (grid->exact) {
    int64_t at = (int64_t)time->integer, interval = (int64_t)grid->edges->integer;
    int64_t bucket = at / interval - (at % interval < 0);
    /* One that wraps around is below the time, and so ends the run at once. */
    limit->integer = ((uint64_t)bucket + 1) * (uint64_t)interval;
    return bucket;
  }
  double interval = grid->edges->real, bucket = floor(time->real / interval);
  double next = (bucket + 1) * interval;
  limit->real = next - fabs(next) * 0x1p-50;
  return fabs(bucket) < (double)TL_FARTHEST_BUCKET ? (int64_t)bucket : TL_FARTHEST_BUCKET;
}

/* How many times at the start lie in [times[0], limit), counting the first in any case. */
static size_t run_length(const tl_wide *times, size_t count, tl_wide limit, bool exact) {
  v128_t low = wasm_v128_load64_splat(times), high = wasm_u64x2_splat(limit.integer);
  size_t length = 1;
  for (; length < count; length += 2) {
    v128_t two = wasm_v128_load(times + length);
    uint32_t inside =
        wasm_i64x2_bitmask(exact ? wasm_i64x2_ge(two, low) & wasm_i64x2_lt(two, high)
                                 : wasm_f64x2_ge(two, low) & wasm_f64x2_lt(two, high));
    if (inside != 3) return TL_MIN(length + (inside & 1), count);
  }
  return count;
}

size_t tl_find_runs(int64_t *buckets, uint32_t *lengths, const tl_buckets *grid,
                    const tl_wide *times, size_t rows) {
  size_t runs = 0;
  for (size_t row = 0; row < rows; row += lengths[runs++]) {
    tl_wide limit;
    buckets[runs] = bucket_of(grid, times + row, &limit);
    lengths[runs] = (uint32_t)run_length(times + row, rows - row, limit, grid->exact);
  }
  return runs;
}
