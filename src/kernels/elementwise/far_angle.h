/* Argument reduction for angles too large to subtract multiples of pi / 2 from in floats. */
#pragma once

/* For x >= 2^23: the angle within pi / 4 of zero that is left after `*turns` quarter turns,
 * counted modulo 4. NaN for infinity. */
double tl_reduce_far_angle(double x, unsigned *turns);
