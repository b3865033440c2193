/* Ops that make a tensor from a few values. */
#include "kernels/cast.h"
#include "kernels/fill.h"
#include "kernels/sequence.h"
#include "ops/indices.h"
#include "ops/moving.h"
#include "ops/timing.h"

static tl_code fill_output(tl_call *call, const void *element) {
  tl_tensor *output = call->out[0];
  tl_fill(output->data, output->size, tl_width(output->dtype), element);
  return TL_OK;
}

static tl_code fill_shape(tl_call *call) {
  tl_fact *value = call->in[1];
  /* Old graphs give the value as a vector of one. */
  if (value->rank > 0) TL_TRY(tl_set_shape(call, value, 1, &(tl_dim){1}));
  return tl_set_listed_shape(call, 0);
}

static tl_code fill_eval(tl_call *call) { return fill_output(call, call->in[1]->data); }

static tl_code zeros_eval(tl_call *call) { return fill_output(call, (uint64_t[2]){0}); }

static tl_code ones_eval(tl_call *call) {
  uint64_t one[2];
  tl_cast(one, call->out[0]->dtype, &(int32_t){1}, TL_INT32, 1);
  return fill_output(call, one);
}

static tl_code set_scalars(tl_call *call, int first) {
  for (int i = first; i < call->num_inputs; i++) TL_TRY(tl_set_rank(call, call->in[i], 0));
  return TL_OK;
}

static double real_of(const tl_fact *scalar) {
  double value;
  tl_cast(&value, TL_FLOAT64, scalar->data, scalar->dtype, 1);
  return value;
}

/* Rounds a float64 result as arithmetic in the call's dtype would. */
static double rounded(const tl_call *call, double value) {
  return call->types[0] == TL_FLOAT64 ? value : (float)value;
}

/* How many steps lead from the start to the limit: negative when they lead away, or never do. */
static tl_dim count_steps(const tl_call *call) {
  tl_fact *const *in = call->in;
  if (!in[0]->data || !in[1]->data || !in[2]->data) {
    if (!tl_dtype_in(call->types[0], TL_INTEGERS)) return TL_UNKNOWN;
    tl_dim distance = tl_dim_sub(call->symbols, tl_item(in[1], 0), tl_item(in[0], 0));
    return tl_dim_div_up(call->symbols, distance, tl_item(in[2], 0));
  }
  if (tl_dtype_in(call->types[0], TL_FLOATS)) {
    double steps = rounded(call, rounded(call, real_of(in[1]) - real_of(in[0])) / real_of(in[2]));
    return real_of(in[2]) != 0 && steps >= 0 ? (tl_dim)__builtin_ceil(TL_MIN(steps, 0x1p60)) : -1;
  }
  int64_t start = tl_load_integer(call->types[0], in[0]->data, 0);
  int64_t limit = tl_load_integer(call->types[0], in[1]->data, 0);
  int64_t delta = tl_load_integer(call->types[0], in[2]->data, 0);
  if (!delta || (delta > 0 ? start > limit : start < limit)) return -1;
  uint64_t distance = (uint64_t)TL_MAX(start, limit) - (uint64_t)TL_MIN(start, limit);
  uint64_t step = delta > 0 ? (uint64_t)delta : 0 - (uint64_t)delta;
  return distance ? (tl_dim)TL_MIN((distance - 1) / step + 1, (uint64_t)TL_DIM_LIMIT) : 0;
}

static tl_code range_shape(tl_call *call) {
  TL_TRY(set_scalars(call, 0));
  tl_dim count = count_steps(call);
  if (count < 0 && call->in[0]->data && call->in[1]->data && call->in[2]->data) {
    return tl_reject(call, "steps of %g do not lead from %g to %g", real_of(call->in[2]),
                     real_of(call->in[0]), real_of(call->in[1]));
  }
  return tl_set_shape(call, call->out[0], 1, &count);
}

/* Writes input 0 plus multiples of a step, through a wider dtype where the kernel has none. */
static tl_code write_sequence(tl_call *call, const void *step, tl_dtype step_dtype) {
  tl_tensor *output = call->out[0];
  tl_dtype dtype = output->dtype;
  void *elements = output->data;
  if (dtype == TL_FLOAT16 || !tl_dtype_in(dtype, TL_FLOATS | TL_INDICES)) {
    dtype = dtype == TL_FLOAT16 ? TL_FLOAT32 : TL_INT32;
    TL_TRY_ALLOC(elements = tl_scratch(call->env, (uint64_t)output->size * tl_width(dtype)));
  }
  uint64_t terms[2];
  tl_cast(&terms[0], dtype, call->in[0]->data, output->dtype, 1);
  tl_cast(&terms[1], dtype, step, step_dtype, 1);
  tl_sequence(dtype, elements, output->size, &terms[0], &terms[1]);
  if (dtype != output->dtype) tl_cast(output->data, output->dtype, elements, dtype, output->size);
  /* Exactly, whatever the step times zero is. */
  tl_copy(output->data, call->in[0]->data, tl_width(output->dtype));
  return TL_OK;
}

