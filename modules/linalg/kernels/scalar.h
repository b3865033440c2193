/* The arithmetic of one dtype, on single elements and on SIMD vectors of them. It is float64 unless
 * the file that includes this defines IS_SINGLE or IS_COMPLEX. */
#pragma once

#include <complex.h>
#include <float.h>
#include <math.h>
#include <string.h>

#include "kernels/tile_helpers.h"
#include "linalg/kernels/routines.h"

/* Products are the four plain multiplications. Quotients go through complex_quotient. */
#pragma STDC CX_LIMITED_RANGE ON

typedef double _Complex complex128;

static inline complex128 complex_of(double re, double im) { return __builtin_complex(re, im); }
/* Within a factor of √2 of the modulus. */
static inline double complex_size(complex128 x) { return fabs(creal(x)) + fabs(cimag(x)); }

/* Smith's division, which overflows only if the result does. */
static inline complex128 complex_quotient(complex128 a, complex128 b) {
  if (fabs(creal(b)) < fabs(cimag(b))) {
    a = complex_of(cimag(a), -creal(a));
    b = complex_of(cimag(b), -creal(b));
  }
  double ratio = cimag(b) / creal(b);
  double divisor = creal(b) + cimag(b) * ratio;
  return complex_of((creal(a) + cimag(a) * ratio) / divisor,
                    (cimag(a) - creal(a) * ratio) / divisor);
}

/* The power of two that brings `x` into [1, 2), or as near as one within 2^±limit can. */
static inline double unit_scale_within(double x, int limit) {
  uint64_t bits;
  memcpy(&bits, &x, sizeof bits);
  int exponent = 1023 - (int)(bits >> 52 & 2047);
  bits = (uint64_t)(1023 + TL_MAX(-limit, TL_MIN(exponent, limit))) << 52;
  memcpy(&x, &bits, sizeof bits);
  return x;
}

/* √(x² + y²), with no needless overflow or underflow. */
static inline double hypotenuse(double x, double y) {
  double squares = x * x + y * y;
  if (squares > 0x1p-900 && squares < 0x1p900) return sqrt(squares);
  double scale = unit_scale_within(TL_MAX(fabs(x), fabs(y)), 1022);
  x *= scale;
  y *= scale;
  return sqrt(x * x + y * y) / scale;
}

#define LOG_OF_2 0.6931471805599453

#ifdef IS_SINGLE
typedef float real;
#define SIMD(name) wasm_f32x4_##name
#define multiply_add tl_f32x4_madd
#define multiply_subtract tl_f32x4_nmadd
#define select_lanes tl_select32
#define SIGN_BITS wasm_i32x4_bitmask
#define EPSILON FLT_EPSILON
/* Squares of numbers within this factor of 1 can be summed with no loss. */
#define SAFE_SIZE 0x1p30F
enum { EXPONENT_LIMIT = 126 };
static inline real real_size(real x) { return fabsf(x); }
#else
typedef double real;
#define SIMD(name) wasm_f64x2_##name
#define multiply_add tl_f64x2_madd
#define multiply_subtract tl_f64x2_nmadd
#define select_lanes tl_select64
#define SIGN_BITS wasm_i64x2_bitmask
#define EPSILON DBL_EPSILON
#define SAFE_SIZE 0x1p300
enum { EXPONENT_LIMIT = 1022 };
static inline real real_size(real x) { return fabs(x); }
#endif

static inline real unit_scale(double x) { return (real)unit_scale_within(x, EXPONENT_LIMIT); }

#ifdef IS_COMPLEX
typedef complex128 scalar;
#define DTYPE TL_COMPLEX128
static inline scalar conjugate(scalar x) { return conj(x); }
static inline real real_part(scalar x) { return creal(x); }
static inline real imaginary_part(scalar x) { return cimag(x); }
static inline real size_of(scalar x) { return complex_size(x); }
static inline real modulus(scalar x) { return hypotenuse(creal(x), cimag(x)); }
static inline scalar quotient(scalar a, scalar b) { return complex_quotient(a, b); }

/* A vector made ready to multiply others by. */
typedef struct factor {
  v128_t re, im;
} factor;

TL_INLINE v128_t conjugate_lanes(v128_t x) { return wasm_v128_xor(x, wasm_f64x2_const(0, -0.0)); }
TL_INLINE factor factor_of_lanes(v128_t x) {
  return (factor){wasm_i64x2_shuffle(x, x, 0, 0), wasm_i64x2_shuffle(conjugate_lanes(x), x, 1, 3)};
}
TL_INLINE factor factor_of(scalar x) { return factor_of_lanes(SIMD(make)(creal(x), cimag(x))); }
TL_INLINE v128_t times(factor f, v128_t x) {
  return multiply_add(f.im, wasm_i64x2_shuffle(x, x, 1, 0), SIMD(mul)(f.re, x));
}
TL_INLINE v128_t times_plus(factor f, v128_t x, v128_t sum) {
  return multiply_add(f.im, wasm_i64x2_shuffle(x, x, 1, 0), multiply_add(f.re, x, sum));
}
TL_INLINE scalar sum_of_lanes(v128_t x) {
  return complex_of(SIMD(extract_lane)(x, 0), SIMD(extract_lane)(x, 1));
}
static inline v128_t over(v128_t x, factor f) {
  scalar by = complex_of(SIMD(extract_lane)(f.re, 0), SIMD(extract_lane)(f.im, 1));
  scalar result = quotient(sum_of_lanes(x), by);
  return SIMD(make)(creal(result), cimag(result));
}
#else
typedef real scalar;
#define DTYPE (sizeof(real) == 4 ? TL_FLOAT32 : TL_FLOAT64)
static inline scalar conjugate(scalar x) { return x; }
static inline real real_part(scalar x) { return x; }
static inline real imaginary_part(scalar x) { return 0; }
static inline real size_of(scalar x) { return real_size(x); }
static inline real modulus(scalar x) { return real_size(x); }
static inline scalar quotient(scalar a, scalar b) { return a / b; }

typedef v128_t factor;

TL_INLINE v128_t conjugate_lanes(v128_t x) { return x; }
TL_INLINE factor factor_of_lanes(v128_t x) { return x; }
TL_INLINE factor factor_of(scalar x) { return SIMD(splat)(x); }
TL_INLINE v128_t times(factor f, v128_t x) { return SIMD(mul)(f, x); }
TL_INLINE v128_t over(v128_t x, factor f) { return SIMD(div)(x, f); }
TL_INLINE v128_t times_plus(factor f, v128_t x, v128_t sum) { return multiply_add(f, x, sum); }
TL_INLINE scalar sum_of_lanes(v128_t x) {
  x = SIMD(add)(x, wasm_i64x2_shuffle(x, x, 1, 1));
  if (sizeof(real) == 4) x = SIMD(add)(x, wasm_i32x4_shuffle(x, x, 1, 1, 1, 1));
  return SIMD(extract_lane)(x, 0);
}
#endif

/* NOLINTNEXTLINE(bugprone-sizeof-expression): a real scalar has one part */
enum { LANES = VECTOR_BYTES / sizeof(scalar), PARTS = sizeof(scalar) / sizeof(real) };

static inline real squared_modulus(scalar x) { return real_part(x * conjugate(x)); }

#define SWAP(type, a, b)                                                                           \
  do {                                                                                             \
    type swapped = (a);                                                                            \
    (a) = (b);                                                                                     \
    (b) = swapped;                                                                                 \
  } while (0)
