#include "signal/kernels/peaks.h"

#include <math.h>
#include <stdbool.h>

#include "kernels/simd.h"

static bool is_within(tl_bounds bounds, double value) {
  return !(value < bounds.least || value > bounds.most);
}

/* Lists the samples of a fitting height that are above the last and not below the next. Noise has a
 * peak at every third sample, so this does not branch on them. */
static size_t list_rises(const tl_peaks *peaks, tl_bounds height) {
  const double *x = peaks->x;
  int32_t *indices = peaks->indices;
  v128_t least = wasm_f64x2_splat(height.least), most = wasm_f64x2_splat(height.most);
  size_t count = 0, length = peaks->length;
  for (size_t i = 1; i + 1 < length; i += 2) {
    v128_t here = wasm_v128_load(x + i);
    v128_t top = wasm_v128_and(wasm_f64x2_lt(wasm_v128_load(x + i - 1), here),
                               wasm_f64x2_ge(here, wasm_v128_load(x + i + 1)));
    v128_t fits = wasm_v128_and(wasm_f64x2_ge(here, least), wasm_f64x2_le(here, most));
    /* Of two neighbours, only one can be such a sample. */
    uint32_t found = wasm_i64x2_bitmask(wasm_v128_and(top, fits));
    indices[count] = (int32_t)(i + (found >> 1));
    count += found != 0;
  }
  return count - (count && (size_t)indices[count - 1] + 1 == length);
}

void tl_find_maxima(tl_peaks *peaks, tl_bounds height, tl_bounds plateau_size) {
  const double *x = peaks->x;
  int32_t *indices = peaks->indices;
  size_t rises = list_rises(peaks, height), count = 0, last = peaks->length - 1;
  bool takes_points = is_within(plateau_size, 1);
  for (size_t k = 0; k < rises; k++) {
    size_t first = (size_t)indices[k], after = first + 1;
    if (x[after] < x[first]) {
      indices[count] = (int32_t)first;
      count += takes_points;
      continue;
    }
    while (after < last && x[after] == x[first]) after++;
    indices[count] = (int32_t)((first + after - 1) / 2);
    count += x[after] < x[first] && is_within(plateau_size, (double)(after - first));
  }
  peaks->count = count;
}

void tl_select_by_threshold(tl_peaks *peaks, tl_bounds threshold) {
  size_t count = 0;
  for (size_t k = 0; k < peaks->count; k++) {
    const double *top = peaks->x + peaks->indices[k];
    peaks->indices[count] = peaks->indices[k];
    count += is_within(threshold, *top - top[-1]) && is_within(threshold, *top - top[1]);
  }
  peaks->count = count;
}

/* A climb is a run of ever higher peaks, each near the last. Its top stays, and so, going down,
 * does each that is far enough from the last to stay. Gives the new end of the list. */
static size_t thin_climb(int32_t *indices, size_t begin, size_t end, double distance) {
  size_t kept = end - 1;
  for (size_t k = kept; k-- > begin;) {
    if (indices[kept] - indices[k] >= distance) indices[--kept] = indices[k];
  }
  while (kept < end) indices[begin++] = indices[kept++];
  return begin;
}

/* A peak that is below the climb so far is near a higher one that stays, before it or after. */
void tl_select_by_distance(tl_peaks *peaks, double distance) {
  int32_t *indices = peaks->indices;
  if (!peaks->count) return;
  size_t climb = 0, end = 1;
  for (size_t k = 1; k < peaks->count; k++) {
    int32_t peak = indices[k], top = indices[end - 1];
    if (peak - top >= distance) {
      climb = end = thin_climb(indices, climb, end, distance);
    } else if (peaks->x[peak] < peaks->x[top]) {
      continue;
    }
    indices[end++] = peak;
  }
  peaks->count = thin_climb(indices, climb, end, distance);
}

/* Ground that is higher than all since, and the lowest point between it and the next such. */
typedef struct summit {
  double height;
  double valley;
} summit;

/* Walks from one end, and lowers each prominence to the peak's height above its valley on that
 * side. The stack gets a summit wherever the ground starts to fall. NaN is a wall, as an end is. */
static void measure_side(const tl_peaks *peaks, double *prominences, summit *stack,
                         ptrdiff_t step) {
  const double *x = peaks->x;
  ptrdiff_t i = step > 0 ? 0 : (ptrdiff_t)peaks->length - 1;
  ptrdiff_t k = step > 0 ? 0 : (ptrdiff_t)peaks->count - 1;
  size_t depth = 0;
  double valley = INFINITY;
  for (size_t left = peaks->count; left; i += step) {
    double here = x[i];
    if (isnan(here)) {
      depth = 0;
      valley = INFINITY;
      continue;
    }
    valley = here < valley ? here : valley;
    bool is_peak = i == peaks->indices[k];
    if (!is_peak && !(x[i + step] < here && here > valley)) continue;
    for (; depth && stack[depth - 1].height <= here; depth--) {
      valley = stack[depth - 1].valley < valley ? stack[depth - 1].valley : valley;
    }
    if (is_peak) {
      if (step > 0 || here - valley < prominences[k]) prominences[k] = here - valley;
      k += step;
      left--;
    }
    stack[depth++] = (summit){here, valley};
    valley = INFINITY;
  }
}

void tl_measure_prominences(const tl_peaks *peaks, double *prominences, double *work) {
  measure_side(peaks, prominences, (summit *)work, 1);
  measure_side(peaks, prominences, (summit *)work, -1);
}

/* Where the series, as straight lines, comes down to `level` on one side of a peak. */
static double crossing(const tl_peaks *peaks, ptrdiff_t peak, ptrdiff_t step, double level) {
  const double *x = peaks->x;
  ptrdiff_t i = peak, end = step > 0 ? (ptrdiff_t)peaks->length - 1 : 0;
  while (i != end && x[i] > level && x[i + step] <= x[peak]) i += step;
  double overshoot = x[i] < level ? (level - x[i]) / (x[i - step] - x[i]) : 0;
  return (double)i - (double)step * overshoot;
}

void tl_select_by_shape(tl_peaks *peaks, const double *prominences, tl_bounds prominence,
                        tl_bounds width, double depth) {
  bool measures_width = width.least > 0 || width.most < INFINITY;
  size_t count = 0;
  for (size_t k = 0; k < peaks->count; k++) {
    int32_t peak = peaks->indices[count] = peaks->indices[k];
    bool stays = is_within(prominence, prominences[k]);
    if (stays && measures_width) {
      double level = peaks->x[peak] - prominences[k] * depth;
      stays = is_within(width, crossing(peaks, peak, 1, level) - crossing(peaks, peak, -1, level));
    }
    count += stays;
  }
  peaks->count = count;
}
