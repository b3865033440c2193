/* Reductions over any set of axes, and seeing a tensor around one. */
#pragma once

#include "kernels/reduction/reduce.h"
#include "ops/axes.h"
#include "ops/eval.h"

tl_around tl_around_axis(const tl_tensor *tensor, int axis);
/* Reduces the axes that have a bit in `axes`; `how` is of TL_REDUCE_*. */
tl_code tl_reduce_axes(const tl_call *call, const tl_tensor *input, unsigned how, int axes,
                       void *out, tl_dtype dtype);

/* The rules of an op of an input and its axes, whose first attribute is `keep_dims`. */
tl_code tl_shape_reducing(tl_call *call);
tl_code tl_time_reducing(tl_call *call, tl_timing *timing);
