/* A filter at one rate by FFT, a block of outputs at a time, in float64. */
#pragma once

#include "signal/kernels/fir.h"
#include "signal/kernels/guarded_fft.h"

typedef struct tl_overlap_save {
  const tl_fir *fir;

  /* Set by tl_plan_overlap_save. */
  tl_guarded_fft sums; /* the caller gives it its shared room */
  size_t block;        /* outputs from one transform; 0 if none is long enough */
  double nanoseconds;  /* an estimate, for the whole job */

  char *work; /* tl_guarded_work_bytes for each worker */
} tl_overlap_save;

/* Picks the quickest length of transform. */
void tl_plan_overlap_save(tl_overlap_save *plan);
void tl_run_overlap_save(tl_threads *threads, tl_overlap_save *plan);
/* An estimate for the direct sum of the same filter. */
double tl_direct_nanoseconds(const tl_fir *fir);
