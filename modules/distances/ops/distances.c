/* The distance of each row of one matrix from each row of another. */
#include "distances/kernels/distances.h"

#include "ops/timing.h"
#include "products/search.h"
#include "products/staging.h"

enum { METRIC };
enum { EUCLIDEAN, SQUARED_EUCLIDEAN, COSINE };
/* Up to here the sums across a SIMD vector would cost more than the terms. */
enum { MOST_SHORT_DEPTH = 24, MOST_QUERIES = 8 };

static tl_code distances_shape(tl_call *call) {
  tl_fact *a = call->in[0], *b = call->in[1];
  if (tl_unify_dim(call, a, 1, b, 1) == TL_OK) return TL_OK;
  return tl_reject(call, "the points of %s and of %s have different numbers of coordinates",
                   tl_shape_phrase(a).text, tl_shape_phrase(b).text);
}

static tl_code find_short(const tl_call *call) {
  const tl_tensor *a = call->in[0], *b = call->in[1], *out = call->out[0];
  tl_short_points points = {
      .a = tl_elements_as(call, a, TL_FLOAT64),
      .a_count = (size_t)a->dims[0],
      .b_count = (size_t)b->dims[0],
      .depth = (size_t)a->dims[1],
      .squared = call->attrs[METRIC].integer == SQUARED_EUCLIDEAN,
      .out = out->data,
      .result = out->dtype,
  };
  points.b = tl_transposed(call->env, tl_elements_as(call, b, TL_FLOAT64), sizeof(double), 1,
                           points.b_count, points.depth);
  TL_TRY_ALLOC(points.a && points.b);
  tl_find_short_distances(call->env->threads, &points);
  return TL_OK;
}

static const double *squares_of(const tl_call *call, const tl_tensor *queries) {
  size_t count = (size_t)queries->dims[0], depth = (size_t)queries->dims[1];
  const double *x = tl_elements_as(call, queries, TL_FLOAT64);
  double *squares = tl_zeroed_room(call, count, sizeof *squares);
  for (size_t i = 0; x && squares && i < count; i++) {
    double sum = 0;
    for (const double *end = x + depth; x != end; x++) sum += *x * *x;
    squares[i] = sum;
  }
  return x ? squares : NULL;
}

static tl_code distances_eval(tl_call *call) {
  static tl_row_finisher *const FINDERS[] = {tl_find_euclidean, tl_find_squared_euclidean,
                                             tl_find_cosine};
  const tl_tensor *out = call->out[0];
  int metric = (int)call->attrs[METRIC].integer;
  if (metric != COSINE && call->in[0]->dims[1] <= MOST_SHORT_DEPTH) return find_short(call);
  int side = out->dims[0] <= MOST_QUERIES && out->dims[1] > out->dims[0];
  const tl_tensor *table = call->in[side], *queries = call->in[!side];
  tl_search it = {
      .rows = (size_t)table->dims[0],
      .count = (size_t)queries->dims[0],
      .depth = (size_t)table->dims[1],
      .out = out->data,
      .result = out->dtype,
      .row_step = side ? 1 : (size_t)out->dims[1],
      .query_step = side ? (size_t)out->dims[1] : 1,
      .find = FINDERS[metric],
  };
  tl_dtype summed = metric == COSINE ? TL_FLOAT64 : out->dtype;
  TL_TRY(tl_prepare_search(call, &it, table, queries->data, queries->dtype, summed));
  if (metric == COSINE || it.widening == TL_I8_AS_I8) {
    it.query_squares = squares_of(call, queries);
    TL_TRY_ALLOC(it.query_squares);
  }
  tl_run_search(call->env->threads, &it);
  return TL_OK;
}

const tl_op_def tl_distances_ops[] = {
    {
        .name = "Distances",
        .inputs = {"a|b", {TL_T, TL_U}},
        .outputs = {"distances", {TL_V}},
        .attrs = TL_ATTRS({"metric", TL_ATTR_STRING, .optional = true,
                           .choices = "euclidean|sqeuclidean|cosine"}),
        .types = {{"Ta", TL_REALS | TL_SET(TL_BOOL)},
                  {"Tb", TL_REALS | TL_SET(TL_BOOL)},
                  {"Tout", TL_SET(TL_FLOAT32) | TL_SET(TL_FLOAT64), TL_FLOAT64}},
        .flags = TL_OP_OURS,
        .shape_signature = "[m,?] [n,?] -> [m,n]",
        .shape = distances_shape,
        .time = tl_time_not_last,
        .eval = distances_eval,
    },
    {0},
};
