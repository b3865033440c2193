/* Evenly spaced numbers. */
#pragma once

#include "base/dtype.h"

/* Writes start + i * step in float32, float64, int32 or int64, of which the two are one element
 * each. Integers wrap, and a float32 is rounded once. */
void tl_sequence(tl_dtype dtype, void *out, size_t count, const void *start, const void *step);
