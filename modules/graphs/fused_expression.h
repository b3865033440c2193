/* Builds the program of an _Elementwise op: several elementwise ops that run as one, block by
 * block, with the same bits as they give one after another. The op's inputs broadcast to its one
 * output, which is the result of the last step. */
#pragma once

#include "ops/op.h"

/* Any chain within these limits fits a fused expression. */
enum { TL_CHAIN_MOST_INPUTS = 12, TL_CHAIN_MOST_STEPS = 13, TL_CHAIN_STEP_LENGTH = 5 };

/* Its first attribute, TL_ATTR_INTS, is the steps one after another. */
extern const tl_op_def tl_fused_expression_ops[];

/* Whether an op can be a step. The call's dtypes must be settled and its input facts set. */
bool tl_can_chain(const tl_call *call);
/* Writes TL_CHAIN_STEP_LENGTH numbers. `operands` has one for each input of the op: below the
 * chain's number of inputs it is one of those, and from there on the result of an earlier step. */
void tl_write_chain_step(const tl_operation *operation, int num_operands, const int *operands,
                         int64_t *step);
