/* Builds formulas, and makes up for the loops that a dtype lacks. */
#include "kernels/maps/formula.h"

#include <math.h>

#include "kernels/cast.h"
#include "kernels/simd.h"

/* When there is no room, the last term is overwritten. */
static TL_NOINLINE int add_term(tl_formula *formula, tl_map map, tl_dtype dtype) {
  formula->failed |= formula->count == TL_MOST_TERMS;
  formula->count += formula->count < TL_MOST_TERMS;
  tl_term *term = &formula->terms[formula->count - 1];
  term->map = map;
  term->dtype = dtype;
  return formula->count - 1;
}

TL_NOINLINE int tl_formula_input(tl_formula *formula, tl_dtype dtype, int rank, const int64_t *dims,
                                 const void *data) {
  int index = add_term(formula, TL_MAP_NONE, dtype);
  tl_term *term = &formula->terms[index];
  term->rank = rank;
  term->dims = dims;
  term->data = data;
  return index;
}

static TL_NOINLINE int add_constant(tl_formula *formula, tl_dtype dtype, const void *value,
                                    tl_dtype given) {
  int index = tl_formula_input(formula, dtype, 0, NULL, NULL);
  tl_term *term = &formula->terms[index];
  tl_cast(term->constant, dtype, value, given, 1);
  term->data = term->constant;
  return index;
}

TL_NOINLINE int tl_formula_constant(tl_formula *formula, tl_dtype dtype, double value) {
  return add_constant(formula, dtype, &value, TL_FLOAT64);
}

static TL_NOINLINE int add_step(tl_formula *formula, tl_map map, tl_dtype dtype, tl_loop *loop,
                                int a, int b, int c) {
  int index = add_term(formula, map, dtype);
  tl_term *term = &formula->terms[index];
  term->loop = loop;
  term->operands[0] = (uint8_t)a;
  term->operands[1] = (uint8_t)b;
  term->operands[2] = (uint8_t)c;
  return index;
}

TL_NOINLINE int tl_formula_cast(tl_formula *formula, int term, tl_dtype dtype) {
  return add_step(formula, TL_MAP_CAST, dtype, NULL, term, term, term);
}

static TL_NOINLINE int apply(tl_formula *formula, tl_map map, int a, int b) {
  return tl_formula_apply(formula, map, a, b, b);
}

#define MAP(map, a, b) apply(formula, TL_MAP_##map, a, b)
#define UNARY(map, a) apply(formula, TL_MAP_##map, a, 0)
#define SELECT(condition, a, b) tl_formula_apply(formula, TL_MAP_SELECT, condition, a, b)
#define CLIP(a, least, most) tl_formula_apply(formula, TL_MAP_CLIP, a, least, most)
#define CONSTANT(value) tl_formula_constant(formula, dtype, value)
#define BITS(value) add_constant(formula, dtype, &(int64_t){value}, TL_INT64)
#define REAL_PART(a) tl_formula_cast(formula, a, tl_map_result(TL_MAP_IMAG, dtype))

enum { NO_RECIPE = -1 };

static int compose_for_integers(tl_formula *formula, tl_map map, tl_dtype dtype, int a, int b) {
  int last_bit = 8 * (int)tl_width(dtype) - 1;
  bool is_signed = tl_dtype_in(dtype, TL_SIGNED);
  switch (map) {
  case TL_MAP_NEG: return MAP(SUB, CONSTANT(0), a);
  case TL_MAP_ABS: return MAP(MAXIMUM, a, is_signed ? UNARY(NEG, a) : a);
  case TL_MAP_SIGN: return CLIP(a, CONSTANT(-1), CONSTANT(1));
  case TL_MAP_ROUND: return tl_formula_cast(formula, a, dtype);
  case TL_MAP_INVERT: return MAP(XOR, a, BITS(-1));
  case TL_MAP_MOD: return MAP(SUB, a, MAP(MUL, MAP(DIV, a, b), b));
  case TL_MAP_FLOOR_MOD: return MAP(SUB, a, MAP(MUL, MAP(FLOOR_DIV, a, b), b));
  case TL_MAP_LESS: return UNARY(INVERT, MAP(LESS_EQUAL, b, a));
  case TL_MAP_LESS_EQUAL:
    return is_signed ? UNARY(INVERT, MAP(LESS, b, a)) : MAP(EQUAL, a, MAP(MINIMUM, a, b));
  case TL_MAP_SHIFT_LEFT:
  case TL_MAP_SHIFT_RIGHT: {
    if (last_bit > 15) return NO_RECIPE;
    int places = tl_formula_cast(formula, MAP(MINIMUM, b, CONSTANT(last_bit)), TL_INT32);
    int wide = apply(formula, map, tl_formula_cast(formula, a, TL_INT32), places);
    return tl_formula_cast(formula, wide, dtype);
  }
  default: return NO_RECIPE;
  }
}

static int compose_for_floats(tl_formula *formula, tl_map map, tl_dtype dtype, int a, int b) {
  if (map == TL_MAP_FLOOR_DIV) return UNARY(FLOOR, MAP(DIV, a, b));
  if (dtype == TL_FLOAT16) return NO_RECIPE; /* it would round at every step */
  switch (map) {
  case TL_MAP_SELU:
    return MAP(MUL, MAP(PRELU, UNARY(ELU, a), CONSTANT(1.6732632423543772848)),
               CONSTANT(1.0507009873554804934));
  case TL_MAP_SOFTPLUS:
    return MAP(ADD, UNARY(RELU, a), UNARY(LOG1P, UNARY(EXP, UNARY(NEG, UNARY(ABS, a)))));
  case TL_MAP_ATAN: return MAP(ATAN2, a, CONSTANT(1));
  case TL_MAP_ELU: return SELECT(MAP(LESS, a, CONSTANT(0)), UNARY(EXPM1, a), a);
  case TL_MAP_SOFTSIGN: return MAP(DIV, a, MAP(ADD, UNARY(ABS, a), CONSTANT(1)));
  default: return NO_RECIPE;
  }
}

