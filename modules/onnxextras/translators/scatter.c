/* Ops that write elements by index, and the pool that gives such indices. */
#include <math.h>

#include "onnxextras/translators/extras.h"

enum { NONE, ADD, MULTIPLY, MAXIMUM, MINIMUM };

static int read_reduction(tl_onnx_node *node) {
  return tl_onnx_choice(node, "reduction", "none|add|mul|max|min");
}

static tl_onnx_value *size_of(tl_onnx_node *node, tl_onnx_value *x) {
  return tl_onnx_reduce(node, "Prod", tl_onnx_shape(node, x), 1, false);
}

/* Each element's place among them all. */
static tl_onnx_value *flat_places(tl_onnx_node *node, tl_onnx_value *x) {
  return tl_onnx_reshape(node, tl_onnx_range(node, size_of(node, x)), tl_onnx_shape(node, x));
}

/* Each element of x is reduced together with the updates whose `places` are its own. */
static tl_onnx_value *reduce_into(tl_onnx_node *node, tl_onnx_value *x, tl_onnx_value *places,
                                  tl_onnx_value *updates) {
  if (read_reduction(node) == MULTIPLY) tl_onnx_refuse(node, "it multiplies");
  tl_onnx_value *size = size_of(node, x);
  tl_onnx_value *all = tl_onnx_concat(
      node, TL_ONNX_LIST(tl_onnx_as_vector(node, x), tl_onnx_as_vector(node, updates)), 0);
  places = tl_onnx_concat(
      node, TL_ONNX_LIST(tl_onnx_range(node, size), tl_onnx_as_vector(node, places)), 0);
  const char *type = read_reduction(node) == MAXIMUM ? "UnsortedSegmentMax" : "UnsortedSegmentMin";
  return tl_onnx_reshape(node, tl_onnx_ternary(node, type, all, places, size),
                         tl_onnx_shape(node, x));
}

static void scatter_nd(tl_onnx_node *node) {
  if (read_reduction(node) <= ADD) {
    tl_onnx_translate_scatter_nd(node);
    return;
  }
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_value *tuples = tl_onnx_tuples_from_start(node, tl_onnx_input(node, 1), x, 0);
  tl_onnx_value *places = tl_onnx_binary(node, "GatherNd", flat_places(node, x), tuples);
  tl_onnx_result(node, reduce_into(node, x, places, tl_onnx_input(node, 2)));
}

static void scatter_elements(tl_onnx_node *node) {
  tl_onnx_value *inputs[] = {tl_onnx_input(node, 0), tl_onnx_input(node, 1),
                             tl_onnx_input(node, 2)};
  int reduction = read_reduction(node);
  const tl_onnx_setting settings[] = {TL_ONNX_TEXT("reduction", reduction ? "add" : "none"),
                                      TL_ONNX_INT("axis", tl_onnx_int(node, "axis", 0)),
                                      {0}};
  if (reduction <= ADD) {
    tl_onnx_result(node, tl_onnx_apply(node, "ScatterElements", settings, 3, inputs));
    return;
  }
  tl_onnx_value *places = tl_onnx_apply(node, "GatherElements", settings + 1,
                                        TL_ONNX_LIST(flat_places(node, inputs[0]), inputs[1]));
  tl_onnx_result(node, reduce_into(node, inputs[0], places, inputs[2]));
}

static void tensor_scatter(tl_onnx_node *node) {
  tl_onnx_value *cache = tl_onnx_input(node, 0);
  tl_onnx_value *update = tl_onnx_input(node, 1);
  int64_t axis = tl_onnx_int(node, "axis", -2);
  tl_onnx_value *places = tl_onnx_positions(node, update, axis);
  if (tl_onnx_has_input(node, 2))
    places = tl_onnx_add(
        node, places, tl_onnx_along(node, tl_onnx_input(node, 2), 0, tl_onnx_rank(node, update)));
  if (tl_onnx_choice(node, "mode", "linear|circular"))
    places = tl_onnx_binary(node, "FloorMod", places, tl_onnx_length(node, cache, axis));
  places = tl_onnx_binary(node, "BroadcastTo", places, tl_onnx_shape(node, update));
  tl_onnx_result(node,
                 tl_onnx_apply(node, "ScatterElements", TL_ONNX_WITH(TL_ONNX_INT("axis", axis)),
                               TL_ONNX_LIST(cache, places, update)));
}

