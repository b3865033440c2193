/* Products of a large table with a few vectors, which take as long as reading the table does. */
#pragma once

#include "ops/eval.h"
#include "products/kernels/row_sums.h"

/* Fills in the table, the queries and their dtypes. The sizes and `result` are set already. The
 * queries are `count` rows of `dtype`, and floats are summed in `summed`, which is float32 or
 * float64. An int8 table is read as it is, as is a float32 one; any other is cast first. */
tl_code tl_prepare_search(const tl_call *call, tl_search *search, const tl_tensor *table,
                          const void *queries, tl_dtype dtype, tl_dtype summed);

/* Whether input 0 times input 1, each perhaps transposed, is such a product. */
bool tl_is_search(const tl_call *call, const bool *flipped);
tl_code tl_multiply_by_search(const tl_call *call, const bool *flipped);
