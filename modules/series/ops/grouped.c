/* Ops that summarise groups of rows: those with one key, or in one bucket of time. */
#include "kernels/gather.h"
#include "ops/axes.h"
#include "ops/timing.h"
#include "series/kernels/times.h"
#include "series/keys.h"
#include "series/time_order.h"

/* Creates an output that is input 0 with so many rows. */
static tl_code create_rows(tl_call *call, int output, tl_dtype dtype, size_t rows) {
  tl_fact shape = *call->in[0];
  shape.dims[0] = (tl_dim)rows;
  return tl_create_output(call, output, dtype, shape.rank, shape.dims);
}

/* ---- Groups by key ---- */

static tl_code group_by_shape(tl_call *call) {
  tl_fact *x = call->in[0];
  tl_fact *values = call->out[1];
  TL_TRY(tl_unify_others(call, x, values, 1));
  TL_TRY(tl_require_rank(call, x, 1));
  if (!tl_has_rank(x)) return TL_OK;
  TL_TRY(tl_unify_dim(call, x, 0, call->in[1], 0));
  tl_set_fresh_dim(call, call->out[0], 0);
  return tl_unify_dim(call, call->out[0], 0, values, 0);
}

static tl_code group_by_time(tl_call *call, tl_timing *timing) {
  if (timing->axis) return tl_time_not_local(call, timing);
  timing->kind = TL_TIME_SUMMARY;
  timing->together = 3;
  return TL_OK;
}

static tl_code group_by_eval(tl_call *call) {
  const tl_tensor *keys = call->in[1];
  tl_grouping grouping;
  TL_TRY(tl_start_grouping(call, &grouping));
  int32_t *ids = tl_room(call, keys->size, sizeof *ids);
  TL_TRY_ALLOC(ids);
  TL_TRY(tl_number_keys(&grouping, keys, ids));
  grouping.rows.ids = ids;
  grouping.rows.runs = keys->size;
  size_t groups = grouping.state->keys, bytes = grouping.rows.inner * sizeof(double);
  TL_TRY(tl_add_rows(&grouping, groups));
  if (!tl_input_has_ended(call)) return TL_OK;

  uint32_t *order;
  TL_TRY(tl_write_keys(&grouping, keys->dtype, &order));
  TL_TRY(create_rows(call, 1, TL_FLOAT64, groups));
  double *summaries = tl_room(call, call->out[1]->size, sizeof *summaries);
  TL_TRY_ALLOC(summaries);
  TL_TRY(tl_write_summaries(&grouping, summaries, groups));
  tl_gather_job sorted = {call->out[1]->data, (char *)summaries, order, bytes, 1, groups, groups};
  if (call->out[1]->size) tl_gather_cells(call->env->threads, sorted);
  return TL_OK;
}

/* Output 1 is the place of each row's key in output 0, or -1. */
static tl_code key_groups_eval(tl_call *call) {
  const tl_tensor *keys = call->in[0];
  int32_t *ids = call->out[1]->data;
  tl_grouping grouping = {call, .state = tl_carried_state(call, sizeof(tl_grouping_state))};
  uint32_t *order;
  TL_TRY_ALLOC(grouping.state);
  TL_TRY(tl_number_keys(&grouping, keys, ids));
  TL_TRY(tl_write_keys(&grouping, keys->dtype, &order));
  int32_t *places = tl_room(call, grouping.state->keys, sizeof *places);
  TL_TRY_ALLOC(places);
  for (size_t i = 0; i < grouping.state->keys; i++) places[order[i]] = (int32_t)i;
  for (size_t i = 0; i < keys->size; i++) ids[i] = ids[i] < 0 ? -1 : places[ids[i]];
  return TL_OK;
}

/* ---- Buckets of time. The last two inputs are the times, and an interval or edges. ---- */

static tl_tensor *times_of(const tl_call *call) { return call->in[call->num_inputs - 2]; }
static tl_tensor *grid_of(const tl_call *call) { return call->in[call->num_inputs - 1]; }

static tl_code check_times_and_grid(tl_call *call) {
  const tl_fact *grid = grid_of(call);
  if (grid->rank > 1) return tl_reject(call, "the interval must be a number or a list of edges");
  if (grid->rank == 1) TL_TRY(tl_require_size(call, grid, 0, 1));
  return tl_set_rank(call, times_of(call), 1);
}

