/* What the integer ops share. */
#pragma once

#include <math.h>

#include "ops/rules.h"
#include "quantized/kernels/encoding.h"

enum { TL_BYTES = TL_SET(TL_INT8) | TL_SET(TL_UINT8) };

/* Bounds of the output, in the units that it is stored in. */
#define TL_CLAMP_ATTRS                                                                             \
  {"min", TL_ATTR_FLOAT, .optional = true, .number = -INFINITY}, {                                 \
    "max", TL_ATTR_FLOAT, .optional = true, .number = INFINITY                                     \
  }

/* The first element of an integer tensor. */
static inline int tl_zero_point_in(const tl_tensor *tensor) {
  return (int)tl_load_integer(tensor->dtype, tensor->data, 0);
}

/* Of an 8-bit output, from its zero point and its two TL_CLAMP_ATTRS. */
tl_byte_range tl_output_range(const tl_tensor *zero_point, const tl_attr *clamp);
/* Rejects an input that has neither one value, nor a vector of `count`. */
tl_code tl_require_one_or(const tl_call *call, int input, tl_dim count);
/* The elements of such an input, `count` of them. NULL when out of memory. */
const void *tl_spread(const tl_call *call, int input, size_t count);
