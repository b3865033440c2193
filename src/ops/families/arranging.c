/* Ops that reorder or repeat all the elements of a tensor. */
#include "ops/moving.h"
#include "ops/timing.h"

static tl_code transpose_shape(tl_call *call) {
  int seen = 0;
  TL_TRY(tl_unify_per_axis(call));
  for (int axis = 0, source; axis < call->in[0]->rank; axis++) {
    TL_TRY(tl_add_axis(call, axis, &seen, &source));
    if (source >= 0) TL_TRY(tl_unify_dim(call, call->in[0], source, call->out[0], axis));
  }
  return TL_OK;
}

static tl_code transpose_eval(tl_call *call) {
  const tl_tensor *input = call->in[0];
  tl_copy_axis dense[TL_MAX_RANK];
  tl_copy_axis axes[TL_MAX_RANK];
  tl_dense_axes(input, input, dense);
  for (int axis = 0; axis < input->rank; axis++) {
    axes[axis] = dense[tl_given_axis(call, 1, (size_t)axis)];
  }
  tl_move_in_order(call, input, 0, input->rank, axes);
  return TL_OK;
}

static tl_code reverse_eval(tl_call *call) {
  const tl_tensor *input = call->in[0];
  tl_copy_axis axes[TL_MAX_RANK];
  tl_dense_axes(input, input, axes);
  int seen = 0;
  ptrdiff_t offset = 0;
  /* TensorFlow returns a scalar without a look at the axes. */
  for (int i = 0, axis; input->rank && (size_t)i < call->in[1]->size; i++) {
    TL_TRY(tl_add_axis(call, i, &seen, &axis));
    offset += tl_narrow_axis(&axes[axis], input->dims[axis] - 1, -1, input->dims[axis]);
  }
  tl_move(call, 0, input, offset, input->rank, axes);
  return TL_OK;
}

static tl_code roll_shape(tl_call *call) {
  TL_TRY(tl_require_rank(call, call->in[0], 1));
  if (call->in[1]->rank > 1) TL_TRY(tl_set_rank(call, call->in[1], 1));
  TL_TRY(tl_unify_shape(call, call->in[1], call->in[2]));
  return tl_shape_like_input(call);
}

/* Each rolled axis has two pieces, and each choice of pieces is one block to copy. */
static tl_code roll_eval(tl_call *call) {
  const tl_tensor *input = call->in[0];
  const tl_tensor *listed = call->in[1];
  int64_t shifts[TL_MAX_RANK] = {0};
  unsigned rolled = 0;
  for (size_t i = 0; i < listed->size; i++) {
    int axis;
    TL_TRY(tl_resolve_axis(call, tl_item(call->in[2], i), input->rank, &axis));
    int64_t length = TL_MAX(input->dims[axis], 1);
    shifts[axis] += tl_load_integer(listed->dtype, listed->data, i) % length + length;
    shifts[axis] %= length;
    rolled |= 1U << axis;
  }
  for (unsigned wrapped = 0; wrapped <= rolled && input->size; wrapped++) {
    if (wrapped & ~rolled) continue;
    tl_copy_axis axes[TL_MAX_RANK];
    tl_dense_axes(input, input, axes);
    ptrdiff_t in = 0;
    ptrdiff_t out = 0;
    for (int axis = 0; axis < input->rank; axis++) {
      size_t shift = (size_t)shifts[axis];
      axes[axis].count -= shift;
      if (wrapped >> axis & 1) {
        in += (ptrdiff_t)axes[axis].count * axes[axis].in;
        axes[axis].count = shift;
      } else {
        out += (ptrdiff_t)shift * axes[axis].out;
      }
    }
    tl_move(call, out, input, in, input->rank, axes);
  }
  return TL_OK;
}

/* The last input lists the axes that are reversed or rolled. */
static tl_code reorder_time(tl_call *call, tl_timing *timing) {
  if (!tl_time_is_among(call, timing, call->in[call->num_inputs - 1])) return TL_OK;
  return tl_reject(call,
                   "it takes time backwards or out of order, so it needs the last frame first");
}

static tl_code tile_shape(tl_call *call) {
  tl_fact *input = call->in[0];
  tl_fact *output = call->out[0];
  TL_TRY(tl_unify_per_axis(call));
  for (int axis = 0; axis < input->rank; axis++) {
    tl_dim times = tl_item(call->in[1], (size_t)axis);
    TL_TRY(tl_require_least(call, "a multiple", times, 0));
    TL_TRY(tl_set_dim(call, output, axis, tl_dim_mul(input->dims[axis], times)));
    if (input->dims[axis] == TL_UNKNOWN && tl_is_constant(times)) {
      TL_TRY(tl_set_dim(call, input, axis, tl_dim_div(output->dims[axis], times)));
    }
  }
  return TL_OK;
}

