/* Padding of time that is spelled without a Pad: as a join with constants or with the first frame,
 * or as a gather from clipped positions. */
#include <string.h>

#include "sequences/patterns.h"
#include "sequences/rewrites.h"

/* In frames. */
enum { WIDEST_MARGIN = 1 << 24 };

static bool is_margin(tl_dim frames) { return frames >= 0 && frames <= WIDEST_MARGIN; }

/* A mirror that takes in the edge doubles the copies that are there. */
tl_value *tl_repeat_edges(tl_builder *builder, tl_value *value, int axis, tl_dim before,
                          tl_dim after) {
  enum { SYMMETRIC = 1 };
  tl_operation mirror;
  if (tl_new_operation(builder, "MirrorPad", NULL, &mirror) != TL_OK) return NULL;
  *tl_attr_named(&mirror, "mode") = (tl_attr){TL_ATTR_INT, .integer = SYMMETRIC};
  for (tl_dim copies = 1; value && (before || after); copies *= 2) {
    tl_dim front = TL_MIN(before, copies);
    tl_dim back = TL_MIN(after, copies);
    tl_value *margins = tl_margins(builder, value->fact.rank, axis, front, back);
    value = tl_apply_operation(builder, &mirror, TL_INPUTS(value, margins));
    before -= front;
    after -= back;
  }
  return value;
}

/* ---- Gathering ---- */

/* What went into that op with the limit as its second input, or NULL. `value` may be NULL. */
static const tl_value *before_limit(const tl_value *value, const char *op, tl_dim limit) {
  const tl_step *step = value ? value->producer : NULL;
  if (!step) return NULL;
  if (!limit && !strcmp(op, "Maximum") && tl_step_is(step, "Relu")) return step->inputs[0];
  return tl_step_is(step, op) && tl_only_item(step->inputs[1]) == limit ? step->inputs[0] : NULL;
}

/* The positions before they were clipped to an axis of that length, or NULL. */
static const tl_value *before_clipping(const tl_value *positions, tl_dim length) {
  tl_dim last = tl_dim_sub(length, 1);
  const tl_value *found = before_limit(positions, "ClipByValue", 0);
  if (found) return tl_only_item(positions->producer->inputs[2]) == last ? found : NULL;
  found = before_limit(before_limit(positions, "Minimum", last), "Maximum", 0);
  return found ? found : before_limit(before_limit(positions, "Maximum", 0), "Minimum", last);
}

tl_code tl_find_edge_padding(tl_builder *builder, const tl_step *step, tl_value **better) {
  tl_value *signal = step->inputs[0];
  int axis = tl_gather_axis(step);
  if (axis < 0 || !tl_is_open(signal->fact.dims[axis])) return TL_OK;
  tl_dim length = signal->fact.dims[axis];
  const tl_value *positions = before_clipping(step->inputs[1], length);
  tl_progression range;
  if (!positions || positions->fact.rank != 1 || !tl_read_progression(positions, &range) ||
      range.steps[0] != 1 || !is_margin(-range.first)) {
    return TL_OK;
  }
  tl_dim after = tl_dim_sub(tl_dim_sub(positions->fact.dims[0], length), -range.first);
  if (!is_margin(after)) return TL_OK;
  *better = tl_repeat_edges(builder, signal, axis, -range.first, after);
  return *better ? TL_OK : TL_RESOURCE_EXHAUSTED;
}

/* ---- Joining ---- */

/* The constant whose every element is that of `value`, or NULL. */
static const tl_tensor *uniform_source(const tl_value *value) {
  const tl_step *step = value->producer;
  if (tl_step_is(step, "Fill")) value = step->inputs[1];
  if (tl_step_is(step, "BroadcastTo") || tl_step_is(step, "Tile")) value = step->inputs[0];
  const tl_tensor *tensor = tl_is_constant_value(value) ? value->tensor : NULL;
  if (!tensor || !tensor->size || !tl_dtype_in(tensor->dtype, TL_PLAIN)) return NULL;
  size_t width = tl_width(tensor->dtype);
  const char *bytes = tensor->data;
  return memcmp(bytes, bytes + width, (tensor->size - 1) * width) == 0 ? tensor : NULL;
}

/* Where a StridedSlice starts on an axis that it cuts. Unknown unless it takes plain ranges. */
static tl_dim start_of(const tl_step *slice, int axis) {
  const tl_fact *begin = &slice->inputs[1]->fact;
  bool plain = begin->data && !tl_step_integer(slice, "new_axis_mask");
  for (size_t i = 0; plain && i < begin->size; i++)
    plain = tl_item(&slice->inputs[3]->fact, i) == 1;
  int64_t ellipsis = tl_step_integer(slice, "ellipsis_mask");
  int entry = axis;
  if (ellipsis & ((2 << axis) - 1)) entry += (int)begin->size - slice->inputs[0]->fact.rank;
  if (!plain || entry < 0 || entry >= (int)begin->size || ellipsis >> entry & 1) return TL_UNKNOWN;
  return tl_step_integer(slice, "begin_mask") >> entry & 1 ? 0 : tl_item(begin, (size_t)entry);
}

