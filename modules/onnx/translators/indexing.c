/* Ops that join, split, slice, pad and gather. */
#include "onnx/translators/translators.h"

static void concat(tl_onnx_node *node) {
  if (!tl_onnx_has(node, "axis")) tl_onnx_refuse(node, "it has no axis");
  tl_onnx_value **inputs = tl_onnx_inputs(node, 0);
  tl_onnx_result(node,
                 tl_onnx_concat(node, node->num_inputs, inputs, tl_onnx_int(node, "axis", 0)));
}

static void split(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_value *sizes = tl_onnx_argument(node, "split", 1);
  int64_t axis = tl_onnx_int(node, "axis", 0);
  int count = node->num_outputs;
  if (sizes && tl_constant_size(&sizes->fact) == 0) sizes = NULL;
  if (!sizes && tl_onnx_has(node, "num_outputs")) {
    /* The last part may be shorter. */
    tl_onnx_value *length = tl_onnx_plus(node, tl_onnx_length(node, x, axis), count - 1);
    tl_onnx_value *each = tl_onnx_against(node, "FloorDiv", length, count);
    for (int i = 0; i < count; i++) {
      tl_onnx_output(node, i,
                     tl_onnx_slice_by(node, x, axis, tl_onnx_times(node, each, i),
                                      tl_onnx_times(node, each, i + 1), NULL));
    }
    return;
  }
  tl_onnx_value *parts;
  if (sizes) {
    double place = x->stored ? x->axes[tl_onnx_axis(node, x, axis)] : (double)axis;
    parts = tl_onnx_apply(
        node, "SplitV", TL_ONNX_WITH(TL_ONNX_INT("num_split", count)),
        TL_ONNX_LIST(tl_onnx_stored(x), sizes, tl_onnx_scalar(node, TL_INT32, place)));
  } else {
    parts = tl_onnx_split(node, x, axis, count);
  }
  for (int i = 0; i < count; i++) tl_onnx_output(node, i, tl_onnx_part(node, parts, x, i));
}

/* Rows for the listed `axes` of x, or for its first, as one for each axis that it has stored. */
static tl_onnx_value *for_every_axis(tl_onnx_node *node, tl_onnx_value *rows, tl_onnx_value *axes,
                                     const tl_onnx_value *x, int64_t usual) {
  int rank = tl_onnx_rank(node, x);
  rows = tl_onnx_cast(node, rows, TL_INT64);
  tl_onnx_value *count = tl_onnx_length(node, rows, 0);
  axes =
      axes ? tl_onnx_from_start(node, tl_onnx_cast(node, axes, TL_INT64), tl_onnx_index(node, rank))
           : tl_onnx_range(node, count);
  int64_t places[TL_MAX_RANK];
  for (int axis = 0; axis < rank; axis++) places[axis] = tl_onnx_stored_axis(x, axis);
  axes = tl_onnx_gather(node, tl_onnx_vector(node, rank, places), axes, 0);
  /* By a Gather, which inference follows: the usual row comes first, and then the given ones. */
  tl_onnx_value *numbers = tl_onnx_plus(node, tl_onnx_range(node, count), 1);
  tl_onnx_value *chosen = tl_onnx_ternary(node, "ScatterNd", tl_onnx_unsqueeze(node, axes, 1),
                                          numbers, tl_onnx_vector(node, 1, &(int64_t){rank}));
  int64_t margins[2 * TL_MAX_RANK] = {1};
  return tl_onnx_gather(node, tl_onnx_pad(node, rows, margins, tl_onnx_index(node, usual)), chosen,
                        0);
}

static void slice(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_value *starts = tl_onnx_argument(node, "starts", 1);
  tl_onnx_value *ends = tl_onnx_argument(node, "ends", 2);
  tl_onnx_value *axes = tl_onnx_argument(node, "axes", 3);
  tl_onnx_value *steps = tl_onnx_optional(node, 4);
  if (!starts || !ends) {
    tl_onnx_refuse(node, "it has no starts or no ends");
    return;
  }
  tl_onnx_value *bounds[] = {starts, ends, steps ? steps : tl_onnx_unary(node, "OnesLike", starts)};
  if (!steps && tl_constant_size(&starts->fact) <= TL_MAX_RANK) {
    bounds[2] = tl_onnx_binary(node, "Fill", tl_onnx_shape(node, starts), tl_onnx_index(node, 1));
  }
  int64_t listed[TL_MAX_RANK] = {0, 1, 2, 3, 4, 5, 6, 7};
  int count = axes ? tl_onnx_items(node, axes, TL_MAX_RANK, listed) : -1;
  if (!axes && tl_constant_size(&starts->fact) <= TL_MAX_RANK)
    count = (int)tl_constant_size(&starts->fact);
  for (int k = 0; k < 3; k++)
    bounds[k] = tl_onnx_as_vector(node, tl_onnx_cast(node, bounds[k], TL_INT64));
  if (count == 1 || (count >= 0 && !tl_has_rank(&x->fact))) {
    for (int i = 0; i < count; i++) {
      x = tl_onnx_slice_by(node, x, listed[i], tl_onnx_pick(node, bounds[0], 0, i),
                           tl_onnx_pick(node, bounds[1], 0, i),
                           tl_onnx_pick(node, bounds[2], 0, i));
    }
    tl_onnx_result(node, x);
    return;
  }
  tl_onnx_value *y =
      tl_onnx_apply(node, "StridedSlice", NULL,
                    TL_ONNX_LIST(tl_onnx_stored(x), for_every_axis(node, bounds[0], axes, x, 0),
                                 for_every_axis(node, bounds[1], axes, x, INT64_MAX),
                                 for_every_axis(node, bounds[2], axes, x, 1)));
  tl_onnx_result(node, tl_onnx_viewed_as(node, y, x, 0));
}

