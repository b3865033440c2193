/* A fused expression is a few primitives over operands that broadcast together. It runs block by
 * block, so that what lies between its primitives stays in the L1 cache. Every elementwise op is
 * one, as is a fused chain of them. Terms are numbered as they are added, and name only earlier
 * ones. */
#pragma once

#include "base/parallel.h"
#include "kernels/elementwise/elementwise_op.h"

enum { TL_MOST_TERMS = 64 };

typedef struct tl_term {
  tl_primitive primitive; /* TL_PRIMITIVE_NONE for an input */
  tl_dtype dtype;
  tl_loop *loop; /* NULL for a cast */
  uint8_t operands[TL_MOST_OPERANDS];
  int rank;
  const int64_t *dims;
  const void *data;
  _Alignas(8) char constant[16]; /* the data of a constant */
} tl_term;

typedef struct tl_expression {
  int count;
  bool failed; /* it ran out of terms, or a primitive does not take a dtype; it must not be run */
  tl_term terms[TL_MOST_TERMS];
} tl_expression;

static inline void tl_expression_init(tl_expression *expression) {
  expression->count = 0;
  expression->failed = false;
}

/* Each of these gives the number of a term. An input is borrowed, and followed by TL_OVERREAD. */
int tl_expression_input(tl_expression *expression, tl_dtype dtype, int rank, const int64_t *dims,
                        const void *data);
int tl_expression_constant(tl_expression *expression, tl_dtype dtype, double value);
/* To its own dtype, it is a copy; that alone also takes boxed dtypes. */
int tl_expression_cast(tl_expression *expression, int term, tl_dtype dtype);
/* The operands have one dtype, a condition aside. Those that the primitive does not take are
 * ignored. Where the dtype has no loop, the primitive is put together from others, or run in a
 * wider dtype. */
int tl_expression_apply(tl_expression *expression, tl_primitive primitive, int a, int b, int c);

/* Computes the last term, which is no input, for a shape that is not empty and that every input
 * broadcasts to. `out` may be an input of that shape and of its own width. */
void tl_expression_run(const tl_expression *expression, tl_threads *threads, void *out, int rank,
                       const int64_t *dims);
