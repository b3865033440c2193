/* Ops that report a tensor's shape, or give its storage another one. */
#include "ops/axes.h"
#include "ops/timing.h"

static tl_code shape_shape(tl_call *call) {
  for (int i = 0; i < call->num_inputs; i++) {
    tl_fact *input = call->in[i];
    tl_fact *output = call->out[i];
    TL_TRY(tl_set_rank(call, output, 1));
    if (tl_has_rank(input)) TL_TRY(tl_set_dim(call, output, 0, input->rank));
    if (output->dims[0] <= TL_MAX_RANK) TL_TRY(tl_set_rank(call, input, (int)output->dims[0]));
  }
  return TL_OK;
}

static tl_code store_dims(tl_call *call, tl_tensor *output, const tl_dim *dims) {
  for (size_t i = 0; i < output->size; i++) {
    if (output->dtype == TL_INT32 && dims[i] > INT32_MAX) {
      return tl_reject(call, "%s does not fit int32: set out_type to int64",
                       tl_dim_phrase(dims[i]).text);
    }
    tl_store_index(output->dtype, output->data, i, dims[i]);
  }
  return TL_OK;
}

static tl_code shape_eval(tl_call *call) {
  for (int i = 0; i < call->num_inputs; i++) {
    TL_TRY(store_dims(call, call->out[i], call->in[i]->dims));
  }
  return TL_OK;
}

static tl_code size_eval(tl_call *call) {
  return store_dims(call, call->out[0], &(tl_dim){tl_fact_size(call->in[0])});
}

static tl_code rank_eval(tl_call *call) {
  return store_dims(call, call->out[0], &(tl_dim){call->in[0]->rank});
}

/* `wide` is `narrow` with size-1 axes where `extra` has a bit. Its rank is known. */
static tl_code unify_around(tl_call *call, tl_fact *wide, int extra, tl_fact *narrow) {
  TL_TRY(tl_set_ones(call, wide, extra));
  return tl_unify_dropped(call, wide, extra, narrow);
}

static tl_code expand_dims_shape(tl_call *call) {
  tl_fact *input = call->in[0];
  tl_fact *output = call->out[0];
  tl_dim given;
  TL_TRY(tl_read_scalar(call, call->in[1], &given));
  if (tl_has_rank(input)) TL_TRY(tl_set_rank(call, output, input->rank + 1));
  if (!tl_has_rank(output) || !tl_is_constant(given)) return TL_OK;
  int axis;
  TL_TRY(tl_resolve_axis(call, given, output->rank, &axis));
  return unify_around(call, output, 1 << axis, input);
}

/* Removes size-1 axes: those in `squeeze_dims`, or all of them when the list is empty. A named
 * symbol, such as a stream's time, is never taken for 1. */
static tl_code squeeze_shape(tl_call *call) {
  tl_fact *input = call->in[0];
  const tl_attr *listed = &call->attrs[0];
  if (!tl_has_rank(input)) return TL_OK;
  int removed = 0;
  for (int i = 0, axis; i < listed->count; i++) {
    TL_TRY(tl_resolve_axis(call, listed->integers[i], input->rank, &axis));
    removed |= 1 << axis;
  }
  for (int axis = 0; !listed->count && axis < input->rank; axis++) {
    if (!tl_dim_is_named(input->dims[axis])) return TL_OK;
    if (input->dims[axis] == 1) removed |= 1 << axis;
  }
  return unify_around(call, input, removed, call->out[0]);
}

/* The product of the dimensions but `skipped`. With `nonzero`, zeros are left out too. */
static tl_dim product_without(int rank, const tl_dim *dims, int skipped, bool nonzero) {
  tl_dim product = 1;
  for (int axis = 0; axis < rank; axis++) {
    if (axis == skipped || (nonzero && !dims[axis])) continue;
    product = tl_dim_mul(product, dims[axis]);
  }
  return product;
}

