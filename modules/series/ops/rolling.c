/* Statistics of windows that move along an axis: of a number of rows, or of a span of time. */
#include "series/kernels/rolling.h"

#include "series/kernels/times.h"
#include "series/time_order.h"
#include "series/walking.h"

/* After these come `y` or `q`, if the statistic has one, and then any times. */
enum { X, AXIS, WINDOW, MIN_PERIODS, EXTRA };
enum { CENTER, DDOF };
/* A variant is a tl_rolling_kind, perhaps with this. */
enum { BY_TIME = 16 };

static tl_rolling_kind kind_of(const tl_call *call) { return call->def->variant % BY_TIME; }
static bool is_pair(const tl_call *call) {
  return kind_of(call) == TL_ROLLING_COV || kind_of(call) == TL_ROLLING_CORR;
}
static bool has_ddof(const tl_call *call) {
  return kind_of(call) >= TL_ROLLING_VARIANCE && kind_of(call) <= TL_ROLLING_CORR;
}
static tl_tensor *times_of(const tl_call *call) {
  return call->def->variant & BY_TIME ? call->in[call->num_inputs - 1] : NULL;
}

static double duration_of(const tl_call *call) { return *(const double *)call->in[WINDOW]->data; }

/* How many rows a window of rows reaches past its own. */
static int64_t lead_of(const tl_call *call) {
  return call->attrs[CENTER].integer ? (tl_item(call->in[WINDOW], 0) - 1) / 2 : 0;
}

static tl_code check_window(const tl_call *call) {
  tl_dim min_periods = tl_item(call->in[MIN_PERIODS], 0);
  if (has_ddof(call)) TL_TRY(tl_require_least(call, "'ddof'", call->attrs[DDOF].integer, 0));
  tl_dim window = times_of(call) ? TL_UNKNOWN : tl_item(call->in[WINDOW], 0);
  TL_TRY(tl_require_least(call, "'window'", window, 1));
  TL_TRY(tl_require_least(call, "'min_periods'", min_periods, 0));
  if (min_periods <= window || !tl_is_constant(min_periods)) return TL_OK;
  return tl_reject(call, "'min_periods' is %s, more than the window of %s",
                   tl_dim_phrase(min_periods).text, tl_dim_phrase(window).text);
}

static tl_code rolling_shape(tl_call *call) {
  tl_fact *times = times_of(call);
  int axis;
  TL_TRY(check_window(call));
  if (kind_of(call) == TL_ROLLING_QUANTILE) TL_TRY(tl_set_rank(call, call->in[EXTRA], 0));
  if (is_pair(call)) TL_TRY(tl_unify_shape(call, call->in[X], call->in[EXTRA]));
  TL_TRY(tl_read_along(call, &axis));
  if (times) TL_TRY(tl_set_rank(call, times, 1));
  if (times && axis >= 0) TL_TRY(tl_unify_dim(call, call->in[X], axis, times, 0));
  return tl_shape_like_input(call);
}

static tl_code rolling_time(tl_call *call, tl_timing *timing) {
  int last = call->num_inputs - 1;
  if (times_of(call) && timing->input == last && call->in[AXIS]->data) {
    timing->kind = TL_TIME_CARRIED;
  } else {
    TL_TRY(tl_time_walks_with(call, timing, 1U << X | (unsigned)is_pair(call) << EXTRA));
  }
  if (timing->kind == TL_TIME_LOCAL) return TL_OK;
  if (times_of(call)) timing->together |= 1U << X | 1U << last;
  if (!call->attrs[CENTER].integer) return TL_OK;
  if (times_of(call)) {
    timing->kind = TL_TIME_IRREGULAR;
    timing->out_axis = tl_given_axis(call, AXIS, 0);
    timing->span = 2;
    return TL_OK;
  }
  if (!call->in[WINDOW]->data) return tl_time_not_local(call, timing);
  timing->after = lead_of(call);
  timing->span = timing->after + 1;
  return TL_OK;
}

/* After this come a ring of any times, and then the state of each group of series. */
typedef struct rolling_state {
  uint64_t rows;
  uint64_t results;
  uint32_t oldest; /* the first row that is held */
  uint32_t capacity;
  tl_wide latest_time;
  tl_wide times[];
} rolling_state;

static uint64_t group_bytes(const tl_rolling *job, uint32_t capacity) {
  return (job->fixed_bytes + (uint64_t)capacity * job->row_bytes + 15) & ~(uint64_t)15;
}

static char *groups_in(const tl_rolling *job, rolling_state *state) {
  return (char *)(state->times + (job->by_time ? state->capacity : 0));
}

