/* Replaces a filter's outputs within half a kernel of an end by a fit to the samples there. */
#pragma once

#include "signal/kernels/fir.h"

typedef struct tl_fitted_ends {
  const tl_fir *fir; /* with at least `taps` samples */
  size_t skipped;    /* the sample that output 0 stands at */
  size_t terms;
  const double *analysis;  /* [terms, taps]: from samples to the fit's coefficients */
  const double *synthesis; /* [taps, terms]: from those to an output at each sample */
  double *fit;             /* room for `terms` */
} tl_fitted_ends;

void tl_fit_ends(const tl_fitted_ends *ends);
