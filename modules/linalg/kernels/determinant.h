/* Determinants, from the pivots of an LU factorization. */
#pragma once

#include "linalg/kernels/scalar.h"

/* A product within this factor of 1 has all its digits. */
#define SAFE_PRODUCT (SAFE_SIZE * SAFE_SIZE * SAFE_SIZE)

/* Writes the product of `n` pivots that are `step` apart, and of `sign`; or with `logarithm`, its
 * sign and the logarithm of its modulus. No partial product overflows or vanishes. */
static void write_determinant(scalar *out, scalar *logarithm, const scalar *pivots, size_t step,
                              size_t n, scalar sign) {
  real size = 1;
  int exponent = 0, negatives = 0;
  for (size_t i = 0; i < n; i++) {
    real own = modulus(pivots[i * step]);
    negatives += PARTS == 1 && real_part(pivots[i * step]) < 0;
    if (PARTS > 1 && own) sign *= pivots[i * step] / own;
    real product = size * own;
    if (!(product > 1 / SAFE_PRODUCT && product < SAFE_PRODUCT) && isfinite(size) &&
        isfinite(own)) {
      int first, second;
      product = (real)(frexp(size, &first) * frexp(own, &second));
      exponent += first + second;
    }
    size = product;
  }
  if (negatives % 2) sign = -sign;
  if (logarithm) {
    *out = size > 0 ? sign / modulus(sign) : size;
    *logarithm = (real)(log(size) + exponent * LOG_OF_2);
  } else {
    *out = size ? sign * (real)(exponent ? ldexp(size, exponent) : size) : 0;
  }
}
