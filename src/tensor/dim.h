/* A dimension, or an item of a small integer tensor: a constant, a symbolic expression such as
 * (T-1)/2, or unknown. Constants are plain numbers. Expressions are canonical and interned, so
 * equal ones compare equal with ==. */
#pragma once

#include "base/memory.h"

typedef int64_t tl_dim;

/* Constants lie within this of zero, and their arithmetic saturates there. */
#define TL_DIM_LIMIT ((tl_dim)1 << 60)
#define TL_UNKNOWN INT64_MAX

/* Holds the expressions of one inference, which end with it. Those of two must never meet. */
typedef struct tl_symbols tl_symbols;

static inline bool tl_is_constant(tl_dim dim) { return dim <= TL_DIM_LIMIT; }
bool tl_is_symbolic(tl_dim dim);

/* Any integer as a constant. */
tl_dim tl_dim_of(int64_t value);

/* An unknown operand gives TL_UNKNOWN, as do a division by zero and an expression too large to
 * be of use. Division rounds down, and a remainder has the sign of the divisor. */
tl_dim tl_dim_add(tl_dim a, tl_dim b);
tl_dim tl_dim_sub(tl_dim a, tl_dim b);
tl_dim tl_dim_mul(tl_dim a, tl_dim b);
tl_dim tl_dim_div(tl_dim a, tl_dim b);
tl_dim tl_dim_div_up(tl_dim a, tl_dim b);
tl_dim tl_dim_mod(tl_dim a, tl_dim b);
tl_dim tl_dim_max(tl_dim a, tl_dim b);
tl_dim tl_dim_min(tl_dim a, tl_dim b);
tl_dim tl_dim_product(int count, const tl_dim *dims);

typedef enum tl_verdict { TL_EQUAL, TL_DIFFERENT, TL_UNDECIDED } tl_verdict;
tl_verdict tl_dim_compare(tl_dim a, tl_dim b);
/* Records that two known dimensions are one, binding a symbol where that is exact. False when
 * they cannot be. */
bool tl_dim_equate(tl_dim a, tl_dim b);
/* Replaces bound symbols by what they were bound to. */
tl_dim tl_dim_resolve(tl_dim dim);

/* A new symbol with no name, for a size that depends on data. It gives way to any named one. */
tl_dim tl_dim_fresh(tl_symbols *symbols);
/* Whether the expression is free of fresh symbols, so that its text means something to a user. */
bool tl_dim_is_named(tl_dim dim);
/* Writes an expression as users do, and ? for an unknown. */
void tl_dim_write(tl_text *text, tl_dim dim);

/* The algebra of expressions is in the graphs module, which alone makes them. The functions above
 * come here when an operand is symbolic and none is unknown. A tl_symbols starts with a pointer to
 * this table, and so does an expression, whose tl_dim is its address above TL_DIM_LIMIT. */
typedef struct tl_algebra {
  tl_dim (*add)(tl_dim a, tl_dim b);
  tl_dim (*multiply)(tl_dim a, tl_dim b);
  tl_dim (*divide)(tl_dim a, tl_dim b);
  tl_dim (*maximum)(tl_dim a, tl_dim b);
  tl_verdict (*compare)(tl_dim a, tl_dim b);
  bool (*equate)(tl_dim a, tl_dim b);
  tl_dim (*resolve)(tl_dim dim);
  bool (*is_named)(tl_dim dim);
  void (*write)(tl_text *text, tl_dim dim);
  tl_dim (*fresh)(tl_symbols *symbols);
} tl_algebra;

static inline void *tl_expression_at(tl_dim dim) {
  return (void *)(uintptr_t)(dim - TL_DIM_LIMIT); /* NOLINT(performance-no-int-to-ptr) */
}
