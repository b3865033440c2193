/* A stable sort by comparison: for strings, and for short lists of numbers. */
#pragma once

#include "base/dtype.h"

typedef struct tl_ranked {
  uint64_t key; /* ordered as the element is; of a string, its first bytes */
  size_t place;
} tl_ranked;

/* The bits of a float64 as an unsigned integer of the same order, and back. */
static inline uint64_t tl_key_of_float(uint64_t bits) {
  return bits ^ ((uint64_t)((int64_t)bits >> 63) | (uint64_t)1 << 63);
}
static inline uint64_t tl_float_of_key(uint64_t key) {
  return key ^ ((uint64_t)((int64_t)~key >> 63) | (uint64_t)1 << 63);
}

/* The places of strings, or of 64-bit reals other than NaN, in order. The result lies in `room`,
 * which has twice `count` entries. */
const tl_ranked *tl_merge_sort(tl_ranked *room, tl_dtype dtype, const void *elements, size_t count,
                               bool descending);
