#include "series/kernels/buckets.h"

#include <math.h>
#include <string.h>

#include "kernels/simd.h"
#include "statistics/kernels/scatter.h"

/* Each column walks this many rows at most, so that the next finds them in the cache. */
enum { LONGEST_RUN = 128 };

void tl_number_buckets(int32_t *ids, const double *times, size_t count, double interval,
                       double first) {
  v128_t divisor = wasm_f64x2_splat(interval), origin = wasm_f64x2_splat(first);
  for (size_t i = 0; i < count; i += 2) {
    v128_t bucket = wasm_f64x2_floor(wasm_f64x2_div(wasm_v128_load(times + i), divisor));
    /* Adding 2^52 leaves a small whole number in the low 32 bits. */
    bucket = wasm_f64x2_add(wasm_f64x2_sub(bucket, origin), wasm_f64x2_splat(0x1p52));
    bucket = wasm_v128_or(bucket, wasm_f64x2_ne(bucket, bucket)); /* NaN gives -1 */
    wasm_v128_store32_lane(ids + i, bucket, 0);
    if (i + 1 < count) wasm_v128_store32_lane(ids + i + 1, bucket, 2);
  }
}

static uint32_t take_run(double *summary, tl_summary how, const double *in, size_t rows,
                         size_t stride) {
  double held = *summary, sign = how == TL_SUMMARY_MIN ? -1 : 1;
  uint32_t count = 0;
  for (; rows; rows--, in += stride) {
    double x = *in;
    if (isnan(x)) continue;
    count++;
    if (how <= TL_SUMMARY_MEAN) {
      held += x;
    } else if (how == TL_SUMMARY_LAST || !(sign * x <= sign * held)) {
      held = x;
    }
  }
  *summary = held;
  return count;
}

void tl_summarise(double *out, uint32_t *counts, size_t buckets, tl_summary how, const double *in,
                  const int32_t *ids, size_t rows, size_t inner) {
  size_t size = buckets * inner;
  /* Bytes of all ones make NaN. */
  memset(out, how <= TL_SUMMARY_MEAN ? 0 : 0xff, size * sizeof *out);
  for (size_t r = 0, run; r < rows; r += run) {
    run = tl_run_length(ids + r, TL_MIN(rows - r, (size_t)LONGEST_RUN));
    if (ids[r] < 0) continue;
    size_t at = (size_t)ids[r] * inner;
    for (size_t j = 0; j < inner; j++) {
      counts[at + j] += take_run(out + at + j, how, in + r * inner + j, run, inner);
    }
  }
  for (size_t i = 0; how == TL_SUMMARY_COUNT && i < size; i++) out[i] = counts[i];
  for (size_t i = 0; how == TL_SUMMARY_MEAN && i < size; i++) out[i] /= counts[i];
}
