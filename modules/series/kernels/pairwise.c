#include "series/kernels/pairwise.h"

#include <math.h>

#include "series/kernels/summary.h"

static const form pairs = {PAIR, true, 2};

TL_INLINE v128_t swapped(v128_t x) { return wasm_i64x2_shuffle(x, x, 1, 0); }
TL_INLINE v128_t both_lanes(v128_t x) { return wasm_f64x2_add(x, swapped(x)); }

/* The two lanes take alternate places, and both measure from the first pair that is present. */
static double correlation_of(const double *x, const double *y, size_t length) {
  size_t at = 0;
  while (at < length && (isnan(x[at]) || isnan(y[at]))) at++;
  if (at == length) return NAN;
  v128_t shift[] = {wasm_f64x2_splat(x[at]), wasm_f64x2_splat(y[at])};
  summary all = no_rows(pairs, shift);
  for (; at < length; at += 2) {
    v128_t row[] = {wasm_v128_load(x + at), wasm_v128_load(y + at)};
    if (at + 1 == length) row[0] = wasm_f64x2_replace_lane(row[0], 1, NAN);
    add_row(pairs, &all, row);
  }
  v128_t count = both_lanes(all.count[0]);
  FOR_EACH_HALF(pairs, h) {
    all.total[h] = both_lanes(all.total[h]);
    all.squares[h] = both_lanes(all.squares[h]);
  }
  all.cross = both_lanes(all.cross);
  return wasm_f64x2_extract_lane(correlation_in(&all, count), 0);
}

static void pairs_task(void *shared, size_t begin, size_t end, int worker) {
  const tl_pairwise *job = shared;
  for (size_t i = begin; i < end; i++) {
    for (size_t j = i; j < job->count; j++) {
      job->out[i * job->count + j] = job->out[j * job->count + i] =
          correlation_of(job->in + i * job->length, job->in + j * job->length, job->length);
    }
  }
}

void tl_correlate_pairs(tl_threads *threads, tl_pairwise *job) {
  size_t cost = TL_MIN(job->count * job->length, (size_t)1 << 24) * 4;
  tl_parallel_for(threads, job->count, 1, cost, pairs_task, job);
}
