#include "signal/kernels/overlap_add.h"

#include <string.h>

#include "kernels/tile_helpers.h"
#include "signal/kernels/samples.h"

enum { BLOCK = 512 };

/* No fused multiply-add, so that a last odd sample rounds as the others do. */
TL_INLINE void add_frame(bool wide, double *sums, double *covers, const char *frame,
                         const double *window, size_t count) {
  size_t i = 0;
  for (; i + 2 <= count; i += 2) {
    v128_t weight = wasm_v128_load(window + i);
    v128_t term = wasm_f64x2_mul(weight, load_pair(wide, frame, i));
    wasm_v128_store(sums + i, wasm_f64x2_add(wasm_v128_load(sums + i), term));
    wasm_v128_store(covers + i,
                    wasm_f64x2_add(wasm_v128_load(covers + i), wasm_f64x2_mul(weight, weight)));
  }
  if (i == count) return;
  sums[i] += window[i] * tl_load_real(wide, frame, i);
  covers[i] += window[i] * window[i];
}

TL_INLINE void join_block(bool wide, const tl_overlap_add *job, size_t signal, size_t first) {
  size_t count = TL_MIN(BLOCK, job->produced - first), width = sample_bytes(wide);
  int64_t start = (int64_t)first + job->skipped, end = start + (int64_t)count;
  int64_t step = (int64_t)job->step, length = (int64_t)job->length;
  double sums[BLOCK], covers[BLOCK];
  memset(sums, 0, (count + count % 2) * sizeof *sums);
  memset(covers, 0, (count + count % 2) * sizeof *covers);
  int64_t frame = TL_MAX(quotient_up(start - length + 1, step), 0);
  for (; frame < (int64_t)job->frames && frame * step < end; frame++) {
    int64_t from = TL_MAX(frame * step, start), to = TL_MIN(frame * step + length, end);
    size_t within = (size_t)(from - frame * step), at = (size_t)(from - start);
    size_t sample = (signal * job->frames + (size_t)frame) * job->length + within;
    add_frame(wide, sums + at, covers + at, job->in + sample * width, job->window + within,
              (size_t)(to - from));
  }
  char *out = job->out + (signal * job->produced + first) * width;
  v128_t least = wasm_f64x2_splat(job->least_cover);
  for (size_t i = 0; i < count; i += 2) {
    v128_t cover = wasm_v128_load(covers + i);
    v128_t pair = wasm_v128_andnot(wasm_f64x2_div(wasm_v128_load(sums + i), cover),
                                   wasm_f64x2_le(cover, least));
    if (i + 1 < count) {
      store_pair(wide, out, i, pair);
    } else {
      tl_store_real(wide, out, i, wasm_f64x2_extract_lane(pair, 0));
    }
  }
}

static void join_blocks(void *data, size_t begin, size_t end, int worker) {
  const tl_overlap_add *job = data;
  size_t blocks = divide_up(job->produced, BLOCK);
  for (size_t item = begin; item < end; item++) {
    if (job->wide) {
      join_block(true, job, item / blocks, item % blocks * BLOCK);
    } else {
      join_block(false, job, item / blocks, item % blocks * BLOCK);
    }
  }
}

void tl_run_overlap_add(tl_threads *threads, tl_overlap_add *job) {
  /* Under a weight that is a rounding error of the largest, a frame holds nothing but noise. */
  v128_t largest = wasm_f64x2_const_splat(0);
  for (size_t i = 0; i < job->length; i += 2) {
    const double *pair = job->window + i;
    v128_t weights = i + 1 < job->length ? wasm_v128_load(pair) : wasm_v128_load64_zero(pair);
    largest = wasm_f64x2_pmax(largest, wasm_f64x2_abs(weights));
  }
  double peak = TL_MAX(wasm_f64x2_extract_lane(largest, 0), wasm_f64x2_extract_lane(largest, 1));
  double noise = peak * (job->wide ? 0x1p-50 : 0x1p-23);
  job->least_cover = noise * noise;
  size_t overlap = TL_MIN(divide_up(job->length, job->step), (size_t)1 << 16);
  tl_parallel_for(threads, job->signals * divide_up(job->produced, BLOCK), 1,
                  BLOCK * (8 + 4 * overlap), join_blocks, job);
}
