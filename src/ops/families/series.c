/* Statistics that follow a series along an axis: trailing windows, smoothing and filling gaps. */
#include "kernels/statistics/series.h"

#include "ops/along.h"
#include "ops/timing.h"

enum { WINDOW = 2, MIN_PERIODS = 3, ALPHA = 2 };

typedef struct walk_state {
  uint64_t frames;
  uint64_t bytes;
} walk_state;

static tl_code read_window(tl_call *call, tl_dim *window, tl_dim *min_periods) {
  TL_TRY(tl_read_count(call, WINDOW, 1, window));
  TL_TRY(tl_read_count(call, MIN_PERIODS, 0, min_periods));
  if (*min_periods <= *window || !tl_is_constant(*min_periods)) return TL_OK;
  return tl_reject(call, "'min_periods' is %D, more than the window of %D", *min_periods, *window);
}

static tl_code rolling_shape(tl_call *call) {
  tl_dim window, min_periods;
  TL_TRY(read_window(call, &window, &min_periods));
  return tl_shape_along_axis(call);
}

static tl_code ewm_shape(tl_call *call) {
  TL_TRY(tl_set_rank(call, call->in[ALPHA], 0));
  return tl_shape_along_axis(call);
}

static tl_code read_parameters(tl_call *call, tl_walk *walk) {
  if (walk->kind == TL_FILL_FORWARD) return TL_OK;
  if (walk->kind == TL_EWM) {
    walk->alpha = *(const double *)call->in[ALPHA]->data;
    if (walk->alpha >= 0 && walk->alpha <= 1) return TL_OK;
    return tl_reject(call, "'alpha' must be from 0 to 1, not %g", walk->alpha);
  }
  tl_dim window, min_periods;
  TL_TRY(read_window(call, &window, &min_periods));
  /* All windows longer than the data give the same; one too long to hold fails to allocate. */
  tl_dim longest = walk->whole ? (tl_dim)walk->shape.length + 1 : INT32_MAX;
  walk->window = (size_t)TL_MIN(window, longest);
  /* Only a sum has a value for no values. */
  walk->min_periods = (size_t)TL_MAX(TL_MIN(min_periods, longest), walk->kind != TL_ROLLING_SUM);
  return TL_OK;
}

static tl_code walk_eval(tl_call *call) {
  int axis;
  TL_TRY(tl_read_along(call, &axis));
  tl_walk walk = {.kind = call->def->variant,
                  .wide = call->types[0] == TL_FLOAT64,
                  .shape = tl_around_axis(call->in[0], axis),
                  .in = call->in[0]->data,
                  .out = call->out[0]->data,
                  .whole = !call->carry};
  TL_TRY(read_parameters(call, &walk));
  if (!call->out[0]->size) return TL_OK;
  uint64_t bytes = tl_walk_state_bytes(&walk);
  walk_state *state = tl_carried_state(call, sizeof *state + bytes);
  TL_TRY_ALLOC(state);
  if (state->frames && state->bytes != bytes) return tl_reject(call, "the window changed midway");
  walk.frames_before = state->frames;
  walk.state = state + 1;
  tl_walk_series(call->env->threads, &walk);
  *state = (walk_state){state->frames + walk.shape.length, bytes};
  return TL_OK;
}

static const tl_arg_def rolling_inputs[] = {
    {"x", TL_T}, {"axis", TL_INT32}, {"window", TL_INT64}, {"min_periods", TL_INT64}, {0}};
static const tl_arg_def outputs[] = {{"output", TL_T}, {0}};

#define WALK(op_name, kind, arguments, rule)                                                       \
  {.name = (op_name),                                                                              \
   .inputs = (arguments),                                                                          \
   .outputs = outputs,                                                                             \
   .types = {{"T", TL_SET(TL_FLOAT32) | TL_SET(TL_FLOAT64)}},                                      \
   .flags = TL_OP_OURS | TL_OP_RUNS_EMPTY,                                                         \
   .variant = (kind),                                                                              \
   .shape = (rule),                                                                                \
   .time = tl_time_walks,                                                                          \
   .eval = walk_eval}

const tl_op_def tl_series_ops[] = {
    WALK("RollingSum", TL_ROLLING_SUM, rolling_inputs, rolling_shape),
    WALK("RollingMean", TL_ROLLING_MEAN, rolling_inputs, rolling_shape),
    WALK("RollingStd", TL_ROLLING_STD, rolling_inputs, rolling_shape),
    WALK("RollingMin", TL_ROLLING_MIN, rolling_inputs, rolling_shape),
    WALK("RollingMax", TL_ROLLING_MAX, rolling_inputs, rolling_shape),
    WALK("Ewm", TL_EWM, TL_ARGS({"x", TL_T}, {"axis", TL_INT32}, {"alpha", TL_FLOAT64}), ewm_shape),
    WALK("FillForward", TL_FILL_FORWARD, TL_ARGS({"x", TL_T}, {"axis", TL_INT32}),
         tl_shape_along_axis),
    {0},
};
