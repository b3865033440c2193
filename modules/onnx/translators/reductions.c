/* Reductions, and the places of extremes. */
#include <string.h>

#include "onnx/translators/translators.h"

tl_onnx_value *tl_onnx_reduce_as_told(tl_onnx_node *node, const char *type, tl_onnx_value *x,
                                      bool keeps) {
  tl_onnx_value *given = tl_onnx_argument(node, "axes", 1);
  int64_t listed[TL_MAX_RANK];
  int count = given ? tl_onnx_items(node, given, TL_MAX_RANK, listed) : 0;
  if (!count && tl_onnx_int(node, "noop_with_empty_axes", 0)) return x;
  if (count >= 0 && tl_has_rank(&x->fact)) {
    unsigned axes = count ? 0 : (1U << x->fact.rank) - 1;
    for (int i = 0; i < count; i++) axes |= 1U << tl_onnx_axis(node, x, listed[i]);
    return tl_onnx_reduce(node, type, x, axes, keeps);
  }
  if (count < 0 && !tl_has_shape(&given->fact)) {
    tl_onnx_refuse(node, "the number of its axes is not known before the model runs");
  }
  if (!count)
    given = tl_onnx_range(node, tl_onnx_cast(node, tl_onnx_unary(node, "Rank", x), TL_INT64));
  return tl_onnx_apply(node, type, TL_ONNX_WITH(TL_ONNX_BOOL("keep_dims", keeps)),
                       TL_ONNX_LIST(x, given));
}

static void reduce(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  const char *type = node->op->ours;
  if (x->fact.dtype == TL_BOOL) type = strcmp(type, "Max") ? "All" : "Any";
  tl_onnx_result(node, tl_onnx_reduce_as_told(node, type, x, tl_onnx_int(node, "keepdims", 1)));
}

static void global_pool(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_result(node,
                 tl_onnx_reduce(node, node->op->ours, x, tl_onnx_axes_from(node, x, 2), true));
}

static void locate(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  int64_t axis = tl_onnx_int(node, "axis", 0);
  bool last = tl_onnx_int(node, "select_last_index", 0);
  if (last) x = tl_onnx_reverse(node, x, axis);
  int shown = x->stored ? tl_onnx_axis(node, x, axis) : 0;
  tl_onnx_value *place = tl_onnx_index(node, x->stored ? x->axes[shown] : axis);
  tl_onnx_value *y = tl_onnx_viewed_as(
      node, tl_onnx_binary(node, node->type, tl_onnx_stored(x), place), x, 1U << shown);
  if (last) y = tl_onnx_sub(node, tl_onnx_plus(node, tl_onnx_length(node, x, axis), -1), y);
  tl_onnx_result(node, tl_onnx_int(node, "keepdims", 1) ? tl_onnx_unsqueeze(node, y, axis) : y);
}

const tl_onnx_op tl_onnx_reduction_ops[] = {
    {"ReduceSum", reduce, "Sum"},
    {"ReduceMean", reduce, "Mean"},
    {"ReduceMax", reduce, "Max"},
    {"ReduceMin", reduce, "Min"},
    {"ReduceProd", reduce, "Prod"},
    {"GlobalAveragePool", global_pool, "Mean"},
    {"GlobalMaxPool", global_pool, "Max"},
    {"ArgMax", locate},
    {"ArgMin", locate},
    {0},
};
