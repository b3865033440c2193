/* Ops that take some axes down to one value each. */
#include "kernels/reduction/locate.h"
#include "ops/reducing.h"
#include "ops/timing.h"

static tl_code unify_ranks(tl_call *call, tl_dim dropped) {
  tl_fact *input = call->in[0];
  tl_fact *output = call->out[0];
  if (dropped > TL_MAX_RANK) return TL_OK;
  if (tl_has_rank(input)) {
    return dropped > input->rank ? TL_OK : tl_set_rank(call, output, input->rank - (int)dropped);
  }
  return tl_has_rank(output) ? tl_set_rank(call, input, output->rank + (int)dropped) : TL_OK;
}

tl_code tl_shape_reducing(tl_call *call) {
  bool keep_dims = call->attrs[0].integer;
  tl_dim count = tl_fact_size(call->in[1]);
  TL_TRY(unify_ranks(call, keep_dims ? 0 : count));
  if (!tl_has_rank(call->in[0]) || !tl_is_constant(count)) return TL_OK;
  int axes = 0;
  for (int i = 0, axis; i < count; i++) {
    TL_TRY(tl_add_axis(call, i, &axes, &axis));
    if (axis < 0) return TL_OK;
  }
  if (!keep_dims) return tl_unify_dropped(call, call->in[0], axes, call->out[0]);
  TL_TRY(tl_set_ones(call, call->out[0], axes));
  return tl_unify_others(call, call->in[0], call->out[0], axes);
}

tl_code tl_time_reducing(tl_call *call, tl_timing *timing) {
  TL_TRY(tl_time_walks(call, timing));
  if (timing->kind == TL_TIME_CARRIED) timing->kind = TL_TIME_TOTAL;
  return TL_OK;
}

static tl_code reduce_eval(tl_call *call) {
  return tl_reduce_axes(call, call->in[0], call->def->variant, tl_given_axes(call),
                        call->out[0]->data, call->out[0]->dtype);
}

static tl_code arg_shape(tl_call *call) {
  int axis;
  TL_TRY(unify_ranks(call, 1));
  TL_TRY(tl_read_along(call, &axis));
  if (axis < 0) return TL_OK;
  TL_TRY(tl_require_size(call, call->in[0], axis, 1));
  return tl_unify_dropped(call, call->in[0], 1 << axis, call->out[0]);
}

/* Finds the extremes, and then their places: both passes are free of branches on the data. */
static tl_code arg_eval(tl_call *call) {
  tl_tensor *input = call->in[0];
  tl_tensor *output = call->out[0];
  int axis = tl_given_axis(call, 1, 0);
  TL_TRY(tl_require_size(call, input, axis, 1));
  tl_dtype dtype = tl_width(input->dtype) < 4 || input->dtype == TL_FLOAT32
                       ? TL_FLOAT32
                       : tl_long_dtype(input->dtype);
  const void *elements = tl_elements_as(call, input, dtype);
  void *extremes = tl_room(call, output->size, tl_width(dtype));
  uint32_t *places = tl_staging(call, output, TL_UINT32);
  TL_TRY_ALLOC(elements && extremes && places);
  TL_TRY(tl_reduce_axes(call, input, call->def->variant, 1 << axis, extremes, dtype));
  tl_locate(call->env->threads, places, elements, extremes, dtype, tl_around_axis(input, axis));
  tl_unstage(output, places, TL_UINT32);
  return TL_OK;
}

#define REDUCE_INPUTS                                                                              \
  {                                                                                                \
    "input|reduction_indices", { TL_T, TL_U }                                                      \
  }
#define ARG_INPUTS                                                                                 \
  {                                                                                                \
    "input|dimension", { TL_T, TL_U }                                                              \
  }
static const tl_attr_def reduce_attrs[] = {{"keep_dims", TL_ATTR_BOOL, .optional = true}, {0}};

#define AXIS_TYPE TL_INDEX_TYPE("Tidx")
#define REDUCTION(op_name, how)                                                                    \
  .name = (op_name), .inputs = REDUCE_INPUTS, .attrs = reduce_attrs, .variant = (how),             \
  .role = TL_ROLE_REDUCTION, .shape = tl_shape_reducing, .time = tl_time_reducing,                 \
  .eval = reduce_eval
#define KEEPING(dtypes) .outputs = {"output", {TL_T}}, .types = {{"T", (dtypes)}, AXIS_TYPE}
#define LOGICAL                                                                                    \
  .outputs = {"output", {TL_T}}, .types = {{"T", TL_SET(TL_BOOL), TL_BOOL}, AXIS_TYPE},            \
  .flags = TL_OP_HIDES_T
/* Integers and bools, summed in 64 bits without a widened copy. */
#define WIDENING(dtypes, usual)                                                                    \
  .outputs = {"output", {TL_V}}, .flags = TL_OP_OURS,                                              \
  .types = {{"T", TL_INTEGERS | TL_SET(TL_BOOL)}, AXIS_TYPE, {"out_type", (dtypes), (usual)}}
#define SEARCH(op_name, how, dtypes)                                                               \
  {.name = (op_name),                                                                              \
   .inputs = ARG_INPUTS,                                                                           \
   .outputs = {"output", {TL_V}},                                                                  \
   .types = {{"T", TL_REALS | TL_SET(TL_BOOL)}, AXIS_TYPE, {"output_type", (dtypes), TL_INT64}},   \
   .variant = (how),                                                                               \
   .shape = arg_shape,                                                                             \
   .time = tl_time_by_shape,                                                                       \
   .eval = arg_eval}

const tl_op_def tl_reduction_ops[] = {
    {REDUCTION("Sum", TL_REDUCE_SUM), KEEPING(TL_NUMBERS), .on_dims = tl_dim_add},
    {REDUCTION("Mean", TL_REDUCE_AVERAGES), KEEPING(TL_NUMBERS)},
    {REDUCTION("Prod", TL_REDUCE_PROD), KEEPING(TL_NUMBERS), .on_dims = tl_dim_mul},
    {REDUCTION("Max", TL_REDUCE_MAX), KEEPING(TL_REALS), .on_dims = tl_dim_max},
    {REDUCTION("Min", TL_REDUCE_MIN), KEEPING(TL_REALS), .on_dims = tl_dim_min},
    {REDUCTION("Any", TL_REDUCE_MAX), LOGICAL},
    {REDUCTION("All", TL_REDUCE_MIN), LOGICAL},
    {REDUCTION("WideSum", TL_REDUCE_SUM), WIDENING(TL_INDICES | TL_SET(TL_UINT64), TL_INT64)},
    {REDUCTION("WideMean", TL_REDUCE_AVERAGES), WIDENING(TL_SET(TL_FLOAT64), TL_FLOAT64)},
    {REDUCTION("NanSum", TL_REDUCE_SKIPS_NAN), KEEPING(TL_FLOATS), .flags = TL_OP_OURS},
    {REDUCTION("NanMax", TL_REDUCE_SKIPS_NAN | TL_REDUCE_MAX), KEEPING(TL_FLOATS),
     .flags = TL_OP_OURS},
    {REDUCTION("NanMin", TL_REDUCE_SKIPS_NAN | TL_REDUCE_MIN), KEEPING(TL_FLOATS),
     .flags = TL_OP_OURS},
    SEARCH("ArgMax", TL_REDUCE_MAX, TL_INDICES | TL_SET(TL_INT16) | TL_SET(TL_UINT16)),
    SEARCH("ArgMin", TL_REDUCE_MIN, TL_INDICES),
    {0},
};
