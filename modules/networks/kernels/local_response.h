/* Divides each value by (bias + alpha * s) ^ beta, where s sums the squares of the channels within
 * `radius` of its own. */
#pragma once

#include "base/dtype.h"
#include "base/parallel.h"

typedef struct tl_local_response {
  tl_dtype type; /* float32 or float64 */
  const char *in;
  char *out;
  size_t pixels, channels;
  size_t radius; /* below `channels` */
  double bias, alpha, beta;
  char *scratch;
} tl_local_response;

/* The scratch that each worker needs, a multiple of the cache line. */
uint64_t tl_local_response_scratch_bytes(const tl_local_response *job);
void tl_normalize_locally(tl_threads *threads, const tl_local_response *job);
