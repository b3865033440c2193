/* The functions of special.h, for one precision. Define TL_REAL_BITS and their names first. */
#include "arrays/kernels/special.h"
#include "base/env.h"
#include "kernels/elementwise/exponential.h"
#include "kernels/elementwise/loop.h"

enum { BLOCK = 512 };

/* Gives m in [√½, √2). Zeros, infinities, NaN and negative numbers stay as they are. */
TL_INLINE reals split_exponent(reals x, reals *exponent) {
  real_bits is_tiny = BITS(x < SPLAT(BY_PRECISION(0x1p-126, 0x1p-1022)));
  real_bits is_regular = BITS(x > ZERO) & BITS(x < SPLAT(REAL_INFINITY));
  octaves split = count_normal_octaves(WHERE(is_tiny, x * SPLAT(0x1p64), x));
  *exponent = ZERO_UNLESS(is_regular, split.exponent - ZERO_UNLESS(is_tiny, SPLAT(64)));
  return WHERE(is_regular, split.fraction + SPLAT(1), x);
}

/* log(2^e · m) = e · log 2 + log m, with m near 1, so that the rounding of the natural logarithm
 * touches only the small term. */
void LOGARITHM(real *out, const real *in, size_t count, bool decimal) {
  /* The logarithm of 2, in a part whose product with any exponent is exact, and the rest. */
  reals high = SPLAT(decimal ? 0x1.344p-2 : 1);
  reals low = SPLAT(decimal ? 4.605038981195214e-06 : 0);
  reals scale = SPLAT(decimal ? 0.4342944819032518 : 1.4426950408889634);
  reals mantissas[BLOCK / REAL_LANES];
  reals exponents[BLOCK / REAL_LANES];
  for (; count; in += BLOCK, out += BLOCK) {
    size_t length = count < BLOCK ? count : BLOCK;
    for (size_t i = 0; i * REAL_LANES < length; i++) {
      mantissas[i] = split_exponent((reals)wasm_v128_load(in + i * REAL_LANES), &exponents[i]);
    }
    size_t vectors = (length + REAL_LANES - 1) / REAL_LANES;
    tl_elementwise_unary(TL_PRIMITIVE_LOG, BY_PRECISION(TL_FLOAT32, TL_FLOAT64), mantissas,
                         mantissas, vectors * REAL_LANES);
    for (size_t i = 0; i < vectors; i++) {
      mantissas[i] = madd(exponents[i], high, madd(mantissas[i], scale, exponents[i] * low));
    }
    __builtin_memcpy(out, mantissas, length * sizeof(real));
    count -= length;
  }
}

/* Squares that would overflow or vanish are taken of scaled values. */
TL_INLINE reals hypotenuse(reals a, reals b) {
  reals sum = madd(a, a, b * b);
  reals bound = SPLAT(BY_PRECISION(0x1p100, 0x1p900));
  real_bits is_tiny = BITS(sum * bound < SPLAT(1));
  real_bits is_huge = is_beyond(sum, bound);
  if (!ANY(is_tiny | is_huge)) return square_root(sum);
  reals factor = SPLAT(BY_PRECISION(0x1p90, 0x1p600));
  reals scale = WHERE(is_tiny, factor, WHERE(is_huge, SPLAT(1) / factor, SPLAT(1)));
  reals infinity = SPLAT(REAL_INFINITY);
  real_bits is_infinite = BITS(magnitude(a) == infinity) | BITS(magnitude(b) == infinity);
  a *= scale;
  b *= scale;
  return WHERE(is_infinite, infinity, square_root(madd(a, a, b * b)) / scale);
}

typedef reals lanes;
LOOP(HYPOT, 2, hypotenuse(a, b))

/* log(1 + x) for x from 0 to 1, without forming the sum. */
TL_INLINE reals log1p_of_fraction(reals x) {
  real_bits is_high = BITS(x > SPLAT(0.41421356237309503));
  reals halved = madd(x, SPLAT(0.5), SPLAT(-0.5));
  return log_of_octaves((octaves){ZERO_UNLESS(is_high, SPLAT(1)), WHERE(is_high, halved, x)},
                        TERMS(log));
}

/* The exponentials of a block come first, and then its logarithms: the processor overlaps the turns
 * of a short loop better. */
void LOG_ADD_EXP(char *out, const tl_operand *in, size_t bytes) {
  OPEN_2;
  for (size_t taken; bytes; bytes -= taken, out += taken) {
    reals tops[BLOCK / REAL_LANES];
    reals rest[BLOCK / REAL_LANES];
    taken = TL_MIN(bytes, sizeof tops);
    size_t vectors = (taken + 15) / 16;
    for (size_t i = 0; i < vectors; i++, MOVE_2(16)) {
      READ_2(0);
      tops[i] = at_least(a, b);
      /* Equal infinities have no difference. */
      rest[i] = ZERO_UNLESS(a != b, BITS(a - b) | BITS(SPLAT(-0.0)));
    }
    tl_elementwise_unary(TL_PRIMITIVE_EXP, BY_PRECISION(TL_FLOAT32, TL_FLOAT64), rest, rest,
                         vectors * REAL_LANES);
    for (size_t i = 0; i < vectors; i++) tops[i] += log1p_of_fraction(rest[i]);
    __builtin_memcpy(out, tops, taken);
  }
}
