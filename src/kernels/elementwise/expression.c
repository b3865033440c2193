/* Builds expressions, and makes up for the loops that a dtype lacks. */
#include "kernels/elementwise/expression.h"

#include <math.h>

#include "kernels/cast.h"
#include "kernels/simd.h"

/* When there is no room, the last term is overwritten. */
static TL_NOINLINE int add_term(tl_expression *expression, tl_primitive primitive, tl_dtype dtype) {
  expression->failed |= expression->count == TL_MOST_TERMS;
  expression->count += expression->count < TL_MOST_TERMS;
  tl_term *term = &expression->terms[expression->count - 1];
  term->primitive = primitive;
  term->dtype = dtype;
  return expression->count - 1;
}

TL_NOINLINE int tl_expression_input(tl_expression *expression, tl_dtype dtype, int rank,
                                    const int64_t *dims, const void *data) {
  int index = add_term(expression, TL_PRIMITIVE_NONE, dtype);
  tl_term *term = &expression->terms[index];
  term->rank = rank;
  term->dims = dims;
  term->data = data;
  return index;
}

static TL_NOINLINE int add_constant(tl_expression *expression, tl_dtype dtype, const void *value,
                                    tl_dtype given) {
  int index = tl_expression_input(expression, dtype, 0, NULL, NULL);
  tl_term *term = &expression->terms[index];
  tl_cast(term->constant, dtype, value, given, 1);
  term->data = term->constant;
  return index;
}

TL_NOINLINE int tl_expression_constant(tl_expression *expression, tl_dtype dtype, double value) {
  return add_constant(expression, dtype, &value, TL_FLOAT64);
}

static TL_NOINLINE int add_step(tl_expression *expression, tl_primitive primitive, tl_dtype dtype,
                                tl_loop *loop, int a, int b, int c) {
  int index = add_term(expression, primitive, dtype);
  tl_term *term = &expression->terms[index];
  term->loop = loop;
  term->operands[0] = (uint8_t)a;
  term->operands[1] = (uint8_t)b;
  term->operands[2] = (uint8_t)c;
  return index;
}

TL_NOINLINE int tl_expression_cast(tl_expression *expression, int term, tl_dtype dtype) {
  return add_step(expression, TL_PRIMITIVE_CAST, dtype, NULL, term, term, term);
}

static TL_NOINLINE int apply(tl_expression *expression, tl_primitive primitive, int a, int b) {
  return tl_expression_apply(expression, primitive, a, b, b);
}

#define BINARY(primitive, a, b) apply(expression, TL_PRIMITIVE_##primitive, a, b)
#define UNARY(primitive, a) apply(expression, TL_PRIMITIVE_##primitive, a, 0)
#define SELECT(condition, a, b)                                                                    \
  tl_expression_apply(expression, TL_PRIMITIVE_SELECT, condition, a, b)
#define CLIP(a, least, most) tl_expression_apply(expression, TL_PRIMITIVE_CLIP, a, least, most)
#define CONSTANT(value) tl_expression_constant(expression, dtype, value)
#define BITS(value) add_constant(expression, dtype, &(int64_t){value}, TL_INT64)
#define REAL_PART(a)                                                                               \
  tl_expression_cast(expression, a, tl_primitive_result(TL_PRIMITIVE_IMAG, dtype))

enum { NO_RECIPE = -1 };

