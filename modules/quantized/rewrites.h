#pragma once

#include "graphs/plan/rewrites.h"

/* For a QuantizeLinear of what float ops make of dequantised bytes: the same from those bytes. The
 * last bit may round differently, so only an imported network is rewritten. */
tl_simplifier tl_stay_in_bytes;