static tl_code range_eval(tl_call *call) {
  return write_sequence(call, call->in[2]->data, call->in[2]->dtype);
}

static tl_code linspace_shape(tl_call *call) {
  TL_TRY(set_scalars(call, 0));
  tl_dim count = tl_item(call->in[2], 0);
  if (count < 1) return tl_reject(call, "num must be at least 1, not %D", count);
  return tl_set_shape(call, call->out[0], 1, &count);
}

static tl_code linspace_eval(tl_call *call) {
  size_t last = call->out[0]->size - 1;
  size_t width = tl_width(call->out[0]->dtype);
  double step =
      rounded(call, real_of(call->in[1]) - real_of(call->in[0])) / (double)TL_MAX(last, 1);
  TL_TRY(write_sequence(call, &step, TL_FLOAT64));
  if (last) tl_copy((char *)call->out[0]->data + last * width, call->in[1]->data, width);
  return TL_OK;
}

static int64_t hot_axis(const tl_call *call) {
  return call->attrs[0].integer == -1 ? call->in[0]->rank : call->attrs[0].integer;
}

static tl_code one_hot_shape(tl_call *call) {
  tl_fact *indices = call->in[0];
  tl_fact *output = call->out[0];
  TL_TRY(set_scalars(call, 1));
  if (!tl_has_rank(indices)) return TL_OK;
  int64_t axis = hot_axis(call);
  if (axis < 0 || axis > indices->rank) {
    return tl_reject(call, "axis %l is outside -1 to %d", axis, indices->rank);
  }
  TL_TRY(tl_unify_inserted(call, output, (int)axis, indices));
  return tl_set_dim(call, output, (int)axis, tl_item(call->in[1], 0));
}

static tl_code one_hot_eval(tl_call *call) {
  const tl_tensor *indices = call->in[0];
  const tl_tensor *output = call->out[0];
  int axis = (int)hot_axis(call);
  size_t inner = tl_extent(indices, axis, indices->rank);
  const uint32_t *levels;
  bool outside;
  uint32_t *places = tl_scratch(call->env, (uint64_t)indices->size * sizeof *places);
  TL_TRY_ALLOC(places);
  TL_TRY(tl_find_places(call, indices, indices->size, 1, &output->dims[axis], &outside, &levels));
  for (size_t i = 0, block = 0; i < indices->size; block += inner * (size_t)output->dims[axis]) {
    for (size_t at = block; at < block + inner; at++, i++) {
      places[i] = levels[i] == TL_NOWHERE ? TL_NOWHERE : (uint32_t)(at + levels[i] * inner);
    }
  }
  fill_output(call, call->in[3]->data);
  tl_scatter_cells(output->data, call->in[2]->data, 0, places, indices->size,
                   tl_width(output->dtype));
  return TL_OK;
}

#define LIKE                                                                                       \
  .inputs = TL_ARGS({"x", TL_T}), .outputs = TL_ARGS({"y", TL_T}), .flags = TL_OP_IN_PLACE,        \
  .shape = tl_shape_like_input, .time = tl_time_by_shape

const tl_op_def tl_creating_ops[] = {
    {
        .name = "Fill",
        .inputs = TL_ARGS({"dims", TL_U}, {"value", TL_T}),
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
        .inputs = TL_ARGS({"start", TL_T}, {"limit", TL_T}, {"delta", TL_T}),
        TL_MOVED_OUTPUT,
        .types = {{"Tidx", TL_REALS & ~TL_SET(TL_UINT64), TL_INT32}},
        .shape = range_shape,
        .eval = range_eval,
    },
    {
        .name = "LinSpace",
        .inputs = TL_ARGS({"start", TL_T}, {"stop", TL_T}, {"num", TL_U}),
        TL_MOVED_OUTPUT,
        .types = {{"T", TL_FLOATS}, TL_INDEX_TYPE("Tidx")},
        .shape = linspace_shape,
        .eval = linspace_eval,
    },
    {
        .name = "OneHot",
        .inputs = TL_ARGS({"indices", TL_U}, {"depth", TL_INT32}, {"on_value", TL_T},
                          {"off_value", TL_T}),
        TL_MOVED_OUTPUT,
        .attrs = TL_ATTRS({"axis", TL_ATTR_INT, .optional = true, .number = -1}),
        .types = {{"T", TL_VALUES},
                  {"TI", TL_INDICES | TL_SET(TL_INT8) | TL_SET(TL_UINT8), TL_INT64}},
        .shape = one_hot_shape,
        .time = tl_time_by_shape,
        .eval = one_hot_eval,
    },
    {0},
};