/* The one unknown dimension of `fact`, from its number of elements. */
static tl_code solve_for_size(tl_call *call, tl_fact *fact, tl_dim size) {
  for (int axis = 0; axis < fact->rank; axis++) {
    if (fact->dims[axis] != TL_UNKNOWN) continue;
    tl_dim others = product_without(fact->rank, fact->dims, axis, false);
    return tl_set_dim(call, fact, axis, tl_dim_div(size, others));
  }
  return TL_OK;
}

static tl_code reshape_shape(tl_call *call) {
  tl_fact *input = call->in[0];
  tl_fact *output = call->out[0];
  tl_fact asked;
  TL_TRY(tl_read_vector(call, call->in[1], &asked.rank, asked.dims));
  int rank = asked.rank;
  tl_dim dims[TL_MAX_RANK];
  int open = -1;
  for (int axis = 0; axis < rank; axis++) {
    dims[axis] = asked.dims[axis];
    if (dims[axis] >= 0) continue;
    if (dims[axis] < -1 || open >= 0) {
      return tl_reject(call, "a shape may hold one -1 and no other negative size: axis %d is %s",
                       axis, tl_dim_phrase(dims[axis]).text);
    }
    open = axis;
    dims[axis] = TL_UNKNOWN;
  }
  if (open >= 0 && tl_has_rank(input)) {
    /* Beside a zero, TensorFlow takes -1 from the dimensions that are not zero. */
    bool has_zero = product_without(rank, dims, open, false) == 0;
    dims[open] = tl_dim_div(product_without(input->rank, input->dims, -1, has_zero),
                            product_without(rank, dims, open, true));
  }
  TL_TRY(tl_set_shape(call, output, rank, dims));
  tl_dim have = tl_fact_size(input);
  tl_dim want = tl_fact_size(output);
  if (have == TL_UNKNOWN) return solve_for_size(call, input, want);
  if (want == TL_UNKNOWN) return solve_for_size(call, output, have);
  if (tl_dim_equate(have, want)) return TL_OK;
  return tl_reject(call, "the %s elements of %s do not fit shape %s", tl_dim_phrase(have).text,
                   tl_shape_phrase(input).text, tl_shape_phrase(&asked).text);
}

/* A wider element is a last axis of narrower ones. */
static tl_code bitcast_shape(tl_call *call) {
  tl_fact *wide = call->in[0];
  tl_fact *narrow = call->out[0];
  if (!wide->dtype) return TL_OK;
  if (tl_width(wide->dtype) == tl_width(narrow->dtype)) return tl_shape_like_input(call);
  if (tl_width(wide->dtype) < tl_width(narrow->dtype)) {
    wide = call->out[0];
    narrow = call->in[0];
  }
  tl_dim ratio = (tl_dim)(tl_width(wide->dtype) / tl_width(narrow->dtype));
  if (tl_has_rank(wide)) TL_TRY(tl_set_rank(call, narrow, wide->rank + 1));
  if (!tl_has_rank(narrow)) return TL_OK;
  if (!narrow->rank || tl_set_dim(call, narrow, narrow->rank - 1, ratio) != TL_OK) {
    return tl_reject(call, "%s needs a last axis of %s to be %s", tl_fact_phrase(narrow).text,
                     tl_dim_phrase(ratio).text, tl_dtype_name(wide->dtype));
  }
  return tl_unify_dropped(call, narrow, 1 << (narrow->rank - 1), wide);
}

static tl_code broadcast_args_shape(tl_call *call) {
  return tl_set_dim(call, call->out[0], 0, tl_dim_max(call->in[0]->dims[0], call->in[1]->dims[0]));
}

