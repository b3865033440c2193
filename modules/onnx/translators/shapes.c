/* Ops that make tensors, report their shapes, or give them others. */
#include "onnx/translators/translators.h"

static void constant(tl_onnx_node *node) {
  static const char *const names[] = {"value",         "value_int",    "value_ints",
                                      "value_float",   "value_floats", "value_string",
                                      "value_strings", "sparse_value"};
  for (size_t i = 0; i < TL_COUNT_OF(names); i++) {
    tl_onnx_value *value = tl_onnx_attribute_value(node, names[i]);
    if (value) {
      tl_onnx_result(node, value);
      return;
    }
  }
  tl_onnx_refuse(node, "it has no value");
}

static void constant_of_shape(tl_onnx_node *node) {
  tl_onnx_value *value = tl_onnx_attribute_value(node, "value");
  value = value ? tl_onnx_as_scalar(node, value) : tl_onnx_scalar(node, TL_FLOAT32, 0);
  tl_onnx_result(node, tl_onnx_binary(node, "Fill", tl_onnx_input(node, 0), value));
}

/* Our Range refuses to go the wrong way, where ONNX's is empty. */
static void range(tl_onnx_node *node) {
  tl_onnx_value *start = tl_onnx_as_scalar(node, tl_onnx_input(node, 0));
  tl_onnx_value *limit = tl_onnx_as_scalar(node, tl_onnx_input(node, 1));
  tl_onnx_value *step = tl_onnx_as_scalar(node, tl_onnx_input(node, 2));
  tl_onnx_value *upwards = tl_onnx_binary(node, "Maximum", limit, start);
  if (tl_onnx_sole_element(step) > 0) {
    limit = upwards;
  } else {
    limit = tl_onnx_select(node, tl_onnx_against(node, "Greater", step, 0), upwards,
                           tl_onnx_binary(node, "Minimum", limit, start));
  }
  tl_onnx_result(node, tl_onnx_ternary(node, "Range", start, limit, step));
}

static void shape(tl_onnx_node *node) {
  tl_onnx_value *all = tl_onnx_shape(node, tl_onnx_input(node, 0));
  if (tl_onnx_has(node, "start") || tl_onnx_has(node, "end")) {
    all = tl_onnx_slice(node, all, 0, tl_onnx_int(node, "start", 0),
                        tl_onnx_int(node, "end", INT64_MAX));
  }
  tl_onnx_result(node, all);
}

static void size(tl_onnx_node *node) {
  tl_onnx_result(node, tl_onnx_apply(node, "Size", TL_ONNX_WITH(TL_ONNX_TYPE("out_type", TL_INT64)),
                                     TL_ONNX_LIST(tl_onnx_stored(tl_onnx_input(node, 0)))));
}

/* An item of a vector, as far as it is known. */
static tl_dim known_item(const tl_onnx_value *vector, int index) {
  return tl_dtype_in(vector->fact.dtype, TL_INDICES) ? tl_item(&vector->fact, (size_t)index)
                                                     : TL_UNKNOWN;
}

/* -1 unless it is known to be a vector with no more items than a tensor has axes. */
static int short_length(const tl_onnx_value *vector) {
  const tl_fact *fact = &vector->fact;
  return fact->rank == 1 && fact->dims[0] <= TL_MAX_RANK ? (int)fact->dims[0] : -1;
}

/* A 0 stands for the length that x has there. A length that was read off a shape is 0 only for an
 * empty tensor, and is left alone, so that inference can follow it. */
