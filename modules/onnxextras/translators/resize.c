/* Resize and Upsample. The usual cases are the ops of the image module; the rest go axis by axis.
 */
#include <math.h>
#include <string.h>

#include "onnxextras/resizing.h"
#include "onnxextras/translators/extras.h"
#include "ops/attrs.h"

enum { STRETCH, NOT_LARGER, NOT_SMALLER };
/* Up to this factor, multiplying by its inverse in float32 chooses the pixels that dividing does.
 */
enum { LARGEST_EXACT_FACTOR = 32 };

typedef struct resized_axis {
  tl_onnx_value *size; /* NULL if the axis stays as it is */
  tl_onnx_value *scale;
  tl_onnx_value *region;
  bool by_size; /* the scale is exactly the ratio of the lengths */
} resized_axis;

typedef struct resize {
  tl_onnx_node *node;
  tl_onnx_value *x;
  int mode, coordinates, rounding;
  bool is_old; /* before opset 11 */
  resized_axis axes[TL_MAX_RANK];
} resize;

static tl_onnx_value *as_float(tl_onnx_node *node, tl_onnx_value *x) {
  return tl_onnx_cast(node, x, TL_FLOAT32);
}

static tl_onnx_value *unless_empty(tl_onnx_value *x) {
  return x && tl_constant_size(&x->fact) ? x : NULL;
}

static void scale_axis(resize *it, int axis, tl_onnx_value *scale) {
  tl_onnx_node *node = it->node;
  double known = tl_onnx_sole_element(scale);
  if (known == 1 && it->coordinates != TL_CROP_AND_RESIZE) return;
  /* The specification's tests use the length before it is rounded down, and runtimes that after. */
  if (isnan(known) && it->coordinates == TL_ALIGN_CORNERS) {
    tl_onnx_refuse(node, "runtimes disagree on align_corners with scales that are data");
  }
  tl_onnx_value *length = tl_onnx_length(node, it->x, axis);
  resized_axis *own = &it->axes[axis];
  own->scale = scale;
  own->by_size = known == floor(known);
  own->size = own->by_size
                  ? tl_onnx_times(node, length, known)
                  : tl_onnx_cast(node, tl_onnx_mul(node, as_float(node, length), scale), TL_INT64);
  own->by_size |= tl_onnx_sole_element(own->size) == tl_onnx_sole_element(length) * known;
}

static void size_axis(resize *it, int axis, tl_onnx_value *size) {
  tl_onnx_node *node = it->node;
  tl_onnx_value *length = tl_onnx_length(node, it->x, axis);
  double asked = tl_onnx_sole_element(size);
  bool same = asked == tl_onnx_sole_element(length);
  if (same && it->coordinates != TL_CROP_AND_RESIZE) return;
  it->axes[axis] = (resized_axis){
      size, tl_onnx_div(node, as_float(node, size), as_float(node, length)), NULL, true};
}

/* Gives the listed axes the one scale that makes them all fit their sizes, or all cover them. */
static void keep_aspect_ratio(resize *it, int count, const int64_t *axes, tl_onnx_value *sizes,
                              int policy) {
  tl_onnx_node *node = it->node;
  tl_onnx_value *lengths = as_float(
      node, tl_onnx_gather(node, tl_onnx_shape(node, it->x), tl_onnx_vector(node, count, axes), 0));
  tl_onnx_value *scale =
      tl_onnx_reduce(node, policy == NOT_LARGER ? "Min" : "Max",
                     tl_onnx_div(node, as_float(node, sizes), lengths), 1, false);
  sizes = tl_onnx_cast(node, tl_onnx_plus(node, tl_onnx_mul(node, lengths, scale), 0.5), TL_INT64);
  for (int i = 0; i < count; i++)
    it->axes[axes[i]] = (resized_axis){tl_onnx_pick(node, sizes, 0, i), scale};
}

