#include "kernels/elementwise/power.h"

#define TL_REAL_BITS 64
#include "base/env.h"
#include "kernels/cast.h"
#include "kernels/elementwise/exponential.h"
#include "kernels/fill.h"

enum { BLOCK = 256, VECTORS = BLOCK / REAL_LANES };

/* The large terms add up exactly, so an exact result comes out so. */
TL_INLINE reals precise_exp(reals x, reals low) {
  x = at_least(at_most(x, SPLAT(WILD_EXPONENT)), SPLAT(-WILD_EXPONENT));
  reals rounded = madd(x, SPLAT(1 / LN_2), SPLAT(ROUNDER));
  reals high = nmadd(rounded - SPLAT(ROUNDER), ENTRY(ln2_parts, 0), x);
  low = nmadd(rounded - SPLAT(ROUNDER), ENTRY(ln2_parts, 1), low);
  reals r = high + low;
  reals sum = high + SPLAT(1);
  return scaled_anywhere(sum + madd(POLYNOMIAL(expm1, r), r * r, SPLAT(1) - sum + high + low),
                         rounded);
}

TL_NOINLINE void tl_precise_exp(void *xs, const void *lows, size_t count) {
  for (size_t i = 0; i < count; i++)
    ((reals *)xs)[i] = precise_exp(((reals *)xs)[i], ((const reals *)lows)[i]);
}

/* exponent * log(base), as the result plus `*result_low`. The logarithm needs some 65 bits. It is
 * 2 atanh(s) + 2 atanh(d) for an s so short that its cube is exact and a tiny d, and its large
 * terms are short enough to add up exactly. */
TL_INLINE reals precise_log_of_power(reals base, reals exponent, reals *result_low) {
  octaves split = count_octaves(base);
  reals f = split.fraction;
  reals s = leading_bits(f / (f + SPLAT(2)), 17);
  reals f_high = leading_bits(f, 26);
  reals d = (f - (s + s) - s * f_high - s * (f - f_high)) / nmadd(s, f, f + SPLAT(2));
  reals z = s * s;
  reals cube = z * s;
  reals third = leading_bits(cube * SPLAT(1.0 / 3), 26);
  reals small = madd(nmadd(third, SPLAT(3), cube) + d * d * d, SPLAT(2.0 / 3), d + d);
  small = madd(polynomial(z, tl_log_tail64, TL_COUNT_OF(tl_log_tail64)) * z, cube,
               madd(split.exponent, ENTRY(ln2_parts, 1), small));
  reals octave = split.exponent * ENTRY(ln2_parts, 0);
  reals high = leading_bits(madd(s + third, SPLAT(2), octave) + small, 26);
  reals low = madd(third, SPLAT(2), madd(s, SPLAT(2), octave - high)) + small;

  reals rough = exponent * madd(s + third, SPLAT(2), split.exponent * SPLAT(LN_2));
  real_bits finite = BITS(magnitude(rough) < SPLAT(WILD_EXPONENT));
  reals exponent_high = leading_bits(exponent, 26);
  reals rest = madd(exponent - exponent_high, high, exponent * low);
  *result_low = ZERO_UNLESS(finite, rest);
  return WHERE(finite, exponent_high * high, rough);
}

/* A float32 power is e^(y log x) in float64, where this many terms leave under 0.1 ULP. */
enum { ROUGH_LOG_TERMS = 5, ROUGH_EXP_TERMS = 8 };

/* For a result that will be rounded to float32. */
TL_INLINE reals rough_exp(reals x) {
  x = at_least(at_most(x, SPLAT(TAME_EXPONENT)), SPLAT(-TAME_EXPONENT));
  halvings split = count_halvings(x, EXPONENT_BIAS);
  reals r = split.remainder;
  return madd(polynomial(r, tl_exp64, ROUGH_EXP_TERMS), r, SPLAT(1)) * scaled(ZERO, split.rounded);
}

/* A power from that of its base's magnitude, with C's special cases. Those have a negative base, or
 * give NaN as a logarithm times 0 or an infinity. */
TL_INLINE reals signed_pow(reals result, reals base, reals exponent) {
  reals size = magnitude(base);
  real_bits whole = BITS(truncated(exponent) == exponent);
  reals half = exponent * SPLAT(0.5);
  result = times_sign(result, ZERO_UNLESS(whole & BITS(truncated(half) != half), base));
  real_bits one = BITS(exponent == 0) | BITS(base == SPLAT(1)) |
                  (BITS(size == SPLAT(1)) & whole & BITS(truncated(half) == half));
  real_bits imaginary = BITS(base < 0) & BITS(size < SPLAT(REAL_INFINITY)) & ~whole;
  return WHERE(one, SPLAT(1), NAN_WHERE(imaginary, result));
}

void tl_raise(char *out, const tl_operand *in, size_t count, tl_dtype dtype) {
  size_t width = tl_width(dtype);
  for (size_t done = 0, taken; done < count; done += taken) {
    taken = TL_MIN(count - done, BLOCK);
    size_t vectors = (taken + 1) / REAL_LANES;
    reals given[2][VECTORS];
    reals powers[VECTORS];
    reals lows[VECTORS];
    for (int k = 0; k < 2; k++) {
      tl_cast(given[k], TL_FLOAT64, in[k].data + done * width * in[k].moves, dtype,
              in[k].moves ? taken : 1);
      if (!in[k].moves) tl_fill(given[k], taken, sizeof(real), given[k]);
    }
    if (dtype == TL_FLOAT64) {
      for (size_t i = 0; i < vectors; i++)
        powers[i] = precise_log_of_power(magnitude(given[0][i]), given[1][i], &lows[i]);
      tl_precise_exp(powers, lows, vectors);
    } else {
      for (size_t i = 0; i < vectors; i++)
        powers[i] = given[1][i] *
                    log_of_octaves(count_octaves(quick_magnitude(given[0][i])), ROUGH_LOG_TERMS);
      for (size_t i = 0; i < vectors; i++) powers[i] = rough_exp(powers[i]);
    }
    for (size_t i = 0; i < vectors; i++) {
      if (wasm_i64x2_bitmask((v128_t)(BITS(given[0][i]) | BITS(powers[i] != powers[i]))))
        powers[i] = signed_pow(powers[i], given[0][i], given[1][i]);
    }
    tl_cast(out + done * width, dtype, powers, TL_FLOAT64, taken);
  }
}