/* ---- Pooling with indices ---- */

/* The place of each element, where with `storage_order` those of a channel count by columns. */
static tl_onnx_value *pooled_places(tl_onnx_node *node, const tl_onnx_window *window,
                                    tl_onnx_value *x) {
  static const char *const backwards[] = {"012", "0132", "01432"};
  if (!tl_onnx_int(node, "storage_order", 0)) return flat_places(node, x);
  const char *order = backwards[window->rank - 1];
  return tl_onnx_permute(node, flat_places(node, tl_onnx_permute(node, x, order)), order);
}

/* The last axis goes first, so that of equal elements the first is kept. Padding is at place -1. */
static void max_pool(tl_onnx_node *node) {
  if (!tl_onnx_has_output(node, 1)) {
    tl_onnx_translate_max_pool(node);
    return;
  }
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_window window = tl_onnx_read_pool(node, &x);
  tl_onnx_value *places =
      tl_onnx_pad_for(node, &window, pooled_places(node, &window, x), tl_onnx_index(node, -1));
  x = tl_onnx_pad_for(node, &window, x, tl_onnx_number(node, x, -INFINITY));
  for (int axis = window.rank; axis--;) {
    tl_onnx_value *best = tl_onnx_window_tap(node, &window, x, axis, 0);
    tl_onnx_value *place = tl_onnx_window_tap(node, &window, places, axis, 0);
    for (int64_t tap = 1; tap < window.size[axis] && !tl_onnx_failed(node); tap++) {
      tl_onnx_value *next = tl_onnx_window_tap(node, &window, x, axis, tap);
      tl_onnx_value *wins =
          tl_onnx_binary(node, "LogicalOr", tl_onnx_binary(node, "Greater", next, best),
                         tl_onnx_against(node, "Less", place, 0));
      place =
          tl_onnx_select(node, wins, tl_onnx_window_tap(node, &window, places, axis, tap), place);
      best = tl_onnx_binary(node, "Maximum", best, next);
    }
    x = best;
    places = place;
  }
  tl_onnx_result(node, x);
  tl_onnx_output(node, 1, places);
}

static void max_unpool(tl_onnx_node *node) {
  tl_onnx_window window = tl_onnx_read_window(node, NULL);
  tl_onnx_value *x = tl_onnx_ranked(node, tl_onnx_input(node, 0), window.rank + 2);
  tl_onnx_value *lengths[TL_MAX_RANK] = {tl_onnx_length(node, x, 0), tl_onnx_length(node, x, 1)};
  for (int i = 0; i < window.rank; i++) {
    int64_t more = window.size[i] - window.stride[i] - window.before[i] - window.after[i];
    lengths[2 + i] = tl_onnx_plus(
        node, tl_onnx_times(node, tl_onnx_length(node, x, 2 + i), (double)window.stride[i]),
        (double)more);
  }
  tl_onnx_value *shape = tl_onnx_pack(node, window.rank + 2, lengths);
  /* The specification counts places in the usual shape and ONNX Runtime in the given one. */
  if (tl_onnx_has_input(node, 2)) {
    if (!tl_onnx_input(node, 2)->from_shapes)
      tl_onnx_refuse(node, "runtimes disagree on what an output_shape that is data means");
    shape = tl_onnx_input(node, 2);
  }
  tl_onnx_value *zeros = tl_onnx_binary(node, "Fill", tl_onnx_reduce(node, "Prod", shape, 1, true),
                                        tl_onnx_number(node, x, 0));
  tl_onnx_value *y = tl_onnx_ternary(node, "TensorScatterUpdate", zeros,
                                     tl_onnx_along(node, tl_onnx_input(node, 1), 0, 2),
                                     tl_onnx_as_vector(node, x));
  tl_onnx_result(node, tl_onnx_reshape(node, y, shape));
}

/* Each element is added to its pixel of the padded image. The pixel is a sum over the axes, of the
 * element's tap and its block, which are laid out as [taps..., blocks...]. */