static tl_code resample_shape(tl_call *call) {
  const tl_fact *grid = grid_of(call);
  TL_TRY(check_times_and_grid(call));
  TL_TRY(tl_unify_others(call, call->in[0], call->out[0], 1));
  TL_TRY(tl_require_rank(call, call->in[0], 1));
  if (!tl_has_rank(call->in[0])) return TL_OK;
  if (grid->rank == 1) TL_TRY(tl_set_dim(call, call->out[0], 0, tl_dim_sub(grid->dims[0], 1)));
  if (!grid->rank) tl_set_fresh_dim(call, call->out[0], 0);
  return tl_unify_dim(call, call->in[0], 0, times_of(call), 0);
}

static tl_code resample_time(tl_call *call, tl_timing *timing) {
  if (timing->axis || timing->input == call->num_inputs - 1) return tl_time_not_local(call, timing);
  timing->kind = TL_TIME_IRREGULAR;
  timing->together = (1U << (call->num_inputs - 1)) - 1;
  timing->out_axis = 0;
  timing->span = 2;
  return TL_OK;
}

static tl_code read_grid(const tl_call *call, tl_buckets *grid) {
  const tl_tensor *given = grid_of(call);
  *grid = (tl_buckets){given->dtype == TL_INT64, given->data, given->rank ? given->size : 0};
  if (given->rank) return tl_check_time_order(call, "edges", given, false, false, &(tl_wide){0});
  double interval = grid->exact ? (double)(int64_t)grid->edges->integer : grid->edges->real;
  return interval > 0 ? TL_OK : tl_reject(call, "the interval must be positive, not %g", interval);
}

/* The buckets that one call deals with: `count` from `first`, of which `closed` come out. */
typedef struct bucket_range {
  int64_t first;
  size_t count;
  size_t closed;
} bucket_range;

/* With an interval, they run from the earliest time's to the latest's. In a stream that is the last
 * so far, which stays open; past all edges, it is one that takes no rows. */
static tl_code find_range(const tl_call *call, tl_grouping_state *state, const tl_buckets *grid,
                          const int64_t *buckets, size_t runs, bucket_range *range) {
  bool ended = tl_input_has_ended(call), is_open = state->started || grid->count;
  int64_t first = is_open ? state->open : INT64_MAX, last = is_open ? first : INT64_MIN;
  for (size_t run = 0; run < runs; run++) {
    if (buckets[run] == TL_NO_BUCKET) continue;
    if (!grid->count) first = TL_MIN(first, buckets[run]);
    last = TL_MAX(last, buckets[run]);
  }
  *range = (bucket_range){0};
  if (first > last) return TL_OK;
  if (!grid->exact && last == TL_FARTHEST_BUCKET) {
    return tl_reject(call, "a time is more than the limit of 2^53 intervals from 0");
  }
  if (grid->count && ended) last = (int64_t)grid->count - 1;
  uint64_t span = (uint64_t)last - (uint64_t)first;
  if (span >= INT32_MAX - 1) {
    return tl_reject(call, "the times span %g intervals, which is more than the limit of %d",
                     (double)span + 1, INT32_MAX - 1);
  }
  *range = (bucket_range){first, (size_t)span + 1, (size_t)span + (ended && !grid->count)};
  state->started = true;
  state->open = last;
  return TL_OK;
}

/* Finds the buckets, and if there are `rows` says which each is in, counting from the first. */
static tl_code place_in_buckets(const tl_call *call, tl_grouping_state *state,
                                tl_grouped_rows *rows, bucket_range *range) {
  const tl_tensor *times = times_of(call);
  tl_buckets grid;
  TL_TRY(read_grid(call, &grid));
  if (call->carry) {
    TL_TRY(tl_check_time_order(call, "times", times, true, state->started, &state->latest));
  }
  int64_t *buckets = tl_room(call, times->size, sizeof *buckets);
  uint32_t *lengths = tl_room(call, times->size, 2 * sizeof *lengths);
  TL_TRY_ALLOC(buckets && lengths);
  size_t runs = tl_find_runs(buckets, lengths, &grid, times->data, times->size);
  TL_TRY(find_range(call, state, &grid, buckets, runs, range));
  if (!rows) return TL_OK;
  int32_t *ids = (int32_t *)lengths + runs;
  for (size_t run = 0; run < runs; run++) {
    int64_t bucket = buckets[run];
    bool is_inside = bucket >= range->first && (!grid.count || bucket < (int64_t)grid.count - 1);
    ids[run] = is_inside && bucket != TL_NO_BUCKET ? (int32_t)(bucket - range->first) : -1;
  }
  rows->runs = runs;
  rows->ids = ids;
  rows->lengths = lengths;
  return TL_OK;
}

