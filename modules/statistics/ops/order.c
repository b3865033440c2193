/* Ops that sort the last axis, or search it when it is sorted. */
#include "statistics/kernels/order.h"

#include <math.h>

#include "distributions/kernels/merge_sort.h"
#include "distributions/kernels/search.h"
#include "ops/reducing.h"
#include "ops/timing.h"
#include "statistics/kernels/radix.h"
#include "tensor/box.h"

static void order_strings(const tl_ordering *job, tl_ranked *room) {
  tl_box *const *row = job->in;
  for (size_t at = 0; at < job->rows * job->kept; row += job->length) {
    const tl_ranked *order = tl_merge_sort(room, TL_STRING, row, job->length, job->descending);
    for (size_t i = 0; i < job->kept; i++, at++) {
      if (job->values) ((tl_box **)job->values)[at] = row[order[i].place];
      if (job->places) job->places[at] = (uint32_t)order[i].place;
    }
  }
}

/* Runs a job whose kind is set. One of `values` and `places` may be NULL. */
static tl_code order_rows(tl_call *call, tl_ordering job, tl_tensor *values, tl_tensor *places) {
  tl_tensor *input = call->in[0];
  tl_around shape = tl_around_axis(input, input->rank - 1);
  job.dtype = tl_wide_dtype(input->dtype);
  job.rows = shape.outer;
  job.length = shape.length;
  job.in = tl_elements_as(call, input, job.dtype);
  if (values) job.values = tl_staging(call, values, job.dtype);
  if (places) job.places = tl_staging(call, places, TL_UINT32);
  tl_threads *threads = job.rows > 1 ? call->env->threads : NULL;
  bool strings = job.dtype == TL_STRING;
  job.workspace = strings ? tl_room(call, job.length, 2 * sizeof(tl_ranked))
                          : tl_worker_scratch(call->env, threads, tl_ordering_workspace(&job));
  TL_TRY_ALLOC(job.in && job.workspace && (job.values || !values) && (job.places || !places));
  if (strings) {
    order_strings(&job, (tl_ranked *)job.workspace);
  } else {
    tl_order(threads, &job);
  }
  if (values) tl_unstage(values, job.values, job.dtype);
  if (places) tl_unstage(places, job.places, TL_UINT32);
  return TL_OK;
}

static tl_code top_k_shape(tl_call *call) {
  tl_fact *input = call->in[0];
  tl_dim k = tl_item(call->in[1], 0);
  TL_TRY(tl_require_least(call, "'k'", k, 0));
  TL_TRY(tl_unify_shape(call, call->out[0], call->out[1]));
  TL_TRY(tl_unify_rank(call, input, call->out[0]));
  TL_TRY(tl_require_rank(call, input, 1));
  if (!tl_has_rank(input)) return TL_OK;
  if (tl_is_constant(k) && k > input->dims[input->rank - 1]) {
    return tl_reject(call, "k is %s, more than the last axis of %s holds", tl_dim_phrase(k).text,
                     tl_shape_phrase(input).text);
  }
  TL_TRY(tl_unify_except(call, input->rank - 1, k));
  return tl_unify_shape(call, call->out[0], call->out[1]);
}

enum { GIVES_VALUES = 1, GIVES_PLACES = 2, TOP_K = GIVES_VALUES | GIVES_PLACES };
/* From this length, a row of bytes is quicker to count and write out than to move. */
enum { LEAST_COUNTED = 1024 };

static tl_code sort_eval(tl_call *call) {
  unsigned gives = call->def->variant;
  tl_tensor *first = call->out[0];
  tl_ordering job = {.descending = gives == TOP_K, .kept = (size_t)first->dims[first->rank - 1]};
  if (gives == GIVES_VALUES && tl_width(first->dtype) == 1 && job.kept >= LEAST_COUNTED) {
    tl_sort_bytes(first->data, call->in[0]->data, first->size / job.kept, job.kept,
                  first->dtype == TL_INT8);
    return TL_OK;
  }
  return order_rows(call, job, gives & GIVES_VALUES ? first : NULL,
                    gives & GIVES_PLACES ? call->out[call->num_outputs - 1] : NULL);
}

/* Searches as if NaN were the largest value, where sorting puts it. */
static void bound_with_nan_last(uint32_t *places, const double *sorted, size_t length,
                                const double *values, size_t count, bool upper) {
  size_t numbers = 0;
  for (size_t end = length; numbers < end;) {
    size_t middle = numbers + (end - numbers) / 2;
    if (isnan(sorted[middle])) {
      end = middle;
    } else {
      numbers = middle + 1;
    }
  }
  tl_bounds(places, TL_FLOAT64, sorted, numbers, values, count, upper);
  for (size_t i = 0; i < count; i++) {
    if (isnan(values[i])) places[i] = (uint32_t)(upper ? length : numbers);
  }
}

