#include "statistics/kernels/scatter.h"

#include "kernels/simd.h"

/* Single elements in no order would pay a call each for a fold, so the usual sums skip it. */
#define DEFINE_SCATTER(name, total_type, type, term)                                               \
  static void name(total_type *totals, size_t groups, const type *in, const int32_t *ids,          \
                   size_t count) {                                                                 \
    for (size_t i = 0; i < count; i++) {                                                           \
      if ((uint32_t)ids[i] < groups) totals[ids[i]] += (term);                                     \
    }                                                                                              \
  }

DEFINE_SCATTER(scatter_f32, double, float, in[i])
DEFINE_SCATTER(scatter_f64, double, double, in[i])

DEFINE_SCATTER(scatter_i64, uint64_t, uint64_t, in[i])
DEFINE_SCATTER(scatter_ones, uint32_t, void, 1)

void tl_count_ids(uint32_t *counts, size_t groups, const int32_t *ids, size_t count) {
  scatter_ones(counts, groups, NULL, ids, count);
}

TL_NOINLINE size_t tl_run_length(const int32_t *ids, size_t count) {
  v128_t first = wasm_v128_load32_splat(ids);
  for (size_t at = 0; at < count; at += 4) {
    uint32_t others = wasm_i32x4_bitmask(wasm_i32x4_ne(wasm_v128_load(ids + at), first));
    if (others) return TL_MIN(at + (size_t)__builtin_ctz(others), count);
  }
  return count;
}

/* A first run this long suggests sorted ids, for which a fold wins. */
enum { LEAST_RUN = 16 };

void tl_scatter_reduce(const tl_reducer *reducer, void *totals, size_t groups, const void *in,
                       const int32_t *ids, size_t rows, size_t inner) {
  if (inner == 1 && (reducer->how & TL_REDUCE_KIND) == TL_REDUCE_SUM &&
      tl_run_length(ids, rows) < LEAST_RUN) {
    switch (reducer->input) {
    case TL_FLOAT32: scatter_f32(totals, groups, in, ids, rows); return;
    case TL_FLOAT64: scatter_f64(totals, groups, in, ids, rows); return;
    case TL_INT64: scatter_i64(totals, groups, in, ids, rows); return;
    default: break;
    }
  }
  const tl_fold *fold = &tl_folds[reducer->kind];
  for (size_t r = 0, run; r < rows; r += run) {
    run = tl_run_length(ids + r, rows - r);
    if ((uint32_t)ids[r] >= groups) continue;
    tl_reduce_into(reducer, (char *)totals + (size_t)ids[r] * inner * fold->total_width,
                   (const char *)in + r * inner * fold->width, run, inner, inner);
  }
}