static tl_code resample_eval(tl_call *call) {
  tl_grouping grouping;
  bucket_range range;
  TL_TRY(tl_start_grouping(call, &grouping));
  TL_TRY(place_in_buckets(call, grouping.state, &grouping.rows, &range));
  if (!call->out[0]) TL_TRY(create_rows(call, 0, TL_FLOAT64, range.closed));
  TL_TRY(tl_add_rows(&grouping, range.count));
  TL_TRY(tl_write_summaries(&grouping, call->out[0]->data, range.closed));
  return tl_input_has_ended(call) ? TL_OK : tl_keep_last_group(&grouping, range.closed);
}

static tl_code resample_times_eval(tl_call *call) {
  tl_grouping_state *state = tl_carried_state(call, sizeof *state);
  bucket_range range;
  TL_TRY_ALLOC(state);
  TL_TRY(place_in_buckets(call, state, NULL, &range));
  if (!call->out[0]) TL_TRY(create_rows(call, 0, call->types[0], range.closed));
  const tl_wide *grid = grid_of(call)->data;
  tl_wide *starts = call->out[0]->data;
  for (size_t i = 0; i < range.closed; i++) {
    int64_t bucket = range.first + (int64_t)i;
    if (grid_of(call)->rank) {
      starts[i] = grid[bucket];
    } else if (call->types[0] == TL_INT64) {
      starts[i].integer = (uint64_t)bucket * grid->integer;
    } else {
      starts[i].real = (double)bucket * grid->real;
    }
  }
  return TL_OK;
}

/* The row of Resample's output that each time counts towards, or -1. */
static tl_code time_groups_eval(tl_call *call) {
  tl_grouping_state state = {0};
  tl_grouped_rows rows = {0};
  TL_TRY(place_in_buckets(call, &state, &rows, &(bucket_range){0}));
  int32_t *out = call->out[0]->data;
  for (size_t run = 0; run < rows.runs; run++) {
    for (uint32_t i = 0; i < rows.lengths[run]; i++) *out++ = rows.ids[run];
  }
  return TL_OK;
}

static const tl_attr_def summaries[] = {{"how", TL_ATTR_STRING, .optional = true,
                                         .number = TL_SUMMARY_MEAN, .choices = TL_SUMMARY_NAMES},
                                        {0}};

#define VALUES (TL_SET(TL_FLOAT32) | TL_SET(TL_FLOAT64))
#define KEYS (TL_VALUES & ~TL_COMPLEXES)
#define FLAGS (TL_OP_OURS | TL_OP_SIZED_BY_DATA | TL_OP_RUNS_EMPTY)

const tl_op_def tl_grouped_ops[] = {
    {
        .name = "GroupBy",
        .inputs = {"x|keys", {TL_T, TL_U}},
        .outputs = {"keys|values", {TL_U, TL_FLOAT64}},
        .attrs = summaries,
        .types = {{"T", VALUES, TL_FLOAT64}, {"Tkeys", KEYS, TL_FLOAT64}},
        .flags = FLAGS,
        .shape_signature = "* [?] -> [?]",
        .shape = group_by_shape,
        .time = group_by_time,
        .eval = group_by_eval,
    },
    {
        .name = "Resample",
        .inputs = {"x|times|interval", {TL_T, TL_U, TL_U}},
        .outputs = {"output", {TL_FLOAT64}},
        .attrs = summaries,
        .types = {{"T", VALUES, TL_FLOAT64}, {"Ttimes", TL_TIMES, TL_FLOAT64}},
        .flags = FLAGS,
        .shape = resample_shape,
        .time = resample_time,
        .eval = resample_eval,
    },
    {
        .name = "ResampleTimes",
        .inputs = {"times|interval", {TL_T, TL_T}},
        .outputs = {"output", {TL_T}},
        .types = {{"T", TL_TIMES, TL_FLOAT64}},
        .flags = FLAGS,
        .shape = resample_shape,
        .time = resample_time,
        .eval = resample_times_eval,
    },
    /* These two say which group each row is in, for the gradients of the ops above. */
    {
        .name = "_KeyGroups",
        .inputs = {"keys", {TL_T}},
        .outputs = {"distinct|groups", {TL_T, TL_INT32}},
        .types = {{"T", KEYS}},
        .flags = FLAGS,
        .shape_signature = "[n] -> [K] [n]",
        .shape = tl_shape_by_signature,
        .eval = key_groups_eval,
    },
    {
        .name = "_TimeGroups",
        .inputs = {"times|interval", {TL_T, TL_T}},
        .outputs = {"groups", {TL_INT32}},
        .types = {{"T", TL_TIMES}},
        .flags = TL_OP_OURS,
        .shape_signature = "[n] * -> [n]",
        .shape = check_times_and_grid,
        .eval = time_groups_eval,
    },
    {0},
};
