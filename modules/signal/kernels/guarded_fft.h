/* Sliding sums of float64 by FFT, with the accuracy of direct ones.
 *
 * A transform spreads its rounding over all of its outputs, where a direct sum's is in proportion
 * to its own terms. So each output is held against the transform's error bound, and those that it
 * could swamp are worked out again: directly if they are few, and else by smaller transforms, which
 * sooner or later leave out whatever swamped them. */
#pragma once

#include "signal/kernels/fft/fft.h"

/* results[j] = Σ weights[k] * samples[j + k], for a row of fft.length finite samples. */
typedef struct tl_guarded_fft {
  tl_fft fft;
  size_t taps;
  bool for_float32; /* the results will be rounded to that */
  char *shared;     /* tl_guarded_shared_bytes, with the weights at its start */

  /* Set by tl_guarded_prepare. */
  double norm; /* of the weights */
  bool whole;  /* every weight is a whole number */
} tl_guarded_fft;

/* The real transform of the least length from `least` on that is quick. */
tl_fft tl_quick_transform(size_t least);
/* Estimates, in nanoseconds: that transform, and a term of a direct float32 sum. */
double tl_transform_ns(size_t length);
#define TL_TERM_NS 0.045

uint64_t tl_guarded_shared_bytes(const tl_guarded_fft *job);
/* Of a worker's room, which has the samples at its start. */
uint64_t tl_guarded_work_bytes(const tl_guarded_fft *job);

void tl_guarded_prepare(tl_guarded_fft *job, char *work);
/* Gives `count` results, within `work`. Samples past the row count as zero, and a window may reach
 * as far past it as the row has zeros at its start. */
double *tl_guarded_sums(const tl_guarded_fft *job, char *work, size_t count);

double tl_dot_f64(const double *a, const double *b, size_t count);
