/* Random numbers as a function of a key and a position, so any thread can make any of them. */
#pragma once

#include "base/dtype.h"

/* Numbers come in groups of this many bytes. */
enum { TL_RANDOM_GROUP_BYTES = 64 };

/* Writes the groups [first, first + count) of uniform numbers in [0, 1): float64 ones, or else
 * float32 ones that `dtype` holds exactly. Each `sequence` has numbers of its own. */
void tl_random_uniform(void *out, tl_dtype dtype, const uint64_t key[2], uint32_t sequence,
                       uint32_t first, size_t count);
