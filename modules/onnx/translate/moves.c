/* Shapes, slices, joins and margins, on what a view has stored. */
#include "onnx/translate/translate.h"

/* The axis of what x has stored. Of a plain value it is left as it is, and needs no rank. */
static int64_t place_of(tl_onnx_node *node, const tl_onnx_value *x, int64_t axis) {
  return x->stored ? x->axes[tl_onnx_axis(node, x, axis)] : axis;
}

static unsigned bit_of(tl_onnx_node *node, const tl_onnx_value *x, int64_t axis) {
  return x->stored ? 1U << tl_onnx_axis(node, x, axis) : 0;
}

/* ---- Shapes ---- */

tl_onnx_value *tl_onnx_shape(tl_onnx_node *node, tl_onnx_value *x) {
  if (tl_has_shape(&x->fact)) return tl_onnx_vector(node, x->fact.rank, x->fact.dims);
  tl_onnx_value *shape =
      tl_onnx_apply(node, "Shape", TL_ONNX_WITH(TL_ONNX_TYPE("out_type", TL_INT64)),
                    TL_ONNX_LIST(tl_onnx_stored(x)));
  if (!x->stored) return shape;
  int64_t axes[TL_MAX_RANK];
  for (int axis = 0; axis < x->fact.rank; axis++) axes[axis] = x->axes[axis];
  return tl_onnx_gather(node, shape, tl_onnx_vector(node, x->fact.rank, axes), 0);
}

tl_onnx_value *tl_onnx_length(tl_onnx_node *node, tl_onnx_value *x, int64_t axis) {
  tl_dim known = tl_has_rank(&x->fact) ? x->fact.dims[tl_onnx_axis(node, x, axis)] : TL_UNKNOWN;
  if (tl_is_constant(known)) return tl_onnx_index(node, known);
  return tl_onnx_pick(node, tl_onnx_shape(node, tl_onnx_stored(x)), 0, place_of(node, x, axis));
}

tl_onnx_value *tl_onnx_pack(tl_onnx_node *node, int count, tl_onnx_value *const *values) {
  return count ? tl_onnx_apply(node, "Pack", NULL, count, values) : tl_onnx_vector(node, 0, NULL);
}

tl_onnx_value *tl_onnx_reshape(tl_onnx_node *node, tl_onnx_value *x, tl_onnx_value *shape) {
  return tl_onnx_binary(node, "Reshape", x, shape);
}

tl_onnx_value *tl_onnx_reshape_to(tl_onnx_node *node, tl_onnx_value *x, int rank,
                                  const int64_t *dims) {
  return tl_onnx_reshape(node, x, tl_onnx_vector(node, rank, dims));
}

tl_onnx_value *tl_onnx_as_scalar(tl_onnx_node *node, tl_onnx_value *x) {
  return x->fact.rank ? tl_onnx_reshape_to(node, x, 0, NULL) : x;
}

tl_onnx_value *tl_onnx_as_vector(tl_onnx_node *node, tl_onnx_value *x) {
  return x->fact.rank == 1 ? x : tl_onnx_along(node, x, 0, 1);
}

tl_onnx_value *tl_onnx_along(tl_onnx_node *node, tl_onnx_value *vector, int axis, int rank) {
  int64_t dims[TL_MAX_RANK];
  for (int i = 0; i < rank; i++) dims[i] = i == axis ? -1 : 1;
  return tl_onnx_reshape_to(node, vector, rank, dims);
}

/* `stored` is what x has stored, with a new axis at `place`. Gives it with that one at `axis`. */
static tl_onnx_value *viewed_with(tl_onnx_node *node, tl_onnx_value *stored, const tl_onnx_value *x,
                                  int axis, int place) {
  if (!x->stored) return stored;
  if (x->fact.rank == TL_MAX_RANK) tl_onnx_refuse(node, "it needs more than %d axes", TL_MAX_RANK);
  if (tl_onnx_failed(node)) return stored;
  uint8_t axes[TL_MAX_RANK];
  for (int i = 0; i < x->fact.rank; i++) axes[i + (i >= axis)] = x->axes[i] + (x->axes[i] >= place);
  axes[axis] = (uint8_t)place;
  return tl_onnx_transpose(node, stored, x->fact.rank + 1, axes);
}