static tl_onnx_value *without_zeros(tl_onnx_node *node, tl_onnx_value *target, tl_onnx_value *x) {
  int count = short_length(target);
  if (count < 0 && target->from_shapes) return target;
  if (count < 0) tl_onnx_refuse(node, "the rank of its result is not known before the model runs");
  tl_onnx_value *lengths[TL_MAX_RANK];
  bool changes = false;
  for (int axis = 0; axis < count; axis++) {
    tl_dim item = known_item(target, axis);
    lengths[axis] = NULL;
    if (tl_has_rank(&x->fact) && axis >= x->fact.rank) continue;
    if (item == 0) lengths[axis] = tl_onnx_length(node, x, axis);
    if (item == TL_UNKNOWN && !target->from_shapes) {
      tl_onnx_value *given = tl_onnx_pick(node, target, 0, axis);
      tl_onnx_value *padded = tl_onnx_pad_axis(node, tl_onnx_shape(node, x), 0, 0, count);
      lengths[axis] = tl_onnx_select(node, tl_onnx_against(node, "Equal", given, 0),
                                     tl_onnx_pick(node, padded, 0, axis), given);
    }
    changes |= lengths[axis] != NULL;
  }
  if (!changes) return target;
  for (int axis = 0; axis < count; axis++) {
    if (!lengths[axis]) lengths[axis] = tl_onnx_pick(node, target, 0, axis);
  }
  return tl_onnx_pack(node, count, lengths);
}

static void reshape(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_value *target = tl_onnx_input(node, 1);
  if (!tl_onnx_int(node, "allowzero", 0)) target = without_zeros(node, target, x);
  tl_onnx_result(node, tl_onnx_reshape(node, x, target));
}

static void flatten(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  int rank = tl_onnx_rank(node, x);
  int64_t given = tl_onnx_int(node, "axis", 1);
  int axis = given == rank ? rank : tl_onnx_axis(node, x, given);
  x = axis == rank ? tl_onnx_unsqueeze(node, x, rank)
                   : tl_onnx_merge_axes(node, x, axis, rank - axis);
  tl_onnx_result(node, axis ? tl_onnx_merge_axes(node, x, 0, axis) : tl_onnx_unsqueeze(node, x, 0));
}

/* Sorts axes among `rank`, which may be unknown: those from the start, and those from the end, each
 * from the outside in. Taken in that order, or backwards, none moves another. */
static void sort_axes(tl_onnx_node *node, int count, int64_t *axes, int rank) {
  for (int i = 0; i < count; i++) {
    int64_t axis = rank < 0 ? axes[i] : tl_onnx_axis_among(node, axes[i], rank);
    int place = i;
    for (; place && (axis < 0 ? axes[place - 1] < axis : (uint64_t)axes[place - 1] > (uint64_t)axis); place--) {
      axes[place] = axes[place - 1];
    }
    if (place && axes[place - 1] == axis) tl_onnx_refuse(node, "it names an axis twice");
    axes[place] = axis;
  }
}

/* For axes that are data: the places, among `rank`, that they leave. */
static tl_onnx_value *other_places(tl_onnx_node *node, tl_onnx_value *axes, int rank) {
  tl_onnx_value *count = tl_onnx_index(node, rank);
  tl_onnx_value *named = tl_onnx_unsqueeze(node, tl_onnx_from_start(node, axes, count), 1);
  tl_onnx_value *left = tl_onnx_reduce(
      node, "All", tl_onnx_binary(node, "NotEqual", named, tl_onnx_range(node, count)), 1, false);
  return tl_onnx_unary(node, "Where", left);
}

static void unsqueeze(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_value *given = tl_onnx_argument(node, "axes", 1);
  if (!given) {
    tl_onnx_refuse(node, "it has no axes");
    return;
  }
  int64_t axes[TL_MAX_RANK];
  int count = tl_onnx_items(node, given, TL_MAX_RANK, axes);
  if (count < 0) {
    given = tl_onnx_as_vector(node, given);
    int rank =
        tl_onnx_rank(node, x) + (int)TL_MIN(tl_onnx_known_length(node, given, 0), TL_MAX_RANK + 1);
    tl_onnx_value *ones = tl_onnx_binary(node, "Fill", tl_onnx_vector(node, 1, &(int64_t){rank}),
                                         tl_onnx_index(node, 1));
    x = tl_onnx_reshape(node, x,
                        tl_onnx_ternary(node, "TensorScatterUpdate", ones,
                                        other_places(node, given, rank), tl_onnx_shape(node, x)));
  }
  sort_axes(node, count, axes, tl_has_rank(&x->fact) ? x->fact.rank + count : -1);
  for (int i = 0; i < count; i++) x = tl_onnx_unsqueeze(node, x, axes[i]);
  tl_onnx_result(node, x);
}