static int compose_for_integers(tl_expression *expression, tl_primitive primitive, tl_dtype dtype,
                                int a, int b) {
  int last_bit = 8 * (int)tl_width(dtype) - 1;
  bool is_signed = tl_dtype_in(dtype, TL_SIGNED);
  switch (primitive) {
  case TL_PRIMITIVE_NEG: return BINARY(SUB, CONSTANT(0), a);
  case TL_PRIMITIVE_ABS: return BINARY(MAXIMUM, a, is_signed ? UNARY(NEG, a) : a);
  case TL_PRIMITIVE_SIGN: return CLIP(a, CONSTANT(-1), CONSTANT(1));
  case TL_PRIMITIVE_ROUND: return tl_expression_cast(expression, a, dtype);
  case TL_PRIMITIVE_INVERT: return BINARY(XOR, a, BITS(-1));
  case TL_PRIMITIVE_MOD: return BINARY(SUB, a, BINARY(MUL, BINARY(DIV, a, b), b));
  case TL_PRIMITIVE_FLOOR_MOD: return BINARY(SUB, a, BINARY(MUL, BINARY(FLOOR_DIV, a, b), b));
  case TL_PRIMITIVE_LESS: return UNARY(INVERT, BINARY(LESS_EQUAL, b, a));
  case TL_PRIMITIVE_LESS_EQUAL:
    return is_signed ? UNARY(INVERT, BINARY(LESS, b, a)) : BINARY(EQUAL, a, BINARY(MINIMUM, a, b));
  case TL_PRIMITIVE_SHIFT_LEFT:
  case TL_PRIMITIVE_SHIFT_RIGHT: {
    if (last_bit > 15) return NO_RECIPE;
    int places = tl_expression_cast(expression, BINARY(MINIMUM, b, CONSTANT(last_bit)), TL_INT32);
    int wide = apply(expression, primitive, tl_expression_cast(expression, a, TL_INT32), places);
    return tl_expression_cast(expression, wide, dtype);
  }
  default: return NO_RECIPE;
  }
}

static int compose_for_floats(tl_expression *expression, tl_primitive primitive, tl_dtype dtype,
                              int a, int b) {
  if (primitive == TL_PRIMITIVE_FLOOR_DIV) return UNARY(FLOOR, BINARY(DIV, a, b));
  if (dtype == TL_FLOAT16) return NO_RECIPE; /* it would round at every step */
  switch (primitive) {
  case TL_PRIMITIVE_SELU:
    return BINARY(MUL, BINARY(PRELU, UNARY(ELU, a), CONSTANT(1.6732632423543772848)),
                  CONSTANT(1.0507009873554804934));
  case TL_PRIMITIVE_SOFTPLUS:
    return BINARY(ADD, UNARY(RELU, a), UNARY(LOG1P, UNARY(EXP, UNARY(NEG, UNARY(ABS, a)))));
  case TL_PRIMITIVE_ATAN: return BINARY(ATAN2, a, CONSTANT(1));
  case TL_PRIMITIVE_ELU: return SELECT(BINARY(LESS, a, CONSTANT(0)), UNARY(EXPM1, a), a);
  case TL_PRIMITIVE_SOFTSIGN: return BINARY(DIV, a, BINARY(ADD, UNARY(ABS, a), CONSTANT(1)));
  default: return NO_RECIPE;
  }
}

static int compose_for_complexes(tl_expression *expression, tl_primitive primitive, tl_dtype dtype,
                                 int a, int b, int c) {
  if (primitive == TL_PRIMITIVE_ANGLE) return BINARY(ATAN2, UNARY(IMAG, a), REAL_PART(a));
  if (primitive == TL_PRIMITIVE_EQUAL) {
    return BINARY(AND, BINARY(EQUAL, REAL_PART(a), REAL_PART(b)),
                  BINARY(EQUAL, UNARY(IMAG, a), UNARY(IMAG, b)));
  }
  if (primitive == TL_PRIMITIVE_SQUARED_DIFFERENCE) {
    int difference = BINARY(SUB, a, b);
    return BINARY(MUL, UNARY(CONJ, difference), difference);
  }
  if (primitive != TL_PRIMITIVE_CLIP) return NO_RECIPE;
  return BINARY(COMPLEX, CLIP(REAL_PART(a), REAL_PART(b), REAL_PART(c)),
                CLIP(UNARY(IMAG, a), UNARY(IMAG, b), UNARY(IMAG, c)));
}

/* A primitive in terms of others. No recipe leads back to its own primitive, so the recursion is
 * shallow. */