tl_onnx_value *tl_onnx_unsqueeze(tl_onnx_node *node, tl_onnx_value *x, int64_t axis) {
  if (!x->stored) return tl_onnx_binary(node, "ExpandDims", x, tl_onnx_index(node, axis));
  int rank = x->fact.rank;
  int shown = tl_onnx_axis_among(node, axis, rank + 1);
  /* Beside its neighbour, which keeps channels last when a sequence becomes an image. */
  int place = shown < rank ? x->axes[shown] : x->axes[rank - 1] + 1;
  return viewed_with(node, tl_onnx_unsqueeze(node, x->stored, place), x, shown, place);
}

tl_onnx_value *tl_onnx_squeeze(tl_onnx_node *node, tl_onnx_value *x, int64_t axis) {
  int64_t place = place_of(node, x, axis);
  tl_onnx_value *squeezed =
      tl_onnx_apply(node, "Squeeze", TL_ONNX_WITH(TL_ONNX_INTS("squeeze_dims", 1, &place)),
                    TL_ONNX_LIST(tl_onnx_stored(x)));
  return tl_onnx_viewed_as(node, squeezed, x, bit_of(node, x, axis));
}

/* Reshapes a plain value, with `count` lengths in place of `replaced` axes from `first` on. */
static tl_onnx_value *replace_axes(tl_onnx_node *node, tl_onnx_value *x, int first, int replaced,
                                   int count, tl_onnx_value *const *lengths) {
  tl_onnx_value *all[TL_MAX_RANK + 2];
  int rank = 0;
  for (int axis = 0; axis < first; axis++) all[rank++] = tl_onnx_length(node, x, axis);
  for (int i = 0; i < count; i++) all[rank++] = lengths[i];
  for (int axis = first + replaced; axis < x->fact.rank; axis++) {
    all[rank++] = tl_onnx_length(node, x, axis);
  }
  return tl_onnx_reshape(node, x, tl_onnx_pack(node, rank, all));
}

tl_onnx_value *tl_onnx_split_axis(tl_onnx_node *node, tl_onnx_value *x, int64_t axis, tl_dim outer,
                                  tl_dim inner) {
  int shown = tl_onnx_axis(node, x, axis);
  int place = tl_onnx_stored_axis(x, shown);
  /* Not left to Reshape's -1, which means nothing in an empty tensor. */
  tl_onnx_value *given = tl_onnx_index(node, TL_MAX(outer, inner));
  tl_onnx_value *rest = tl_onnx_binary(node, "FloorDiv", tl_onnx_length(node, x, axis), given);
  tl_onnx_value *split = replace_axes(node, tl_onnx_stored(x), place, 1,
                                      TL_ONNX_LIST(outer < 0 ? rest : tl_onnx_index(node, outer),
                                                   inner < 0 ? rest : tl_onnx_index(node, inner)));
  return viewed_with(node, split, x, shown + 1, place + 1);
}

tl_onnx_value *tl_onnx_merge_axes(tl_onnx_node *node, tl_onnx_value *x, int64_t first, int count) {
  if (count == 1) return x;
  int shown = tl_onnx_axis(node, x, first);
  tl_onnx_axis(node, x, shown + count - 1);
  if (tl_onnx_failed(node)) return x;
  tl_onnx_value *length = tl_onnx_length(node, x, shown);
  unsigned lost = 0;

  for (int i = 1; i < count; i++) {
    length = tl_onnx_mul(node, length, tl_onnx_length(node, x, shown + i));
    lost |= bit_of(node, x, shown + i);

    if (tl_onnx_stored_axis(x, shown + i) != tl_onnx_stored_axis(x, shown) + i)
      x = tl_onnx_made(node, x);
  }
  tl_onnx_value *merged =
      replace_axes(node, tl_onnx_stored(x), tl_onnx_stored_axis(x, shown), count, 1, &length);
  return tl_onnx_viewed_as(node, merged, x, lost);
}

/* ---- Slices ---- */