static void squeeze(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_value *given = tl_onnx_argument(node, "axes", 1);
  int64_t axes[TL_MAX_RANK];
  int count = given ? tl_onnx_items(node, given, TL_MAX_RANK, axes) : 0;
  if (!count) x = tl_onnx_unary(node, "Squeeze", x);
  if (count < 0) {
    int rank = tl_onnx_rank(node, x);
    given = tl_onnx_as_vector(node, given);
    int64_t left = rank - tl_onnx_known_length(node, given, 0);
    tl_onnx_value *kept = tl_onnx_reshape_to(node, other_places(node, given, rank), 1, &left);
    x = tl_onnx_reshape(node, x, tl_onnx_gather(node, tl_onnx_shape(node, x), kept, 0));
  }
  sort_axes(node, count, axes, x->fact.rank);
  for (int i = count; i-- > 0;) x = tl_onnx_squeeze(node, x, axes[i]);
  tl_onnx_result(node, x);
}

static void transpose(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_value *given = tl_onnx_attribute_value(node, "perm");
  int64_t listed[TL_MAX_RANK];
  int rank = given ? tl_onnx_items(node, given, TL_MAX_RANK, listed) : tl_onnx_rank(node, x);
  uint8_t axes[TL_MAX_RANK];
  unsigned seen = 0;
  for (int i = 0; i < rank; i++) {
    axes[i] = (uint8_t)(given ? tl_onnx_axis_among(node, listed[i], rank) : rank - 1 - i);
    seen |= 1U << axes[i];
  }
  if (rank < 0 || seen + 1 != 1U << rank) {
    tl_onnx_refuse(node, "perm is no permutation");
    return;
  }
  tl_onnx_result(node, tl_onnx_transpose(node, x, rank, axes));
}

/* One length of a broadcast, said so that inference can follow it wherever that is possible. */
static tl_onnx_value *broadcast_length(tl_onnx_node *node, tl_onnx_value *own,
                                       tl_onnx_value *asked) {
  double known = tl_onnx_sole_element(asked);
  if (known == 1) return own;
  if (known >= 0 || tl_onnx_sole_element(own) == 1) return asked;
  return tl_onnx_select(node, tl_onnx_against(node, "Equal", asked, 1), own, asked);
}

static void expand(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_value *asked = tl_onnx_as_vector(node, tl_onnx_input(node, 1));
  int count = short_length(asked);
  if (count < 0 || !tl_has_rank(&x->fact)) {
    tl_onnx_value *both = tl_onnx_binary(node, "BroadcastArgs", tl_onnx_shape(node, x), asked);
    tl_onnx_result(node, tl_onnx_binary(node, "BroadcastTo", x, both));
    return;
  }
  int rank = TL_MAX(count, x->fact.rank);
  while (x->fact.rank < rank && !tl_onnx_failed(node)) x = tl_onnx_unsqueeze(node, x, 0);
  tl_onnx_value *lengths[TL_MAX_RANK];
  for (int axis = 0; axis < rank; axis++) {
    tl_onnx_value *length = tl_onnx_length(node, x, axis);
    if (axis >= rank - count) {
      length = broadcast_length(node, length, tl_onnx_pick(node, asked, 0, axis - rank));
    }
    lengths[tl_onnx_stored_axis(x, axis)] = length;
  }
  if (tl_onnx_failed(node)) return;
  tl_onnx_value *y =
      tl_onnx_binary(node, "BroadcastTo", tl_onnx_stored(x), tl_onnx_pack(node, rank, lengths));
  tl_onnx_result(node, tl_onnx_viewed_as(node, y, x, 0));
}

const tl_onnx_op tl_onnx_shape_ops[] = {
    {"Constant", constant},
    {"ConstantOfShape", constant_of_shape},
    {"Range", range},
    {"Shape", shape},
    {"Size", size},
    {"Reshape", reshape},
    {"Flatten", flatten},
    {"Unsqueeze", unsqueeze},
    {"Squeeze", squeeze},
    {"Transpose", transpose},
    {"Expand", expand},
    {"Tile", tl_onnx_translate_directly, "Tile"},
    {0},
};