static void read_axes(resize *it) {
  tl_onnx_node *node = it->node;
  tl_onnx_value *scales = unless_empty(tl_onnx_argument(node, "scales", it->is_old ? 1 : 2));
  tl_onnx_value *sizes = unless_empty(tl_onnx_optional(node, 3));
  if (!scales && !sizes) {
    tl_onnx_refuse(node, "it has neither scales nor sizes");
    return;
  }
  tl_onnx_value *listed = tl_onnx_attribute_value(node, "axes");
  tl_dim given = tl_constant_size(&(sizes ? sizes : scales)->fact);
  if (!listed && given <= TL_MAX_RANK) it->x = tl_onnx_ranked(node, it->x, (int)given);
  int64_t axes[TL_MAX_RANK] = {0, 1, 2, 3, 4, 5, 6, 7};
  int count = listed ? tl_onnx_items(node, listed, TL_MAX_RANK, axes) : tl_onnx_rank(node, it->x);
  int policy =
      sizes ? tl_onnx_choice(node, "keep_aspect_ratio_policy", "stretch|not_larger|not_smaller")
            : STRETCH;
  for (int i = 0; i < count; i++) {
    int axis = (int)(axes[i] = tl_onnx_axis(node, it->x, axes[i]));
    (sizes ? size_axis : scale_axis)(it, axis, tl_onnx_pick(node, sizes ? sizes : scales, 0, i));
  }
  if (policy && count > 0) keep_aspect_ratio(it, count, axes, sizes, policy);
  for (int i = 0; it->coordinates == TL_CROP_AND_RESIZE && i < count; i++) {
    tl_onnx_value *corners =
        tl_onnx_reshape_to(node, as_float(node, tl_onnx_input(node, 1)), 2, (int64_t[]){2, count});
    it->axes[axes[i]].region = tl_onnx_pick(node, corners, 1, i);
  }
}

/* Whether each pixel becomes a block of its own copies. */
static bool repeats_pixels(const resize *it, double factor) {
  if (factor != floor(factor) || factor > LARGEST_EXACT_FACTOR) return false;
  if (it->coordinates <= TL_PYTORCH_HALF_PIXEL) return it->rounding <= TL_HALF_UP;
  return it->rounding == TL_DOWN &&
         (it->coordinates == TL_ASYMMETRIC || it->coordinates == TL_HALF_PIXEL_FOR_NEAREST);
}

static bool suits_images(const resize *it, const resized_axis *axis) {
  if (!axis->size) return true;
  if (!axis->by_size) return false;
  if (it->mode == TL_NEAREST) return repeats_pixels(it, tl_onnx_sole_element(axis->scale));
  if (it->coordinates == TL_PYTORCH_HALF_PIXEL) {
    return tl_onnx_sole_element(axis->size) > 1 || tl_onnx_sole_element(axis->scale) >= 1;
  }
  return it->mode == TL_LINEAR && it->coordinates <= TL_ASYMMETRIC;
}

/* Of the last one or two axes, if they suit our ops on images. */
static tl_onnx_value *resize_images(resize *it, tl_onnx_value *x) {
  tl_onnx_node *node = it->node;
  tl_onnx_window window = {x->fact.rank - 2};
  if (window.rank < 1 || window.rank > 2 || it->mode == TL_CUBIC ||
      tl_onnx_int(node, "antialias", 0))
    return x;
  resized_axis *axes = it->axes + 2;
  bool changes = false;
  for (int i = 0; i < window.rank; i++) {
    if (!suits_images(it, &axes[i])) return x;
    changes |= axes[i].size != NULL;
  }
  if (!changes) return x;
  tl_onnx_value *sizes[] = {tl_onnx_index(node, 1), NULL};
  for (int i = 0; i < window.rank; i++) {
    sizes[2 - window.rank + i] = axes[i].size ? axes[i].size : tl_onnx_length(node, x, 2 + i);
    axes[i].size = NULL;
  }
  bool linear = it->mode == TL_LINEAR;
  const tl_onnx_setting settings[] = {
      TL_ONNX_BOOL("align_corners", linear && it->coordinates == TL_ALIGN_CORNERS),
      TL_ONNX_BOOL("half_pixel_centers", linear && it->coordinates <= TL_PYTORCH_HALF_PIXEL),
      {0}};
  tl_onnx_value *y =
      tl_onnx_apply(node, linear ? "ResizeBilinear" : "ResizeNearestNeighbor", settings,
                    TL_ONNX_LIST(tl_onnx_to_images(node, &window, x),
                                 tl_onnx_cast(node, tl_onnx_pack(node, 2, sizes), TL_INT32)));
  return tl_onnx_from_images(node, &window, y);
}

