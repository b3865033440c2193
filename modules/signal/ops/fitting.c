/* Ops that fit curves to each series along an axis: Detrend, and ConvolveFitted, on which the
 * Savitzky-Golay filter is built. */
#include "signal/filtering.h"
#include "signal/kernels/fitted_ends.h"
#include "signal/kernels/trend.h"

static tl_code detrend_time(tl_call *call, tl_timing *timing) {
  bool along;
  TL_TRY(tl_time_filtering(call, timing, &along));
  return along ? tl_time_not_local(call, timing) : TL_OK;
}

static tl_code detrend_eval(tl_call *call) {
  tl_trend trend = {.wide = call->types[0] == TL_FLOAT64,
                    .linear = call->attrs[0].integer == 0,
                    .shape = tl_around_axis(call->in[0], tl_given_axis(call, 1, 0)),
                    .in = call->in[0]->data,
                    .out = call->out[0]->data};
  tl_threads *threads = trend.shape.outer > 1 ? call->env->threads : NULL;
  trend.work = tl_worker_scratch(call->env, threads, tl_trend_worker_bytes(&trend));
  TL_TRY_ALLOC(trend.work);
  tl_remove_trend(threads, &trend);
  return TL_OK;
}

/* ConvolveFitted is a convolution in the same mode, but for the half kernel of outputs at each end.
 * Those come from the kernel's length of samples there, as synthesis · analysis · samples. */
enum { KERNEL = 2, ANALYSIS, SYNTHESIS };

static tl_code fitted_shape(tl_call *call) {
  int axis;
  TL_TRY(tl_require_size(call, call->in[KERNEL], 0, 1));
  TL_TRY(tl_shape_like_input(call));
  TL_TRY(tl_read_along(call, &axis));
  tl_dim taps = call->in[KERNEL]->dims[0];
  if (axis < 0 || !tl_is_constant(taps) || call->in[0]->dims[axis] >= taps) return TL_OK;
  return tl_reject(call, "axis %d of %s is shorter than the window of %s", axis,
                   tl_shape_phrase(call->in[0]).text, tl_dim_phrase(taps).text);
}

/* An output at one end reads a whole kernel's length towards the other. */
static tl_code fitted_time(tl_call *call, tl_timing *timing) {
  bool along;
  TL_TRY(tl_time_filtering(call, timing, &along));
  if (!along) return TL_OK;
  tl_dim taps = call->in[KERNEL]->dims[0];
  if (!tl_is_constant(taps)) return tl_time_not_local(call, timing);
  timing->span = 2 * taps - 1;
  timing->before = timing->after = taps - 1;
  timing->least = taps;
  return TL_OK;
}

static tl_code fitted_prepare(tl_call *call, tl_tensor **prepared) {
  return tl_fir_prepare(call, 1, prepared);
}

static tl_code fitted_eval(tl_call *call) {
  tl_fir fir = tl_fir_of(call, 1, 1);
  const tl_time_window *window = tl_time_window_at(call, tl_given_axis(call, 1, 0));
  tl_fitted_ends ends = {.fir = &fir,
                         .skipped = window ? fir.taps - 1 - (size_t)window->before : 0,
                         .terms = (size_t)call->in[ANALYSIS]->dims[0],
                         .analysis = call->in[ANALYSIS]->data,
                         .synthesis = call->in[SYNTHESIS]->data};
  ends.fit = tl_room(call, ends.terms, sizeof *ends.fit);
  TL_TRY_ALLOC(ends.fit);
  fir.before = (int64_t)(fir.taps - 1) / 2 - (int64_t)ends.skipped;
  TL_TRY(tl_fir_run(call, &fir, TL_FIR_AUTO));
  tl_fit_ends(&ends);
  return TL_OK;
}

const tl_op_def tl_fitting_ops[] = {
    {
        .name = "Detrend",
        .inputs = {"x|axis", {TL_T, TL_INT32}},
        .outputs = {"output", {TL_T}},
        .types = {TL_SIGNAL_TYPE},
        .attrs = TL_ATTRS({"type", TL_ATTR_STRING, .optional = true, .choices = "linear|constant"}),
        .flags = TL_OP_OURS,
        .shape = tl_shape_along_axis,
        .time = detrend_time,
        .eval = detrend_eval,
    },
    {
        .name = "ConvolveFitted",
        .inputs = {"x|axis|kernel|analysis|synthesis",
                   {TL_T, TL_INT32, TL_T, TL_FLOAT64, TL_FLOAT64}},
        .outputs = {"output", {TL_T}},
        .types = {TL_SIGNAL_TYPE},
        .flags = TL_OP_OURS,
        .shape_signature = "* [] [k] [m,k] [k,m]",
        .shape = fitted_shape,
        .time = fitted_time,
        .prepare = fitted_prepare,
        .eval = fitted_eval,
    },
    {0},
};
