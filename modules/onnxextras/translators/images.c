/* Sampling images, and choosing among boxes. */
#include <math.h>

#include "onnxextras/translators/extras.h"

/* Our ops on images work in float32. */
static tl_onnx_value *float_input(tl_onnx_node *node, int index) {
  tl_onnx_value *x = tl_onnx_input(node, index);
  if (!index && x->fact.dtype == TL_FLOAT64) tl_onnx_refuse(node, "it does not take float64");
  return tl_onnx_cast(node, x, TL_FLOAT32);
}

static void give_images(tl_onnx_node *node, tl_onnx_value *images) {
  tl_onnx_result(node, tl_onnx_cast(node, tl_onnx_move_axis(node, images, -1, 1),
                                    tl_onnx_input(node, 0)->fact.dtype));
}

static void grid_sample(tl_onnx_node *node) {
  static const char *const modes[] = {"linear", "linear", "nearest", "cubic", "cubic"};
  const char *padding = tl_onnx_text(node, "padding_mode");
  const tl_onnx_setting settings[] = {
      TL_ONNX_TEXT("mode",
                   modes[tl_onnx_choice(node, "mode", "linear|bilinear|nearest|cubic|bicubic")]),
      TL_ONNX_TEXT("padding_mode", *padding ? padding : "zeros"),
      TL_ONNX_BOOL("align_corners", tl_onnx_int(node, "align_corners", 0)),
      {0}};
  give_images(node, tl_onnx_apply(node, "GridSample", settings,
                                  TL_ONNX_LIST(tl_onnx_move_axis(node, float_input(node, 0), 1, -1),
                                               float_input(node, 1))));
}

static void roi_align(tl_onnx_node *node) {
  bool half_pixel = node->opset >= 16 && !tl_onnx_choice(node, "coordinate_transformation_mode",
                                                         "half_pixel|output_half_pixel");
  const tl_onnx_setting settings[] = {
      TL_ONNX_INT("output_height", tl_onnx_count(node, "output_height", 1)),
      TL_ONNX_INT("output_width", tl_onnx_count(node, "output_width", 1)),
      TL_ONNX_INT("sampling_ratio", tl_onnx_int(node, "sampling_ratio", 0)),
      TL_ONNX_FLOAT("spatial_scale", tl_onnx_float(node, "spatial_scale", 1)),
      TL_ONNX_TEXT("mode", tl_onnx_choice(node, "mode", "avg|max") ? "max" : "avg"),
      TL_ONNX_BOOL("half_pixel", half_pixel),
      {0}};
  give_images(node, tl_onnx_apply(node, "RoiAlign", settings,
                                  TL_ONNX_LIST(tl_onnx_permute(node, float_input(node, 0), "0231"),
                                               float_input(node, 1), tl_onnx_input(node, 2))));
}

/* From -1 to 1, along an axis of that length. */
static tl_onnx_value *grid_coordinates(tl_onnx_node *node, tl_onnx_value *length, tl_dtype dtype) {
  tl_onnx_value *count = tl_onnx_cast(node, length, dtype);
  tl_onnx_value *doubled =
      tl_onnx_times(node, tl_onnx_cast(node, tl_onnx_range(node, length), dtype), 2);
  tl_onnx_value *shares =
      tl_onnx_int(node, "align_corners", 0)
          ? tl_onnx_binary(node, "DivNoNan", doubled, tl_onnx_plus(node, count, -1))
          : tl_onnx_div(node, tl_onnx_plus(node, doubled, 1), count);
  return tl_onnx_plus(node, shares, -1);
}

/* The sum of the columns of theta, each but the last times the coordinates along one axis. */
static void affine_grid(tl_onnx_node *node) {
  tl_onnx_value *theta = tl_onnx_ranked(node, tl_onnx_input(node, 0), 3);
  tl_onnx_value *size = tl_onnx_input(node, 1);
  tl_dim axes = tl_onnx_known_length(node, size, 0) - 2;
  if (axes != 2 && axes != 3) {
    tl_onnx_refuse(node, "its size must have 4 or 5 items");
    return;
  }
  for (int i = 0; i < axes; i++) theta = tl_onnx_unsqueeze(node, theta, 1);
  tl_onnx_value *grid = tl_onnx_pick(node, theta, -1, axes);
  for (int i = 0; i < axes; i++) {
    tl_onnx_value *coordinates =
        grid_coordinates(node, tl_onnx_pick(node, size, 0, -1 - i), theta->fact.dtype);
    grid = tl_onnx_add(node, grid,
                       tl_onnx_mul(node, tl_onnx_pick(node, theta, -1, i),
                                   tl_onnx_along(node, coordinates, 0, i + 2)));
  }
  tl_onnx_result(node, grid);
}

static tl_onnx_value *scalar_or(tl_onnx_node *node, int index, tl_dtype dtype, double fallback) {
  return tl_onnx_has_input(node, index) ? tl_onnx_as_scalar(node, tl_onnx_input(node, index))
                                        : tl_onnx_scalar(node, dtype, fallback);
}

static void non_max_suppression(tl_onnx_node *node) {
  tl_onnx_value *boxes = tl_onnx_input(node, 0);
  if (tl_onnx_int(node, "center_point_box", 0)) {
    tl_onnx_value *centres = tl_onnx_slice(node, boxes, -1, 0, 2);
    tl_onnx_value *halves = tl_onnx_times(node, tl_onnx_slice(node, boxes, -1, 2, 4), 0.5);
    boxes = tl_onnx_concat(
        node, TL_ONNX_LIST(tl_onnx_sub(node, centres, halves), tl_onnx_add(node, centres, halves)),
        -1);
  }
  tl_onnx_result(node, tl_onnx_apply(node, "NonMaxSuppressionByClass", NULL,
                                     TL_ONNX_LIST(boxes, tl_onnx_input(node, 1),
                                                  scalar_or(node, 2, TL_INT64, 0),
                                                  scalar_or(node, 3, TL_FLOAT32, 0),
                                                  scalar_or(node, 4, TL_FLOAT32, -INFINITY))));
}

const tl_onnx_op tl_onnx_image_ops[] = {
    {"Resize", tl_onnx_translate_resize},
    {"Upsample", tl_onnx_translate_resize},
    {"GridSample", grid_sample},
    {TL_ONNX_MICROSOFT("GridSample"), grid_sample},
    {"RoiAlign", roi_align},
    {"AffineGrid", affine_grid},
    {"NonMaxSuppression", non_max_suppression},
    {0},
};
