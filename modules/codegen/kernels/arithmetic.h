/* Single operations as the kernels of this build do them. */
#pragma once

#include <stdbool.h>

extern const bool tl_has_relaxed_simd;

/* a * b + c, in float32 unless it is `wide`. */
double tl_scalar_multiply_add(double a, double b, double c, bool wide);