/* The modes of Pad. */
enum { CONSTANT, REFLECT, EDGE, WRAP };

/* `margins` is [rank, 2]. Each axis is gathered from the places that its new ones stand for. */
static tl_onnx_value *pad_by_repeating(tl_onnx_node *node, tl_onnx_value *x, tl_onnx_value *margins,
                                       int mode) {
  for (int axis = 0, rank = x->fact.rank; axis < rank; axis++) {
    tl_onnx_value *pair = tl_onnx_pick(node, margins, 0, axis);
    if (tl_onnx_element(pair, 0) == 0 && tl_onnx_element(pair, 1) == 0) continue;
    tl_onnx_value *length = tl_onnx_length(node, x, axis);
    tl_onnx_value *places = tl_onnx_ternary(
        node, "Range", tl_onnx_unary(node, "Neg", tl_onnx_pick(node, pair, 0, 0)),
        tl_onnx_add(node, length, tl_onnx_pick(node, pair, 0, 1)), tl_onnx_index(node, 1));
    places = mode == WRAP ? tl_onnx_binary(node, "FloorMod", places, length)
                          : tl_onnx_clip(node, places, tl_onnx_index(node, 0),
                                         tl_onnx_plus(node, length, -1));
    x = tl_onnx_gather(node, x, places, axis);
  }
  return x;
}

/* Margins that are not known yet may add or crop. */
static tl_onnx_value *pad_by_data(tl_onnx_node *node, tl_onnx_value *x, tl_onnx_value *margins,
                                  int mode, tl_onnx_value *filler) {
  tl_onnx_value *added = tl_onnx_against(node, "Maximum", margins, 0);
  x = mode == REFLECT
          ? tl_onnx_apply(node, "MirrorPad", TL_ONNX_WITH(TL_ONNX_TEXT("mode", "REFLECT")),
                          TL_ONNX_LIST(x, added))
          : tl_onnx_apply(node, filler ? "PadV2" : "Pad", NULL, 2 + !!filler,
                          (tl_onnx_value *[]){x, added, filler});
  tl_onnx_value *cropped = tl_onnx_sub(node, added, margins);
  tl_onnx_value *begin = tl_onnx_pick(node, cropped, 1, 0);
  tl_onnx_value *left = tl_onnx_sub(node, tl_onnx_sub(node, tl_onnx_shape(node, x), begin),
                                    tl_onnx_pick(node, cropped, 1, 1));
  return tl_onnx_ternary(node, "Slice", x, begin, left);
}

static void pad(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_value *pads = tl_onnx_argument(node, "pads", 1);
  tl_onnx_value *filler = tl_onnx_argument(node, "value", 2);
  tl_onnx_value *axes = tl_onnx_optional(node, 3);
  int mode = tl_onnx_choice(node, "mode", "constant|reflect|edge|wrap");
  if (!pads) {
    tl_onnx_refuse(node, "it has no pads");
    return;
  }
  tl_dim count = tl_constant_size(&pads->fact) / 2;
  if (!axes && count <= TL_MAX_RANK) x = tl_onnx_ranked(node, x, (int)count);
  if (filler && tl_constant_size(&filler->fact) == 0) filler = NULL;
  if (filler) filler = tl_onnx_as_scalar(node, tl_onnx_cast(node, filler, x->fact.dtype));
  tl_onnx_value *pairs =
      tl_onnx_permute(node, tl_onnx_reshape_to(node, pads, 2, (int64_t[]){2, -1}), "10");
  tl_onnx_value *margins = for_every_axis(node, pairs, axes, x, 0);
  int64_t known[2 * TL_MAX_RANK];
  tl_onnx_value *y = tl_onnx_stored(x);
  if (mode >= EDGE) {
    y = pad_by_repeating(node, y, margins, mode);
  } else if (tl_onnx_items(node, margins, 2 * TL_MAX_RANK, known) == 2 * y->fact.rank) {
    y = tl_onnx_pad_as(node, y, known, filler, mode == REFLECT);
  } else {
    y = pad_by_data(node, y, margins, mode, filler);
  }
  tl_onnx_result(node, tl_onnx_viewed_as(node, y, x, 0));
}

