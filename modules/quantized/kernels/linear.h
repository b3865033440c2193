/* Between floats and the integers that stand for them: real = (stored - zero point) * scale. */
#pragma once

#include "base/dtype.h"

/* The parameters of a run of elements. */
typedef struct tl_linear {
  const float *scales, *zero_points;
  size_t moves; /* 1 where each element has its own, and 0 where they share the first */
} tl_linear;

/* Ties go to even, and what the dtype cannot hold saturates. */
void tl_quantize_run(void *out, tl_dtype dtype, const float *in, size_t count, tl_linear linear);
void tl_dequantize_run(float *out, const void *in, tl_dtype dtype, size_t count, tl_linear linear);

typedef struct tl_linear_range {
  float scale;
  int zero_point;
} tl_linear_range;

/* Widens `bounds`, the least and the greatest, to hold the values. It skips NaN. */
void tl_widen_bounds(float bounds[2], const float *values, size_t count);
/* What spreads bounds that hold 0 over uint8. */
tl_linear_range tl_range_over(const float bounds[2]);
