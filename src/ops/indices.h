/* Checks tensors of indices, and turns them into the places that kernels/gather.h takes. */
#pragma once

#include "kernels/gather.h"
#include "ops/eval.h"

/* `indices` holds `count` tuples of `depth` items, which index `dims`. The places may be scratch.
 * A tuple out of range is an error, unless `lenient`: then its place is TL_NOWHERE. */
tl_code tl_find_places(const tl_call *call, const tl_tensor *indices, size_t count, int depth,
                       const tl_dim *dims, bool lenient, const uint32_t **places);

/* The first attribute of the ops that pick by tuples, and whether it makes them lenient. */
enum { TL_IGNORE_BAD_INDICES = 2, TL_NO_INDICES_POLICY };
#define TL_BAD_INDICES_POLICY                                                                      \
  {"bad_indices_policy", TL_ATTR_STRING, .optional = true, .number = TL_NO_INDICES_POLICY,         \
   .choices = "DEFAULT|ERROR|IGNORE|"}
static inline bool tl_ignores_bad_indices(const tl_call *call) {
  return call->attrs[0].integer == TL_IGNORE_BAD_INDICES;
}
