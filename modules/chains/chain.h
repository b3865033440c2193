/* A chain is several elementwise ops that run as one, block by block, with the same bits as they
 * give one after another. Its inputs broadcast to its one result, which is that of the last step.
 */
#pragma once

#include "kernels/elementwise/expression.h"
#include "ops/op.h"

/* Any chain within these limits fits a fused expression. */
enum { TL_CHAIN_MOST_INPUTS = 11, TL_CHAIN_MOST_STEPS = 13, TL_CHAIN_STEP_LENGTH = 5 };

/* A step starts with its primitive. Its operands follow, and are negative where it has fewer. */
enum { TL_CHAIN_FIRST_OPERAND = 1 };

/* Whether an op can be a step. The call's dtypes must be settled and its input facts set. */
bool tl_can_chain(const tl_call *call);
/* Writes TL_CHAIN_STEP_LENGTH numbers. `operands` has one for each input of the op: below the
 * chain's number of inputs it is one of those, and from there on the result of an earlier step. */
void tl_write_chain_step(const tl_operation *operation, int num_operands, const int *operands,
                         int64_t *step);
/* False if the steps are malformed. */
bool tl_build_chain(tl_expression *expression, int num_inputs, tl_tensor *const *inputs,
                    int num_steps, const int64_t *steps);
