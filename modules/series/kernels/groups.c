#include "series/kernels/groups.h"

#include <string.h>

#include "distributions/kernels/select.h"
#include "kernels/real_elements.h"
#include "kernels/simd.h"

/* A pair of columns walks this many rows at most, so that the next finds them in the cache. */
enum { TILE_ROWS = 16 };

/* Of two columns. In memory, a group has each member for all columns before the next. */
typedef struct totals {
  v128_t count;
  v128_t value; /* a sum, an end, or the largest; for a minimum, the largest of the negatives */
  v128_t extra; /* what rounding has lost from a sum; for a deviation, the sum of squares */
  v128_t shift; /* for a deviation: the first value, which the others are measured from */
} totals;

TL_INLINE v128_t load_columns(const double *at, bool both) {
  return both ? wasm_v128_load(at) : wasm_v128_load64_zero(at);
}

TL_INLINE void store_columns(double *at, bool both, v128_t value) {
  if (both) {
    wasm_v128_store(at, value);
  } else {
    wasm_v128_store64_lane(at, value, 0);
  }
}

TL_INLINE void take(tl_summary how, totals *t, v128_t x) {
  v128_t present = wasm_f64x2_eq(x, x), is_first = wasm_f64x2_eq(t->count, (v128_t){0});
  t->count = wasm_f64x2_add(t->count, wasm_f64x2_splat(1) & present);
  if (how <= TL_SUMMARY_MEAN) {
    /* Knuth's two-sum. */
    x &= present;
    v128_t sum = wasm_f64x2_add(t->value, x), added = wasm_f64x2_sub(sum, t->value);
    v128_t lost = wasm_f64x2_add(wasm_f64x2_sub(t->value, wasm_f64x2_sub(sum, added)),
                                 wasm_f64x2_sub(x, added));
    t->extra = wasm_f64x2_add(t->extra, lost);
    t->value = sum;
  } else if (how <= TL_SUMMARY_MAX) {
    if (how == TL_SUMMARY_MIN) x = wasm_f64x2_neg(x);
    t->value = tl_select64(x, wasm_f64x2_pmax(t->value, x), is_first);
  } else if (how <= TL_SUMMARY_FIRST) {
    t->value = tl_select64(x, t->value, how == TL_SUMMARY_FIRST ? is_first : present);
  } else {
    t->shift = tl_select64(x, t->shift, is_first);
    x = wasm_f64x2_sub(x, t->shift) & present;
    t->value = wasm_f64x2_add(t->value, x);
    t->extra = tl_f64x2_madd(x, x, t->extra);
  }
}

/* Takes some rows of one column, or of `both` it and the next. */
TL_INLINE void take_rows(tl_summary how, double *at, size_t inner, bool both, const char *in,
                         bool wide, size_t count) {
  totals t = {load_columns(at, both), load_columns(at + inner, both),
              load_columns(at + 2 * inner, both), load_columns(at + 3 * inner, both)};
  for (; count; count--, in += inner * (wide ? 8 : 4)) {
    take(how, &t,
         wide ? load_columns((const double *)in, both)
              : wasm_f64x2_promote_low_f32x4(wasm_v128_load64_zero(in)));
  }
  store_columns(at, both, t.count);
  store_columns(at + inner, both, t.value);
  store_columns(at + 2 * inner, both, t.extra);
  if (how == TL_SUMMARY_STD) store_columns(at + 3 * inner, both, t.shift);
}

/* With no runs, each row goes to its own group. */
TL_INLINE void scatter_rows(tl_summary how, double *all, tl_grouped_rows rows, size_t inner) {
  size_t width = rows.wide ? 8 : 4;
  const char *in = rows.in;
  for (const int32_t *id = rows.ids, *end = id + rows.runs; id != end; id++, in += inner * width) {
    if (*id < 0) continue;
    double *own = all + (size_t)*id * TL_TOTALS_A_COLUMN * inner;
    size_t j = 0;
    for (; j + 1 < inner; j += 2)
      take_rows(how, own + j, inner, true, in + j * width, rows.wide, 1);
    if (j < inner) take_rows(how, own + j, inner, false, in + j * width, rows.wide, 1);
  }
}

