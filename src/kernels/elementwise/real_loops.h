/* The loops that float32 and float64 both have. The including file defines TL_REAL_BITS first, and
 * afterwards of_far_angles (trigonometric.h). */
#pragma once

#include <string.h>

#include "base/env.h"
#include "kernels/elementwise/hyperbolic.h"
#include "kernels/elementwise/loop.h"
#include "kernels/elementwise/power.h"
#include "kernels/elementwise/remainder.h"
#include "kernels/elementwise/trigonometric.h"

typedef reals lanes;

/* erf(x) = 1 - e^(-x q(x)), where q is smooth and needs few digits once the result is near 1. */
TL_INLINE reals tl_erf(reals x) {
  reals size = at_most(magnitude(x), SPLAT(BY_PRECISION(4, 6)));
  reals exponent = nmadd(POLYNOMIAL(erf, size), size, -size);
  return times_sign(magnitude(BY_PRECISION(tame_expm1, tl_expm1)(exponent)), x);
}

TL_INLINE reals sign_of(reals x) {
  return NAN_WHERE(x != x, ZERO_UNLESS(x != 0, times_sign(SPLAT(1), x)));
}

#if TL_REAL_BITS == 32
#define EXPORTED(name) tl_##name##_float32
#else
#define EXPORTED(name) tl_##name##_float64
#endif

BROADCASTING_LOOP(EXPORTED(add), true, a + b);
BROADCASTING_LOOP(EXPORTED(sub), false, a - b);
UNROLLED_LOOP(EXPORTED(neg), 1, times_sign(a, SPLAT(-1)));
static BROADCASTING_LOOP(mul_loop, true, (a * b));
static LOOP(div_loop, 2, a / b);
static HOLDING_LOOP(maximum_loop, 2, larger(a, b));
static HOLDING_LOOP(minimum_loop, 2, smaller(a, b));
static HOLDING_LOOP(clip_loop, 3, larger(smaller(a, c), b));
static LOOP(prelu_loop, 2, WHERE(a > 0, a, a *b));
static UNROLLED_LOOP(abs_loop, 1, quick_magnitude(a));
static UNROLLED_LOOP(relu_loop, 1, relu(a));
static LOOP(relu6_loop, 1, relu6(a));
static LOOP(sign_loop, 1, sign_of(a));
static LOOP(sqrt_loop, 1, square_root(a));
static LOOP(rsqrt_loop, 1, SPLAT(1) / square_root(a));
static LOOP(floor_loop, 1, REAL_OP(floor)((v128_t)a));
static LOOP(ceil_loop, 1, REAL_OP(ceil)((v128_t)a));
static LOOP(round_loop, 1, REAL_OP(nearest)((v128_t)a));
static COMPARISON_LOOP(less_loop, sizeof(real), a < b);
static COMPARISON_LOOP(less_equal_loop, sizeof(real), a <= b);
static COMPARISON_LOOP(equal_loop, sizeof(real), a == b);

static LOOP(sigmoid_loop, 1, tl_sigmoid(a));
static LOOP(expm1_loop, 1, tl_expm1(a));
static LOOP(log_loop, 1, tl_log(a));
static LOOP(atan2_loop, 2, tl_atan2(a, b));
static LOOP(sinh_loop, 1, tl_sinh(a));
static LOOP(cosh_loop, 1, tl_cosh(a));
static LOOP(tanh_loop, 1, tl_tanh(a));
static LOOP(erf_loop, 1, tl_erf(a));

/* log1p and the inverse hyperbolic functions, which take blocks through the loop of logarithms. */
static TL_NOINLINE void log_based_loop(char *out, const tl_operand *in, size_t bytes,
                                       tl_primitive primitive) {
  enum { VECTORS = 64 };
  OPEN_1;
  for (size_t taken; bytes; bytes -= taken, out += taken, MOVE_1(taken)) {
    reals excesses[VECTORS];
    reals logs[VECTORS];
    taken = TL_MIN(bytes, sizeof logs);
    size_t vectors = (taken + 15) / 16;
    for (size_t i = 0; i < vectors; i++) {
      excesses[i] =
          primitive == TL_PRIMITIVE_LOG1P ? LOAD(at_a, i) : excess_of(primitive, LOAD(at_a, i));
      logs[i] = excesses[i] + SPLAT(1);
    }
    log_loop((char *)logs, &(tl_operand){(const char *)logs, 1}, 16 * vectors);
    for (size_t i = 0; i < vectors; i++) {
      reals result = tl_log1p(excesses[i], logs[i]);
      logs[i] = primitive == TL_PRIMITIVE_LOG1P
                    ? result
                    : inverse_hyperbolic(primitive, LOAD(at_a, i), result);
    }
    memcpy(out, logs, taken);
  }
}

