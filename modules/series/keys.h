/* Numbers the distinct keys of a grouping in the order that they first appear, across chunks. */
#pragma once

#include "series/grouping.h"

/* Gives each of the keys its number, or -1 if it is NaN. */
tl_code tl_number_keys(tl_grouping *grouping, const tl_tensor *keys, int32_t *ids);

/* Makes output 0 the keys in rising order, and gives in `*order` the number of each. */
tl_code tl_write_keys(const tl_grouping *grouping, tl_dtype dtype, uint32_t **order);
