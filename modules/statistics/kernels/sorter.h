/* Sorts the places of 32-bit and 64-bit elements, stably, with NaN as the largest. */
#pragma once

#include "base/dtype.h"
#include "statistics/kernels/radix.h"

/* One sort. A key is an unsigned integer that is ordered as its element is. 64-bit elements are
 * sorted by the 32 highest bits in which their keys differ, and ties are settled afterwards. */
typedef struct tl_sorter {
  tl_dtype dtype;
  bool descending;
  tl_keyed *items, *spare;
  uint32_t least, most;
  uint64_t *wide_keys; /* by place, less the least of them */
  int dropped_bits;
} tl_sorter;

/* Sets the first `count` items, and may write up to three more. */
void tl_make_keys(tl_sorter *sort, const void *in, size_t count);
/* Only the first `kept` of the result have to be in order. */
const tl_keyed *tl_sort_items(const tl_sorter *sort, size_t count, size_t kept);
