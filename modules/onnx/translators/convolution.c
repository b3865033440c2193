/* Convolutions, and transposed ones. */
#include <string.h>

#include "onnx/translators/translators.h"

/* From [out, in, ...] to [..., in, out]. */
static tl_onnx_value *filter_for_images(tl_onnx_node *node, const tl_onnx_window *window,
                                        tl_onnx_value *filter) {
  static const char *const orders[] = {"210", "2310", "23410"};
  filter = tl_onnx_made(node, tl_onnx_permute(node, filter, orders[window->rank - 1]));
  return window->rank == 1 ? tl_onnx_unsqueeze(node, filter, 0) : filter;
}

tl_onnx_value *tl_onnx_convolve_in(tl_onnx_node *node, tl_onnx_window *window, tl_onnx_value *x,
                                   tl_onnx_value *filter, tl_onnx_value *bias) {
  x = tl_onnx_ranked(node, x, window->rank + 2);
  bool settled = tl_onnx_settle_padding(node, window, x);
  bool pads_first = window->rank == 3 && settled;
  for (int i = 0; i < window->rank; i++)
    pads_first |= window->before[i] < 0 || window->after[i] < 0;
  if (pads_first) {
    x = tl_onnx_pad_for(node, window, x, NULL);
    memset(window->before, 0, sizeof window->before);
    memset(window->after, 0, sizeof window->after);
  }
  tl_onnx_value *y = tl_onnx_apply_window(
      node, window->rank == 3 ? "Conv3D" : "Conv2D", window, false,
      TL_ONNX_LIST(tl_onnx_to_images(node, window, x), filter_for_images(node, window, filter)));
  return tl_onnx_from_images(node, window, tl_onnx_add(node, y, bias));
}

/* Our convolution takes its groups from the shapes. */
void tl_onnx_check_groups(tl_onnx_node *node, const tl_onnx_value *x, const tl_onnx_value *filter) {
  int groups = tl_onnx_count(node, "group", 1);
  if (x->fact.rank < 2 || filter->fact.rank < 2) return;
  tl_dim channels = x->fact.dims[1];
  tl_dim taken = tl_dim_mul(filter->fact.dims[1], groups);
  if (!tl_is_constant(channels) || !tl_is_constant(taken) || channels == taken) return;
  tl_onnx_refuse(node, "%d groups of the filter %s do not fit the channels of %s", groups,
                 tl_shape_phrase(&filter->fact).text, tl_shape_phrase(&x->fact).text);
}

tl_onnx_value *tl_onnx_convolve(tl_onnx_node *node, tl_onnx_value *x, tl_onnx_value *filter,
                                tl_onnx_value *bias) {
  tl_onnx_window window = tl_onnx_read_window(node, filter);
  tl_onnx_check_groups(node, x, filter);
  return tl_onnx_convolve_in(node, &window, x, filter, bias);
}

void tl_onnx_translate_conv(tl_onnx_node *node) {
  tl_onnx_result(node, tl_onnx_convolve(node, tl_onnx_input(node, 0), tl_onnx_input(node, 1),
                                        tl_onnx_optional(node, 2)));
}

/* ---- ConvTranspose ---- */

/* Leaves in `before` and `after` what is cropped from the whole result; `after` may be negative. */
static void settle_cropping(tl_onnx_node *node, tl_onnx_window *window, const tl_onnx_value *x) {
  int64_t added[TL_ONNX_MOST_SPATIAL];
  int64_t asked[TL_MAX_RANK];
  tl_onnx_read_per_axis(node, "output_padding", window->rank, 0, added);
  tl_onnx_value *shape = tl_onnx_attribute_value(node, "output_shape");
  /* It may list batch and channels too. */
  int first = shape ? tl_onnx_items(node, shape, TL_MAX_RANK, asked) - window->rank : -1;
  for (int i = 0; i < window->rank; i++) {
    if (first >= 0 || window->padding >= TL_ONNX_SAME_UPPER) {
      int64_t total = tl_onnx_span(window, i) + added[i] - window->stride[i];
      if (first >= 0)
        total += tl_onnx_known_length(node, x, 2 + i) * window->stride[i] - asked[first + i];
      window->before[i] = (TL_MAX(total, 0) + (window->padding != TL_ONNX_SAME_UPPER)) / 2;
      window->after[i] = total - window->before[i];
    }
    window->after[i] -= added[i];
  }
  window->padding = TL_ONNX_AS_LISTED;
}

