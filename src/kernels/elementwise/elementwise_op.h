/* Elementwise functions ("primitives"), and the one-dimensional loops that compute them. */
#pragma once

#include "base/dtype.h"

/* Grouped by how many operands a primitive takes and by the dtype that it gives. */
typedef enum tl_primitive {
  TL_PRIMITIVE_NONE,
  TL_PRIMITIVE_CAST,
  TL_PRIMITIVE_NEG,
  TL_PRIMITIVE_ABS,
  TL_PRIMITIVE_SIGN,
  TL_PRIMITIVE_SQUARE,
  TL_PRIMITIVE_SQRT,
  TL_PRIMITIVE_RSQRT,
  TL_PRIMITIVE_RECIPROCAL,
  TL_PRIMITIVE_FLOOR,
  TL_PRIMITIVE_CEIL,
  TL_PRIMITIVE_ROUND,
  TL_PRIMITIVE_INVERT,
  TL_PRIMITIVE_CONJ,
  TL_PRIMITIVE_RELU,
  TL_PRIMITIVE_RELU6,
  TL_PRIMITIVE_ELU,
  TL_PRIMITIVE_SELU,
  TL_PRIMITIVE_SOFTPLUS,
  TL_PRIMITIVE_SOFTSIGN,
  TL_PRIMITIVE_SIGMOID,
  TL_PRIMITIVE_EXP,
  TL_PRIMITIVE_EXPM1,
  TL_PRIMITIVE_LOG,
  TL_PRIMITIVE_LOG1P,
  TL_PRIMITIVE_SIN,
  TL_PRIMITIVE_COS,
  TL_PRIMITIVE_TAN,
  TL_PRIMITIVE_ASIN,
  TL_PRIMITIVE_ACOS,
  TL_PRIMITIVE_ATAN,
  TL_PRIMITIVE_SINH,
  TL_PRIMITIVE_COSH,
  TL_PRIMITIVE_TANH,
  TL_PRIMITIVE_ASINH,
  TL_PRIMITIVE_ACOSH,
  TL_PRIMITIVE_ATANH,
  TL_PRIMITIVE_ERF,
  TL_PRIMITIVE_ERFC,
  /* Complex to real. */
  TL_PRIMITIVE_IMAG,
  TL_PRIMITIVE_MODULUS,
  TL_PRIMITIVE_ANGLE,
  /* To bool. */
  TL_PRIMITIVE_IS_NAN,
  TL_PRIMITIVE_IS_INF,
  TL_PRIMITIVE_IS_FINITE,
  /* Two operands, to bool. */
  TL_PRIMITIVE_LESS,
  TL_PRIMITIVE_LESS_EQUAL,
  TL_PRIMITIVE_GREATER,
  TL_PRIMITIVE_GREATER_EQUAL,
  TL_PRIMITIVE_EQUAL,
  TL_PRIMITIVE_NOT_EQUAL,
  /* Two operands. An integer divided by 0 gives some value, and does not trap. */
  TL_PRIMITIVE_ADD,
  TL_PRIMITIVE_SUB,
  TL_PRIMITIVE_MUL,
  TL_PRIMITIVE_DIV,
  TL_PRIMITIVE_DIV_NO_NAN,
  TL_PRIMITIVE_FLOOR_DIV,
  TL_PRIMITIVE_FLOOR_MOD,
  TL_PRIMITIVE_MOD,
  TL_PRIMITIVE_POW,
  TL_PRIMITIVE_SQUARED_DIFFERENCE,
  TL_PRIMITIVE_MAXIMUM,
  TL_PRIMITIVE_MINIMUM,
  TL_PRIMITIVE_ATAN2,
  TL_PRIMITIVE_PRELU,
  TL_PRIMITIVE_AND,
  TL_PRIMITIVE_OR,
  TL_PRIMITIVE_XOR,
  TL_PRIMITIVE_SHIFT_LEFT,
  TL_PRIMITIVE_SHIFT_RIGHT,
  TL_PRIMITIVE_COMPLEX, /* real to complex */
  /* Three operands. */
  TL_PRIMITIVE_CLIP,   /* x, least, most */
  TL_PRIMITIVE_SELECT, /* a bool condition, then, else */
  TL_PRIMITIVE_COUNT,
} tl_primitive;

enum { TL_MOST_OPERANDS = 3 };

static inline int tl_primitive_arity(tl_primitive primitive) {
  return 1 + (primitive >= TL_PRIMITIVE_LESS) + (primitive >= TL_PRIMITIVE_CLIP);
}

enum { TL_SLOW_PRIMITIVE_COST = 8 };

/* Roughly, in additions. */
static inline int tl_primitive_cost(tl_primitive primitive) {
  bool is_slow = (primitive >= TL_PRIMITIVE_ELU && primitive <= TL_PRIMITIVE_ANGLE) ||
                 (primitive >= TL_PRIMITIVE_FLOOR_MOD && primitive <= TL_PRIMITIVE_POW) ||
                 primitive == TL_PRIMITIVE_ATAN2;
  bool divides = (primitive >= TL_PRIMITIVE_SQRT && primitive <= TL_PRIMITIVE_RECIPROCAL) ||
                 (primitive >= TL_PRIMITIVE_DIV && primitive <= TL_PRIMITIVE_FLOOR_DIV);
  return is_slow ? TL_SLOW_PRIMITIVE_COST : divides ? 3 : 1;
}

/* The dtype that a primitive gives for operands of `dtype`. */
tl_dtype tl_primitive_result(tl_primitive primitive, tl_dtype dtype);

/* A loop reads this far into an operand that stays on one element. */
enum { TL_REPEAT_BYTES = 128 };

typedef struct tl_operand {
  const char *data;
  /* 1; or 0 when `data` is one element repeated for TL_REPEAT_BYTES. A sole operand moves. */
  size_t moves;
} tl_operand;

/* Primitives as many elements as take `bytes`, which is not 0, in the dtype of the last operand.
 * `out` may be an operand of its own width. */
typedef void tl_loop(char *out, const tl_operand *in, size_t bytes);

/* NULL where the dtype has no loop of its own; a fused expression (expression.h) computes those
 * too. */
tl_loop *tl_find_loop(tl_primitive primitive, tl_dtype dtype);

/* Makes an operand of one element, in TL_REPEAT_BYTES of `room`. */
tl_operand tl_repeat(char *room, const void *element, size_t width);

/* Shorthands for other kernels. The dtype must have the loop, as float32 and float64 do for plain
 * arithmetic, EXP, LOG, SIN, COS, TANH and SIGMOID, and float32 for ELU. */
void tl_elementwise_unary(tl_primitive primitive, tl_dtype dtype, void *out, const void *in,
                          size_t count);
void tl_elementwise_binary(tl_primitive primitive, tl_dtype dtype, void *out, const void *a,
                           const void *b, size_t count);
void tl_elementwise_scalar(tl_primitive primitive, tl_dtype dtype, void *out, const void *a,
                           const void *scalar, size_t count);
