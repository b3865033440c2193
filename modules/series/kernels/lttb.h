#pragma once

#include <stddef.h>
#include <stdint.h>

/* Largest-triangle-three-buckets: the indices of `count` of the points, from 2 to `length`. A
 * point with a NaN is kept only from a bucket that has no other. */
void tl_thin_by_triangles(int32_t *kept, size_t count, const double *x, const double *y,
                          size_t length);