static int compose_for_complexes(tl_formula *formula, tl_map map, tl_dtype dtype, int a, int b,
                                 int c) {
  if (map == TL_MAP_ANGLE) return MAP(ATAN2, UNARY(IMAG, a), REAL_PART(a));
  if (map == TL_MAP_EQUAL) {
    return MAP(AND, MAP(EQUAL, REAL_PART(a), REAL_PART(b)),
               MAP(EQUAL, UNARY(IMAG, a), UNARY(IMAG, b)));
  }
  if (map == TL_MAP_SQUARED_DIFFERENCE) {
    int difference = MAP(SUB, a, b);
    return MAP(MUL, UNARY(CONJ, difference), difference);
  }
  if (map != TL_MAP_CLIP) return NO_RECIPE;
  return MAP(COMPLEX, CLIP(REAL_PART(a), REAL_PART(b), REAL_PART(c)),
             CLIP(UNARY(IMAG, a), UNARY(IMAG, b), UNARY(IMAG, c)));
}

/* A map in terms of others. No recipe leads back to its own map, so the recursion is shallow. */
static int compose(tl_formula *formula, tl_map map, tl_dtype dtype, int a, int b, int c) {
  int term = NO_RECIPE;
  if (tl_dtype_in(dtype, TL_COMPLEXES)) {
    term = compose_for_complexes(formula, map, dtype, a, b, c);
  } else if (!tl_dtype_in(dtype, TL_FLOATS)) {
    term = compose_for_integers(formula, map, dtype, a, b);
  } else {
    term = compose_for_floats(formula, map, dtype, a, b);
  }
  if (term != NO_RECIPE) return term;
  switch (map) {
  case TL_MAP_SQUARE: return MAP(MUL, a, a);
  case TL_MAP_SQUARED_DIFFERENCE: return UNARY(SQUARE, MAP(SUB, a, b));
  case TL_MAP_RECIPROCAL: return MAP(DIV, CONSTANT(1), a);
  case TL_MAP_RSQRT: return UNARY(RECIPROCAL, UNARY(SQRT, a));
  case TL_MAP_DIV_NO_NAN:
    term = CONSTANT(0);
    return SELECT(MAP(EQUAL, b, term), term, MAP(DIV, a, b));
  case TL_MAP_RELU: return MAP(MAXIMUM, a, CONSTANT(0));
  case TL_MAP_RELU6: return CLIP(a, CONSTANT(0), CONSTANT(6));
  case TL_MAP_PRELU: return SELECT(MAP(LESS, CONSTANT(0), a), a, MAP(MUL, a, b));
  case TL_MAP_CLIP: return MAP(MAXIMUM, MAP(MINIMUM, a, c), b);
  case TL_MAP_GREATER: return MAP(LESS, b, a);
  case TL_MAP_GREATER_EQUAL: return MAP(LESS_EQUAL, b, a);
  case TL_MAP_NOT_EQUAL: return UNARY(INVERT, MAP(EQUAL, a, b));
  case TL_MAP_IS_NAN: return MAP(NOT_EQUAL, a, a);
  case TL_MAP_IS_INF: return MAP(EQUAL, UNARY(ABS, a), CONSTANT(INFINITY));
  case TL_MAP_IS_FINITE: return MAP(LESS, UNARY(ABS, a), CONSTANT(INFINITY));
  default: return NO_RECIPE;
  }
}

static const uint8_t wider_dtypes[TL_DTYPE_COUNT] = {
    [TL_INT8] = TL_INT32,           [TL_INT16] = TL_INT32,     [TL_INT32] = TL_INT64,
    [TL_INT64] = TL_FLOAT64,        [TL_UINT8] = TL_INT32,     [TL_UINT16] = TL_INT32,
    [TL_UINT32] = TL_INT64,         [TL_FLOAT16] = TL_FLOAT32, [TL_FLOAT32] = TL_FLOAT64,
    [TL_COMPLEX64] = TL_COMPLEX128,
};

int tl_formula_apply(tl_formula *formula, tl_map map, int a, int b, int c) {
  int arity = tl_map_arity(map);
  if (arity < 2) b = a;
  if (arity < 3) c = b;
  if (formula->failed) return a;
  tl_dtype dtype = formula->terms[c].dtype;
  tl_dtype result = tl_map_result(map, dtype);
  tl_loop *loop = tl_find_loop(map, dtype);
  if (loop) return add_step(formula, map, result, loop, a, b, c);
  int term = compose(formula, map, dtype, a, b, c);
  if (term != NO_RECIPE) return term;

  tl_dtype wide = wider_dtypes[dtype];

  formula->failed |= !wide;
  if (!wide) return a;
  a = tl_formula_cast(formula, a, wide);
  if (arity > 1) b = tl_formula_cast(formula, b, wide);
  term = apply(formula, map, a, b);
  return formula->terms[term].dtype == result ? term : tl_formula_cast(formula, term, result);
}
