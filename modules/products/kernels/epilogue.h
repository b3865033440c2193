/* What a fused op does to float32 sums while they are in registers or in the first-level cache:
 * a bias, then a residual, then an activation or a curve. */
#pragma once

#include "kernels/elementwise/elementwise_op.h"

typedef enum tl_activation {
  TL_LINEAR,
  TL_CLAMP, /* to [0, limit] */
  TL_LEAK,  /* negative values times their column's slope, or with no slopes `limit` */
} tl_activation;

/* A hard swish is x * Relu6(x + 3) / 6. Each way to write it rounds differently. */
typedef enum tl_sixth_by { TL_NO_SWISH, TL_BY_MULTIPLYING, TL_BY_DIVIDING } tl_sixth_by;
typedef enum tl_sixth_of { TL_SIXTH_OF_PRODUCT, TL_SIXTH_OF_INPUT, TL_SIXTH_OF_GATE } tl_sixth_of;
typedef struct tl_hard_swish {
  uint8_t by; /* a tl_sixth_by */
  uint8_t of; /* a tl_sixth_of */
} tl_hard_swish;

/* All zeros does nothing. */
typedef struct tl_epilogue {
  const float *bias;     /* one a column, or NULL */
  const float *residual; /* laid out as the output, or NULL */
  tl_activation activation;
  float limit;
  const float *slopes;
  tl_primitive curve;  /* any primitive of one operand */
  tl_hard_swish swish; /* a curve too */
} tl_epilogue;

static inline bool tl_has_curve(const tl_epilogue *epilogue) {
  return epilogue->curve || epilogue->swish.by;
}

/* The epilogue of the part of the output that starts `offset` elements in, at `column`. */
tl_epilogue tl_epilogue_at(const tl_epilogue *whole, size_t offset, size_t column);

/* Applies all of it, in place, to rows that are `step` elements apart. */
void tl_finish(const tl_epilogue *epilogue, float *out, size_t rows, size_t columns, size_t step);
/* Applies only the curve, which no tile does in its registers. */
void tl_apply_curve(const tl_epilogue *epilogue, float *out, size_t rows, size_t columns,
                    size_t step);
