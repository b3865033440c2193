/* Recognises the elementwise steps that an epilogue can do. */
#pragma once

#include "graphs/plan/rewrites.h"
#include "products/fusion.h"

/* TL_PRIMITIVE_NONE unless the step, which may be NULL, is elementwise. */
tl_primitive tl_step_primitive(const tl_step *step);

/* If the step ends x * Relu6(x + 3) / 6, bracketed in any way, and nothing else reads x or what
 * lies between, gives x and says which form it has. Otherwise NULL. */
tl_value *tl_hard_swish_input(const tl_step *last, tl_fused_op *form);
