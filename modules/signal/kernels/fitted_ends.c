#include "signal/kernels/fitted_ends.h"

#include "signal/kernels/samples.h"

/* Fits the samples from `start`, and writes the outputs that stand at samples [begin, end). */
static void fit_end(const tl_fitted_ends *ends, size_t start, size_t begin, size_t end) {
  const tl_fir *fir = ends->fir;
  size_t inner = fir->shape.inner;
  begin = TL_MAX(begin, ends->skipped);
  end = TL_MIN(end, ends->skipped + fir->produced);
  if (begin >= end) return;
  for (size_t series = 0; series < fir->shape.outer * inner; series++) {
    size_t outer = series / inner, i = series % inner;
    size_t first = (outer * fir->shape.length + start) * inner + i;
    for (size_t term = 0; term < ends->terms; term++) {
      const double *weights = ends->analysis + term * fir->taps;
      double sum = 0;
      for (size_t k = 0; k < fir->taps; k++) {
        sum += weights[k] * tl_load_real(fir->wide, fir->in, first + k * inner);
      }
      ends->fit[term] = sum;
    }
    for (size_t at = begin; at < end; at++) {
      const double *weights = ends->synthesis + (at - start) * ends->terms;
      double sum = 0;
      for (size_t term = 0; term < ends->terms; term++) sum += weights[term] * ends->fit[term];
      tl_store_real(fir->wide, fir->out, (outer * fir->produced + at - ends->skipped) * inner + i,
                    sum);
    }
  }
}

void tl_fit_ends(const tl_fitted_ends *ends) {
  size_t length = ends->fir->shape.length, taps = ends->fir->taps;
  fit_end(ends, 0, 0, taps / 2);
  fit_end(ends, length - taps, length - taps / 2, length);
}
