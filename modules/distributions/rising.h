#pragma once

#include "ops/op.h"

/* Refuses a NaN, and a value below the one before it. */
tl_code tl_check_rising(const tl_call *call, const char *name, const double *values, size_t count);
