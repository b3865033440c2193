/* Convolve: each series along an axis with one kernel. With `up` and `down`, the series is first
 * spread out with zeros, and then only every so many outputs are kept. */
#include "signal/filtering.h"

enum { KERNEL = 2 };
enum { MODE, UP, DOWN, METHOD };
/* SAME starts at the kernel's middle, and CAUSAL at its start; both keep the signal's length. */
enum { FULL, SAME, VALID, CAUSAL };

/* The zeros at the two ends of the spread-out signal. */
static tl_margins padding_of(const tl_call *call) {
  int64_t mode = call->attrs[MODE].integer;
  tl_dim reach = tl_dim_sub(call->in[KERNEL]->dims[0], 1);
  if (mode == VALID) return (tl_margins){0};
  tl_dim after = mode == FULL ? reach : mode == SAME ? tl_dim_div(reach, 2) : 0;
  return (tl_margins){mode == SAME ? tl_dim_sub(reach, after) : reach, after};
}

static tl_code check_rate(const tl_call *call, int attr) {
  int64_t rate = call->attrs[attr].integer;
  if (rate >= 1 && rate <= 1 << 24) return TL_OK;
  return tl_reject(call, "'%s' must be from 1 to %d, not %" PRId64, call->def->attrs[attr].name,
                   1 << 24, rate);
}

static tl_code convolve_shape(tl_call *call) {
  int axis;
  TL_TRY(check_rate(call, UP));
  TL_TRY(check_rate(call, DOWN));
  TL_TRY(tl_require_size(call, call->in[KERNEL], 0, 1));
  TL_TRY(tl_read_along(call, &axis));
  if (axis < 0) return tl_unify_rank(call, call->in[0], call->out[0]);
  int64_t mode = call->attrs[MODE].integer;
  tl_dim taps = call->in[KERNEL]->dims[0], reach = tl_dim_sub(taps, 1);
  tl_dim length = tl_dim_mul(call->in[0]->dims[axis], call->attrs[UP].integer);
  if (mode == VALID && tl_is_constant(taps) && length < taps) {
    return tl_reject(call, "axis %d of %s is too short for a kernel of %s in the valid mode", axis,
                     tl_shape_phrase(call->in[0]).text, tl_dim_phrase(taps).text);
  }
  if (mode == FULL) length = tl_dim_add(length, reach);
  if (mode == VALID) length = tl_dim_sub(length, reach);
  return tl_unify_except(call, axis, tl_dim_div_up(length, call->attrs[DOWN].integer));
}

static tl_code convolve_time(tl_call *call, tl_timing *timing) {
  bool along;
  TL_TRY(tl_time_filtering(call, timing, &along));
  if (!along) return TL_OK;
  tl_dim taps = call->in[KERNEL]->dims[0];
  if (!tl_is_constant(taps)) return tl_time_not_local(call, timing);
  tl_margins padding = padding_of(call);
  timing->out_axis = timing->axis;
  timing->up = call->attrs[UP].integer;
  timing->stride = call->attrs[DOWN].integer;
  timing->span = taps;
  timing->before = padding.before;
  timing->after = padding.after;
  if (call->attrs[MODE].integer == VALID) timing->least = taps;
  return TL_OK;
}

static tl_code convolve_prepare(tl_call *call, tl_tensor **prepared) {
  return tl_fir_prepare(call, (size_t)call->attrs[UP].integer, prepared);
}

static tl_code convolve_eval(tl_call *call) {
  tl_fir fir = tl_fir_of(call, (size_t)call->attrs[UP].integer, (size_t)call->attrs[DOWN].integer);
  const tl_time_window *window = tl_time_window_at(call, tl_given_axis(call, 1, 0));
  fir.before = window ? window->before : padding_of(call).before;
  return tl_fir_run(call, &fir, (tl_fir_method)call->attrs[METHOD].integer);
}

const tl_op_def tl_convolve_ops[] = {
    {
        .name = "Convolve",
        .inputs = {"x|axis|kernel", {TL_T, TL_INT32, TL_T}},
        .outputs = {"output", {TL_T}},
        .types = {TL_SIGNAL_TYPE},
        .attrs = TL_ATTRS(
            {"mode", TL_ATTR_STRING, .optional = true, .choices = "full|same|valid|causal"},
            {"up", TL_ATTR_INT, .optional = true, .number = 1},
            {"down", TL_ATTR_INT, .optional = true, .number = 1},
            {"method", TL_ATTR_STRING, .optional = true, .choices = "auto|direct|fft"}),
        .flags = TL_OP_OURS,
        .shape_signature = "* [] [?]",
        .shape = convolve_shape,
        .time = convolve_time,
        .prepare = convolve_prepare,
        .eval = convolve_eval,
    },
    {0},
};
