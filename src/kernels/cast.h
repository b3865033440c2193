/* Conversion between any two dtypes but strings and variants. */
#pragma once

#include "base/dtype.h"

/* Integers wrap into narrower integers. Floats are truncated into integers and saturate, with NaN
 * as 0. Whatever is not zero is true. Of a complex number, other dtypes see the real part.
 * It touches exactly `count` elements on either side, so it also suits single values on the stack.
 * `out` may be `in` when the widths are equal. */
void tl_cast(void *out, tl_dtype to, const void *in, tl_dtype from, size_t count);
