/* Vectors of float32 or float64 under one set of names, so that a function is written once for
 * both. Define TL_REAL_BITS as 32 or 64 first. C's operators work on the vectors, and a comparison
 * gives a mask of `real_bits`. */
#pragma once

#include <stdbool.h>

#include "kernels/simd.h"

#if TL_REAL_BITS == 32
typedef float real;
typedef uint32_t real_word;
typedef int32_t signed_real_word;
#define BY_PRECISION(float32, float64) (float32)
#define REAL_OP(name) wasm_f32x4_##name
#define REAL_FUSED(name) tl_f32x4_##name
#define REAL_SELECT tl_select32
#define REAL_LOAD_SPLAT wasm_v128_load32_splat
#else
typedef double real;
typedef uint64_t real_word;
typedef int64_t signed_real_word;
#define BY_PRECISION(float32, float64) (float64)
#define REAL_OP(name) wasm_f64x2_##name
#define REAL_FUSED(name) tl_f64x2_##name
#define REAL_SELECT tl_select64
#define REAL_LOAD_SPLAT wasm_v128_load64_splat
#endif

typedef real reals __attribute__((vector_size(16)));
typedef real_word real_bits __attribute__((vector_size(16)));

enum {
  REAL_LANES = 16 / sizeof(real),
  FRACTION_BITS = BY_PRECISION(23, 52),
  EXPONENT_BIAS = BY_PRECISION(127, 1023),
};

#define REAL_INFINITY ((real)__builtin_inf())
/* Adding this rounds a value to a whole number, which then sits in the low bits of the sum. */
#define ROUNDER BY_PRECISION(0x1.8p23, 0x1.8p52)

#define BITS(vector) ((real_bits)(vector))
#define ZERO ((reals){0})
/* V8 rebuilds a literal vector at each use, in three instructions. A product with a 1 that the
 * compiler cannot see is made once, before the loop. */
extern const float tl_one32;
extern const double tl_one64;
#define SPLAT(value) ((reals)REAL_OP(splat)((real)(value) * BY_PRECISION(tl_one32, tl_one64)))

/* a * b + c, and c - a * b. */
TL_INLINE reals madd(reals a, reals b, reals c) {
  return (reals)REAL_FUSED(madd)((v128_t)a, (v128_t)b, (v128_t)c);
}
TL_INLINE reals nmadd(reals a, reals b, reals c) {
  return (reals)REAL_FUSED(nmadd)((v128_t)a, (v128_t)b, (v128_t)c);
}

/* These give `x` when either is NaN. */
TL_INLINE reals at_most(reals x, reals most) {
  return (reals)REAL_OP(pmin)((v128_t)x, (v128_t)most);
}
TL_INLINE reals at_least(reals x, reals least) {
  return (reals)REAL_OP(pmax)((v128_t)x, (v128_t)least);
}

TL_INLINE reals magnitude(reals x) { return (reals)REAL_OP(abs)((v128_t)x); }
/* Faster in a loop with a register to spare, since V8 loads the mask of `magnitude` at each use. */
TL_INLINE reals quick_magnitude(reals x) { return (reals)(BITS(x) & ~BITS(SPLAT(-0.0))); }
TL_INLINE reals relu(reals x) { return at_least(x, ZERO); }
TL_INLINE reals relu6(reals x) { return at_most(relu(x), SPLAT(6)); }
TL_INLINE reals square_root(reals x) { return (reals)REAL_OP(sqrt)((v128_t)x); }
TL_INLINE reals truncated(reals x) { return (reals)REAL_OP(trunc)((v128_t)x); }
/* `x`, negated where `sign` is negative. */
TL_INLINE reals times_sign(reals x, reals sign) {
  return (reals)(BITS(x) ^ (BITS(sign) & BITS(SPLAT(-0.0))));
}

#define WHERE(mask, a, b) ((reals)REAL_SELECT((v128_t)(a), (v128_t)(b), (v128_t)(mask)))
#define ZERO_UNLESS(mask, x) ((reals)(BITS(mask) & BITS(x)))
#define NAN_WHERE(mask, x) ((reals)(BITS(mask) | BITS(x)))
#define ANY(mask) __builtin_expect(wasm_v128_any_true((v128_t)(mask)), 0)

/* These give NaN when either is. */
TL_INLINE reals larger(reals a, reals b) { return NAN_WHERE(b != b, at_least(a, b)); }
TL_INLINE reals smaller(reals a, reals b) { return NAN_WHERE(b != b, at_most(a, b)); }

/* Where |x| is above `limit`, or NaN. */
TL_INLINE real_bits is_beyond(reals x, reals limit) {
  typedef signed_real_word ordered __attribute__((vector_size(16)));
  return BITS((ordered)magnitude(x) > (ordered)limit);
}

/* `x` with only its leading `bits` significant bits, so that products of such are exact. */
TL_INLINE reals leading_bits(reals x, int bits) {
  return (reals)(BITS(x) & (~(real_word)0 << (FRACTION_BITS + 1 - bits)));
}

/* Lowest power first. A long one runs its even and odd powers side by side, for half the latency.
 */
TL_INLINE reals polynomial(reals x, const real *terms, int count) {
  int stride = count > 6 ? 2 : 1;
  reals step = stride == 2 ? x * x : x;
  reals sums[2];
  TL_UNROLL
  for (int i = count - 1; i >= 0; i--) {
    reals term = (reals)REAL_LOAD_SPLAT(terms + i);
    sums[i % stride] = i + stride < count ? madd(sums[i % stride], step, term) : term;
  }
  return stride == 2 ? madd(sums[1], x, sums[0]) : sums[0];
}

/* The same in a loop, for a long one with an even number of terms. */
static TL_NOINLINE __attribute__((unused)) reals long_polynomial(reals x, const real *terms,
                                                                 int count) {
  reals square = x * x;
  reals even = ZERO;
  reals odd = ZERO;
  for (terms += count; count > 0; count -= 2, terms -= 2) {
    odd = madd(odd, square, (reals)REAL_LOAD_SPLAT(terms - 1));
    even = madd(even, square, (reals)REAL_LOAD_SPLAT(terms - 2));
  }
  return madd(odd, x, even);
}

/* The table NAME32 or NAME64 of coefficients.h. */
#define TABLE(name) BY_PRECISION(tl_##name##32, tl_##name##64)
#define TERMS(name) ((int)(sizeof TABLE(name) / sizeof(real)))
#define POLYNOMIAL(name, x)                                                                        \
  (TERMS(name) > 11 ? long_polynomial(x, TABLE(name), TERMS(name))                                 \
                    : polynomial(x, TABLE(name), TERMS(name)))
#define ENTRY(name, index) ((reals)REAL_LOAD_SPLAT(TABLE(name) + (index)))
