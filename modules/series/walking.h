/* What the ops that walk along the axis in input 1 share. */
#pragma once

#include "ops/reducing.h"
#include "ops/timing.h"
#include "series/kernels/walk.h"

#define TL_WALKED (TL_SET(TL_FLOAT32) | TL_SET(TL_FLOAT64))

/* A walk from input 0 to output 0. `other` is the input that goes with it, or 0. */
tl_walk tl_walk_of(const tl_call *call, int other);

/* The time rule, where `together` has a bit for input 0 and any that has its shape. */
tl_code tl_time_walks_with(tl_call *call, tl_timing *timing, uint32_t together);
