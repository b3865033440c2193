/* Reduces the result of a chain without storing it, and with the same bits as if it were. */
#pragma once

#include "kernels/elementwise/expression.h"
#include "ops/op.h"

/* Whether that can be done, and pays, for a result of this known shape and a set of its axes. */
bool tl_can_reduce_chain(const tl_fact *result, int axes);
/* Runs the kernel of an op with TL_ROLE_REDUCTION, whose input 0 is only the header of what
 * `expression` gives. */
tl_code tl_reduce_chain(tl_call *call, tl_expression *expression);
