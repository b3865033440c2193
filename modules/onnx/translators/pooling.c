/* Maxima and means over windows. */
#include <math.h>

#include "onnx/translators/translators.h"

/* Rounding up is more padding, short of a window that would start in it. */
static void round_up(tl_onnx_node *node, tl_onnx_window *window, const tl_onnx_value *x) {
  if (!tl_onnx_int(node, "ceil_mode", 0) || window->padding || tl_onnx_failed(node)) return;
  for (int i = 0; i < window->rank; i++) {
    int64_t stride = window->stride[i];
    int64_t span = tl_onnx_span(window, i);
    int64_t after = TL_MIN(window->after[i] + stride - 1, span - 1);
    tl_dim length = x->fact.dims[2 + i];
    /* No more than the last window reads, where that is known. */
    if (tl_is_constant(length))
      after -= tl_dim_mod(length + window->before[i] + after - span, stride);
    window->after[i] = TL_MAX(after, 0);
  }
}

tl_onnx_window tl_onnx_read_pool(tl_onnx_node *node, tl_onnx_value **x) {
  tl_onnx_window window = tl_onnx_read_window(node, NULL);
  *x = tl_onnx_ranked(node, *x, window.rank + 2);
  round_up(node, &window, *x);
  tl_onnx_settle_padding(node, &window, *x);
  return window;
}

tl_onnx_value *tl_onnx_window_tap(tl_onnx_node *node, const tl_onnx_window *window,
                                  tl_onnx_value *x, int axis, int64_t tap) {
  int64_t begin = tap * window->dilation[axis];
  int64_t spare = tl_onnx_span(window, axis) - 1 - begin;
  return tl_onnx_slice_by(node, x, 2 + axis, tl_onnx_index(node, begin),
                          spare ? tl_onnx_index(node, -spare) : NULL,
                          tl_onnx_index(node, window->stride[axis]));
}

tl_onnx_value *tl_onnx_fold_windows(tl_onnx_node *node, const char *type,
                                    const tl_onnx_window *window, tl_onnx_value *x,
                                    tl_onnx_value *filler) {
  x = tl_onnx_pad_for(node, window, x, filler);
  for (int axis = 0; axis < window->rank; axis++) {
    tl_onnx_value *joined = tl_onnx_window_tap(node, window, x, axis, 0);
    for (int64_t tap = 1; tap < window->size[axis] && !tl_onnx_failed(node); tap++) {
      joined = tl_onnx_binary(node, type, joined, tl_onnx_window_tap(node, window, x, axis, tap));
    }
    x = joined;
  }
  return x;
}

static bool is_dilated(const tl_onnx_window *window) {
  for (int i = 0; i < window->rank; i++) {
    if (tl_onnx_span(window, i) != window->size[i]) return true;
  }
  return false;
}

static tl_onnx_value *pool(tl_onnx_node *node, const char *type, const tl_onnx_window *window,
                           tl_onnx_value *x) {
  tl_onnx_value *images = tl_onnx_to_images(node, window, x);
  return tl_onnx_from_images(node, window,
                             tl_onnx_apply_window(node, type, window, true, 1, &images));
}

static tl_onnx_window without_padding(const tl_onnx_window *window) {
  tl_onnx_window bare = *window;
  for (int i = 0; i < bare.rank; i++) bare.before[i] = bare.after[i] = 0;
  return bare;
}

void tl_onnx_translate_max_pool(tl_onnx_node *node) {
  if (tl_onnx_has_output(node, 1)) {
    tl_onnx_leave_to_extras(node);
    return;
  }
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_window window = tl_onnx_read_pool(node, &x);
  if (!is_dilated(&window) && window.rank < 3) {
    tl_onnx_result(node, pool(node, "MaxPool", &window, x));
    return;
  }
  tl_onnx_result(
      node, tl_onnx_fold_windows(node, "Maximum", &window, x, tl_onnx_number(node, x, -INFINITY)));
}

/* In which the padding counts, as zeros. */
static tl_onnx_value *padded_mean(tl_onnx_node *node, const tl_onnx_window *window,
                                  tl_onnx_value *x) {
  if (!is_dilated(window) && window->rank < 3) {
    tl_onnx_window bare = without_padding(window);
    return pool(node, "AvgPool", &bare, tl_onnx_pad_for(node, window, x, NULL));
  }
  double count = 1;
  for (int i = 0; i < window->rank; i++) count *= (double)window->size[i];
  return tl_onnx_against(node, "RealDiv", tl_onnx_fold_windows(node, "AddV2", window, x, NULL),
                         count);
}

/* One channel of ones, as long and wide as x. A constant if that is known, and else one that
 * streams. */
static tl_onnx_value *ones_over(tl_onnx_node *node, tl_onnx_value *x) {
  tl_fact plane = x->fact;
  plane.dims[0] = plane.dims[1] = 1;
  if (!tl_has_shape(&plane))
    return tl_onnx_unary(node, "OnesLike", tl_onnx_slice(node, x, 1, 0, 1));
  return tl_onnx_binary(node, "Fill", tl_onnx_vector(node, plane.rank, plane.dims),
                        tl_onnx_number(node, x, 1));
}

tl_onnx_value *tl_onnx_average_pool(tl_onnx_node *node, tl_onnx_value *x) {
  tl_onnx_window window = tl_onnx_read_pool(node, &x);
  tl_onnx_window counted = tl_onnx_read_window(node, NULL);
  tl_onnx_settle_padding(node, &counted, x);
  bool counts_padding = tl_onnx_int(node, "count_include_pad", 0);
  if (!counts_padding) counted = without_padding(&counted);
  /* What is left of the padding counts for nothing. Our own pool does that for SAME. */
  tl_onnx_window rest = window;
  bool has_rest = false;
  bool is_same = !counts_padding && !is_dilated(&window) && window.rank < 3;
  for (int i = 0; i < window.rank; i++) {
    rest.before[i] -= counted.before[i];
    rest.after[i] -= counted.after[i];
    has_rest |= rest.before[i] > 0 || rest.after[i] > 0;
    is_same &= window.padding == TL_ONNX_SAME_UPPER ||
               (window.stride[i] == 1 && window.before[i] == (window.size[i] - 1) / 2 &&
                window.after[i] == window.size[i] / 2);
  }
  if (is_same) {
    window.padding = TL_ONNX_SAME_UPPER;
    return pool(node, "AvgPool", &window, x);
  }
  tl_onnx_value *mean = padded_mean(node, &window, x);
  if (!has_rest) return mean;
  tl_onnx_value *ones =
      tl_onnx_pad_for(node, &counted, ones_over(node, x), tl_onnx_number(node, x, 1));
  return tl_onnx_div(node, mean, padded_mean(node, &rest, ones));
}

static void average_pool(tl_onnx_node *node) {
  tl_onnx_result(node, tl_onnx_average_pool(node, tl_onnx_input(node, 0)));
}

const tl_onnx_op tl_onnx_pooling_ops[] = {
    {"MaxPool", tl_onnx_translate_max_pool}, {"AveragePool", average_pool}, {0}};
