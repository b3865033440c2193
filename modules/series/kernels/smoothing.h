/* Recurrences that pass over gaps: exponential weighting, and filling. */
#pragma once

#include "series/kernels/walk.h"

typedef enum tl_smoothing_kind {
  TL_FILL_FORWARD,
  TL_FILL_BACKWARD,
  TL_FILL_LINEAR,
  TL_EWM_MEAN,
  TL_EWM_VARIANCE,
  TL_EWM_STD,
  TL_EWM_COV,
  TL_EWM_CORR,
} tl_smoothing_kind;

typedef struct tl_smoothing {
  tl_walk walk;
  tl_smoothing_kind kind;
  double alpha;
} tl_smoothing;

/* Sets what the kernel of a walk sets. */
void tl_choose_smoothing(tl_smoothing *job);