/* One entry of a StridedSlice, after or before whole axes. With no `step` it is a single index. */
static tl_onnx_value *slice_entry(tl_onnx_node *node, tl_onnx_value *x, int64_t axis,
                                  tl_onnx_value *begin, tl_onnx_value *end, tl_onnx_value *step) {
  int64_t place = place_of(node, x, axis);
  if (place < -TL_MAX_RANK || place >= TL_MAX_RANK) place = tl_onnx_axis(node, x, place);
  int count = (int)(place < 0 ? 1 - place : place + 1);
  int entry = place < 0 ? 1 : (int)place;
  int64_t whole = ((1 << count) - 1) & ~(1 << entry);
  tl_onnx_value *given[] = {begin, end, step};
  tl_onnx_value *inputs[] = {tl_onnx_stored(x), NULL, NULL, NULL};
  for (int i = 0; i < 3; i++) {
    tl_onnx_value *items[TL_MAX_RANK + 1];
    tl_onnx_value *usual = tl_onnx_index(node, i == 2);
    for (int k = 0; k < count; k++) items[k] = k == entry && given[i] ? given[i] : usual;
    inputs[1 + i] = tl_onnx_pack(node, count, items);
  }
  const tl_onnx_setting masks[] = {TL_ONNX_INT("begin_mask", whole | !begin << entry),
                                   TL_ONNX_INT("end_mask", whole | (step && !end) << entry),
                                   TL_ONNX_INT("ellipsis_mask", place < 0),
                                   TL_ONNX_INT("shrink_axis_mask", !step << entry),
                                   {0}};
  tl_onnx_value *sliced = tl_onnx_apply(node, "StridedSlice", masks, 4, inputs);
  return tl_onnx_viewed_as(node, sliced, x, step ? 0 : bit_of(node, x, axis));
}

tl_onnx_value *tl_onnx_slice_by(tl_onnx_node *node, tl_onnx_value *x, int64_t axis,
                                tl_onnx_value *begin, tl_onnx_value *end, tl_onnx_value *step) {
  return slice_entry(node, x, axis, begin, end, step ? step : tl_onnx_index(node, 1));
}

tl_onnx_value *tl_onnx_slice(tl_onnx_node *node, tl_onnx_value *x, int64_t axis, int64_t begin,
                             int64_t end) {
  return tl_onnx_slice_by(node, x, axis, tl_onnx_index(node, begin), tl_onnx_index(node, end),
                          NULL);
}

tl_onnx_value *tl_onnx_pick(tl_onnx_node *node, tl_onnx_value *x, int64_t axis, int64_t index) {
  bool is_only = tl_has_rank(&x->fact) && x->fact.dims[tl_onnx_axis(node, x, axis)] == 1;
  if (is_only && (index == 0 || index == -1)) return tl_onnx_squeeze(node, x, axis);
  return slice_entry(node, x, axis, tl_onnx_index(node, index), tl_onnx_index(node, index + 1),
                     NULL);
}

tl_onnx_value *tl_onnx_reverse(tl_onnx_node *node, tl_onnx_value *x, int64_t axis) {
  int64_t place = place_of(node, x, axis);
  tl_onnx_value *reversed =
      tl_onnx_binary(node, "ReverseV2", tl_onnx_stored(x), tl_onnx_vector(node, 1, &place));
  return tl_onnx_viewed_as(node, reversed, x, 0);
}

tl_onnx_value *tl_onnx_gather(tl_onnx_node *node, tl_onnx_value *x, tl_onnx_value *indices,
                              int64_t axis) {
  if (indices->fact.rank != 0 && indices->fact.rank != 1) x = tl_onnx_made(node, x);
  tl_onnx_value *gathered = tl_onnx_ternary(node, "GatherV2", tl_onnx_stored(x), indices,
                                            tl_onnx_index(node, place_of(node, x, axis)));
  return tl_onnx_viewed_as(node, gathered, x, indices->fact.rank ? 0 : bit_of(node, x, axis));
}

/* ---- Joins and splits ---- */