static tl_onnx_value *backpropagate(tl_onnx_node *node, tl_onnx_window *window, tl_onnx_value *x,
                                    tl_onnx_value *filter, tl_onnx_value *bias) {
  tl_onnx_value *sizes[] = {tl_onnx_length(node, x, 0), tl_onnx_index(node, 1), NULL,
                            tl_onnx_length(node, filter, 1)};
  for (int i = 0; i < window->rank; i++) {
    int64_t stride = window->stride[i];
    int64_t more = tl_onnx_span(window, i) - stride - window->before[i] - window->after[i];
    sizes[3 - window->rank + i] = tl_onnx_plus(
        node, tl_onnx_times(node, tl_onnx_length(node, x, 2 + i), (double)stride), (double)more);
    window->after[i] = TL_MAX(window->after[i], 0);
  }
  tl_onnx_value *y = tl_onnx_apply_window(
      node, "Conv2DBackpropInput", window, false,
      TL_ONNX_LIST(tl_onnx_cast(node, tl_onnx_pack(node, 4, sizes), TL_INT32),
                   filter_for_images(node, window, filter), tl_onnx_to_images(node, window, x)));
  return tl_onnx_from_images(node, window, tl_onnx_add(node, y, bias));
}

/* With a stride of s, each of the s phases of the result is a plain convolution, by every s-th tap
 * taken backwards. This gives the phases of one axis of [in, out, ...] output channels of their
 * own, makes the window that convolution's, and says in `margins` what is then left to crop. */
static tl_onnx_value *split_phases(tl_onnx_node *node, tl_onnx_window *window, int i,
                                   tl_onnx_value *filter, int64_t *margins) {
  int axis = 2 + i;
  int64_t stride = window->stride[i];
  int64_t reach = tl_onnx_span(window, i) - 1;
  int64_t after = window->after[i];
  if (stride > 1) {
    filter = tl_onnx_pad_axis(node, tl_onnx_unsqueeze(node, filter, axis + 1), axis + 1, 0,
                              window->dilation[i] - 1);
    filter = tl_onnx_merge_axes(node, filter, axis, 2);
    int64_t taps = reach / stride + 1;
    after += taps * stride - (reach + 1);
    filter = tl_onnx_pad_axis(node, filter, axis, 0,
                              taps * stride - window->size[i] * window->dilation[i]);
    filter =
        tl_onnx_move_axis(node, tl_onnx_split_axis(node, filter, axis, taps, stride), axis + 1, 1);
    filter = tl_onnx_merge_axes(node, filter, 1, 2);
    reach = taps - 1;
    window->stride[i] = window->dilation[i] = 1;
  }
  margins[0] = -(window->before[i] % stride);
  margins[1] = -tl_dim_mod(after, stride);
  window->before[i] = reach - window->before[i] / stride;
  window->after[i] = reach - tl_dim_div(after, stride);
  return tl_onnx_reverse(node, filter, axis);
}

static tl_onnx_value *convolve_by_phases(tl_onnx_node *node, const tl_onnx_window *given,
                                         int groups, tl_onnx_value *x, tl_onnx_value *filter,
                                         tl_onnx_value *bias) {
  tl_onnx_window window = *given;
  int64_t margins[2 * TL_MAX_RANK] = {0};
  for (int i = 0; i < window.rank; i++) {
    filter = split_phases(node, &window, i, filter, &margins[4 + 2 * i]);
  }
  filter = tl_onnx_move_axis(node, tl_onnx_split_axis(node, filter, 0, groups, -1), 2, 1);
  tl_onnx_value *y =
      tl_onnx_convolve_in(node, &window, x, tl_onnx_merge_axes(node, filter, 0, 2), NULL);
  for (int i = window.rank; i--;) {
    if (given->stride[i] == 1) continue;
    /* [n, groups, phases, channels, ...], and then with the phases after their axis. */
    y = tl_onnx_split_axis(node, tl_onnx_split_axis(node, y, 1, groups, -1), 2, given->stride[i],
                           -1);
    y = tl_onnx_made(
        node,
        tl_onnx_move_axis(
            node, tl_onnx_move_axis(node, tl_onnx_move_axis(node, y, 2, 4 + i), 1, -1), 1, -1));
    y = tl_onnx_move_axis(
        node, tl_onnx_merge_axes(node, tl_onnx_merge_axes(node, y, -2, 2), 1 + i, 2), -1, 1);
  }
  return tl_onnx_add(node, tl_onnx_pad(node, y, margins, NULL), tl_onnx_per_channel(node, bias, y));
}

static void conv_transpose(tl_onnx_node *node) {
  tl_onnx_value *filter = tl_onnx_input(node, 1);
  tl_onnx_window window = tl_onnx_read_window(node, filter);
  tl_onnx_value *x = tl_onnx_ranked(node, tl_onnx_input(node, 0), window.rank + 2);
  tl_onnx_value *bias = tl_onnx_optional(node, 2);
  int groups = tl_onnx_count(node, "group", 1);
  settle_cropping(node, &window, x);
  bool strided = false;
  bool fits = groups == 1 && window.rank < 3;
  for (int i = 0; i < window.rank; i++) {
    strided |= window.stride[i] > 1;
    fits &= -window.after[i] < window.stride[i];
  }
  tl_onnx_result(node, strided && fits
                           ? backpropagate(node, &window, x, filter, bias)
                           : convolve_by_phases(node, &window, groups, x, filter, bias));
}

const tl_onnx_op tl_onnx_convolution_ops[] = {
    {"Conv", tl_onnx_translate_conv}, {"ConvTranspose", conv_transpose}, {0}};