static void gather(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_value *indices = tl_onnx_input(node, 1);
  int64_t axis = tl_onnx_int(node, "axis", 0);
  int64_t index;
  if (!indices->fact.rank && tl_onnx_items(node, indices, 1, &index) == 1) {
    tl_onnx_result(node, tl_onnx_pick(node, x, axis, index));
    return;
  }
  indices = tl_onnx_from_start(node, indices, tl_onnx_length(node, x, axis));
  tl_onnx_result(node, tl_onnx_gather(node, x, indices, axis));
}

tl_onnx_value *tl_onnx_tuples_from_start(tl_onnx_node *node, tl_onnx_value *tuples,
                                         tl_onnx_value *x, int first) {
  tl_onnx_value *end = tl_onnx_plus(node, tl_onnx_length(node, tuples, -1), first);
  return tl_onnx_from_start(
      node, tuples,
      tl_onnx_slice_by(node, tl_onnx_shape(node, x), 0, tl_onnx_index(node, first), end, NULL));
}

/* Whether constant tuples, with an axis for each of their items, count evenly along each axis, as
 * those do that PyTorch makes of an assignment to a slice. `bounds` gets its begins, ends and
 * steps. */
static bool is_slice(const tl_tensor *tuples, int64_t bounds[3][TL_MAX_RANK]) {
  int depth = tuples ? tuples->rank - 1 : 0;
  if (depth < 1 || tuples->dtype != TL_INT64 || tuples->dims[depth] != depth || !tuples->size)
    return false;
  const int64_t *items = tuples->data;
  for (int axis = 0; axis < depth; axis++) {
    size_t length = (size_t)tuples->dims[axis];
    size_t stride = tl_extent(tuples, axis + 1, depth + 1);
    int64_t first = tl_item(tuples, (size_t)axis);
    int64_t step = length > 1 ? tl_item(tuples, (size_t)axis + stride) - first : 1;
    if (first < 0 || step < 1 || step > INT32_MAX) return false;
    for (size_t at = (size_t)axis; at < tuples->size; at += (size_t)depth) {
      if (items[at] != tl_dim_add(first, tl_dim_mul((tl_dim)(at / stride % length), step)))
        return false;
    }
    bounds[0][axis] = first;
    bounds[1][axis] = tl_dim_add(first + 1, tl_dim_mul((tl_dim)length - 1, step));
    bounds[2][axis] = step;
  }
  return true;
}

/* NULL unless the tuples are those of a slice that is known to lie within x. */
static tl_onnx_value *update_slice(tl_onnx_node *node, tl_onnx_value *x,
                                   const tl_onnx_value *tuples, tl_onnx_value *updates) {
  int64_t bounds[3][TL_MAX_RANK] = {{0}};
  int rank = x->fact.rank;
  if (rank < tuples->fact.rank - 1 || updates->fact.rank != rank ||
      !is_slice(tuples->tensor, bounds))
    return NULL;
  int64_t stored[3][TL_MAX_RANK];
  for (int axis = 0; axis < rank; axis++) {
    bool is_listed = axis < tuples->fact.rank - 1;
    if (is_listed && (!tl_is_constant(x->fact.dims[axis]) || bounds[1][axis] > x->fact.dims[axis]))
      return NULL;
    const int64_t whole[] = {0, INT64_MAX, 1};
    for (int k = 0; k < 3; k++)
      stored[k][tl_onnx_stored_axis(x, axis)] = is_listed ? bounds[k][axis] : whole[k];
  }
  tl_onnx_value *y = tl_onnx_apply(
      node, "TensorStridedSliceUpdate", NULL,
      TL_ONNX_LIST(tl_onnx_stored(x), tl_onnx_vector(node, rank, stored[0]),
                   tl_onnx_vector(node, rank, stored[1]), tl_onnx_vector(node, rank, stored[2]),
                   tl_onnx_stored_like(node, updates, x)));
  return tl_onnx_viewed_as(node, y, x, 0);
}

void tl_onnx_translate_scatter_nd(tl_onnx_node *node) {
  int reduction = tl_onnx_choice(node, "reduction", "none|add|mul|max|min");
  if (reduction > 1) {
    tl_onnx_leave_to_extras(node);
    return;
  }
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_value *updates = tl_onnx_input(node, 2);
  tl_onnx_value *sliced = reduction ? NULL : update_slice(node, x, tl_onnx_input(node, 1), updates);
  if (sliced) {
    tl_onnx_result(node, sliced);
    return;
  }
  tl_onnx_value *tuples = tl_onnx_tuples_from_start(node, tl_onnx_input(node, 1), x, 0);
  if (tuples->fact.rank == 1) {
    tuples = tl_onnx_unsqueeze(node, tuples, 0);
    updates = tl_onnx_unsqueeze(node, updates, 0);
  }
  tl_onnx_result(node, tl_onnx_ternary(node, reduction ? "TensorScatterAdd" : "TensorScatterUpdate",
                                       x, tuples, updates));
}

const tl_onnx_op tl_onnx_indexing_ops[] = {
    {"Concat", concat},
    {"Split", split},
    {"Slice", slice},
    {"Pad", pad},
    {"Gather", gather},
    {"ScatterND", tl_onnx_translate_scatter_nd},
    {0},
};
