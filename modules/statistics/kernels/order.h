/* Sorts and top-k of adjacent rows. Equal elements keep their order, the two zeros are
 * equal, and NaN is above everything. */
#pragma once

#include "kernels/reduction/reduce.h"

typedef struct tl_ordering {
  tl_dtype dtype; /* any real of 32 or 64 bits */
  bool descending;
  size_t rows;
  size_t length;
  const void *in;
  char *workspace; /* tl_ordering_workspace bytes for each worker */

  /* The first `kept` of each row, as [rows, kept] values or places; if descending, both. */
  size_t kept;
  void *values;
  uint32_t *places;
} tl_ordering;

uint64_t tl_ordering_workspace(const tl_ordering *job);

void tl_order(tl_threads *threads, tl_ordering *job);
