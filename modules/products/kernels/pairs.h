/* Makes int32 factors into pairs of int16, of which one instruction multiplies twice as many. A
 * pair is two adjacent depths, and an odd depth ends in 0. Each gives false if a value does not
 * fit. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The depth runs along each line. It writes up to a vector past the end. */
bool tl_pair_along(int32_t *out, const int32_t *in, size_t lines, size_t depth);
/* The depth runs down the columns. Likewise. */
bool tl_pair_down(int32_t *out, const int32_t *in, size_t depth, size_t columns);
