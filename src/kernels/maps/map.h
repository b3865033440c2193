/* Elementwise functions ("maps"), and the one-dimensional loops that compute them. */
#pragma once

#include "base/dtype.h"

/* Grouped by how many operands a map takes and by the dtype that it gives. */
typedef enum tl_map {
  TL_MAP_NONE,
  TL_MAP_CAST,
  TL_MAP_NEG,
  TL_MAP_ABS,
  TL_MAP_SIGN,
  TL_MAP_SQUARE,
  TL_MAP_SQRT,
  TL_MAP_RSQRT,
  TL_MAP_RECIPROCAL,
  TL_MAP_FLOOR,
  TL_MAP_CEIL,
  TL_MAP_ROUND,
  TL_MAP_INVERT,
  TL_MAP_CONJ,
  TL_MAP_RELU,
  TL_MAP_RELU6,
  TL_MAP_ELU,
  TL_MAP_SELU,
  TL_MAP_SOFTPLUS,
  TL_MAP_SOFTSIGN,
  TL_MAP_SIGMOID,
  TL_MAP_EXP,
  TL_MAP_EXPM1,
  TL_MAP_LOG,
  TL_MAP_LOG1P,
  TL_MAP_SIN,
  TL_MAP_COS,
  TL_MAP_TAN,
  TL_MAP_ASIN,
  TL_MAP_ACOS,
  TL_MAP_ATAN,
  TL_MAP_SINH,
  TL_MAP_COSH,
  TL_MAP_TANH,
  TL_MAP_ASINH,
  TL_MAP_ACOSH,
  TL_MAP_ATANH,
  TL_MAP_ERF,
  TL_MAP_ERFC,
  /* Complex to real. */
  TL_MAP_IMAG,
  TL_MAP_MODULUS,
  TL_MAP_ANGLE,
  /* To bool. */
  TL_MAP_IS_NAN,
  TL_MAP_IS_INF,
  TL_MAP_IS_FINITE,
  /* Two operands, to bool. */
  TL_MAP_LESS,
  TL_MAP_LESS_EQUAL,
  TL_MAP_GREATER,
  TL_MAP_GREATER_EQUAL,
  TL_MAP_EQUAL,
  TL_MAP_NOT_EQUAL,
  /* Two operands. An integer divided by 0 gives some value, and does not trap. */
  TL_MAP_ADD,
  TL_MAP_SUB,
  TL_MAP_MUL,
  TL_MAP_DIV,
  TL_MAP_DIV_NO_NAN,
  TL_MAP_FLOOR_DIV,
  TL_MAP_FLOOR_MOD,
  TL_MAP_MOD,
  TL_MAP_POW,
  TL_MAP_SQUARED_DIFFERENCE,
  TL_MAP_MAXIMUM,
  TL_MAP_MINIMUM,
  TL_MAP_ATAN2,
  TL_MAP_PRELU,
  TL_MAP_AND,
  TL_MAP_OR,
  TL_MAP_XOR,
  TL_MAP_SHIFT_LEFT,
  TL_MAP_SHIFT_RIGHT,
  TL_MAP_COMPLEX, /* real to complex */
  /* Three operands. */
  TL_MAP_CLIP,   /* x, least, most */
  TL_MAP_SELECT, /* a bool condition, then, else */
  TL_MAP_COUNT,
} tl_map;

enum { TL_MOST_OPERANDS = 3 };

static inline int tl_map_arity(tl_map map) {
  return 1 + (map >= TL_MAP_LESS) + (map >= TL_MAP_CLIP);
}

/* The dtype that a map gives for operands of `dtype`. */
tl_dtype tl_map_result(tl_map map, tl_dtype dtype);

/* A loop reads this far into an operand that stays on one element. */
enum { TL_REPEAT_BYTES = 128 };

typedef struct tl_operand {
  const char *data;
  /* 1; or 0 when `data` is one element repeated for TL_REPEAT_BYTES. A sole operand moves. */
  size_t moves;
} tl_operand;

/* Maps as many elements as take `bytes`, which is not 0, in the dtype of the last operand. `out`
 * may be an operand of its own width. */
typedef void tl_loop(char *out, const tl_operand *in, size_t bytes);

/* NULL where the dtype has no loop of its own; a formula (formula.h) computes those too. */
tl_loop *tl_find_loop(tl_map map, tl_dtype dtype);

/* Makes an operand of one element, in TL_REPEAT_BYTES of `room`. */
tl_operand tl_repeat(char *room, const void *element, size_t width);

/* Shorthands for other kernels. The dtype must have the loop, as float32 and float64 do for plain
 * arithmetic, EXP, LOG, SIN, COS, TANH and SIGMOID, and float32 for ELU. */
void tl_map_unary(tl_map map, tl_dtype dtype, void *out, const void *in, size_t count);
void tl_map_binary(tl_map map, tl_dtype dtype, void *out, const void *a, const void *b,
                   size_t count);
void tl_map_scalar(tl_map map, tl_dtype dtype, void *out, const void *a, const void *scalar,
                   size_t count);