/* Gives the rings room for that many rows, and takes back what they have far beyond. */
static tl_code fit_rings(tl_call *call, tl_rolling *job, rolling_state **state, uint32_t rows) {
  rolling_state *old = *state;
  job->capacity = old->capacity;
  if (job->capacity >= TL_MAX(rows, 1U) && job->capacity / 16 <= rows + 16) return TL_OK;
  job->capacity = rows > 1 ? 2U << (31 - __builtin_clz(TL_MIN(rows - 1, (uint32_t)INT32_MAX))) : 1;
  size_t groups = tl_count_states(call->env->threads, &job->walk);
  if (old->rows) {
    old = tl_room(call, call->carry->bytes, 1);
    TL_TRY_ALLOC(old);
    memcpy(old, *state, call->carry->bytes);
  }
  /* Far more than can be had, and small enough that the product cannot wrap. */
  uint64_t each = TL_MIN(group_bytes(job, job->capacity), UINT32_MAX);
  uint64_t times = job->by_time ? (uint64_t)job->capacity * sizeof(tl_wide) : 0;
  rolling_state *resized = *state = tl_resize_carried_state(
      call, *state, sizeof *old, sizeof *old + times + TL_MIN(groups * each, UINT32_MAX));
  TL_TRY_ALLOC(resized);
  resized->capacity = job->capacity;
  if (!resized->rows) return TL_OK;
  tl_span held = {old->oldest, (uint32_t)old->rows};
  if (job->by_time) {
    tl_move_ring(resized->times, job->capacity, old->times, old->capacity, held, sizeof(tl_wide));
  }
  for (size_t i = 0; i < groups; i++) {
    job->move(job, groups_in(job, resized) + i * each,
              groups_in(job, old) + i * group_bytes(job, old->capacity), old->capacity, held);
  }
  return TL_OK;
}

/* Lists the windows of time that are complete, and gives the most rows that are held at once. */
static tl_code list_windows(tl_call *call, tl_rolling *job, rolling_state *state, uint32_t *most) {
  const tl_tensor *times = times_of(call);
  uint32_t rows = job->rows_before + (uint32_t)times->size, first = (uint32_t)state->results;
  tl_timeline line = {times->dtype == TL_INT64, times->data, job->rows_before, rows, state->times,
                      state->capacity - 1};
  tl_span *spans = tl_room(call, (size_t)(rows - first) + 1, sizeof *spans);
  TL_TRY_ALLOC(spans);
  job->walk.spans.listed = spans;
  job->walk.results = tl_list_spans(spans, &line, first, state->oldest, duration_of(call),
                                    call->attrs[CENTER].integer, tl_input_has_ended(call), most);
  *most = TL_MAX(*most, job->rows_before - state->oldest);
  return TL_OK;
}

static tl_code create_results(tl_call *call, tl_rolling *job) {
  tl_fact shape = *call->in[X];
  shape.dims[tl_given_axis(call, AXIS, 0)] = (tl_dim)job->walk.results;
  TL_TRY(tl_create_output(call, 0, shape.dtype, shape.rank, shape.dims));
  job->walk.out = call->out[0]->data;
  return TL_OK;
}

static void remember_times(rolling_state *state, const tl_tensor *times) {
  const tl_wide *end = (const tl_wide *)times->data + times->size;
  uint32_t rows = (uint32_t)state->rows;
  for (size_t back = TL_MIN(rows - state->oldest, times->size); back; back--) {
    state->times[(rows - back) & (state->capacity - 1)] = *(end - back);
  }
}

/* In a whole run, windows of time that all hold as many rows are walked as windows of rows. */
static tl_code read_times(const tl_call *call, tl_rolling *job, rolling_state *state) {
  const tl_tensor *times = times_of(call);
  double duration = duration_of(call);
  if (!(duration > 0)) return tl_reject(call, "'window' must be positive, not %g", duration);
  TL_TRY(tl_check_time_order(call, "times", times, false, state->rows, &state->latest_time));
  if (job->walk.whole && times->dtype == TL_FLOAT64 && !call->attrs[CENTER].integer) {
    job->walk.spans.size = (int64_t)tl_constant_window(times->data, times->size, duration);
    job->walk.results = times->size;
  }
  job->by_time = !job->walk.spans.size;
  return TL_OK;
}

static tl_code read_job(const tl_call *call, tl_rolling *job, rolling_state *state) {
  TL_TRY(check_window(call));
  tl_dim min_periods = tl_item(call->in[MIN_PERIODS], 0);
  *job = (tl_rolling){tl_walk_of(call, is_pair(call) ? EXTRA : X), kind_of(call)};
  if (times_of(call)) {
    TL_TRY(read_times(call, job, state));
  } else {
    job->walk.spans.size = tl_item(call->in[WINDOW], 0);
  }
  job->gaps = times_of(call) || min_periods < job->walk.spans.size;
  job->ddof = has_ddof(call) ? (double)call->attrs[DDOF].integer : 0;
  /* Only a sum has a value for no values. */
  job->enough = TL_MAX((double)min_periods, job->kind == TL_ROLLING_SUM ? 0 : job->ddof + 1);
  if (job->kind != TL_ROLLING_QUANTILE) {
    tl_choose_rolling_summary(job);
    return TL_OK;
  }
  job->q = *(const double *)call->in[EXTRA]->data;
  tl_choose_rolling_quantile(job);
  return tl_check_fraction(call, "q", job->q);
}

