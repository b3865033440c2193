/* The geometry that convolutions and pools share. */
#include "onnx/translators/translators.h"

/* Products of two such numbers stay far from overflowing. */
enum { LARGEST_ITEM = 1 << 24 };

void tl_onnx_read_per_axis(tl_onnx_node *node, const char *name, int count, int least,
                           int64_t *items) {
  tl_onnx_value *given = tl_onnx_attribute_value(node, name);
  int listed = given ? tl_onnx_items(node, given, count, items) : 0;
  bool valid = !listed || listed == count;
  for (int i = 0; i < listed; i++) valid &= items[i] >= least && items[i] <= LARGEST_ITEM;
  if (!valid) {
    tl_onnx_refuse(node, "%s must be %d numbers from %d to %d", name, count, least, LARGEST_ITEM);
  }
  for (int i = 0; i < count && (!valid || !listed); i++) items[i] = least;
}

tl_onnx_window tl_onnx_read_window(tl_onnx_node *node, const tl_onnx_value *filter) {
  tl_onnx_window window = {1};
  tl_onnx_value *sizes = tl_onnx_attribute_value(node, "kernel_shape");
  tl_dim rank = sizes    ? tl_constant_size(&sizes->fact)
                : filter ? tl_onnx_rank(node, filter) - 2
                         : 0;
  if (rank < 1 || rank > TL_ONNX_MOST_SPATIAL) {
    tl_onnx_refuse(node, "its window must have 1 to %d axes", TL_ONNX_MOST_SPATIAL);
  } else {
    window.rank = (int)rank;
  }
  int64_t pads[2 * TL_ONNX_MOST_SPATIAL] = {0};
  tl_onnx_read_per_axis(node, "kernel_shape", window.rank, 1, window.size);
  tl_onnx_read_per_axis(node, "strides", window.rank, 1, window.stride);
  tl_onnx_read_per_axis(node, "dilations", window.rank, 1, window.dilation);
  tl_onnx_read_per_axis(node, "pads", 2 * window.rank, 0, pads);
  window.padding = tl_onnx_choice(node, "auto_pad", "NOTSET|VALID|SAME_UPPER|SAME_LOWER");
  for (int i = 0; i < window.rank; i++) {
    if (!sizes && filter) window.size[i] = tl_onnx_known_length(node, filter, 2 + i);
    window.before[i] = window.padding ? 0 : pads[i];
    window.after[i] = window.padding ? 0 : pads[window.rank + i];
  }
  return window;
}

bool tl_onnx_settle_padding(tl_onnx_node *node, tl_onnx_window *window, const tl_onnx_value *x) {
  if (window->padding < TL_ONNX_SAME_UPPER || tl_onnx_failed(node)) return true;
  for (int i = 0; i < window->rank; i++) {
    int64_t stride = window->stride[i];
    if (stride > 1 && window->padding == TL_ONNX_SAME_UPPER &&
        !tl_is_constant(x->fact.dims[2 + i])) {
      return false;
    }
    int64_t length = stride > 1 ? tl_onnx_known_length(node, x, 2 + i) : 1;
    int64_t total = TL_MAX(tl_onnx_span(window, i) - 1 - (length + stride - 1) % stride, 0);
    window->before[i] = (total + (window->padding == TL_ONNX_SAME_LOWER)) / 2;
    window->after[i] = total - window->before[i];
  }
  window->padding = TL_ONNX_AS_LISTED;
  return true;
}

tl_onnx_value *tl_onnx_pad_for(tl_onnx_node *node, const tl_onnx_window *window, tl_onnx_value *x,
                               tl_onnx_value *filler) {
  if (window->padding >= TL_ONNX_SAME_UPPER) {
    tl_onnx_refuse(node, "its padding depends on a length that is not known before the model runs");
  }
  int64_t margins[2 * TL_MAX_RANK] = {0};
  for (int i = 0; i < window->rank; i++) {
    margins[4 + 2 * i] = window->before[i];
    margins[5 + 2 * i] = window->after[i];
  }
  return tl_onnx_pad(node, x, margins, filler);
}

tl_onnx_value *tl_onnx_to_images(tl_onnx_node *node, const tl_onnx_window *window,
                                 tl_onnx_value *x) {
  x = tl_onnx_made(node, tl_onnx_move_axis(node, tl_onnx_ranked(node, x, window->rank + 2), 1, -1));
  return window->rank == 1 ? tl_onnx_unsqueeze(node, x, 1) : x;
}

tl_onnx_value *tl_onnx_from_images(tl_onnx_node *node, const tl_onnx_window *window,
                                   tl_onnx_value *images) {
  if (window->rank == 1) images = tl_onnx_squeeze(node, images, 1);
  return tl_onnx_move_axis(node, images, -1, 1);
}

tl_onnx_value *tl_onnx_apply_window(tl_onnx_node *node, const char *type,
                                    const tl_onnx_window *window, bool pools, int count,
                                    tl_onnx_value *const *inputs) {
  int first = window->rank == 1 ? 2 : 1;
  int rank = first + window->rank + 1;
  int64_t strides[] = {1, 1, 1, 1, 1};
  int64_t others[] = {1, 1, 1, 1, 1};
  int64_t paddings[10] = {0};
  bool pads = false;
  for (int i = 0; i < window->rank; i++) {
    strides[first + i] = window->stride[i];
    others[first + i] = pools ? window->size[i] : window->dilation[i];
    paddings[2 * (size_t)(first + i)] = window->before[i];
    paddings[2 * (size_t)(first + i) + 1] = window->after[i];
    pads |= window->before[i] || window->after[i];
  }
  bool same = window->padding == TL_ONNX_SAME_UPPER;
  tl_onnx_setting settings[] = {
      TL_ONNX_INTS("strides", rank, strides),
      TL_ONNX_INTS(pools ? "ksize" : "dilations", rank, others),
      TL_ONNX_TEXT("padding", same   ? "SAME"
                              : pads ? "EXPLICIT"
                                     : "VALID"),
      TL_ONNX_INTS(pads && !same ? "explicit_paddings" : NULL, 2 * rank, paddings),
      {0}};
  return tl_onnx_apply(node, type, settings, count, inputs);
}