tl_onnx_value *tl_onnx_concat(tl_onnx_node *node, int count, tl_onnx_value *const *values,
                              int64_t axis) {
  tl_onnx_value **inputs = tl_onnx_alloc(node, count + 1, sizeof(tl_onnx_value *));
  if (!inputs) return tl_onnx_new_value(node);
  int kept = 0;
  for (int i = 0; i < count; i++) {
    /* An empty vector may be joined to anything, as PyTorch has it. */
    const tl_fact *fact = &values[i]->fact;
    if (fact->rank != 1 || fact->dims[0] || (!kept && i == count - 1)) inputs[kept++] = values[i];
  }
  if (kept == 1) return inputs[0];
  for (int i = 1; i < kept; i++) {
    if (tl_has_rank(&inputs[0]->fact))
      inputs[i] = tl_onnx_ranked(node, inputs[i], inputs[0]->fact.rank);
  }
  const tl_onnx_value *order = tl_onnx_store_alike(node, kept, inputs);
  inputs[kept] = tl_onnx_index(node, place_of(node, order, axis));
  return tl_onnx_viewed_as(node, tl_onnx_apply(node, "ConcatV2", NULL, kept + 1, inputs), order, 0);
}

tl_onnx_value *tl_onnx_split(tl_onnx_node *node, tl_onnx_value *x, int64_t axis, int count) {
  tl_onnx_value *place = tl_onnx_scalar(node, TL_INT32, (double)place_of(node, x, axis));
  return tl_onnx_apply(node, "Split", TL_ONNX_WITH(TL_ONNX_INT("num_split", count)),
                       TL_ONNX_LIST(place, tl_onnx_stored(x)));
}

tl_onnx_value *tl_onnx_part(tl_onnx_node *node, tl_onnx_value *parts, const tl_onnx_value *x,
                            int index) {
  return tl_onnx_viewed_as(node, tl_onnx_nth(node, parts, index), x, 0);
}

/* ---- Margins ---- */

tl_onnx_value *tl_onnx_pad_as(tl_onnx_node *node, tl_onnx_value *x, const int64_t *margins,
                              tl_onnx_value *filler, bool mirrors) {
  int rank = tl_onnx_rank(node, x);
  int64_t added[2 * TL_MAX_RANK];
  bool adds = false;
  for (int side = 0; side < 2 * rank; side++) {
    added[2 * tl_onnx_stored_axis(x, side / 2) + side % 2] = TL_MAX(margins[side], 0);
    adds |= margins[side] > 0;
  }
  if (adds) {
    bool fills = filler && tl_onnx_sole_element(filler) != 0;
    tl_onnx_value *inputs[] = {
        tl_onnx_stored(x),
        tl_onnx_reshape_to(node, tl_onnx_vector(node, 2 * rank, added), 2, (int64_t[]){rank, 2}),
        filler};
    tl_onnx_value *padded =
        mirrors ? tl_onnx_apply(node, "MirrorPad", TL_ONNX_WITH(TL_ONNX_TEXT("mode", "REFLECT")), 2,
                                inputs)
                : tl_onnx_apply(node, fills ? "PadV2" : "Pad", NULL, 2 + fills, inputs);
    x = tl_onnx_viewed_as(node, padded, x, 0);
  }
  for (int axis = 0; axis < rank; axis++, margins += 2) {
    if (margins[0] >= 0 && margins[1] >= 0) continue;
    x = tl_onnx_slice(node, x, axis, TL_MAX(-margins[0], 0),
                      margins[1] < 0 ? margins[1] : INT64_MAX);
  }
  return x;
}

tl_onnx_value *tl_onnx_pad(tl_onnx_node *node, tl_onnx_value *x, const int64_t *margins,
                           tl_onnx_value *filler) {
  return tl_onnx_pad_as(node, x, margins, filler, false);
}

tl_onnx_value *tl_onnx_pad_axis(tl_onnx_node *node, tl_onnx_value *x, int64_t axis, int64_t before,
                                int64_t after) {
  int64_t margins[TL_MAX_RANK][2] = {{0}};
  int64_t *pair = margins[tl_onnx_axis(node, x, axis)];
  pair[0] = before;
  pair[1] = after;
  return tl_onnx_pad(node, x, (const int64_t *)margins, NULL);
}
