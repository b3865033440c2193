/* Finds where along an axis its extremes lie. */
#pragma once

#include "kernels/reduction/reduce.h"

/* For each of the [outer, inner] `targets`, the first place along the axis that holds it, or that
 * holds a NaN. There must be one. The dtype is float32, or any real of 64 bits. */
void tl_locate(tl_threads *threads, uint32_t *places, const void *in, const void *targets,
               tl_dtype dtype, tl_around shape);