static tl_onnx_setting choice(const char *name, const char *words, int index) {
  tl_bytes word = tl_word_at(words, index);
  return (tl_onnx_setting){name, {TL_ATTR_STRING, (int)word.size, .text = word.data}};
}

static tl_onnx_value *resize_axis(const resize *it, tl_onnx_value *x, int axis) {
  tl_onnx_node *node = it->node;
  const resized_axis *own = &it->axes[axis];
  /* The old op rounds up where it shrinks. */
  int rounding = it->is_old && tl_onnx_sole_element(own->scale) < 1 ? TL_UP : it->rounding;
  const tl_onnx_setting settings[] = {
      TL_ONNX_INT("axis", tl_onnx_stored_axis(x, axis)),
      choice("mode", TL_INTERPOLATIONS, it->mode),
      choice("coordinate_transformation_mode", TL_COORDINATE_MODES, it->coordinates),
      choice("nearest_mode", TL_ROUNDINGS, rounding),
      TL_ONNX_FLOAT("cubic_coeff_a", tl_onnx_float(node, "cubic_coeff_a", -0.75)),
      TL_ONNX_BOOL("exclude_outside", tl_onnx_int(node, "exclude_outside", 0)),
      TL_ONNX_BOOL("antialias", tl_onnx_int(node, "antialias", 0)),
      TL_ONNX_FLOAT("extrapolation_value", tl_onnx_float(node, "extrapolation_value", 0)),
      {0}};
  tl_onnx_value *region =
      own->region ? own->region : as_float(node, tl_onnx_vector(node, 2, (int64_t[]){0, 1}));
  tl_onnx_value *y = tl_onnx_apply(node, "ResizeAxis", settings,
                                   TL_ONNX_LIST(tl_onnx_stored(x), own->size, own->scale, region));
  return tl_onnx_viewed_as(node, y, x, 0);
}

void tl_onnx_translate_resize(tl_onnx_node *node) {
  resize it = {node, tl_onnx_input(node, 0),
               .is_old = node->opset < 11 || !strcmp(node->type, "Upsample")};
  it.mode = strcmp(tl_onnx_text(node, "mode"), "bilinear")
                ? tl_onnx_choice(node, "mode", TL_INTERPOLATIONS)
                : TL_LINEAR;
  it.coordinates =
      it.is_old ? TL_ASYMMETRIC
                : tl_onnx_choice(node, "coordinate_transformation_mode", TL_COORDINATE_MODES);
  it.rounding = it.is_old ? TL_DOWN : tl_onnx_choice(node, "nearest_mode", TL_ROUNDINGS);
  read_axes(&it);
  tl_dtype dtype = it.x->fact.dtype;
  bool interpolates = it.mode != TL_NEAREST || it.coordinates == TL_CROP_AND_RESIZE;
  if (interpolates && tl_width(dtype) > sizeof(float))
    tl_onnx_refuse(node, "it does not interpolate %s", tl_dtype_name(dtype));
  tl_onnx_value *y = resize_images(&it, interpolates ? as_float(node, it.x) : it.x);
  for (int axis = y->fact.rank; axis-- > 0;) {
    if (it.axes[axis].size) y = resize_axis(&it, y, axis);
  }
  bool rounds =
      interpolates && tl_dtype_in(dtype, TL_INTEGERS) && tl_onnx_int(node, "antialias", 0);
  tl_onnx_result(node, tl_onnx_cast(node, rounds ? tl_onnx_unary(node, "Round", y) : y, dtype));
}
