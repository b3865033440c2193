/* Complex loops. Sums and products are vectorised; the other functions take one complex128 at a
 * time through the float64 loops. */
#include <math.h>

#include "kernels/elementwise/loop.h"

typedef v128_t lanes;

TL_INLINE v128_t product32(v128_t a, v128_t b) {
  v128_t straight = wasm_f32x4_mul(wasm_i32x4_shuffle(a, a, 0, 0, 2, 2), b);
  v128_t crossed =
      wasm_f32x4_mul(wasm_i32x4_shuffle(a, a, 1, 1, 3, 3), wasm_i32x4_shuffle(b, b, 1, 0, 3, 2));
  return wasm_f32x4_add(straight, wasm_v128_xor(crossed, wasm_f32x4_make(-0.0F, 0, -0.0F, 0)));
}

static LOOP(mul32, 2, product32(a, b));
static LOOP(conj32, 1, wasm_v128_xor(a, wasm_f32x4_make(0, -0.0F, 0, -0.0F)));

/* The squares of float32 parts cannot overflow in float64. */
static void modulus32(char *out, const tl_operand *in, size_t bytes) {
  for (const char *at = in->data;; at += 16, out += 8, bytes -= 16) {
    v128_t parts = wasm_v128_load(at);
    v128_t re = wasm_f64x2_promote_low_f32x4(wasm_i32x4_shuffle(parts, parts, 0, 2, 0, 2));
    v128_t im = wasm_f64x2_promote_low_f32x4(wasm_i32x4_shuffle(parts, parts, 1, 3, 1, 3));
    v128_t infinity = wasm_f64x2_splat(INFINITY);
    v128_t endless = wasm_v128_or(wasm_f64x2_eq(wasm_f64x2_abs(re), infinity),
                                  wasm_f64x2_eq(wasm_f64x2_abs(im), infinity));
    v128_t norm = tl_select64(infinity, tl_f64x2_madd(re, re, wasm_f64x2_mul(im, im)), endless);
    v128_t result = wasm_f32x4_demote_f64x2_zero(wasm_f64x2_sqrt(norm));
    if (bytes <= 16) {
      tl_store_last(out, result, bytes / 2);
      return;
    }
    wasm_v128_store64_lane(out, result, 0);
  }
}

/* The real part, then the imaginary one. */
typedef double number __attribute__((vector_size(16)));

static TL_NOINLINE double of_two(tl_primitive primitive, double a, double b) {
  number operands[] = {{a}, {b}};
  tl_elementwise_binary(primitive, TL_FLOAT64, operands, operands, operands + 1, 1);
  return operands[0][0];
}

#define OF(primitive, x) of_two(TL_PRIMITIVE_##primitive, x, 0)
#define ATAN2(y, x) of_two(TL_PRIMITIVE_ATAN2, y, x)

TL_INLINE number times_i(number z) { return (number){-z[1], z[0]}; }
TL_INLINE number over_i(number z) { return (number){z[1], -z[0]}; }
TL_INLINE number product(number a, number b) { return a[0] * b + a[1] * times_i(b); }

static TL_NOINLINE double modulus(number z) {
  double size = fabs(z[0]) + fabs(z[1]);
  if (isinf(z[0]) || isinf(z[1])) return INFINITY;
  double scale = size > 0x1p500 ? 0x1p-600 : size < 0x1p-500 ? 0x1p600 : 1;
  z *= scale;
  return sqrt(z[0] * z[0] + z[1] * z[1]) / scale;
}

/* Smith's method, which does not square the divisor. */
static TL_NOINLINE number quotient(number a, number b) {
  if (fabs(b[0]) < fabs(b[1])) {
    a = over_i(a);
    b = over_i(b);
  }
  double ratio = b[1] == 0 ? 0 : b[1] / b[0];
  return (a + over_i(a) * ratio) / (b[0] + b[1] * ratio);
}

static TL_NOINLINE number root(number z) {
  double larger = sqrt(modulus(z) / 2 + fabs(z[0]) / 2);
  double smaller = larger == 0 ? 0 : fabs(z[1]) / (2 * larger);
  if (z[0] < 0) return (number){smaller, copysign(larger, z[1])};
  return (number){larger, copysign(smaller, z[1])};
}

