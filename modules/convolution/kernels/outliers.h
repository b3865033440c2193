#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether some values are so much larger than is usual among them that their rounding errors would
 * swamp their neighbours. NaN and infinities are, and so is anything among mostly zeros. */
bool tl_has_outliers(const float *values, size_t count);