/* The value whose first frame, or whose last, fills `piece`; or NULL. */
static tl_value *edge_source(const tl_value *piece, int axis, bool last) {
  const tl_step *slice = piece->producer;
  while (tl_step_is(slice, "Tile") || tl_step_is(slice, "BroadcastTo")) {
    slice = slice->inputs[0]->producer;
  }
  if (!tl_step_is(slice, "StridedSlice")) return NULL;
  const tl_fact *frame = &slice->outputs[0]->fact;
  bool fits = tl_alike_around(&slice->inputs[0]->fact, 1, frame, 1, axis) &&
              tl_alike_around(&piece->fact, 1, frame, 1, axis) && frame->dims[axis] == 1;
  return fits && start_of(slice, axis) == (last ? -1 : 0) ? slice->inputs[0] : NULL;
}

/* A join of one piece of open length with others, which go around it one by one. */
typedef struct join {
  tl_builder *builder;
  int axis;
  tl_value *whole;
  const tl_value *edges[2]; /* what has the first frame of `whole` as its own first; and the last */
} join;

static tl_value *pad_with(const join *it, const tl_tensor *filler, tl_dim frames, bool last) {
  tl_builder *builder = it->builder;
  tl_value *scalar = tl_zeros_like(builder, &(tl_fact){.dtype = filler->dtype});
  if (scalar) memcpy(scalar->tensor->data, filler->data, tl_width(filler->dtype));
  tl_value *margins =
      tl_margins(builder, it->whole->fact.rank, it->axis, last ? 0 : frames, last ? frames : 0);
  return tl_apply(builder, "PadV2", TL_INPUTS(it->whole, margins, scalar));
}

/* The first frame of `source` and then the rest, as pre-emphasis has it. */
static tl_value *start_with(const join *it, tl_value *source) {
  tl_builder *builder = it->builder;
  tl_value *margins = tl_margins(builder, it->whole->fact.rank, it->axis, 1, 0);
  tl_value *zeros = tl_apply(builder, "ZerosLike", TL_INPUTS(it->whole));
  tl_value *trues = tl_apply(builder, "Equal", TL_INPUTS(zeros, zeros));
  tl_value *is_later = tl_apply(builder, "Pad", TL_INPUTS(trues, margins));
  tl_value *later = tl_apply(builder, "Pad", TL_INPUTS(it->whole, margins));
  return tl_apply(builder, "SelectV2", TL_INPUTS(is_later, later, source));
}

/* False if the piece is no padding. `whole` is NULL after a failure. */
static bool add_piece(join *it, const tl_value *piece, bool last) {
  int axis = it->axis;
  if (!it->whole || !tl_alike_around(&piece->fact, 1, &it->whole->fact, 1, axis)) return false;
  tl_dim frames = piece->fact.dims[axis];
  if (!is_margin(frames)) return false;
  const tl_value *edge = it->edges[last];
  const tl_tensor *filler = uniform_source(piece);
  it->edges[last] = filler ? NULL : edge;
  if (filler) {
    it->whole = pad_with(it, filler, frames, last);
    return true;
  }
  bool is_zeros = tl_step_is(piece->producer, "ZerosLike");
  tl_value *source = edge_source(is_zeros ? piece->producer->inputs[0] : piece, axis, last);
  if (!source) return false;
  if (source == edge) {
    source = tl_repeat_edges(it->builder, it->whole, axis, last ? 0 : frames, last ? frames : 0);
    if (!is_zeros || !source) {
      it->whole = source;
      return true;
    }
  }
  tl_dim length = tl_dim_add(it->whole->fact.dims[axis], 1);
  if (last || frames != 1 || source->fact.dims[axis] != length) return false;
  it->edges[last] = NULL;
  it->whole = start_with(it, is_zeros ? tl_apply(it->builder, "ZerosLike", 1, &source) : source);
  return true;
}

tl_code tl_find_joined_padding(tl_builder *builder, const tl_step *step, tl_value **better) {
  int count = step->num_inputs - 1;
  int rank = step->outputs[0]->fact.rank;
  tl_dim axis = tl_only_item(step->inputs[count]);
  if (axis < 0) axis += rank;
  if (axis < 0 || axis >= rank) return TL_OK;
  int middle = 0;
  while (middle < count && !tl_is_open(step->inputs[middle]->fact.dims[axis])) middle++;
  if (middle == count) return TL_OK;
  tl_value *signal = step->inputs[middle];
  join it = {builder, (int)axis, signal, {signal, signal}};
  bool pads = true;
  for (int i = middle - 1; pads && i >= 0; i--) pads = add_piece(&it, step->inputs[i], false);
  for (int i = middle + 1; pads && i < count; i++) pads = add_piece(&it, step->inputs[i], true);
  TL_TRY_ALLOC(it.whole);
  if (pads) *better = it.whole;
  return TL_OK;
}
