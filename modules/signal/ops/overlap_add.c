/* OverlapAdd: joins [..., frames, length] into the signal whose windowed frames are nearest to
 * them. That is the sum of the frames times the window, over the sum of the window's squares. */
#include "signal/kernels/overlap_add.h"

#include "signal/filtering.h"

enum { WINDOW = 1 };

static int64_t step_of(const tl_call *call) { return call->attrs[0].integer; }

static tl_code overlap_add_shape(tl_call *call) {
  tl_fact *frames = call->in[0], *output = call->out[0];
  int64_t step = step_of(call);
  if (step < 1 || step > INT32_MAX) {
    return tl_reject(call, "'step' must be from 1 to %d, not %" PRId64, INT32_MAX, step);
  }
  TL_TRY(tl_require_rank(call, frames, 2));
  TL_TRY(tl_require_size(call, call->in[WINDOW], 0, 1));
  if (!tl_has_rank(frames)) return TL_OK;
  int axis = frames->rank - 2;
  TL_TRY(tl_unify_dim(call, frames, axis + 1, call->in[WINDOW], 0));
  TL_TRY(tl_set_rank(call, output, axis + 1));
  TL_TRY(tl_unify_run(call, frames, 0, output, 0, axis));
  tl_dim last_start = tl_dim_mul(tl_dim_sub(frames->dims[axis], 1), step);
  tl_dim length = tl_dim_add(last_start, frames->dims[axis + 1]);
  return tl_set_dim(call, output, axis, TL_MAX(length, 0));
}

static tl_code overlap_add_time(tl_call *call, tl_timing *timing) {
  int axis = call->in[0]->rank - 2;
  if (timing->input || timing->axis > axis) return tl_time_not_local(call, timing);
  if (timing->axis < axis) return TL_OK;
  tl_dim length = call->in[0]->dims[axis + 1];
  if (!tl_is_constant(length)) return tl_time_not_local(call, timing);
  timing->out_axis = axis;
  timing->up = step_of(call);
  timing->span = length;
  timing->before = length - 1;
  timing->after = length - timing->up;
  return TL_OK;
}

static tl_code overlap_add_eval(tl_call *call) {
  const tl_tensor *frames = call->in[0];
  int axis = frames->rank - 2;
  const tl_time_window *window = tl_time_window_at(call, axis);
  tl_overlap_add job = {.wide = frames->dtype == TL_FLOAT64,
                        .signals = tl_extent(frames, 0, axis),
                        .frames = (size_t)frames->dims[axis],
                        .length = (size_t)frames->dims[axis + 1],
                        .step = (size_t)step_of(call),
                        .produced = (size_t)call->out[0]->dims[axis],
                        .skipped = window ? frames->dims[axis + 1] - 1 - window->before : 0,
                        .in = frames->data,
                        .window = tl_elements_as(call, call->in[WINDOW], TL_FLOAT64),
                        .out = call->out[0]->data};
  TL_TRY_ALLOC(job.window);
  tl_run_overlap_add(call->env->threads, &job);
  return TL_OK;
}

const tl_op_def tl_overlap_add_ops[] = {
    {
        .name = "OverlapAdd",
        .inputs = {"frames|window", {TL_T, TL_T}},
        .outputs = {"output", {TL_T}},
        .types = {TL_SIGNAL_TYPE},
        .attrs = TL_ATTRS({"step", TL_ATTR_INT}),
        .flags = TL_OP_OURS,
        .shape_signature = "* [?]",
        .shape = overlap_add_shape,
        .time = overlap_add_time,
        .eval = overlap_add_eval,
    },
    {0},
};
