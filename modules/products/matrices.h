/* Products of whole matrices, in any numeric dtype. */
#pragma once

#include "ops/rules.h"
#include "products/kernels/gemm.h"

/* One or more matrices, one after another. */
typedef struct tl_factor {
  const void *data;
  size_t count;
  bool transposed; /* each is stored a column after another */
  bool conjugated;
} tl_factor;

typedef struct tl_matrices {
  tl_dtype type;               /* a working dtype; see tl_working_dtype */
  size_t rows, depth, columns; /* only the depth may be 0 */
  tl_factor a, b;
  size_t count; /* of products */
  tl_operands
      *pairs; /* which matrices each takes; overwritten. NULL: the ith of each, or the only */
  void *out;
  tl_epilogue epilogue;
} tl_matrices;

/* Overwrites `matrices`. */
tl_code tl_multiply_matrices(tl_env *env, tl_matrices *matrices);
/* Runs the kernel with scratch that it gives back. */
tl_code tl_run_product(tl_env *env, const tl_product *product);
/* The result of a product with no depth. */
void tl_finish_zeros(const tl_epilogue *epilogue, void *out, size_t rows, size_t columns,
                     size_t width);
/* Which matrix of `input` goes into matrix `index` of the output. */
size_t tl_broadcast_index(const tl_tensor *input, const tl_tensor *output, size_t index);
