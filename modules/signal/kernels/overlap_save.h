/* A filter at one rate by FFT, a block of outputs at a time, in float64.
 *
 * A transform spreads its rounding over the whole block, where a direct sum's is in proportion to
 * its own terms. So each output is held against the block's error bound, and those that it could
 * swamp are worked out again. Zeros then give zero, whole numbers are exact, and a NaN or an
 * outlier stays in its windows. */
#pragma once

#include "signal/kernels/fft/fft.h"
#include "signal/kernels/fir.h"

typedef struct tl_overlap_save {
  const tl_fir *fir;

  /* Set by tl_plan_overlap_save. */
  tl_fft fft;
  size_t block;       /* outputs from one transform */
  double nanoseconds; /* an estimate, for the whole job */
  uint64_t row_bytes; /* of a block, or its spectrum */
  uint64_t shared_bytes;
  uint64_t worker_bytes;

  /* Room of those sizes, from the caller. */
  char *shared;
  char *work;

  double norm; /* of the weights */
  bool whole;  /* every weight is a whole number */
} tl_overlap_save;

/* Picks the quickest length of transform. */
void tl_plan_overlap_save(tl_overlap_save *plan);
void tl_run_overlap_save(tl_threads *threads, tl_overlap_save *plan);
/* An estimate for the direct sum of the same filter. */
double tl_direct_nanoseconds(const tl_fir *fir);