static int compose(tl_expression *expression, tl_primitive primitive, tl_dtype dtype, int a, int b,
                   int c) {
  int term = NO_RECIPE;
  if (tl_dtype_in(dtype, TL_COMPLEXES)) {
    term = compose_for_complexes(expression, primitive, dtype, a, b, c);
  } else if (!tl_dtype_in(dtype, TL_FLOATS)) {
    term = compose_for_integers(expression, primitive, dtype, a, b);
  } else {
    term = compose_for_floats(expression, primitive, dtype, a, b);
  }
  if (term != NO_RECIPE) return term;
  switch (primitive) {
  case TL_PRIMITIVE_SQUARE: return BINARY(MUL, a, a);
  case TL_PRIMITIVE_SQUARED_DIFFERENCE: return UNARY(SQUARE, BINARY(SUB, a, b));
  case TL_PRIMITIVE_RECIPROCAL: return BINARY(DIV, CONSTANT(1), a);
  case TL_PRIMITIVE_RSQRT: return UNARY(RECIPROCAL, UNARY(SQRT, a));
  case TL_PRIMITIVE_DIV_NO_NAN:
    term = CONSTANT(0);
    return SELECT(BINARY(EQUAL, b, term), term, BINARY(DIV, a, b));
  case TL_PRIMITIVE_RELU: return BINARY(MAXIMUM, a, CONSTANT(0));
  case TL_PRIMITIVE_RELU6: return CLIP(a, CONSTANT(0), CONSTANT(6));
  case TL_PRIMITIVE_PRELU: return SELECT(BINARY(LESS, CONSTANT(0), a), a, BINARY(MUL, a, b));
  case TL_PRIMITIVE_CLIP: return BINARY(MAXIMUM, BINARY(MINIMUM, a, c), b);
  case TL_PRIMITIVE_GREATER: return BINARY(LESS, b, a);
  case TL_PRIMITIVE_GREATER_EQUAL: return BINARY(LESS_EQUAL, b, a);
  case TL_PRIMITIVE_NOT_EQUAL: return UNARY(INVERT, BINARY(EQUAL, a, b));
  case TL_PRIMITIVE_IS_NAN: return BINARY(NOT_EQUAL, a, a);
  case TL_PRIMITIVE_IS_INF: return BINARY(EQUAL, UNARY(ABS, a), CONSTANT(INFINITY));
  case TL_PRIMITIVE_IS_FINITE: return BINARY(LESS, UNARY(ABS, a), CONSTANT(INFINITY));
  default: return NO_RECIPE;
  }
}

static const uint8_t wider_dtypes[TL_DTYPE_COUNT] = {
    [TL_INT8] = TL_INT32,           [TL_INT16] = TL_INT32,     [TL_INT32] = TL_INT64,
    [TL_INT64] = TL_FLOAT64,        [TL_UINT8] = TL_INT32,     [TL_UINT16] = TL_INT32,
    [TL_UINT32] = TL_INT64,         [TL_FLOAT16] = TL_FLOAT32, [TL_FLOAT32] = TL_FLOAT64,
    [TL_COMPLEX64] = TL_COMPLEX128,
};

int tl_expression_apply(tl_expression *expression, tl_primitive primitive, int a, int b, int c) {
  int arity = tl_primitive_arity(primitive);
  if (arity < 2) b = a;
  if (arity < 3) c = b;
  if (expression->failed) return a;
  tl_dtype dtype = expression->terms[c].dtype;
  tl_dtype result = tl_primitive_result(primitive, dtype);
  tl_loop *loop = tl_find_loop(primitive, dtype);
  if (loop) return add_step(expression, primitive, result, loop, a, b, c);
  int term = compose(expression, primitive, dtype, a, b, c);
  if (term != NO_RECIPE) return term;

  tl_dtype wide = wider_dtypes[dtype];

  expression->failed |= !wide;
  if (!wide) return a;
  a = tl_expression_cast(expression, a, wide);
  if (arity > 1) b = tl_expression_cast(expression, b, wide);
  term = apply(expression, primitive, a, b);
  return expression->terms[term].dtype == result ? term
                                                 : tl_expression_cast(expression, term, result);
}
