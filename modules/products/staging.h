/* Brings operands into the layouts that the dense kernels take, and results back. What
 * is made here is scratch, and NULL when out of memory. A NULL `data` gives NULL. */
#pragma once

#include "ops/eval.h"

/* The dtype in which sums of products are worked out. Narrow integers wrap to the same bits. */
tl_dtype tl_working_dtype(tl_dtype dtype);

/* A dense copy of a strided view. Strides count elements. */
void *tl_gathered(tl_env *env, const void *data, size_t width, int rank, const size_t *dims,
                  const size_t *strides);
/* The same, into `out`. */
void tl_gather(tl_env *env, void *out, const void *data, size_t width, int rank, const size_t *dims,
               const size_t *strides);
/* The reverse: dense `data` into a strided view of `out`. */
void tl_scatter(tl_env *env, void *out, const void *data, size_t width, int rank,
                const size_t *dims, const size_t *strides);
/* Transposes each of `count` matrices of `rows` by `columns`. */
const void *tl_transposed(tl_env *env, const void *data, size_t width, size_t count, size_t rows,
                          size_t columns);
