/* Checks tensors of indices, and turns them into the places that kernels/gather.h takes. */
#pragma once

#include "kernels/gather.h"
#include "ops/eval.h"

/* `indices` holds `count` tuples of `depth` items, which index `dims`. The places may be scratch.
 * A tuple out of range is an error, unless `lenient`: then its place is TL_NOWHERE. */
tl_code tl_find_places(const tl_call *call, const tl_tensor *indices, size_t count, int depth,
                       const tl_dim *dims, bool lenient, const uint32_t **places);
