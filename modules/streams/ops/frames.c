/* Overlapping stretches of one axis. Only a stream adds this op, for blocks and for
 * tf.signal.frame.
 */
#include "ops/moving.h"
#include "ops/timing.h"

enum { LENGTH = 2, STEP = 3 };

/* The axis becomes two: the frames, and the place in each. */
static tl_code frames_shape(tl_call *call) {
  const tl_fact *input = call->in[0];
  tl_dim length = tl_item(call->in[LENGTH], 0);
  tl_dim step = tl_item(call->in[STEP], 0);
  int axis = -1;
  TL_TRY(tl_require_least(call, "'length'", length, 1));
  TL_TRY(tl_require_least(call, "'step'", step, 1));
  if (tl_has_rank(input)) TL_TRY(tl_read_axis(call, 1, input->rank, &axis));
  if (axis < 0) return TL_OK;
  TL_TRY(tl_set_rank(call, call->out[0], input->rank + 1));
  tl_dim dims[TL_MAX_RANK];
  for (int i = 0; i < input->rank; i++) dims[i + (i > axis)] = input->dims[i];
  dims[axis] =
      tl_dim_max(tl_dim_add(tl_dim_div(tl_dim_sub(input->dims[axis], length), step), 1), 0);
  dims[axis + 1] = length;
  return tl_set_shape(call, call->out[0], input->rank + 1, dims);
}

static tl_code frames_time(tl_call *call, tl_timing *timing) {
  if (timing->input || !call->in[1]->data || !call->in[LENGTH]->data || !call->in[STEP]->data) {
    return tl_time_not_local(call, timing);
  }
  if (!tl_time_is_among(call, timing, call->in[1])) return TL_OK;
  timing->out_axis = timing->axis;
  timing->span = tl_item(call->in[LENGTH], 0);
  timing->stride = tl_item(call->in[STEP], 0);
  return TL_OK;
}

static tl_code frames_eval(tl_call *call) {
  const tl_tensor *input = call->in[0];
  const tl_dim *dims = call->out[0]->dims;
  int axis = tl_given_axis(call, 1, 0);
  size_t inner = tl_extent(input, axis + 1, input->rank);
  size_t step = dims[axis] > 1 ? (size_t)tl_item(call->in[STEP], 0) : 0;
  tl_copy_axis axes[] = {
      {tl_extent(input, 0, axis), (ptrdiff_t)tl_extent(input, axis, input->rank)},
      {(size_t)dims[axis], (ptrdiff_t)(step * inner)},
      {(size_t)dims[axis + 1] * inner, 1}};
  tl_move_in_order(call, input, 0, 3, axes);
  return TL_OK;
}

const tl_op_def tl_frames_ops[] = {
    {
        .name = "_Frames",
        .inputs = {"input|axis|length|step", {TL_T, TL_INT32, TL_INT32, TL_INT32}},
        TL_MOVED_OUTPUT,
        .types = {{"T", TL_VALUES}},
        .flags = TL_OP_OURS | TL_OP_GRAPH_ONLY,
        .shape_signature = "* [] [] []",
        .shape = frames_shape,
        .time = frames_time,
        .eval = frames_eval,
    },
    {0},
};
