#pragma once

#include <stddef.h>

/* The line through (xs, ys) at each x, level beyond its ends. The xs do not decrease. */
void tl_interpolate(double *out, const double *x, size_t count, const double *xs, const double *ys,
                    size_t length);
