/* Sines, cosines and arctangents, for real.h's vectors. */
#pragma once

#include "kernels/elementwise/coefficients.h"
#include "kernels/elementwise/elementwise_op.h"
#include "kernels/elementwise/real.h"

#define PI 3.14159265358979323846
/* Up to here a count of quarter turns times each of the first three half_pi_parts is exact. */
#define NEAR_ANGLE BY_PRECISION(3200, 0x1p23)

/* The sine, cosine or tangent of angles beyond NEAR_ANGLE; the including file defines it. */
static reals of_far_angles(tl_primitive primitive, reals x);

TL_INLINE reals less_quarter_turns(reals x, reals turns) {
  TL_UNROLL
  for (int i = 0; i < 4; i++) x = nmadd(turns, ENTRY(half_pi_parts, i), x);
  return x;
}

/* `x`, negated where the whole number in `rounded` is odd. */
TL_INLINE reals alternating(reals x, reals rounded) {
  return (reals)(BITS(x) ^ BITS(rounded) << (TL_REAL_BITS - 1));
}

#define ODD_SERIES(name, x) madd(POLYNOMIAL(name, (x) * (x)) * ((x) * (x)), x, x)

/* sin(x + phase pi / 2) = (-1)^n sin(x - (2 n - phase) pi / 2), for a phase of 0 or 1. The
 * polynomial may pass 1 by a rounding error. */
TL_INLINE reals near_sin(reals size, reals phase) {
  reals rounded = madd(size, SPLAT(1 / PI), phase * SPLAT(0.5)) + SPLAT(ROUNDER);
  reals r = less_quarter_turns(size, madd(rounded - SPLAT(ROUNDER), SPLAT(2), -phase));
  return alternating(at_least(at_most(ODD_SERIES(sin, r), SPLAT(1)), SPLAT(-1)), rounded);
}

/* Completes a function from its `near` values at |x|. */
TL_INLINE reals circular(tl_primitive primitive, reals x, reals near) {
  real_bits far = BITS(magnitude(x) > SPLAT(NEAR_ANGLE));
  if (ANY(far)) near = WHERE(far, of_far_angles(primitive, magnitude(x)), near);
  return (reals)(BITS(near) ^ (BITS(x) & BITS(SPLAT(primitive == TL_PRIMITIVE_COS ? 0.0 : -0.0))));
}

TL_INLINE reals tl_atan2(reals y, reals x) {
  reals rise = magnitude(y);
  reals run = magnitude(x);
  reals ratio = at_most(rise, run) / at_least(run, rise);
  ratio = WHERE(rise == run, ZERO_UNLESS(rise != 0, SPLAT(1)), ratio);
  reals angle = ODD_SERIES(atan, ratio);
  angle = WHERE(rise > run, SPLAT(PI / 2) - angle, angle);
  return times_sign(WHERE(times_sign(SPLAT(1), x) < 0, SPLAT(PI) - angle, angle), y);
}
