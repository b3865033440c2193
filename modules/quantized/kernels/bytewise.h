/* Elementwise work from 8 bits to 8 bits. `out` may be an operand. */
#pragma once

#include "quantized/kernels/encoding.h"

void tl_look_up_bytes(uint8_t *out, const uint8_t *in, size_t count, const uint8_t table[256]);

/* With a and b less their zero points: a * scales[0] + b * scales[1], or a * b * scales[0]. */
typedef struct tl_byte_arithmetic {
  bool multiplies;
  tl_encoding operands[2];
  float scales[2];
  tl_byte_range output;
} tl_byte_arithmetic;

void tl_combine_bytes(const tl_byte_arithmetic *how, uint8_t *out, const uint8_t *a,
                      const uint8_t *b, size_t count);
