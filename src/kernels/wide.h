#pragma once

#include <stdint.h>

/* An element of 64 bits: `real` for the float dtypes, and else `integer`. */
typedef union tl_wide {
  double real;
  uint64_t integer;
} tl_wide;
