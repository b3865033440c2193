/* Softmax and its logarithm over adjacent rows. */
#pragma once

#include "kernels/statistics/reduce.h"

typedef struct tl_softmax_job {
  tl_dtype dtype; /* float32 or float64 */
  bool logarithms;
  size_t rows;
  size_t length;
  const void *in;
  void *out;
  char *workspace; /* tl_softmax_workspace bytes for each worker */
} tl_softmax_job;

uint64_t tl_softmax_workspace(const tl_softmax_job *job);
void tl_softmax(tl_threads *threads, tl_softmax_job *job);

/* The loops, for each precision. The first sets out = exp(in - shifts[row]), and may write a vector
 * past the end. */
void tl_shifted_exp32(void *out, const void *in, const void *shifts, size_t rows, size_t length);
void tl_shifted_exp64(void *out, const void *in, const void *shifts, size_t rows, size_t length);
/* out = in / terms[row], or with `shifts`, in - shifts[row] - terms[row]. */
void tl_normalise32(void *out, const void *in, const void *shifts, const double *terms, size_t rows,
                    size_t length);
void tl_normalise64(void *out, const void *in, const void *shifts, const double *terms, size_t rows,
                    size_t length);