static void bound_strings(uint32_t *places, tl_box *const *sorted, size_t length,
                          tl_box *const *values, size_t count, bool upper) {
  for (size_t i = 0; i < count; i++) {
    size_t begin = 0;
    for (size_t end = length; begin < end;) {
      size_t middle = begin + (end - begin) / 2;
      int order = tl_compare_bytes(tl_box_bytes(sorted[middle]), tl_box_bytes(values[i]));
      if (order < 0 || (upper && !order)) {
        begin = middle + 1;
      } else {
        end = middle;
      }
    }
    places[i] = (uint32_t)begin;
  }
}

static tl_code bound_eval(tl_call *call) {
  tl_tensor *output = call->out[0];
  tl_dtype dtype = call->types[0] == TL_STRING ? TL_STRING : tl_long_dtype(call->types[0]);
  const char *sorted = tl_elements_as(call, call->in[0], dtype);
  const char *values = tl_elements_as(call, call->in[1], dtype);
  uint32_t *places = tl_staging(call, output, TL_UINT32);
  TL_TRY_ALLOC(sorted && values && places);
  size_t length = (size_t)call->in[0]->dims[1], count = (size_t)output->dims[1];
  for (size_t at = 0; at < output->size; at += count, sorted += length * tl_width(dtype)) {
    const void *row = values + at * tl_width(dtype);
    if (dtype == TL_STRING) {
      bound_strings(places + at, (tl_box *const *)sorted, length, row, count, call->def->variant);
    } else if (dtype == TL_FLOAT64 && call->attrs[0].integer) {
      bound_with_nan_last(places + at, (const double *)sorted, length, row, count,
                          call->def->variant);
    } else {
      tl_bounds(places + at, dtype, sorted, length, row, count, call->def->variant);
    }
  }
  tl_unstage(output, places, TL_UINT32);
  return TL_OK;
}

#define ORDERED (TL_REALS | TL_SET(TL_STRING))
#define SMALL_INDICES (TL_INDICES | TL_SET(TL_INT16))
#define SORT(op_name, type, gives)                                                                 \
  {.name = (op_name),                                                                              \
   .inputs = {"input", {TL_T}},                                                                    \
   .outputs = {"output", {(type)}},                                                                \
   .types = {{"T", ORDERED | TL_SET(TL_BOOL)}},                                                    \
   .flags = TL_OP_OURS,                                                                            \
   .variant = (gives),                                                                             \
   .shape = tl_shape_along_last,                                                                   \
   .time = tl_time_not_last,                                                                       \
   .eval = sort_eval}
#define BOUND(op_name, upper)                                                                      \
  {.name = (op_name),                                                                              \
   .inputs = {"sorted_inputs|values", {TL_T, TL_T}},                                               \
   .outputs = {"output", {TL_U}},                                                                  \
   .attrs = TL_ATTRS({"_nan_last", TL_ATTR_BOOL, .optional = true}),                               \
   .types = {{"T", ORDERED}, TL_INDEX_TYPE("out_type")},                                           \
   .variant = (upper),                                                                             \
   .shape_signature = "[n,?] [n,m] -> [n,m]",                                                      \
   .shape = tl_shape_by_signature,                                                                 \
   .time = tl_time_by_shape,                                                                       \
   .eval = bound_eval}

const tl_op_def tl_order_ops[] = {
    {
        .name = "TopKV2",
        .inputs = {"input|k", {TL_T, TL_U}},
        .outputs = {"values|indices", {TL_T, TL_V}},
        .attrs = TL_ATTRS({"sorted", TL_ATTR_BOOL, .optional = true, .number = 1}),
        .types = {{"T", ORDERED},
                  {"Tk", SMALL_INDICES, TL_INT32},
                  {"index_type", SMALL_INDICES, TL_INT32}},
        .variant = TOP_K,
        .shape_signature = "* []",
        .shape = top_k_shape,
        .time = tl_time_by_shape,
        .eval = sort_eval,
    },
    SORT("Sort", TL_T, GIVES_VALUES),
    SORT("ArgSort", TL_INT32, GIVES_PLACES),
    BOUND("LowerBound", false),
    BOUND("UpperBound", true),
    {0},
};
