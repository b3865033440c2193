#include "linalg/matrix_shapes.h"

tl_code tl_require_matrices(const tl_call *call, const tl_fact *fact) {
  if (!tl_has_rank(fact) || fact->rank >= 2) return TL_OK;
  return tl_reject(call, "%s is not a matrix or a batch of them", tl_shape_phrase(fact).text);
}

tl_code tl_require_squares(const tl_call *call) {
  tl_fact *a = call->in[0];
  TL_TRY(tl_require_matrices(call, a));
  if (!tl_has_rank(a) || tl_unify_dim(call, a, a->rank - 2, a, a->rank - 1) == TL_OK) return TL_OK;
  return tl_reject(call, "%s is not square", tl_shape_phrase(a).text);
}

tl_code tl_set_batched(const tl_call *call, int output, int count, tl_dim first, tl_dim second) {
  tl_fact *a = call->in[0], *out = call->out[output];
  int rank = a->rank - 2;
  TL_TRY(tl_set_rank(call, out, rank + count));
  for (int axis = 0; axis < rank; axis++) TL_TRY(tl_unify_dim(call, a, axis, out, axis));
  for (int i = 0; i < count; i++) TL_TRY(tl_set_dim(call, out, rank + i, i ? second : first));
  return TL_OK;
}

tl_code tl_shape_like_squares(tl_call *call) {
  TL_TRY(tl_require_squares(call));
  return tl_shape_like_input(call);
}
