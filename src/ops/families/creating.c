/* Ops that make a tensor from a few values. */
#include "kernels/cast.h"
#include "kernels/fill.h"
#include "kernels/sequence.h"
#include "ops/moving.h"
#include "ops/timing.h"

static tl_code fill_output(tl_call *call, const void *element) {
  tl_tensor *output = call->out[0];
  tl_fill(output->data, output->size, tl_width(output->dtype), element);
  return TL_OK;
}

/* Old graphs give a scalar as a vector of one. */
static tl_code unify_single(tl_call *call, tl_fact *value) {
  return value->rank > 0 ? tl_set_shape(call, value, 1, &(tl_dim){1}) : TL_OK;
}

static tl_code fill_shape(tl_call *call) {
  TL_TRY(unify_single(call, call->in[1]));
  return tl_set_listed_shape(call, 0);
}

static tl_code fill_eval(tl_call *call) { return fill_output(call, call->in[1]->data); }

static tl_code zeros_eval(tl_call *call) {
  tl_clear_output(call, 0);
  return TL_OK;
}

static tl_code ones_eval(tl_call *call) {
  uint64_t one[2];
  tl_cast(one, call->out[0]->dtype, &(int32_t){1}, TL_INT32, 1);
  return fill_output(call, one);
}

static tl_wide term_of(const tl_call *call, int input, tl_dtype as) {
  tl_wide term;
  tl_cast(&term, as, call->in[input]->data, call->types[0], 1);
  return term;
}

static double real_of(const tl_call *call, int input) {
  return term_of(call, input, TL_FLOAT64).real;
}

/* Rounds a float64 result as arithmetic in the call's dtype would. */
static double rounded(const tl_call *call, double value) {
  return call->types[0] == TL_FLOAT64 ? value : (float)value;
}

static double real_step(const tl_call *call, double divisor) {
  return rounded(call, rounded(call, real_of(call, 1) - real_of(call, 0)) / divisor);
}

/* How many steps lead from the start to the limit: -1 when they lead away, or never do. */
static tl_dim count_steps(const tl_call *call) {
  if (tl_dtype_in(call->types[0], TL_FLOATS)) {
    double steps = real_step(call, real_of(call, 2));
    return steps >= 0 && steps < 0x1p60 ? (tl_dim)__builtin_ceil(steps) : -1;
  }
  /* Nanosecond dates are beyond what tl_dim holds. Flipping every bit reverses the order. */
  uint64_t delta = term_of(call, 2, TL_INT64).integer;
  uint64_t flip = 0 - (delta >> 63);
  uint64_t start = term_of(call, 0, TL_INT64).integer ^ flip;
  uint64_t limit = term_of(call, 1, TL_INT64).integer ^ flip;
  if (!delta || (int64_t)start > (int64_t)limit) return -1;
  if (start == limit) return 0;
  uint64_t last = (limit - start - 1) / ((delta ^ flip) - flip);
  return (tl_dim)TL_MIN(last, (uint64_t)TL_DIM_LIMIT - 1) + 1;
}

static tl_code range_shape(tl_call *call) {
  tl_fact *const *in = call->in;
  tl_dim count = TL_UNKNOWN;
  for (int i = 0; i < 3; i++) TL_TRY(unify_single(call, in[i]));
  if (in[0]->data && in[1]->data && in[2]->data) {
    count = count_steps(call);
    if (count < 0) {
      return tl_reject(call, "steps of %g do not lead from %g to %g", real_of(call, 2),
                       real_of(call, 0), real_of(call, 1));
    }
  } else if (tl_dtype_in(call->types[0], TL_INTEGERS)) {
    count = tl_dim_sub(tl_item(in[1], 0), tl_item(in[0], 0));
    count = tl_dim_div_up(count, tl_item(in[2], 0));
  }
  return tl_set_dim(call, call->out[0], 0, count);
}

/* Makes an element of the output exactly an input. */
static void pin(tl_call *call, size_t index, int input) {
  size_t width = tl_width(call->types[0]);
  tl_fill((char *)call->out[0]->data + index * width, 1, width, call->in[input]->data);
}

static tl_code range_eval(tl_call *call) {
  tl_tensor *output = call->out[0];
  tl_dtype wide = tl_long_dtype(output->dtype);
  tl_sequence(output->dtype, output->data, output->size, term_of(call, 0, wide),
              term_of(call, 2, wide));
  return TL_OK;
}

