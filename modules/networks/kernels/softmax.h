/* Softmax and its logarithm over adjacent rows. */
#pragma once

#include "kernels/reduction/reduce.h"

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
