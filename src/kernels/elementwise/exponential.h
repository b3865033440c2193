/* Exponentials, logarithms and what is built on them, for real.h's vectors. */
#pragma once

#include "kernels/elementwise/coefficients.h"
#include "kernels/elementwise/real.h"

#define LN_2 0.69314718055994530942
/* Within this of zero, an exponential is a normal number. */
#define TAME_EXPONENT BY_PRECISION(86, 707)

/* x = n ln 2 + remainder. `rounded` is n + ROUNDER, and any offset. */
typedef struct halvings {
  reals rounded;
  reals remainder;
} halvings;

TL_INLINE halvings count_halvings(reals x, int offset) {
  reals rounded = madd(x, SPLAT(1 / LN_2), SPLAT(ROUNDER + offset));
  reals n = rounded - SPLAT(ROUNDER + offset);
  return (halvings){rounded, nmadd(n, ENTRY(ln2_parts, 1), nmadd(n, ENTRY(ln2_parts, 0), x))};
}

/* x * 2^n for the n in `rounded`, when that is a normal number. */
TL_INLINE reals scaled(reals x, reals rounded) {
  return (reals)(BITS(x) + (BITS(rounded) << FRACTION_BITS));
}

TL_INLINE reals exp_near_zero(reals x) { return madd(POLYNOMIAL(exp, x), x, SPLAT(1)); }

/* Beyond this, an exponential is 0 or infinite. */
#define WILD_EXPONENT BY_PRECISION(104, 746)

/* x * 2^n for an n in `rounded` that may overflow the result or make it subnormal. */
TL_INLINE reals scaled_anywhere(reals x, reals rounded) {
  reals half = madd(rounded - SPLAT(ROUNDER), SPLAT(0.5), SPLAT(ROUNDER));
  return x * scaled(SPLAT(1), half) * scaled(SPLAT(1), rounded - half + SPLAT(ROUNDER));
}

/* e^x * 2^shift for any x and a small whole `shift`. */
static TL_NOINLINE __attribute__((unused)) reals exp_anywhere(reals x, real shift) {
  halvings split =
      count_halvings(at_least(at_most(x, SPLAT(WILD_EXPONENT)), SPLAT(-WILD_EXPONENT)), 0);
  /* Reaching zero by underflow is slow on some processors. */
  reals factor = ZERO_UNLESS(~BITS(x < SPLAT(-WILD_EXPONENT)), exp_near_zero(split.remainder));
  return scaled_anywhere(factor, split.rounded + shift);
}

TL_INLINE reals tame_exp(reals x) {
  halvings split = count_halvings(x, 0);
  return scaled(exp_near_zero(split.remainder), split.rounded);
}

/* Both paths give a lane the same bits, so its neighbours do not matter. */
TL_INLINE reals tl_exp(reals x) {
  return ANY(is_beyond(x, SPLAT(TAME_EXPONENT))) ? exp_anywhere(x, 0) : tame_exp(x);
}

/* For x within TAME_EXPONENT. A zero loses its sign. */
TL_INLINE reals tame_expm1(reals x) {
  halvings split = count_halvings(x, 0);
  reals r = split.remainder;
  reals power = scaled(SPLAT(1), split.rounded);
  return madd(madd(POLYNOMIAL(expm1, r), r * r, r), power, power - SPLAT(1));
}

/* Past this, e^x is nothing beside 1, or 1 beside it. */
#define SATURATION BY_PRECISION(20, 40)

static TL_NOINLINE __attribute__((unused)) reals tl_expm1(reals x) {
  reals result = WHERE(x == 0, x, tame_expm1(at_least(x, SPLAT(-SATURATION))));
  real_bits large = BITS(x > SPLAT(TAME_EXPONENT));
  return ANY(large) ? WHERE(large, exp_anywhere(x, 0), result) : result;
}

/* Both terms of the quotient are made too large by HEADROOM halvings. That keeps e^-|x| a normal
 * number, which is faster, and at the lower limit gives its power of two an exponent field of 0. */
TL_INLINE reals tl_sigmoid(reals x) {
  enum { HEADROOM = BY_PRECISION(23, 53) };
  reals falling = at_least((reals)(BITS(x) | BITS(SPLAT(-0.0))), SPLAT(-WILD_EXPONENT));
  halvings split = count_halvings(falling, EXPONENT_BIAS + HEADROOM);
  reals decay = exp_near_zero(split.remainder) * scaled(ZERO, split.rounded);
  reals one = SPLAT(1LL << HEADROOM);
  return WHERE(x < 0, decay, one) / (decay + one);
}

TL_INLINE reals tl_tanh(reals x) {
  reals size = magnitude(x);
  reals growth = tame_expm1(at_most(size + size, SPLAT(SATURATION)));
  return times_sign(growth / (growth + SPLAT(2)), x);
}

/* x = 2^exponent * (1 + fraction), with 1 + fraction between the roots of 1/2 and of 2. For zero,
 * infinity, NaN and negative numbers, `exponent` is their logarithm. */
typedef struct octaves {
  reals exponent;
  reals fraction;
} octaves;

TL_INLINE octaves count_normal_octaves(reals x) {
  reals root_half = SPLAT(0.70710678118654752440);
  real_bits shifted = BITS(x) + (BITS(SPLAT(1)) - BITS(root_half));
  reals biased = (reals)(shifted >> FRACTION_BITS | BITS(SPLAT(ROUNDER)));
  real_bits fraction = shifted & ~BITS(SPLAT(-REAL_INFINITY));
  return (octaves){biased - SPLAT(ROUNDER + EXPONENT_BIAS),
                   (reals)(fraction + BITS(root_half)) - SPLAT(1)};
}

TL_INLINE octaves count_octaves(reals x) {
  real_bits tiny = BITS(x < SPLAT(BY_PRECISION(0x1p-126, 0x1p-1022)));
  if (!ANY(tiny | ~BITS(x < SPLAT(REAL_INFINITY)))) return count_normal_octaves(x);
  octaves split = count_normal_octaves(WHERE(tiny, x * SPLAT(0x1p54), x));
  reals exponent = split.exponent - ZERO_UNLESS(tiny, SPLAT(54));
  exponent = WHERE(x == 0, SPLAT(-REAL_INFINITY), WHERE(x < SPLAT(REAL_INFINITY), exponent, x));
  return (octaves){NAN_WHERE(x < 0, exponent), split.fraction};
}

/* log(1 + f) = 2 atanh(s) for s = f / (2 + f), and 2 s = f - s f. */
TL_INLINE reals log_of_octaves(octaves split, int terms) {
  reals f = split.fraction;
  reals s = f / (f + SPLAT(2));
  reals z = s * s;
  return madd(split.exponent, SPLAT(LN_2),
              nmadd(s, nmadd(polynomial(z, TABLE(log), terms), z, f), f));
}

TL_INLINE reals tl_log(reals x) { return log_of_octaves(count_octaves(x), TERMS(log)); }

/* log(1 + x), given the logarithm of the rounded sum. What was lost comes back through the
 * derivative. */
TL_INLINE reals tl_log1p(reals x, reals log_of_sum) {
  reals sum = x + SPLAT(1);
  reals correction = (x - (sum - SPLAT(1))) / sum;
  return WHERE(x == 0, x, log_of_sum + ZERO_UNLESS(correction == correction, correction));
}
