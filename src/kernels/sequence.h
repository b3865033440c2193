/* Evenly spaced numbers. */
#pragma once

#include "base/dtype.h"

/* A term of a sequence: `real` for the float dtypes, and else `integer`. */
typedef union tl_wide {
  double real;
  uint64_t integer;
} tl_wide;

/* Writes start + i * step, worked out in 64 bits. Integers wrap. */
void tl_sequence(tl_dtype dtype, void *out, size_t count, tl_wide start, tl_wide step);
