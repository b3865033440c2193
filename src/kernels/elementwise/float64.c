/* The float64 loops, with the rarer functions for which float32 is widened. */
#define TL_REAL_BITS 64

#include <math.h>

#include "base/env.h"
#include "kernels/elementwise/far_angle.h"

#include "kernels/elementwise/real_loops.h"

static TL_NOINLINE reals of_far_angles(tl_primitive primitive, reals x) {
  for (int lane = 0; lane < REAL_LANES; lane++) {
    if (!(x[lane] > NEAR_ANGLE)) continue;
    unsigned turns;
    double value[REAL_LANES] = {tl_reduce_far_angle(x[lane], &turns)};
    turns += primitive == TL_PRIMITIVE_COS;
    tl_primitive near = primitive == TL_PRIMITIVE_TAN ? primitive
                        : turns & 1                   ? TL_PRIMITIVE_COS
                                                      : TL_PRIMITIVE_SIN;
    tl_elementwise_unary(near, TL_FLOAT64, value, value, 1);
    if (primitive == TL_PRIMITIVE_TAN) {
      x[lane] = turns & 1 ? -1 / value[0] : value[0];
    } else {
      x[lane] = turns & 2 ? -value[0] : value[0];
    }
  }
  return x;
}

#define LONG_POLYNOMIAL(name, x) long_polynomial(x, tl_##name##64, TL_COUNT_OF(tl_##name##64))

TL_INLINE reals near_tan(reals size) {
  reals rounded = madd(size, SPLAT(2 / PI), SPLAT(ROUNDER));
  reals r = less_quarter_turns(size, rounded - SPLAT(ROUNDER));
  reals tangent = madd(LONG_POLYNOMIAL(tan, r * r) * (r * r), r, r);
  return WHERE(alternating(SPLAT(1), rounded) < 0, SPLAT(-1) / tangent, tangent);
}

/* The arcsine of |x| up to 1/2, and beyond that half the arccosine. */
static TL_NOINLINE reals folded_asin(reals size, real_bits folded) {
  reals z = WHERE(folded, nmadd(size, SPLAT(0.5), SPLAT(0.5)), size * size);
  reals s = WHERE(folded, square_root(z), size);
  return madd(LONG_POLYNOMIAL(asin, z) * z, s, s);
}

TL_INLINE reals tl_asin(reals x) {
  real_bits folded = BITS(magnitude(x) > SPLAT(0.5));
  reals angle = folded_asin(magnitude(x), folded);
  return times_sign(WHERE(folded, nmadd(angle, SPLAT(2), SPLAT(PI / 2)), angle), x);
}

TL_INLINE reals tl_acos(reals x) {
  real_bits folded = BITS(magnitude(x) > SPLAT(0.5));
  reals angle = times_sign(folded_asin(magnitude(x), folded), x);
  return WHERE(folded, madd(angle, SPLAT(2), ZERO_UNLESS(x < 0, SPLAT(PI))), SPLAT(PI / 2) - angle);
}

/* erfc(x) = e^(-x^2) (1 + p(t)) / (1 + 2 x) for t = (x - 4) / (x + 4), with the square exact. */
TL_INLINE reals tl_erfc(reals x) {
  reals size = at_most(magnitude(x), SPLAT(27.5));
  reals t = (size - SPLAT(4)) / (size + SPLAT(4));
  reals high = leading_bits(size, 26);
  reals decay = -high * high;
  reals low = (high - size) * (high + size);
  tl_precise_exp(&decay, &low, 1);
  reals p = LONG_POLYNOMIAL(erfc, t);
  reals tail = madd(p, decay, decay) / madd(size, SPLAT(2), SPLAT(1));
  tail = WHERE(x < 0, SPLAT(2) - tail, tail);
  real_bits central = BITS(size < SPLAT(0.5));
  if (!ANY(central)) return tail;
  tl_elementwise_unary(TL_PRIMITIVE_ERF, TL_FLOAT64, &x, &x, REAL_LANES);
  return WHERE(central, SPLAT(1) - x, tail);
}

static LOOP(exp_loop, 1, tl_exp(a));

static LOOP(tan_loop, 1, circular(TL_PRIMITIVE_TAN, a, near_tan(magnitude(a))));
static LOOP(asin_loop, 1, tl_asin(a));
static LOOP(acos_loop, 1, tl_acos(a));
static LOOP(erfc_loop, 1, tl_erfc(a));

tl_loop_table tl_float64_loops = {REAL_LOOPS,
                                  [TL_PRIMITIVE_TAN] = tan_loop,
                                  [TL_PRIMITIVE_ASIN] = asin_loop,
                                  [TL_PRIMITIVE_ACOS] = acos_loop,
                                  [TL_PRIMITIVE_EXP] = exp_loop,
                                  [TL_PRIMITIVE_ERFC] = erfc_loop,
                                  [TL_PRIMITIVE_COMPLEX] = tl_complex_of_float64};
