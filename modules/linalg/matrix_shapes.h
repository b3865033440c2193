/* What the shape rules of ops on batches of matrices share. The matrices are input 0. */
#pragma once

#include "ops/timing.h"

#define TL_MATRIX_TYPES                                                                            \
  {                                                                                                \
    {                                                                                              \
      "T", TL_FLOATS | TL_COMPLEXES                                                                \
    }                                                                                              \
  }
#define TL_FLAG(name) {name, TL_ATTR_BOOL, .optional = true}
#define TL_FLAG_ON(name) {name, TL_ATTR_BOOL, .optional = true, .number = 1}

/* These pass a rank that is not known yet. */
tl_code tl_require_matrices(const tl_call *call, const tl_fact *fact);
tl_code tl_require_squares(const tl_call *call);

/* Gives an output the batch of input 0, whose rank is known, and then `count` more dimensions. */
tl_code tl_set_batched(const tl_call *call, int output, int count, tl_dim first, tl_dim second);

static inline tl_dim tl_rows_of(const tl_fact *fact) { return fact->dims[fact->rank - 2]; }
static inline tl_dim tl_columns_of(const tl_fact *fact) { return fact->dims[fact->rank - 1]; }

/* The rule of an op whose output 0 has the shape of its squares. */
tl_code tl_shape_like_squares(tl_call *call);
