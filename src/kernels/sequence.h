/* Evenly spaced numbers. */
#pragma once

#include "base/dtype.h"
#include "kernels/wide.h"

/* Writes start + i * step, worked out in 64 bits. Integers wrap. */
void tl_sequence(tl_dtype dtype, void *out, size_t count, tl_wide start, tl_wide step);
