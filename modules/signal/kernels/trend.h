/* Removes the mean or the least-squares line of each series along the middle axis of an array. */
#pragma once

#include "kernels/reduction/reduce.h"

typedef struct tl_trend {
  bool wide; /* float64, not float32 */
  bool linear;
  tl_around shape;
  const char *in;
  char *out;
  char *work; /* tl_trend_worker_bytes for each worker */
} tl_trend;

uint64_t tl_trend_worker_bytes(const tl_trend *trend);
void tl_remove_trend(tl_threads *threads, tl_trend *trend);
