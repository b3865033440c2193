/* Powers of floats. Those that a dtype can hold, such as 3^2, are exact. */
#pragma once

#include "kernels/elementwise/elementwise_op.h"

/* Raises `count` float32 or float64 elements of in[0] to those of in[1]. */
void tl_raise(char *out, const tl_operand *in, size_t count, tl_dtype dtype);
/* Replaces float64 vectors x by e^(x + low), for tiny `lows`. */
void tl_precise_exp(void *xs, const void *lows, size_t count);