static void col_to_im(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_ranked(node, tl_onnx_input(node, 0), 3);
  tl_onnx_value *image = tl_onnx_input(node, 1);
  int rank = (int)TL_MIN(tl_onnx_known_length(node, image, 0), TL_MAX_RANK);
  if (rank > TL_MAX_RANK - 2) {
    tl_onnx_refuse(node, "it needs more than %d axes", TL_MAX_RANK);
    return;
  }
  int64_t strides[TL_MAX_RANK];
  int64_t dilations[TL_MAX_RANK];
  int64_t pads[2 * TL_MAX_RANK];
  tl_onnx_read_per_axis(node, "strides", rank, 1, strides);
  tl_onnx_read_per_axis(node, "dilations", rank, 1, dilations);
  tl_onnx_read_per_axis(node, "pads", 2 * rank, 0, pads);
  tl_onnx_value *offsets[] = {tl_onnx_vector(node, 1, &(int64_t){0}),
                              tl_onnx_vector(node, 1, &(int64_t){0})};
  tl_onnx_value *lengths[TL_MAX_RANK];
  int64_t margins[2 * TL_MAX_RANK] = {0};
  for (int i = 0; i < rank; i++) {
    tl_onnx_value *length = lengths[2 + i] =
        tl_onnx_plus(node, tl_onnx_pick(node, image, 0, i), (double)(pads[i] + pads[rank + i]));
    tl_onnx_value *taps = tl_onnx_pick(node, tl_onnx_input(node, 2), 0, i);
    tl_onnx_value *reach = tl_onnx_times(node, tl_onnx_plus(node, taps, -1), (double)dilations[i]);
    tl_onnx_value *own[] = {tl_onnx_times(node, tl_onnx_range(node, taps), (double)dilations[i]),
                            tl_onnx_ternary(node, "Range", tl_onnx_index(node, 0),
                                            tl_onnx_sub(node, length, reach),
                                            tl_onnx_index(node, strides[i]))};
    for (int k = 0; k < 2; k++) {
      offsets[k] = tl_onnx_as_vector(
          node, tl_onnx_add(node, tl_onnx_unsqueeze(node, tl_onnx_mul(node, offsets[k], length), 1),
                            own[k]));
    }
    margins[4 + 2 * i] = -pads[i];
    margins[5 + 2 * i] = -pads[rank + i];
  }
  tl_onnx_value *pixels = tl_onnx_add(node, tl_onnx_unsqueeze(node, offsets[0], 1), offsets[1]);
  tl_onnx_value *taps = tl_onnx_length(node, offsets[0], 0);
  lengths[0] = tl_onnx_length(node, x, 0);
  lengths[1] = tl_onnx_binary(node, "FloorDiv", tl_onnx_length(node, x, 1), taps);
  tl_onnx_value *planes = tl_onnx_mul(node, lengths[0], lengths[1]);
  x = tl_onnx_reshape(node, x,
                      tl_onnx_pack(node, TL_ONNX_LIST(planes, taps, tl_onnx_length(node, x, 2))));
  tl_onnx_value *area =
      tl_onnx_reduce(node, "Prod", tl_onnx_pack(node, rank, lengths + 2), 1, false);
  tl_onnx_value *sums = tl_onnx_ternary(node, "ScatterNd", tl_onnx_unsqueeze(node, pixels, 2),
                                        tl_onnx_permute(node, x, "120"),
                                        tl_onnx_pack(node, TL_ONNX_LIST(area, planes)));
  tl_onnx_value *padded = tl_onnx_reshape(node, tl_onnx_permute(node, sums, "10"),
                                          tl_onnx_pack(node, rank + 2, lengths));
  tl_onnx_result(node, tl_onnx_pad(node, padded, margins, NULL));
}

const tl_onnx_op tl_onnx_scatter_ops[] = {
    {"ScatterND", scatter_nd},     {"ScatterElements", scatter_elements},
    {"Scatter", scatter_elements}, {"TensorScatter", tensor_scatter},
    {"MaxPool", max_pool},         {"MaxUnpool", max_unpool},
    {"Col2Im", col_to_im},         {0},
};
