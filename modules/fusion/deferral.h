/* Eager elementwise ops on large tensors are checked and get their memory at the call, but run only
 * when their elements are needed. By then several have often become one chain, or the input of a
 * reduction, and the results between them are never written. Tensors never change, so only the time
 * can tell.
 *
 * A deferred tensor keeps its recipe where its elements will be. The recipe is a whole chain, from
 * inputs that are computed, so it does not keep the deferred tensors before it alive. */
#pragma once

#include "fusion/recipe.h"
#include "ops/op.h"

/* As tl_call_execute, on inputs that may be deferred. */
tl_code tl_execute_deferring(tl_call *call);

/* The recipe of a deferred tensor that a later op has taken in, and for any other NULL. */
const tl_recipe *tl_recipe_of_intermediate(const tl_tensor *tensor);