/* Repeats input 0 until it fills the output, with which it is aligned at the last axis. */
static tl_code repeat_eval(tl_call *call) {
  const tl_tensor *input = call->in[0];
  const tl_tensor *output = call->out[0];
  tl_copy_axis axes[TL_MAX_COPY_AXES];
  size_t stride = 1;
  for (int axis = output->rank, source = input->rank; axis--;) {
    size_t length = source ? (size_t)input->dims[--source] : 1;
    axes[2 * axis] = (tl_copy_axis){(size_t)output->dims[axis] / length, 0};
    axes[2 * axis + 1] = (tl_copy_axis){length, (ptrdiff_t)stride};
    stride *= length;
  }
  tl_move_in_order(call, input, 0, 2 * output->rank, axes);
  return TL_OK;
}

static tl_code broadcast_to_shape(tl_call *call) {
  tl_fact *input = call->in[0];
  tl_fact *output = call->out[0];
  TL_TRY(tl_set_listed_shape(call, 1));
  if (!tl_has_rank(output)) return TL_OK;
  int extra = output->rank - input->rank;
  bool fits = extra >= 0;
  for (int axis = 0; fits && axis < input->rank; axis++) {
    tl_dim length = input->dims[axis];
    if (length == 1 || !tl_is_constant(length)) continue;
    fits = tl_set_dim(call, output, axis + extra, length) == TL_OK;
  }
  return fits ? TL_OK
              : tl_reject(call, "%s does not broadcast to %s", tl_shape_phrase(input).text,
                          tl_shape_phrase(output).text);
}

static tl_code broadcast_to_time(tl_call *call, tl_timing *timing) {
  const tl_fact *output = call->out[0];
  timing->takes_length = true;
  timing->out_axis = timing->axis + output->rank - call->in[0]->rank;
  bool kept = !timing->input && tl_has_rank(output) &&
              output->dims[timing->out_axis] == call->in[0]->dims[timing->axis];
  return kept ? TL_OK : tl_time_not_local(call, timing);
}

const tl_op_def tl_arranging_ops[] = {
    {
        .name = "Transpose",
        .role = TL_ROLE_TRANSPOSE,
        .inputs = {"x|perm", {TL_T, TL_U}},
        .outputs = {"y", {TL_T}},
        .types = {TL_ANY_T, TL_INDEX_TYPE("Tperm")},
        .flags = TL_OP_MOVES,
        .shape_signature = "* [?]",
        .shape = transpose_shape,
        .time = tl_time_by_shape,
        .eval = transpose_eval,
    },
    {
        .name = "ReverseV2",
        .inputs = {"tensor|axis", {TL_T, TL_U}},
        TL_MOVED_OUTPUT,
        .types = {{"T", TL_VALUES}, TL_INDEX_TYPE("Tidx")},
        .flags = TL_OP_MOVES,
        .shape_signature = "* [?]",
        .shape = tl_shape_like_input,
        .time = reorder_time,
        .eval = reverse_eval,
    },
    {
        .name = "Roll",
        .inputs = {"input|shift|axis", {TL_T, TL_U, TL_V}},
        TL_MOVED_OUTPUT,
        .types = {TL_ANY_T, {"Tshift", TL_INDICES}, {"Taxis", TL_INDICES}},
        .flags = TL_OP_MOVES | TL_OP_RUNS_EMPTY,
        .shape = roll_shape,
        .time = reorder_time,
        .eval = roll_eval,
    },
    {
        .name = "Tile",
        .role = TL_ROLE_ORDERED_COPY,
        .inputs = {"input|multiples", {TL_T, TL_U}},
        TL_MOVED_OUTPUT,
        .types = {TL_ANY_T, TL_INDEX_TYPE("Tmultiples")},
        .flags = TL_OP_MOVES,
        .shape_signature = "* [?]",
        .shape = tile_shape,
        .time = tl_time_by_shape,
        .eval = repeat_eval,
    },
    {
        .name = "BroadcastTo",
        .role = TL_ROLE_ORDERED_COPY,
        .inputs = {"input|shape", {TL_T, TL_U}},
        TL_MOVED_OUTPUT,
        .types = {TL_ANY_T, TL_INDEX_TYPE("Tidx")},
        .flags = TL_OP_MOVES,
        .shape = broadcast_to_shape,
        .time = broadcast_to_time,
        .eval = repeat_eval,
    },
    {0},
};
