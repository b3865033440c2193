#pragma once

#include "kernels/wide.h"
#include "ops/op.h"

#define TL_TIMES (TL_SET(TL_FLOAT64) | TL_SET(TL_INT64))

/* Refuses a time that is before the one before it, and unless they are skipped a missing one.
 * `*latest` is the time before these, if `goes_on`, and becomes the last of them. */
tl_code tl_check_time_order(const tl_call *call, const char *name, const tl_tensor *times,
                            bool skips_missing, bool goes_on, tl_wide *latest);
