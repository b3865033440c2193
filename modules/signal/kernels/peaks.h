/* Local maxima of a series, and their selection. Each step takes time in proportion to the series
 * or to the peaks, but for that by width, which walks across each peak. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Both ends are included. */
typedef struct tl_bounds {
  double least;
  double most;
} tl_bounds;

typedef struct tl_peaks {
  const double *x;
  size_t length;
  int32_t *indices; /* rising; with room for length / 2 + 2 */
  size_t count;
} tl_peaks;

/* Finds the samples, or the middles of the plateaus, that are above both their neighbours. */
void tl_find_maxima(tl_peaks *peaks, tl_bounds height, tl_bounds plateau_size);
/* By the drop to each of the two neighbouring samples. */
void tl_select_by_threshold(tl_peaks *peaks, tl_bounds threshold);
/* From the highest down, each peak that remains removes those nearer than `distance`. Of two that
 * are equally high, the later counts as higher. */
void tl_select_by_distance(tl_peaks *peaks, double distance);

/* A peak's prominence is its height above the higher of the lowest points between it and higher
 * ground on each side. `work` has room for 2 * (length / 2 + 2) values. */
void tl_measure_prominences(const tl_peaks *peaks, double *prominences, double *work);
/* The width is taken `depth` times the prominence below the peak; `depth` is at most 1. */
void tl_select_by_shape(tl_peaks *peaks, const double *prominences, tl_bounds prominence,
                        tl_bounds width, double depth);
