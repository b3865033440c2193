/* Elementwise functions that the core lacks. `out` is apart from `in`. */
#pragma once

#include "kernels/elementwise/elementwise_op.h"

/* To base 10 if `decimal`, else to base 2. Powers of the base give whole numbers. */
void tl_logarithm_f32(float *out, const float *in, size_t count, bool decimal);
void tl_logarithm_f64(double *out, const double *in, size_t count, bool decimal);

/* √(a² + b²), which overflows only if the result does. It is a loop of kernels/elementwise. */
tl_loop tl_hypot_f32, tl_hypot_f64;

/* log(e^a + e^b), as such a loop too. */
tl_loop tl_log_add_exp_f32, tl_log_add_exp_f64;

/* The derivative of log |Γ(x)|; NaN at its poles, as in TensorFlow. */
double tl_digamma(double x);
