/* What Slice and StridedSlice select, worked out once for their shapes, kernels and streams. */
#pragma once

#include "ops/rules.h"

/* The indices begin, begin + step, ... of one input axis. Any of the three may be symbolic or
 * unknown. A named length is taken to be long enough, so x[2:] of T has T-2 and x[:5] has 5. */
typedef struct tl_span {
  tl_dim begin;
  tl_dim step;
  tl_dim length;
  tl_dim trimmed; /* how much shorter than the axis it is, if that is so for any long axis */
  int out_axis;   /* -1 when a single index removes the axis */
  tl_dim end;     /* of a range: the bound that it stops before */
} tl_span;

typedef struct tl_selection {
  int out_rank; /* TL_UNKNOWN_RANK until the spans are known; axes that no span has are new */
  tl_span spans[TL_MAX_RANK];
} tl_selection;

tl_code tl_slice_selection(const tl_call *call, tl_selection *selection);
tl_code tl_strided_slice_selection(const tl_call *call, tl_selection *selection);
