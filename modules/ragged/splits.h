/* A ragged tensor's rows: row i is its values from splits[i] up to splits[i + 1]. It is all in this
 * header, so that a module need not link this one to use it. */
#pragma once

#include "ops/rules.h"

static inline int64_t tl_split_at(const tl_tensor *splits, size_t index) {
  return tl_load_integer(splits->dtype, splits->data, index);
}

/* Fails unless they rise from 0 to `count`. */
static inline tl_code tl_check_splits(const tl_call *call, const tl_tensor *splits, int64_t count) {
  if (splits->rank != 1 || !splits->size) {
    return tl_reject(call, "splits must be a vector of one or more, not %s",
                     tl_shape_phrase(splits).text);
  }
  int64_t before = 0;
  for (size_t i = 0; i < splits->size; i++) {
    int64_t split = tl_split_at(splits, i);
    if (split < before || split > (i ? count : 0) || (i + 1 == splits->size && split != count)) {
      return tl_reject(call, "splits must rise from 0 to %" PRId64 ", but split %zu is %" PRId64,
                       count, i, split);
    }
    before = split;
  }
  return TL_OK;
}

/* Each of `depth` splits cuts the rows of the next into its own, and the last those of the values
 * that follow them. */
static inline tl_code tl_check_nested_splits(const tl_call *call, tl_tensor *const *tensors,
                                             int depth) {
  for (int level = depth; level--;) {
    TL_TRY(
        tl_check_splits(call, tensors[level], tensors[level + 1]->dims[0] - (level + 1 < depth)));
  }
  return TL_OK;
}
