/* Hyperbolic functions and their inverses, for real.h's vectors. tanh is in exponential.h. */
#pragma once

#include "kernels/elementwise/elementwise_op.h"
#include "kernels/elementwise/exponential.h"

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

/* The inverse functions rest on log(1 + excess); an x too large to square has log(2 x) instead. */
TL_INLINE reals excess_of(tl_primitive primitive, reals x) {
  reals size = magnitude(x);
  if (primitive == TL_PRIMITIVE_ATANH)
    return NAN_WHERE(size > SPLAT(1), (size + size) / (SPLAT(1) - size));
  reals above = size - SPLAT(1);
  reals square = x * x;
  reals excess = primitive == TL_PRIMITIVE_ASINH
                     ? size + square / (square_root(square + SPLAT(1)) + SPLAT(1))
                     : above + square_root(madd(above, above, above + above));
  excess = WHERE(size > SPLAT(HUGE_ROOT), above, excess);
  return primitive == TL_PRIMITIVE_ASINH ? excess : NAN_WHERE(x < SPLAT(1), excess);
}

TL_INLINE reals inverse_hyperbolic(tl_primitive primitive, reals x, reals logarithm) {
  if (primitive == TL_PRIMITIVE_ATANH) return times_sign(logarithm * SPLAT(0.5), x);
  return times_sign(logarithm + ZERO_UNLESS(magnitude(x) > SPLAT(HUGE_ROOT), SPLAT(LN_2)), x);
}
