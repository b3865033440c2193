#include "ops/indices.h"

#include "kernels/cast.h"

static tl_code reject_tuple(const tl_call *call, const tl_tensor *indices, size_t position,
                            int depth, const tl_dim *dims) {
  int64_t tuple[TL_MAX_RANK];
  const char *first =
      (const char *)indices->data + position * (size_t)depth * tl_width(indices->dtype);
  tl_cast(tuple, TL_INT64, first, indices->dtype, (size_t)depth);
  return tl_reject(call, "index %s, at position %zu, is outside %s",
                   tl_list_phrase(depth, tuple).text, position, tl_list_phrase(depth, dims).text);
}

tl_code tl_find_places(const tl_call *call, const tl_tensor *indices, size_t count, int depth,
                       const tl_dim *dims, bool lenient, const uint32_t **places) {
  bool wide = indices->dtype == TL_INT64;
  const void *items = *places = tl_elements_as(call, indices, wide ? TL_INT64 : TL_INT32);
  TL_TRY_ALLOC(items);
  if (!wide && depth == 1 && tl_indices_within(items, count, (size_t)dims[0])) return TL_OK;
  uint32_t *found = tl_room(call, count, sizeof *found);
  TL_TRY_ALLOC(found);
  *places = found;
  if (tl_index_places(found, items, wide, count, depth, dims) || lenient) return TL_OK;
  size_t position = 0;
  while (found[position] != TL_NOWHERE) position++;
  return reject_tuple(call, indices, position, depth, dims);
}
