/* The statistics that a batch norm trains on. */
#pragma once

#include "base/dtype.h"

/* The mean and the biased variance of each channel of floats laid out as [outer, channels, inner].
 * With no samples they are NaN. */
void tl_channel_moments(double *means, double *variances, const void *x, tl_dtype dtype,
                        size_t outer, size_t channels, size_t inner);