static tl_code rolling_eval(tl_call *call) {
  tl_rolling job;
  rolling_state *state = tl_carried_state(call, sizeof *state);
  TL_TRY_ALLOC(state);
  TL_TRY(read_job(call, &job, state));
  if (job.walk.whole && call->out[0] && !call->in[X]->size) return TL_OK;
  tl_spans *spans = &job.walk.spans;
  job.rows_before = (uint32_t)state->rows;
  spans->rows = (int64_t)(state->rows + job.walk.shape.length);
  uint32_t most = (uint32_t)TL_MIN(TL_MIN(spans->size, spans->rows), UINT32_MAX);
  if (job.by_time) {
    TL_TRY(list_windows(call, &job, state, &most));
  } else {
    spans->first_end = (int64_t)state->results + lead_of(call) + 1;
  }
  if (!call->out[0]) TL_TRY(create_results(call, &job));
  TL_TRY(fit_rings(call, &job, &state, most));
  job.walk.state = groups_in(&job, state);
  job.walk.state_bytes = (size_t)group_bytes(&job, job.capacity);
  tl_walk_series(call->env->threads, &job.walk);
  size_t results = job.walk.results;
  state->oldest = (job.by_time ? spans->listed[results] : tl_counted_span(spans, results)).begin;
  state->rows = (uint64_t)spans->rows;
  state->results += results;
  if (job.by_time && !tl_input_has_ended(call)) remember_times(state, times_of(call));
  return TL_OK;
}

static const tl_attr_def plain[] = {{"center", TL_ATTR_BOOL, .optional = true}, {0}};
static const tl_attr_def with_ddof[] = {
    {"center", TL_ATTR_BOOL, .optional = true}, {"ddof", TL_ATTR_INT, .optional = true}, {0}};

#define COMMON(attributes)                                                                         \
  .outputs = {"output", {TL_T}}, .attrs = (attributes), .shape_signature = "* * [] []",            \
  .shape = rolling_shape, .time = rolling_time, .eval = rolling_eval
/* `extra_name` and `...` are those of any input after the four that all have. */
#define ROLLING(op_name, kind, attributes, extra_name, ...)                                        \
  {.name = op_name,                                                                                \
   .inputs = {"x|axis|window|min_periods" extra_name,                                              \
              {TL_T, TL_INT32, TL_INT64, TL_INT64, __VA_ARGS__}},                                  \
   .types = {{"T", TL_WALKED}},                                                                    \
   .flags = TL_OP_OURS | TL_OP_RUNS_EMPTY,                                                         \
   .variant = (kind),                                                                              \
   COMMON(attributes)},                                                                            \
  {                                                                                                \
    .name = op_name "ByTime",                                                                      \
    .inputs = {"x|axis|window|min_periods" extra_name "|times",                                    \
               {TL_T, TL_INT32, TL_FLOAT64, TL_INT64, __VA_ARGS__ TL_U}},                          \
    .types = {{"T", TL_WALKED}, {"Ttimes", TL_TIMES, TL_FLOAT64}},                                 \
    .flags = TL_OP_OURS | TL_OP_RUNS_EMPTY | TL_OP_SIZED_BY_DATA, .variant = (kind) | BY_TIME,     \
    COMMON(attributes)                                                                             \
  }

const tl_op_def tl_rolling_ops[] = {
    ROLLING("RollingSum", TL_ROLLING_SUM, plain, "", ),
    ROLLING("RollingMean", TL_ROLLING_MEAN, plain, "", ),
    ROLLING("RollingMin", TL_ROLLING_MIN, plain, "", ),
    ROLLING("RollingMax", TL_ROLLING_MAX, plain, "", ),
    ROLLING("RollingVariance", TL_ROLLING_VARIANCE, with_ddof, "", ),
    ROLLING("RollingStd", TL_ROLLING_STD, with_ddof, "", ),
    ROLLING("RollingCov", TL_ROLLING_COV, with_ddof, "|y", TL_T, ),
    ROLLING("RollingCorr", TL_ROLLING_CORR, with_ddof, "|y", TL_T, ),
    ROLLING("RollingQuantile", TL_ROLLING_QUANTILE, plain, "|q", TL_FLOAT64, ),
    {0},
};
