/* Hyperbolic functions and their inverses, for real.h's vectors. tanh is in exponential.h. */
#pragma once

#include "kernels/maps/exponential.h"

/* Beyond this, 1 is nothing beside a square. */
#define HUGE_ROOT BY_PRECISION(0x1p13, 0x1p28)

TL_INLINE reals half_exp(reals x) { return exp_anywhere(x, -1); }

TL_INLINE reals tl_sinh(reals x) {
  reals size = magnitude(x);
  reals growth = tl_expm1(size);
  reals result = (growth + growth / (growth + SPLAT(1))) * SPLAT(0.5);
  real_bits large = BITS(size > SPLAT(TAME_EXPONENT));
  return times_sign(ANY(large) ? WHERE(large, half_exp(size), result) : result, x);
}

TL_INLINE reals tl_cosh(reals x) {
  reals size = magnitude(x);
  reals growth = tl_expm1(size);
  reals result = madd(growth * SPLAT(0.5), growth / (growth + SPLAT(1)), SPLAT(1));
  real_bits large = BITS(size > SPLAT(TAME_EXPONENT));
  return ANY(large) ? WHERE(large, half_exp(size), result) : result;
}

/* log(1 + excess), or log(2 x) where x is too large to square. */
TL_INLINE reals log_of_sum(reals x, reals excess) {
  real_bits large = BITS(x > SPLAT(HUGE_ROOT));
  return tl_log1p(WHERE(large, x - SPLAT(1), excess)) + ZERO_UNLESS(large, SPLAT(LN_2));
}

TL_INLINE reals tl_asinh(reals x) {
  reals size = magnitude(x);
  reals square = x * x;
  reals excess = size + square / (square_root(square + SPLAT(1)) + SPLAT(1));
  return times_sign(log_of_sum(size, excess), x);
}

TL_INLINE reals tl_acosh(reals x) {
  reals above = x - SPLAT(1);
  reals excess = above + square_root(madd(above, above, above + above));
  return NAN_WHERE(above < 0, log_of_sum(x, excess));
}

TL_INLINE reals tl_atanh(reals x) {
  reals size = magnitude(x);
  reals doubled = tl_log1p((size + size) / (SPLAT(1) - size));
  return NAN_WHERE(size > SPLAT(1), times_sign(doubled * SPLAT(0.5), x));
}