/* (re cos y, im sin y), which keeps a real argument real even when `im` overflows. */
static TL_NOINLINE number turned(double re, double im, double y) {
  return (number){re * OF(COS, y), y == 0 ? y * copysign(1, im) : im * OF(SIN, y)};
}

static TL_NOINLINE number exponential(number z) {
  double size = OF(EXP, z[0]);
  return turned(size, size, z[1]);
}

static TL_NOINLINE number logarithm(number z) {
  return (number){OF(LOG, modulus(z)), ATAN2(z[1], z[0])};
}

/* Kahan's forms, in the roots of 1 - z and 1 + z, are right on both sides of the branch cuts. */
static TL_NOINLINE number arc(number z, bool cosine) {
  number below = root((number){1 - z[0], -z[1]});
  number above = root((number){1 + z[0], z[1]});
  double im = OF(ASINH, below[0] * above[1] - below[1] * above[0]);
  if (cosine) return (number){2 * ATAN2(below[0], above[0]), -im};
  return (number){ATAN2(z[0], below[0] * above[0] - below[1] * above[1]), im};
}

static TL_NOINLINE number hyperbolic_tangent(number z) {
  double t = OF(TAN, z[1]);
  double h = OF(TANH, z[0]);
  double secant = 1 / OF(COSH, z[0]);
  return (number){h * (1 + t * t), t * secant * secant} / (1 + h * h * t * t);
}

static TL_NOINLINE number hyperbolic_arctangent(number z) {
  double x = fabs(z[0]);
  double y = z[1];
  return (number){copysign(OF(LOG1P, 4 * x / ((1 - x) * (1 - x) + y * y)) / 4, z[0]),
                  ATAN2(2 * y, (1 - x) * (1 + x) - y * y) / 2};
}

static TL_NOINLINE number function_of(tl_primitive primitive, number z) {
  const number one = {1, 0};
  bool circular = primitive >= TL_PRIMITIVE_SIN && primitive <= TL_PRIMITIVE_ATAN;
  number w = circular ? times_i(z) : z;
  switch (primitive) {
  case TL_PRIMITIVE_CONJ: return (number){z[0], -z[1]};
  case TL_PRIMITIVE_SIGN: return z[0] == 0 && z[1] == 0 ? (number){0} : z / modulus(z);
  case TL_PRIMITIVE_SQRT: return root(z);
  case TL_PRIMITIVE_EXP: return exponential(z);
  case TL_PRIMITIVE_SIGMOID: return quotient(one, one + exponential(-z));
  case TL_PRIMITIVE_EXPM1: {
    double half = OF(SIN, z[1] / 2);
    return turned(OF(EXPM1, z[0]), OF(EXP, z[0]), z[1]) - (number){2 * half * half, 0};
  }
  case TL_PRIMITIVE_LOG: return logarithm(z);
  case TL_PRIMITIVE_LOG1P:
    w = logarithm((number){1 + z[0], z[1]});
    if (modulus(z) < 0.5) w[0] = OF(LOG1P, z[0] * (2 + z[0]) + z[1] * z[1]) / 2;
    return w;
  case TL_PRIMITIVE_COS:
  case TL_PRIMITIVE_COSH: return turned(OF(COSH, w[0]), OF(SINH, w[0]), w[1]);
  case TL_PRIMITIVE_ASIN: return arc(z, false);
  case TL_PRIMITIVE_ASINH: return over_i(arc(times_i(z), false));
  case TL_PRIMITIVE_ACOS: return arc(z, true);
  case TL_PRIMITIVE_ACOSH: w = arc(z, true); return (number){fabs(w[1]), copysign(w[0], z[1])};
  case TL_PRIMITIVE_SIN:
  case TL_PRIMITIVE_SINH: w = turned(OF(SINH, w[0]), OF(COSH, w[0]), w[1]); break;
  case TL_PRIMITIVE_TAN:
  case TL_PRIMITIVE_TANH: w = hyperbolic_tangent(w); break;
  default: w = hyperbolic_arctangent(w);
  }
  return circular ? over_i(w) : w;
}