static tl_code broadcast_args_eval(tl_call *call) {
  tl_fact shapes[2];
  for (int i = 0; i < 2; i++) {
    TL_TRY(tl_read_vector(call, call->in[i], &shapes[i].rank, shapes[i].dims));
  }
  tl_fact result;
  tl_fact_clear(&result);
  TL_TRY(tl_set_broadcast(call, &result, 2, (tl_fact *[]){&shapes[0], &shapes[1]}));
  return store_dims(call, call->out[0], result.dims);
}

static tl_code reshape_time(tl_call *call, tl_timing *timing) {
  timing->takes_length = timing->regroups = true;
  return timing->input ? tl_time_not_local(call, timing) : TL_OK;
}

#define UNARY .inputs = {"input", {TL_T}}, .outputs = {"output", {TL_T}}
#define REPORTS                                                                                    \
  .types = {{"T", TL_EVERYTHING}, TL_INDEX_TYPE("out_type")}, .flags = TL_OP_READS_SHAPES

const tl_op_def tl_shape_ops[] = {
    {
        .name = "Shape",
        .inputs = {"input", {TL_T}},
        .outputs = {"output", {TL_U}},
        REPORTS,
        .shape = shape_shape,
        .eval = shape_eval,
    },
    {
        .name = "ShapeN",
        .inputs = {"input", {TL_T | TL_LIST}},
        .outputs = {"output", {TL_U | TL_LIST}},
        .list_attr = "N",
        .shortest_list = 1,
        REPORTS,
        .shape = shape_shape,
        .eval = shape_eval,
    },
    {
        .name = "Size",
        .inputs = {"input", {TL_T}},
        .outputs = {"output", {TL_U}},
        REPORTS,
        .shape_signature = "-> []",
        .shape = tl_shape_by_signature,
        .eval = size_eval,
    },
    {
        .name = "Rank",
        .inputs = {"input", {TL_T}},
        .outputs = {"output", {TL_INT32}},
        .types = {{"T", TL_EVERYTHING}},
        .flags = TL_OP_READS_SHAPES,
        .shape_signature = "-> []",
        .shape = tl_shape_by_signature,
        .eval = rank_eval,
    },
    {
        .name = "ExpandDims",
        .role = TL_ROLE_INSERT_AXIS,
        .inputs = {"input|dim", {TL_T, TL_U}},
        .outputs = {"output", {TL_T}},
        .types = {{"T", TL_EVERYTHING}, TL_INDEX_TYPE("Tdim")},
        .flags = TL_OP_SHARES,
        .shape = expand_dims_shape,
        .time = tl_time_by_shape,
    },
    {
        .name = "Squeeze",
        .role = TL_ROLE_REMOVE_AXES,
        UNARY,
        .attrs = TL_ATTRS({"squeeze_dims", TL_ATTR_INTS, .optional = true}),
        .types = {{"T", TL_EVERYTHING}},
        .flags = TL_OP_SHARES,
        .shape = squeeze_shape,
        .time = tl_time_by_shape,
    },
    {
        .name = "Reshape",
        .inputs = {"tensor|shape", {TL_T, TL_U}},
        .outputs = {"output", {TL_T}},
        .types = {{"T", TL_EVERYTHING}, TL_INDEX_TYPE("Tshape")},
        .flags = TL_OP_SHARES,
        .shape = reshape_shape,
        .time = reshape_time,
    },
    {
        .name = "Bitcast",
        .inputs = {"input", {TL_T}},
        .outputs = {"output", {TL_U}},
        .types = {{"T", TL_NUMBERS}, {"type", TL_NUMBERS}},
        .flags = TL_OP_SHARES,
        .shape = bitcast_shape,
        .time = tl_time_by_shape,
    },
    {
        .name = "BroadcastArgs",
        .inputs = {"s0|s1", {TL_T, TL_T}},
        .outputs = {"r0", {TL_T}},
        .types = {TL_INDEX_TYPE("T")},
        .shape_signature = "[?] [?] -> [?]",
        .shape = broadcast_args_shape,
        .eval = broadcast_args_eval,
    },
    {0},
};