TL_INLINE void add_runs(tl_summary how, double *all, tl_grouped_rows rows) {
  size_t inner = rows.inner, width = rows.wide ? 8 : 4;
  const char *in = rows.in;
  for (size_t run = 0; run < rows.runs; run++) {
    int32_t id = rows.ids[run];
    for (size_t left = rows.lengths[run], count; left; left -= count) {
      count = inner > 2 ? TL_MIN(left, (size_t)TILE_ROWS) : left;
      for (size_t j = 0; id >= 0 && j < inner; j += 2) {
        take_rows(how, all + (size_t)id * TL_TOTALS_A_COLUMN * inner + j, inner, j + 1 < inner,
                  in + j * width, rows.wide, count);
      }
      in += count * inner * width;
    }
  }
}

/* Sums, and the counts and means that come from them, get loops with fewer branches. */
void tl_add_to_totals(double *all, tl_summary how, const tl_grouped_rows *rows) {
  bool sums = how <= TL_SUMMARY_MEAN;
  if (rows->lengths && sums) {
    add_runs(TL_SUMMARY_SUM, all, *rows);
  } else if (rows->lengths) {
    add_runs(how, all, *rows);
  } else if (!sums) {
    scatter_rows(how, all, *rows, rows->inner);
  } else if (rows->inner == 1) {
    scatter_rows(TL_SUMMARY_SUM, all, *rows, 1);
  } else {
    scatter_rows(TL_SUMMARY_SUM, all, *rows, rows->inner);
  }
}

static double summary_of(tl_summary how, double count, double value, double extra) {
  if (how == TL_SUMMARY_COUNT) return count;
  if (how <= TL_SUMMARY_MEAN) {
    /* Beside an infinity, what was lost is NaN. */
    double sum = isfinite(value) ? value + extra : value;
    return how == TL_SUMMARY_SUM ? sum : sum / count;
  }
  if (!count) return NAN;
  if (how != TL_SUMMARY_STD) return how == TL_SUMMARY_MIN ? -value : value;
  double spread = count * extra - value * value;
  return spread < 0 ? 0 : sqrt(spread) / count;
}

void tl_summarise_totals(double *out, tl_summary how, const double *all, size_t groups,
                         size_t inner) {
  for (; groups; groups--, all += TL_TOTALS_A_COLUMN * inner) {
    for (size_t j = 0; j < inner; j++) {
      *out++ = summary_of(how, all[j], all[inner + j], all[2 * inner + j]);
    }
  }
}

/* Each column's values are laid out group by group, as in a counting sort. */
void tl_find_medians(double *out, size_t groups, const tl_grouped_rows *given, double *values,
                     uint32_t *ends) {
  const tl_grouped_rows rows = *given;
  uint32_t *starts = memset(ends + groups, 0, groups * sizeof *ends);
  for (size_t run = 0; run < rows.runs; run++) {
    if ((uint32_t)rows.ids[run] < groups) starts[rows.ids[run]] += tl_run_rows(&rows, run);
  }
  for (uint32_t group = 0, start = 0; group < groups; group++) {
    uint32_t size = starts[group];
    starts[group] = start;
    start += size;
  }
  for (size_t j = 0; j < rows.inner; j++) {
    memcpy(ends, starts, groups * sizeof *ends);
    for (size_t run = 0, at = j; run < rows.runs; run++) {
      uint32_t id = (uint32_t)rows.ids[run];
      size_t end = at + tl_run_rows(&rows, run) * rows.inner;
      if (id < groups) {
        uint32_t next = ends[id];
        for (; at != end; at += rows.inner) {
          double x = tl_load_real(rows.wide, rows.in, at);
          if (!isnan(x)) values[next++] = x;
        }
        ends[id] = next;
      }
      at = end;
    }
    for (size_t group = 0; group < groups; group++) {
      out[group * rows.inner + j] = tl_median(values + starts[group], ends[group] - starts[group]);
    }
  }
}
