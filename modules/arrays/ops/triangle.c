/* Triangle: keeps what is on or below diagonal k of each matrix, or else on or above it. */
#include <string.h>

#include "ops/moving.h"
#include "ops/timing.h"

static tl_code triangle_shape(tl_call *call) {
  TL_TRY(tl_require_rank(call, call->in[0], 2));
  return tl_shape_like_input(call);
}

static tl_code triangle_eval(tl_call *call) {
  const tl_tensor *input = call->in[0];
  bool upper = call->attrs[0].integer;
  tl_dim rows = input->dims[input->rank - 2];
  tl_dim columns = input->dims[input->rank - 1];
  tl_dim first_cut = tl_item(call->in[1], 0) + !upper;
  size_t width = tl_width(input->dtype);
  size_t bytes = (size_t)columns * width;
  const char *in = input->data;
  char *out = call->out[0]->data;
  for (size_t left = tl_extent(input, 0, input->rank - 2); left; left--) {
    for (tl_dim row = 0; row < rows; row++, in += bytes, out += bytes) {
      size_t cut = (size_t)TL_MAX(0, TL_MIN(first_cut + row, columns)) * width;
      size_t start = upper ? cut : 0;
      size_t kept = upper ? bytes - cut : cut;
      memcpy(out + start, in + start, kept);
      memset(out + (upper ? 0 : cut), 0, bytes - kept);
    }
  }
  return TL_OK;
}

const tl_op_def tl_triangle_ops[] = {
    {
        .name = "Triangle",
        .inputs = {"input|k", {TL_T, TL_INT64}},
        TL_MOVED_OUTPUT,
        .attrs = TL_ATTRS({"upper", TL_ATTR_BOOL, .optional = true}),
        .types = {{"T", TL_VALUES}},
        .flags = TL_OP_OURS,
        .shape_signature = "* []",
        .shape = triangle_shape,
        .time = tl_time_not_last_two,
        .eval = triangle_eval,
    },
    {0},
};