static TL_NOINLINE void wave_loop(char *out, const tl_operand *in, size_t bytes,
                                  tl_primitive primitive) {
  OPEN_1;
  EACH_VECTOR(1,
              circular(primitive, a, near_sin(magnitude(a), SPLAT(primitive == TL_PRIMITIVE_COS))))
}

static TL_NOINLINE void remainder_loop(char *out, const tl_operand *in, size_t bytes,
                                       tl_primitive primitive) {
  OPEN_2;
  EACH_VECTOR(2, remainder_of(a, b, primitive == TL_PRIMITIVE_FLOOR_MOD))
}

#define LOOP_THROUGH(name, shared, primitive)                                                      \
  static void name(char *out, const tl_operand *in, size_t bytes) {                                \
    shared(out, in, bytes, primitive);                                                             \
  }

LOOP_THROUGH(log1p_loop, log_based_loop, TL_PRIMITIVE_LOG1P)
LOOP_THROUGH(asinh_loop, log_based_loop, TL_PRIMITIVE_ASINH)
LOOP_THROUGH(acosh_loop, log_based_loop, TL_PRIMITIVE_ACOSH)
LOOP_THROUGH(atanh_loop, log_based_loop, TL_PRIMITIVE_ATANH)
LOOP_THROUGH(sin_loop, wave_loop, TL_PRIMITIVE_SIN)
LOOP_THROUGH(cos_loop, wave_loop, TL_PRIMITIVE_COS)
LOOP_THROUGH(mod_loop, remainder_loop, TL_PRIMITIVE_MOD)
LOOP_THROUGH(floor_mod_loop, remainder_loop, TL_PRIMITIVE_FLOOR_MOD)

static LOOP(cube_loop, 1, a * a * a);

static void pow_loop(char *out, const tl_operand *in, size_t bytes) {
  real only_exponent = in[0].moves && !in[1].moves ? *(const real *)in[1].data : 0;
  if (only_exponent == 2 || only_exponent == 3) {
    (only_exponent == 2 ? mul_loop : cube_loop)(out, (tl_operand[]){in[0], in[0]}, bytes);
  } else {
    tl_raise(out, in, bytes / sizeof(real), BY_PRECISION(TL_FLOAT32, TL_FLOAT64));
  }
}

#define REAL_LOOPS                                                                                 \
  [TL_PRIMITIVE_ADD] = EXPORTED(add), [TL_PRIMITIVE_SUB] = EXPORTED(sub),                          \
  [TL_PRIMITIVE_NEG] = EXPORTED(neg), [TL_PRIMITIVE_MUL] = mul_loop,                               \
  [TL_PRIMITIVE_DIV] = div_loop, [TL_PRIMITIVE_MAXIMUM] = maximum_loop,                            \
  [TL_PRIMITIVE_MINIMUM] = minimum_loop, [TL_PRIMITIVE_CLIP] = clip_loop,                          \
  [TL_PRIMITIVE_PRELU] = prelu_loop, [TL_PRIMITIVE_ABS] = abs_loop,                                \
  [TL_PRIMITIVE_RELU] = relu_loop, [TL_PRIMITIVE_RELU6] = relu6_loop,                              \
  [TL_PRIMITIVE_SIGN] = sign_loop, [TL_PRIMITIVE_SQRT] = sqrt_loop,                                \
  [TL_PRIMITIVE_RSQRT] = rsqrt_loop, [TL_PRIMITIVE_FLOOR] = floor_loop,                            \
  [TL_PRIMITIVE_CEIL] = ceil_loop, [TL_PRIMITIVE_ROUND] = round_loop,                              \
  [TL_PRIMITIVE_LESS] = less_loop, [TL_PRIMITIVE_LESS_EQUAL] = less_equal_loop,                    \
  [TL_PRIMITIVE_EQUAL] = equal_loop, [TL_PRIMITIVE_SIGMOID] = sigmoid_loop,                        \
  [TL_PRIMITIVE_EXPM1] = expm1_loop, [TL_PRIMITIVE_LOG] = log_loop,                                \
  [TL_PRIMITIVE_LOG1P] = log1p_loop, [TL_PRIMITIVE_SIN] = sin_loop, [TL_PRIMITIVE_COS] = cos_loop, \
  [TL_PRIMITIVE_ATAN2] = atan2_loop, [TL_PRIMITIVE_SINH] = sinh_loop,                              \
  [TL_PRIMITIVE_COSH] = cosh_loop, [TL_PRIMITIVE_ASINH] = asinh_loop,                              \
  [TL_PRIMITIVE_ACOSH] = acosh_loop, [TL_PRIMITIVE_ATANH] = atanh_loop,                            \
  [TL_PRIMITIVE_TANH] = tanh_loop, [TL_PRIMITIVE_ERF] = erf_loop, [TL_PRIMITIVE_POW] = pow_loop,   \
  [TL_PRIMITIVE_MOD] = mod_loop, [TL_PRIMITIVE_FLOOR_MOD] = floor_mod_loop
