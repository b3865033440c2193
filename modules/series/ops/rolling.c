/* Statistics of trailing windows along an axis. */
#include "series/kernels/rolling.h"

#include "ops/reducing.h"
#include "ops/timing.h"

enum { WINDOW = 2, MIN_PERIODS = 3 };

typedef struct walk_state {
  uint64_t frames;
  uint64_t bytes;
} walk_state;

static tl_code check_window(const tl_call *call) {
  tl_dim window = tl_item(call->in[WINDOW], 0);
  tl_dim min_periods = tl_item(call->in[MIN_PERIODS], 0);
  TL_TRY(tl_require_least(call, "'window'", window, 1));
  TL_TRY(tl_require_least(call, "'min_periods'", min_periods, 0));
  if (min_periods <= window || !tl_is_constant(min_periods)) return TL_OK;
  return tl_reject(call, "'min_periods' is %s, more than the window of %s",
                   tl_dim_phrase(min_periods).text, tl_dim_phrase(window).text);
}

static tl_code rolling_shape(tl_call *call) {
  TL_TRY(check_window(call));
  return tl_shape_along_axis(call);
}

/* All windows longer than the data give the same; one too long to hold fails to allocate. */
static size_t frames_of(const tl_call *call, int input, const tl_walk *walk) {
  tl_dim longest = walk->whole ? (tl_dim)walk->shape.length + 1 : INT32_MAX;
  tl_dim frames = tl_item(call->in[input], 0);
  return (size_t)TL_MIN(frames, longest);
}

static tl_code walk_eval(tl_call *call) {

  tl_walk walk = {.kind = call->def->variant,
                  .wide = call->types[0] == TL_FLOAT64,
                  .shape = tl_around_axis(call->in[0], tl_given_axis(call, 1, 0)),
                  .in = call->in[0]->data,
                  .out = call->out[0]->data,
                  .whole = !call->carry};
  TL_TRY(check_window(call));
  walk.window = frames_of(call, WINDOW, &walk);
  walk.min_periods = frames_of(call, MIN_PERIODS, &walk);
  /* Only a sum has a value for no values. */
  if (!walk.min_periods) walk.min_periods = walk.kind != TL_ROLLING_SUM;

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

#define ROLLING_INPUTS                                                                             \
  {                                                                                                \
    "x|axis|window|min_periods", { TL_T, TL_INT32, TL_INT64, TL_INT64 }                            \
  }

#define WALK(op_name, kind)                                                                        \
  {.name = (op_name),                                                                              \
   .inputs = ROLLING_INPUTS,                                                                       \
   .outputs = {"output", {TL_T}},                                                                  \
   .types = {{"T", TL_SET(TL_FLOAT32) | TL_SET(TL_FLOAT64)}},                                      \
   .flags = TL_OP_OURS,                                                                            \
   .variant = (kind),                                                                              \
   .shape_signature = "* * [] []",                                                                 \
   .shape = rolling_shape,                                                                         \
   .time = tl_time_walks,                                                                          \
   .eval = walk_eval}

const tl_op_def tl_rolling_ops[] = {
    WALK("RollingSum", TL_ROLLING_SUM), WALK("RollingMean", TL_ROLLING_MEAN),
    WALK("RollingStd", TL_ROLLING_STD), WALK("RollingMin", TL_ROLLING_MIN),
    WALK("RollingMax", TL_ROLLING_MAX), {0},
};