static number power(number base, number exponent) {
  if (exponent[0] == 0 && exponent[1] == 0) return (number){1, 0};
  if (base[0] == 0 && base[1] == 0 && exponent[0] > 0) return (number){0};
  return exponential(product(exponent, logarithm(base)));
}

static TL_NOINLINE void each_number(char *out, const tl_operand *in, size_t bytes,
                                    tl_primitive primitive) {
  for (size_t at = 0; at < bytes; at += sizeof(number)) {
    number z = (number)wasm_v128_load(in->data + at);
    if (primitive == TL_PRIMITIVE_IMAG || primitive == TL_PRIMITIVE_MODULUS) {
      *(double *)(out + at / 2) = primitive == TL_PRIMITIVE_IMAG ? z[1] : modulus(z);
    } else {
      wasm_v128_store(out + at, (v128_t)function_of(primitive, z));
    }
  }
}

#define FUNCTIONS(X)                                                                               \
  X(CONJ)                                                                                          \
  X(SIGN)                                                                                          \
  X(SQRT)                                                                                          \
  X(EXP)                                                                                           \
  X(SIGMOID)                                                                                       \
  X(EXPM1)                                                                                         \
  X(LOG)                                                                                           \
  X(LOG1P)                                                                                         \
  X(SIN)                                                                                           \
  X(COS)                                                                                           \
  X(TAN)                                                                                           \
  X(ASIN) X(ACOS) X(ATAN) X(SINH) X(COSH) X(TANH) X(ASINH) X(ACOSH) X(ATANH) X(IMAG) X(MODULUS)
#define FUNCTION_LOOP(name)                                                                        \
  static void loop_##name(char *out, const tl_operand *in, size_t bytes) {                         \
    each_number(out, in, bytes, TL_PRIMITIVE_##name);                                              \
  }
#define FUNCTION_ENTRY(name) [TL_PRIMITIVE_##name] = loop_##name,

FUNCTIONS(FUNCTION_LOOP)
static LOOP(mul64, 2, product((number)a, (number)b));
static LOOP(div64, 2, quotient((number)a, (number)b));
static LOOP(pow64, 2, power((number)a, (number)b));

static void select64(char *out, const tl_operand *in, size_t bytes) {
  for (size_t i = 0; i < bytes / sizeof(number); i++) {
    const tl_operand *chosen = &in[in->data[i * in->moves] ? 1 : 2];
    wasm_v128_store(out + i * sizeof(number),
                    wasm_v128_load(chosen->data + i * chosen->moves * sizeof(number)));
  }
}

void tl_complex_of_float64(char *out, const tl_operand *in, size_t bytes) {
  for (size_t at = 0; at < bytes; at += sizeof(double)) {
    v128_t re = wasm_v128_load64_zero(in[0].data + at * in[0].moves);
    wasm_v128_store(out + 2 * at, wasm_v128_load64_lane(in[1].data + at * in[1].moves, re, 1));
  }
}

tl_loop_table tl_complex64_loops = {
    [TL_PRIMITIVE_ADD] = tl_add_float32, [TL_PRIMITIVE_SUB] = tl_sub_float32,
    [TL_PRIMITIVE_NEG] = tl_neg_float32, [TL_PRIMITIVE_MUL] = mul32,
    [TL_PRIMITIVE_CONJ] = conj32,        [TL_PRIMITIVE_MODULUS] = modulus32,
};

tl_loop_table tl_complex128_loops = {
    [TL_PRIMITIVE_ADD] = tl_add_float64, [TL_PRIMITIVE_SUB] = tl_sub_float64,
    [TL_PRIMITIVE_NEG] = tl_neg_float64, [TL_PRIMITIVE_MUL] = mul64,
    [TL_PRIMITIVE_DIV] = div64,          [TL_PRIMITIVE_POW] = pow64,
    [TL_PRIMITIVE_SELECT] = select64,    FUNCTIONS(FUNCTION_ENTRY)};
