/* Checking what is fed to a graph. */
#pragma once

#include "graphs/plan/plan.h"

/* Fails if a placeholder gets another dtype or shape than it declares, from feed `first` on.
 * Placeholders that share a symbol must agree on it. */
tl_code tl_check_feeds(tl_env *env, const tl_plan_request *request, int first,
                       tl_tensor *const *tensors);
