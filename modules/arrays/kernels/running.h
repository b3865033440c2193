/* Walks along the middle axis of [outer, length, inner]. Each keeps a state for every series, which
 * `is_first` sets up, so it never matters how the frames are cut into calls. */
#pragma once

#include "kernels/reduction/reduce.h"

typedef struct tl_running {
  tl_around shape;
  tl_dtype dtype;
  bool is_first;
  const void *in;
  void *out;
  void *state;
} tl_running;

/* The largest or smallest value so far, of floats or of 32- or 64-bit integers. A NaN stays where
 * it is and counts for nothing. The state is one element a series. */
void tl_running_extreme(const tl_running *job, bool largest);

typedef struct tl_unwrapping {
  double latest;
  double correction;
} tl_unwrapping;

/* Adds to floats the multiples of `period` that bring each step of `discontinuity` or more within
 * half a period. The state is a tl_unwrapping a series. */
void tl_unwrap(const tl_running *job, double period, double discontinuity);
