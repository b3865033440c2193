/* The layout pass. ONNX has channels first, and Tensorlet's kernels want them last. So a transpose
 * is only noted, as a view. Transposes of a view join, and most ops work on what it has stored and
 * give a view again. One is made only when an op needs its elements in order, which between the
 * convolutions of a network is hardly ever. */
#include <string.h>

#include "onnx/model/reader.h"

tl_onnx_value *tl_onnx_stored(tl_onnx_value *x) { return x->stored ? x->stored : x; }

int tl_onnx_stored_axis(const tl_onnx_value *x, int axis) {
  return x->stored ? x->axes[axis] : axis;
}

tl_onnx_value *tl_onnx_transpose(tl_onnx_node *node, tl_onnx_value *x, int rank,
                                 const uint8_t *axes) {
  x = tl_onnx_ranked(node, x, rank);
  tl_onnx_value *view = tl_onnx_new_value(node);
  if (tl_onnx_failed(node)) return view;
  tl_onnx_value *stored = view->stored = tl_onnx_stored(x);
  view->fact.dtype = x->fact.dtype;
  view->fact.rank = rank;
  view->from_shapes = x->from_shapes;
  view->fails = x->fails;
  view->culprit = x->culprit;
  bool in_order = true;
  for (int axis = 0; axis < rank; axis++) {
    view->axes[axis] = (uint8_t)tl_onnx_stored_axis(x, axes[axis]);
    view->fact.dims[axis] = x->fact.dims[axes[axis]];
    in_order &= view->axes[axis] == axis;
  }
  return in_order ? stored : view;
}

tl_onnx_value *tl_onnx_permute(tl_onnx_node *node, tl_onnx_value *x, const char *axes) {
  uint8_t order[TL_MAX_RANK];
  int rank = 0;
  for (; axes[rank]; rank++) order[rank] = (uint8_t)(axes[rank] - '0');
  return tl_onnx_transpose(node, x, rank, order);
}

tl_onnx_value *tl_onnx_move_axis(tl_onnx_node *node, tl_onnx_value *x, int64_t from, int64_t to) {
  if (from == to) return x;
  int rank = tl_onnx_rank(node, x);
  int moved = tl_onnx_axis(node, x, from);
  int target = tl_onnx_axis(node, x, to);
  uint8_t axes[TL_MAX_RANK];
  for (int axis = 0, other = 0; axis < rank; axis++) {
    other += other == moved;
    axes[axis] = (uint8_t)(axis == target ? moved : other++);
  }
  return tl_onnx_transpose(node, x, rank, axes);
}

/* Weights that several ops share are transposed once. */
tl_onnx_value *tl_onnx_made(tl_onnx_node *node, tl_onnx_value *x) {
  tl_onnx_value *stored = x->stored;
  if (!stored) return x;
  if (stored->view && !stored->made->dropped &&
      !memcmp(stored->view->axes, x->axes, sizeof x->axes)) {
    return stored->made;
  }
  int64_t axes[TL_MAX_RANK];
  for (int axis = 0; axis < x->fact.rank; axis++) axes[axis] = x->axes[axis];
  tl_onnx_value *made =
      tl_onnx_binary(node, "Transpose", stored, tl_onnx_vector(node, x->fact.rank, axes));
  if (made->tensor) {
    stored->view = x;
    stored->made = made;
  }
  return made;
}

tl_onnx_value *tl_onnx_viewed_as(tl_onnx_node *node, tl_onnx_value *stored,
                                 const tl_onnx_value *like, unsigned lacking) {
  if (!like->stored) return stored;
  uint8_t axes[TL_MAX_RANK];
  int rank = 0;
  for (int axis = 0; axis < like->fact.rank; axis++) {
    if (lacking >> axis & 1) continue;
    axes[rank] = like->axes[axis];
    for (int other = 0; other < like->fact.rank; other++) {
      axes[rank] -= lacking >> other & 1 && like->axes[other] < like->axes[axis];
    }
    rank++;
  }
  return tl_onnx_transpose(node, stored, rank, axes);
}

/* How much is saved by leaving a value as it is. A constant is rearranged only once. */
static int weight_of(const tl_onnx_value *value) {
  int weight = tl_onnx_is_constant(value) ? 0 : 2 * TL_MAX_RANK + 2;
  for (int axis = 0; axis < value->fact.rank; axis++) weight += 2 * (value->fact.dims[axis] != 1);
  return weight + (value->stored != NULL);
}

tl_onnx_value *tl_onnx_stored_like(tl_onnx_node *node, tl_onnx_value *x,
                                   const tl_onnx_value *like) {
  int rank = like->fact.rank;
  if (!x->fact.rank) return x;
  while (x->fact.rank < rank && !tl_onnx_failed(node)) x = tl_onnx_unsqueeze(node, x, 0);
  uint8_t axes[TL_MAX_RANK];
  for (int axis = 0; axis < rank; axis++) axes[tl_onnx_stored_axis(like, axis)] = (uint8_t)axis;
  return tl_onnx_made(node, tl_onnx_transpose(node, x, rank, axes));
}

const tl_onnx_value *tl_onnx_store_alike(tl_onnx_node *node, int count, tl_onnx_value **values) {
  static const tl_onnx_value in_order;
  const tl_onnx_value *leader = &in_order;
  int rank = 0;
  for (int i = 0; i < count; i++) {
    if (!tl_has_rank(&values[i]->fact)) return &in_order;
    if (!i || weight_of(values[i]) > weight_of(leader)) leader = values[i];
    rank = TL_MAX(rank, values[i]->fact.rank);
  }
  if (!leader->stored || leader->fact.rank < rank) return &in_order;
  for (int i = 0; i < count; i++) values[i] = tl_onnx_stored_like(node, values[i], leader);
  return leader;
}
