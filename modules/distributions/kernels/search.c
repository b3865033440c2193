#include "distributions/kernels/search.h"

#include <math.h>
#include <string.h>

#include "base/env.h"
#include "kernels/simd.h"
#include "kernels/wide.h"

/* How many searches advance together, a level at a time. With no branch on the data, their lookups
 * overlap in the CPU. */
enum { BATCH = 64 };

TL_NOINLINE void tl_bounds(uint32_t *out, tl_dtype dtype, const void *sorted, size_t length,
                           const void *values, size_t count, bool upper) {
  uint64_t sign = (uint64_t)(dtype == TL_INT64) << 63;
  memset(out, 0, count * sizeof *out);
  for (size_t at = 0; at < count; at += BATCH) {
    for (size_t left = length + 1, half; left > 1; left -= half) {
      half = left / 2;
      for (size_t i = at, end = TL_MIN(at + BATCH, count); i < end; i++) {
        const tl_wide *probe = (const tl_wide *)sorted + out[i] + half - 1;
        const tl_wide *value = (const tl_wide *)values + i;
        const tl_wide *low = upper ? value : probe, *high = upper ? probe : value;
        bool below = dtype == TL_FLOAT64 ? low->real < high->real
                                         : (low->integer ^ sign) < (high->integer ^ sign);
        out[i] += (uint32_t)half & (0U - (below != upper));
      }
    }
  }
}

void tl_bins_between_edges(int32_t *ids, const double *edges, size_t bins, const double *values,
                           size_t count) {
  double low = edges[0], high = edges[bins], scale = (double)bins / (high - low);
  /* The guess, right for equal bins, is rounded by an addition, at a third of a cast's cost. */
  double centre = low + 0.5 / scale;
  for (size_t i = 0; i < count; i++) {
    double x = values[i];
    uint32_t bin = (uint32_t)(tl_wide){(x - centre) * scale + 0x1.8p52}.integer;
    if (bin >= bins ||
        wasm_i64x2_bitmask(wasm_f64x2_le(wasm_v128_load(edges + bin), wasm_f64x2_splat(x))) != 1) {
      uint32_t found = UINT32_MAX;
      if (x >= low && x <= high)
        tl_bounds(&found, TL_FLOAT64, edges + 1, bins - 1, values + i, 1, true);
      bin = found;
    }
    ids[i] = (int32_t)bin;
  }
}

bool tl_bins_in_steps(int32_t *ids, double low, double step, size_t bins, const double *values,
                      size_t count) {
  double last = (double)(bins - 1);
  for (size_t i = 0; i < count; i++) {
    if (isnan(values[i])) return false;
    double position = (values[i] - low) / step;
    ids[i] = position > 0 ? (int32_t)TL_MIN(position, last) : 0;
  }
  return true;
}

void tl_count_bins(int64_t *counts, const int32_t *rows, const int32_t *columns, size_t width,
                   size_t count) {
  for (size_t i = 0; !columns && i < count; i++) {
    if (rows[i] >= 0) counts[rows[i]]++;
  }
  for (size_t i = 0; columns && i < count; i++) {
    if ((rows[i] | columns[i]) >= 0) counts[(size_t)rows[i] * width + (size_t)columns[i]]++;
  }
}

size_t tl_first_disorder(const double *values, size_t count) {
  size_t i = 0;
  for (double last = -INFINITY; i < count && values[i] >= last; i++) last = values[i];
  return i;
}
