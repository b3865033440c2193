/* RepeatedPositions: position i, counts[i] times over, for gathering. */
#include "ops/eval.h"

static tl_code repeat_eval(tl_call *call) {
  const int64_t *counts = call->in[0]->data;
  size_t length = call->in[0]->size;
  tl_dim total = 0;
  for (size_t i = 0; i < length; i++) {
    if (counts[i] < 0) return tl_reject(call, "count %zu is negative, %" PRId64, i, counts[i]);
    total = TL_MIN(total + tl_dim_of(counts[i]), TL_DIM_LIMIT);
  }
  TL_TRY(tl_create_output(call, 0, TL_INT32, 1, &total));
  int32_t *positions = call->out[0]->data;
  for (size_t i = 0; i < length; i++) {
    for (size_t left = (size_t)counts[i]; left; left--) *positions++ = (int32_t)i;
  }
  return TL_OK;
}

const tl_op_def tl_repeat_ops[] = {
    {
        .name = "RepeatedPositions",
        .inputs = {"counts", {TL_INT64}},
        .outputs = {"positions", {TL_INT32}},
        .flags = TL_OP_OURS | TL_OP_SIZED_BY_DATA,
        .shape_signature = "[?] -> [N]",
        .shape = tl_shape_by_signature,
        .eval = repeat_eval,
    },
    {0},
};
