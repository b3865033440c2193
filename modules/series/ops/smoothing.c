/* Ops that smooth a series exponentially, or fill its gaps. */
#include "series/kernels/smoothing.h"

#include "series/walking.h"

enum { X, AXIS, ALPHA, Y };

static bool is_pair(const tl_call *call) { return call->num_inputs > Y; }

static tl_code smoothing_shape(tl_call *call) {
  if (call->num_inputs > ALPHA) TL_TRY(tl_set_rank(call, call->in[ALPHA], 0));
  if (is_pair(call)) TL_TRY(tl_unify_shape(call, call->in[X], call->in[Y]));
  return tl_shape_along_axis(call);
}

static tl_code smoothing_time(tl_call *call, tl_timing *timing) {
  tl_smoothing_kind kind = call->def->variant;
  TL_TRY(tl_time_walks_with(call, timing, 1U << X | (unsigned)is_pair(call) << Y));
  bool looks_ahead = kind == TL_FILL_BACKWARD || kind == TL_FILL_LINEAR;
  return looks_ahead && timing->kind != TL_TIME_LOCAL ? tl_time_not_local(call, timing) : TL_OK;
}

static tl_code smoothing_eval(tl_call *call) {
  tl_smoothing job = {tl_walk_of(call, is_pair(call) ? Y : X), call->def->variant};
  tl_walk *walk = &job.walk;
  tl_dtype dtype = tl_wide_dtype(call->types[0]);
  if (call->num_inputs > ALPHA) {
    job.alpha = *(const double *)call->in[ALPHA]->data;
    TL_TRY(tl_check_fraction(call, "alpha", job.alpha));
  }
  tl_choose_smoothing(&job);
  walk->in = tl_elements_as(call, call->in[X], dtype);
  walk->out = tl_staging(call, call->out[0], dtype);
  walk->state = tl_carried_state(call, (uint64_t)tl_count_states(call->env->threads, walk) *
                                           walk->state_bytes);
  TL_TRY_ALLOC(walk->in && walk->out && walk->state);
  if (job.kind == TL_FILL_LINEAR) memcpy(walk->out, walk->in, call->out[0]->size * tl_width(dtype));
  tl_walk_series(call->env->threads, walk);
  tl_unstage(call->out[0], walk->out, dtype);
  return TL_OK;
}

#define SMOOTHING(op_name, kind, dtypes, names, ...)                                               \
  {.name = (op_name),                                                                              \
   .inputs = {(names), {TL_T, TL_U, __VA_ARGS__}},                                                 \
   .outputs = {"out", {TL_T}},                                                                     \
   .types = {{"T", (dtypes)}, TL_INDEX_TYPE("Tidx")},                                              \
   .flags = TL_OP_OURS,                                                                            \
   .variant = (kind),                                                                              \
   .shape = smoothing_shape,                                                                       \
   .time = smoothing_time,                                                                         \
   .eval = smoothing_eval}

const tl_op_def tl_smoothing_ops[] = {
    SMOOTHING("FillForward", TL_FILL_FORWARD, TL_FLOATS, "x|axis", ),
    SMOOTHING("FillBackward", TL_FILL_BACKWARD, TL_FLOATS, "x|axis", ),
    SMOOTHING("FillLinear", TL_FILL_LINEAR, TL_FLOATS, "x|axis", ),
    SMOOTHING("Ewm", TL_EWM_MEAN, TL_FLOATS, "x|axis|alpha", TL_FLOAT64),
    SMOOTHING("EwmVariance", TL_EWM_VARIANCE, TL_WALKED, "x|axis|alpha", TL_FLOAT64),
    SMOOTHING("EwmStd", TL_EWM_STD, TL_WALKED, "x|axis|alpha", TL_FLOAT64),
    SMOOTHING("EwmCov", TL_EWM_COV, TL_WALKED, "x|axis|alpha|y", TL_FLOAT64, TL_T),
    SMOOTHING("EwmCorr", TL_EWM_CORR, TL_WALKED, "x|axis|alpha|y", TL_FLOAT64, TL_T),
    {0},
};
