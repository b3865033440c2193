/* The exact remainder of a division, as C's fmod gives it. */
#pragma once

#include <math.h>

#include "kernels/elementwise/real.h"

/* A quotient below this times either half of a divisor is exact. */
#define SHORT_QUOTIENT BY_PRECISION(0x1p11, 0x1p24)
/* Below this, a divisor times two short quotients does not overflow. */
#define HUGE_DIVISOR BY_PRECISION(0x1p100, 0x1p960)

/* For magnitudes, whose rounded quotient is short. It may be one too large. */
TL_INLINE reals take_multiple(reals size, reals divisor, reals quotient) {
  reals whole = truncated(quotient);
  reals high = leading_bits(divisor, BY_PRECISION(12, 26));
  reals rest = size - whole * high - whole * (divisor - high);
  return rest + ZERO_UNLESS(rest < 0, divisor);
}

TL_INLINE bool is_ordinary(reals quotient, reals divisor) {
  return !ANY(~(BITS(quotient < SPLAT(SHORT_QUOTIENT)) & BITS(divisor < SPLAT(HUGE_DIVISOR))));
}

/* Gives a size with the same remainder and a short quotient. Times in milliseconds need this. */
static TL_NOINLINE reals shorten(reals size, reals divisor) {
  reals multiple = divisor * SPLAT(SHORT_QUOTIENT / 2);
  if (is_ordinary(size / multiple, multiple)) return take_multiple(size, multiple, size / multiple);
  for (int lane = 0; lane < REAL_LANES; lane++) size[lane] = (real)fmod(size[lane], divisor[lane]);
  return size;
}

/* With `floors` it has the sign of `b`, and otherwise that of `a`. */
TL_INLINE reals remainder_of(reals a, reals b, bool floors) {
  reals size = magnitude(a), divisor = magnitude(b);
  reals quotient = size / divisor;
  if (!is_ordinary(quotient, divisor)) {
    size = shorten(size, divisor);
    /* What is already below an infinite divisor must stay as it is. */
    divisor = ZERO_UNLESS(size >= divisor, divisor);
    quotient = ZERO_UNLESS(divisor > 0, size / divisor);
  }
  reals rest = times_sign(take_multiple(size, divisor, quotient), a);
  return floors ? WHERE(times_sign(rest, b) < 0, rest + b, rest) : rest;
}
