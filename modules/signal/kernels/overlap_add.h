/* Joins windowed frames into a signal: the least-squares inverse of cutting and windowing. */
#pragma once

#include "base/parallel.h"

/* Sample i of frame f belongs to output f * step + i - skipped. An output is the sum of its samples
 * times the window, over the sum of the window's squares; or zero, where no window covers it. */
typedef struct tl_overlap_add {
  bool wide; /* float64, not float32 */
  size_t signals;
  size_t frames;
  size_t length; /* of a frame */
  size_t step;
  size_t produced;
  int64_t skipped;
  const char *in;
  const double *window;
  char *out;
  double least_cover; /* set by tl_run_overlap_add */
} tl_overlap_add;

void tl_run_overlap_add(tl_threads *threads, tl_overlap_add *job);
