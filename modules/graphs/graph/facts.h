/* What inference, planning and streaming do with single facts. */
#pragma once

#include "graphs/symbols/symbols.h"
#include "ops/op.h"

/* The more telling of two dimensions that are equal; `held` where they tell the same. */
tl_dim tl_dim_learn(tl_dim held, tl_dim offered);
/* Adds to `fact` what `other` knows better, trusting that they agree, and replaces bound symbols.
 * Says whether it changed. */
bool tl_fact_learn(tl_fact *fact, const tl_fact *other);
/* Adds the dtype and the shape of `other`, or fails as a shape rule does. */
tl_code tl_fact_impose(const tl_call *call, tl_fact *fact, const tl_fact *other);
/* Keeps of `fact` only what holds for `other` too. Says whether it changed. */
bool tl_fact_widen(tl_fact *fact, const tl_fact *other);
/* Whether a tensor has the dtype, the rank and the constant dimensions that `fact` knows. */
bool tl_fact_admits(const tl_fact *fact, const tl_tensor *tensor);
/* Whether two facts are certain to have one shape. */
bool tl_same_shape(const tl_fact *a, const tl_fact *b);
/* Whether two tensors have the same dtype, shape and bits. Equal strings may count as different. */
bool tl_same_tensor(const tl_tensor *a, const tl_tensor *b);
/* Copies the shape and the dtype, but nothing of the values. */
void tl_copy_shape(tl_fact *target, const tl_fact *source);
/* Gives `row` the shape of `rows` without its first axis, which it has. */
void tl_set_row_shape(tl_fact *row, const tl_fact *rows);
/* The number of elements if every dimension is a constant, and else TL_UNKNOWN. */
tl_dim tl_constant_size(const tl_fact *fact);

/* A call of the operation in `room`, with its `in` and `out` after it. For NULL, NULL. */
tl_call *tl_call_at(void *room, tl_env *env, const tl_operation *operation, int num_inputs,
                    int num_outputs);
/* A call in scratch, on facts of which nothing is known. `out` follows `in`. NULL when out of
 * memory. */
tl_call *tl_blank_call(tl_env *env, const tl_operation *operation, int num_inputs, int num_outputs);