static tl_code linspace_shape(tl_call *call) {
  TL_TRY(tl_require_count(call, 2, "'num'", 1));
  return tl_set_dim(call, call->out[0], 0, tl_item(call->in[2], 0));
}

static tl_code linspace_eval(tl_call *call) {
  tl_tensor *output = call->out[0];
  size_t last = output->size - 1;
  tl_wide step = {real_step(call, (double)last)};
  tl_sequence(output->dtype, output->data, last, term_of(call, 0, TL_FLOAT64), step);
  pin(call, last, 1);
  pin(call, 0, 0);
  return TL_OK;
}

static tl_code one_hot_shape(tl_call *call) {
  tl_fact *indices = call->in[0];
  tl_fact *output = call->out[0];
  if (!tl_has_rank(indices)) return TL_OK;
  int axis;
  TL_TRY(tl_require_least(call, "'axis'", call->attrs[0].integer, -1));
  TL_TRY(tl_resolve_axis(call, call->attrs[0].integer, indices->rank + 1, &axis));
  TL_TRY(tl_unify_dropped(call, output, 1 << axis, indices));
  return tl_set_dim(call, output, axis, tl_item(call->in[1], 0));
}

static tl_code one_hot_eval(tl_call *call) {
  const tl_tensor *indices = call->in[0];
  int axis = call->attrs[0].integer < 0 ? indices->rank : (int)call->attrs[0].integer;
  size_t depth = (size_t)call->out[0]->dims[axis];
  size_t inner = tl_extent(indices, axis, indices->rank);
  fill_output(call, call->in[3]->data);
  for (size_t i = 0; i < indices->size; i++) {
    uint64_t level = (uint64_t)tl_load_integer(indices->dtype, indices->data, i);
    if (level < depth) pin(call, (i / inner * depth + (size_t)level) * inner + i % inner, 2);
  }
  return TL_OK;
}

#define LIKE                                                                                       \
  .inputs = {"x", {TL_T}}, .outputs = {"y", {TL_T}}, .flags = TL_OP_IN_PLACE,                      \
  .shape = tl_shape_like_input, .time = tl_time_by_shape

const tl_op_def tl_creating_ops[] = {
    {
        .name = "Fill",
        .inputs = {"dims|value", {TL_U, TL_T}},
        TL_MOVED_OUTPUT,
        .types = {TL_ANY_T, TL_INDEX_TYPE("index_type")},
        .flags = TL_OP_MOVES,
        .shape = fill_shape,
        .eval = fill_eval,
    },
    {.name = "ZerosLike", LIKE, .types = {{"T", TL_VALUES}}, .eval = zeros_eval},
    {.name = "OnesLike", LIKE, .types = {{"T", TL_PLAIN}}, .eval = ones_eval},
    {
        .name = "Range",
        .inputs = {"start|limit|delta", {TL_T, TL_T, TL_T}},
        TL_MOVED_OUTPUT,
        .types = {{"Tidx", TL_REALS & ~TL_SET(TL_UINT64), TL_INT32}},
        .shape_signature = "-> [?]",
        .shape = range_shape,
        .eval = range_eval,
    },
    {
        .name = "LinSpace",
        .inputs = {"start|stop|num", {TL_T, TL_T, TL_U}},
        TL_MOVED_OUTPUT,
        .types = {{"T", TL_FLOATS}, TL_INDEX_TYPE("Tidx")},
        .shape_signature = "[] [] [] -> [?]",
        .shape = linspace_shape,
        .eval = linspace_eval,
    },
    {
        .name = "OneHot",
        .inputs = {"indices|depth|on_value|off_value", {TL_U, TL_INT32, TL_T, TL_T}},
        TL_MOVED_OUTPUT,
        .attrs = TL_ATTRS({"axis", TL_ATTR_INT, .optional = true, .number = -1}),
        .types = {{"T", TL_VALUES},
                  {"TI", TL_INDICES | TL_SET(TL_INT8) | TL_SET(TL_UINT8), TL_INT64}},
        .shape_signature = "* [] [] []",
        .shape = one_hot_shape,
        .time = tl_time_by_shape,
        .eval = one_hot_eval,
    },
    {0},
};
