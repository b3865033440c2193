/* Brings operands into the dtypes and layouts that the dense kernels take, and results back. What
 * is made here is scratch, and NULL when out of memory. A NULL `data` gives NULL. */
#pragma once

#include "ops/rules.h"

/* The dtype in which sums of products are worked out. Narrow integers wrap to the same bits. */
tl_dtype tl_working_dtype(tl_dtype dtype);

/* `data` itself when it has that dtype already. */
const void *tl_converted(tl_env *env, const void *data, size_t count, tl_dtype from, tl_dtype to);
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

/* A tensor's elements as `type`; with `channels_first`, turned from NCHW to NHWC. */
const void *tl_stage_input(tl_env *env, const tl_tensor *input, tl_dtype type, bool channels_first);
/* Room for such elements, which tl_commit_output then moves to the tensor if they are not there. */
void *tl_stage_output(tl_env *env, const tl_tensor *output, tl_dtype type, bool channels_first);
tl_code tl_commit_output(tl_env *env, tl_tensor *output, const void *staged, tl_dtype type,
                         bool channels_first);

/* `bytes` for each worker. */
void *tl_worker_scratch(tl_env *env, uint64_t bytes);
