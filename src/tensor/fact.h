/* What is known about a tensor that may not exist yet. Each part may be missing: the dtype is
 * TL_NO_DTYPE, the rank TL_UNKNOWN_RANK, a dimension TL_UNKNOWN, `data` NULL. A small integer
 * tensor whose values are not all constants may have `items` in place of `data`. A fact borrows
 * both. */
#pragma once

#include "tensor/tensor.h"

typedef tl_tensor tl_fact;

static inline void tl_fact_clear(tl_fact *fact) {
  fact->dtype = TL_NO_DTYPE;
  fact->rank = TL_UNKNOWN_RANK;
  fact->data = NULL;
  fact->items = NULL;
}

static inline bool tl_has_rank(const tl_fact *fact) { return fact->rank != TL_UNKNOWN_RANK; }

/* Whether the rank and every dimension are constants. */
bool tl_has_shape(const tl_fact *fact);
/* The number of elements, as far as it is known. */
tl_dim tl_fact_size(const tl_fact *fact);
/* Element `index` of an integer or bool fact, as far as it is known. The caller checks the
 * index against the shape. */
tl_dim tl_item(const tl_fact *fact, size_t index);

/* Such as [1,T-2,?], or [...] where the rank is not known. */
void tl_shape_write(tl_text *text, const tl_fact *fact);

/* For messages: a dimension, a shape, and a dtype with its shape. */
tl_phrase tl_dim_phrase(tl_dim dim);
tl_phrase tl_shape_phrase(const tl_fact *fact);
tl_phrase tl_fact_phrase(const tl_fact *fact);
