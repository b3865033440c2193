/* How 8-bit values are held: in tensors, and in the 32-bit lanes that dot products sum. */
#pragma once

#include "base/dtype.h"
#include "kernels/lane_kind.h"

/* The stored values that a result may take, and the one that stands for 0. */
typedef struct tl_byte_range {
  tl_dtype dtype; /* int8 or uint8 */
  int zero_point, least, most;
} tl_byte_range;

/* XOR with this maps the order of the dtype onto that of uint8. */
static inline int tl_sign_flip(tl_dtype dtype) { return dtype == TL_INT8 ? 0x80 : 0; }

/* The densest kind that this engine multiplies exactly. */
tl_lane_kind tl_best_lane_kind(void);

static inline size_t tl_lane_length(tl_lane_kind kind) { return kind == TL_WORD_PAIRS ? 2 : 4; }

/* A byte goes into a quad as `byte ^ flip`, and into a pair as `(byte ^ flip) - zero`. */
typedef struct tl_encoding {
  uint8_t flip;
  uint8_t zero; /* the zero point, flipped */
} tl_encoding;

static inline tl_encoding tl_encoding_of(tl_dtype dtype, int zero_point, bool as_signed) {
  int flip = tl_sign_flip(dtype) ^ (as_signed ? 0x80 : 0);
  return (tl_encoding){(uint8_t)flip, (uint8_t)(zero_point ^ flip)};
}
