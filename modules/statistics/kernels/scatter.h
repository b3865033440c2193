/* Reductions of rows into the groups that their ids name. */
#pragma once

#include "kernels/reduction/reduce.h"

/* Takes row r of a [rows, inner] array into totals[ids[r]], or nowhere if its id is not below
 * `groups` when read as unsigned. */
void tl_scatter_reduce(const tl_reducer *reducer, void *totals, size_t groups, const void *in,
                       const int32_t *ids, size_t rows, size_t inner);
/* Adds one to counts[id] for each id that is below `groups`. */
void tl_count_ids(uint32_t *counts, size_t groups, const int32_t *ids, size_t count);
/* How many ids at the start equal the first. */
size_t tl_run_length(const int32_t *ids, size_t count);
