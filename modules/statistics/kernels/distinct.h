/* Numbers the distinct values of an array in the order that they first appear. */
#pragma once

#include "base/dtype.h"

typedef struct tl_distinct {
  const uint64_t *keys; /* integers, the bits of float64s, or hashes */
  size_t count;
  bool floats;    /* then the two zeros are one value */
  bool equal_nan; /* every NaN is one value too, and not each its own */
  /* For hashes: whether the elements at two places are equal. */
  bool (*same)(const void *elements, size_t a, size_t b);
  const void *elements;
  uint32_t *table; /* room for tl_distinct_slots */

  uint32_t *numbers; /* gets the number of each element's value */
  uint32_t *firsts;  /* gets the first place of each value */
} tl_distinct;

static inline uint64_t tl_distinct_slots(size_t count) { return 4 * (uint64_t)count + 2; }

/* Returns how many values there are. */
size_t tl_number_distinct(const tl_distinct *job);
