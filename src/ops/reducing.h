/* Reductions over any set of axes, and seeing a tensor around one. */
#pragma once

#include "kernels/reduction/reduce.h"
#include "ops/axes.h"
#include "ops/eval.h"

tl_around tl_around_axis(const tl_tensor *tensor, int axis);
/* Reduces the axes that have a bit in `axes`; `how` is of TL_REDUCE_*. */
tl_code tl_reduce_axes(const tl_call *call, const tl_tensor *input, unsigned how, int axes,
                       void *out, tl_dtype dtype);
/* The same for TL_REDUCE_NORM, of float32 or float64 (norm.c). */
tl_code tl_reduce_to_norms(const tl_call *call, const tl_tensor *input, int axes, void *out,
                           tl_dtype dtype);
