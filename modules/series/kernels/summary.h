/* What a rolling statistic keeps of some rows, and what it makes of two such summaries. */
#pragma once

#include "series/kernels/correlation.h"
#include "series/kernels/lanes.h"

typedef enum statistic { SUM, LARGEST, SPREAD, PAIR } statistic;

/* Which loop this is. Each is compiled with as much of it constant as pays. */
typedef struct form {
  statistic kind;
  bool gaps;     /* NaN is skipped and values are counted; otherwise it spreads through the sums */
  size_t halves; /* vectors a row: four series, or two; for PAIR, two series of x and two of y */
} form;

/* From SPREAD on, the sums are of differences from `shift`, a value that is in every window that
 * uses them, so that little cancels in a variance. */
typedef struct summary {
  v128_t total[2];
  v128_t squares[2];
  v128_t cross;
  v128_t count[2]; /* PAIR has only the first */
  v128_t shift[2];
} summary;

#define FOR_EACH_HALF(form, h) TL_FOR_EACH_HALF((form).halves, h)

TL_INLINE size_t count_index(form f, size_t half) { return f.kind == PAIR ? 0 : half; }

/* The vectors of a summary that a slot of the ring holds: all that are in use, but the shifts. */
TL_INLINE size_t slot_vectors(form f) {
  if (f.kind == PAIR) return 5U + f.gaps;
  return f.halves * (1U + (f.kind == SPREAD) + f.gaps);
}

TL_INLINE void store_summary(form f, tl_stored *slot, const summary *from) {
  FOR_EACH_HALF(f, h) {
    slot[h] = from->total[h];
    if (f.gaps && h == count_index(f, h)) slot[slot_vectors(f) - 1 - h] = from->count[h];
    if (f.kind >= SPREAD) slot[f.halves + h] = from->squares[h];
  }
  if (f.kind == PAIR) slot[4] = from->cross;
}

TL_INLINE summary load_summary(form f, const tl_stored *slot, const tl_stored shift[2]) {
  summary loaded = {0};
  FOR_EACH_HALF(f, h) {
    loaded.total[h] = slot[h];
    if (f.gaps && h == count_index(f, h)) loaded.count[h] = slot[slot_vectors(f) - 1 - h];
    if (f.kind >= SPREAD) loaded.squares[h] = slot[f.halves + h];
    if (f.kind >= SPREAD) loaded.shift[h] = shift[h];
  }
  if (f.kind == PAIR) loaded.cross = slot[4];
  return loaded;
}

TL_INLINE summary no_rows(form f, const tl_stored shift[2]) {
  summary none = {0};
  FOR_EACH_HALF(f, h) {
    if (f.kind == LARGEST) none.total[h] = wasm_f64x2_splat(-__builtin_inf());
    if (f.kind >= SPREAD) none.shift[h] = shift[h];
  }
  return none;
}

/* The shifts are set already. */
TL_INLINE void add_row(form f, summary *into, const tl_stored row[2]) {
  v128_t present[2], term[2];
  FOR_EACH_HALF(f, h) present[h] = f.gaps ? wasm_f64x2_eq(row[h], row[h]) : ~(v128_t){0};
  if (f.kind == PAIR) present[0] = present[1] = present[0] & present[1];
  FOR_EACH_HALF(f, h) {
    if (f.kind == LARGEST) {
      into->total[h] = wasm_f64x2_pmax(into->total[h], row[h]);
      continue;
    }
    term[h] = row[h] & present[h];
    if (f.kind >= SPREAD) {
      term[h] = wasm_f64x2_sub(row[h], into->shift[h]) & present[h];
      into->squares[h] = tl_f64x2_madd(term[h], term[h], into->squares[h]);
    }
    into->total[h] = wasm_f64x2_add(into->total[h], term[h]);
  }
  if (f.kind == PAIR) into->cross = tl_f64x2_madd(term[0], term[1], into->cross);
  FOR_EACH_HALF(f, h) {
    if (!f.gaps || h != count_index(f, h)) continue;
    into->count[h] = wasm_f64x2_add(into->count[h], wasm_f64x2_splat(1) & present[h]);
  }
}

/* With gaps, the first value becomes the shift. */
TL_INLINE void take_row(form f, summary *into, const tl_stored row[2]) {
  FOR_EACH_HALF(f, h) {
    if (!f.gaps || f.kind < SPREAD) continue;
    v128_t is_first = wasm_f64x2_eq(into->count[count_index(f, h)], (v128_t){0});
    into->shift[h] = tl_select64(row[h], into->shift[h], is_first);
  }
  add_row(f, into, row);
}

/* Makes the sums of `moving` those of differences from the shifts of `other`. */
TL_INLINE void share_shifts(form f, summary *moving, const summary *other) {
  v128_t distance[2], before[2];
  FOR_EACH_HALF(f, h) {
    v128_t count = moving->count[count_index(f, h)];
    v128_t both =
        wasm_f64x2_gt(wasm_f64x2_mul(count, other->count[count_index(f, h)]), (v128_t){0});
    distance[h] = wasm_f64x2_sub(moving->shift[h], other->shift[h]) & both;
    before[h] = moving->total[h];
    moving->total[h] = tl_f64x2_madd(count, distance[h], before[h]);
    moving->squares[h] =
        tl_f64x2_madd(distance[h], wasm_f64x2_add(before[h], moving->total[h]), moving->squares[h]);
  }
  if (f.kind != PAIR) return;
  moving->cross = tl_f64x2_madd(distance[1], before[0], moving->cross);
  moving->cross = tl_f64x2_madd(distance[0], moving->total[1], moving->cross);
}

/* The summary of the rows of both. Without gaps, they have the same shifts. */
TL_INLINE summary joined(form f, summary a, summary b) {
  if (f.gaps && f.kind >= SPREAD) share_shifts(f, &a, &b);
  FOR_EACH_HALF(f, h) {
    a.total[h] = f.kind == LARGEST ? wasm_f64x2_pmax(a.total[h], b.total[h])
                                   : wasm_f64x2_add(a.total[h], b.total[h]);
    if (f.kind >= SPREAD) a.squares[h] = wasm_f64x2_add(a.squares[h], b.squares[h]);
    a.count[h] = wasm_f64x2_add(a.count[h], b.count[h]);
  }
  a.cross = wasm_f64x2_add(a.cross, b.cross);
  return a;
}

/* A covariance times the square of the count, from the sum of products and the two sums. */
TL_INLINE v128_t scaled_covariance(v128_t count, v128_t products, v128_t x, v128_t y) {
  return tl_f64x2_nmadd(x, y, wasm_f64x2_mul(count, products));
}

TL_INLINE v128_t scaled_variance(const summary *of, size_t half, v128_t count) {
  v128_t total = of->total[half];
  return wasm_f64x2_pmax(scaled_covariance(count, of->squares[half], total, total), (v128_t){0});
}

TL_INLINE v128_t correlation_in(const summary *pair, v128_t count) {
  return tl_correlation(scaled_covariance(count, pair->cross, pair->total[0], pair->total[1]),
                        scaled_variance(pair, 0, count), scaled_variance(pair, 1, count));
}
