/* Running a call: its rule on facts, its kernel on tensors, or both. */
#pragma once

#include "ops/op.h"

/* Settles call->types and the dtypes of the facts, in both directions, then runs the shape rule. */
tl_code tl_call_infer(tl_call *call);
/* Runs the kernel. call->out is as the op's flags say, and stays the caller's, on failure too. */
tl_code tl_call_kernel(tl_call *call);
/* Infers, allocates and evaluates. call->out is room for the outputs, and gets owned references,
 * or NULLs on failure. */
tl_code tl_call_execute(tl_call *call);
/* Puts the op, and the node's name if it has one, in front of the latest message. */
tl_code tl_fail_within_op(tl_env *env, const tl_op_def *def, const char *name);
