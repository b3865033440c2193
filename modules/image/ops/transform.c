/* ImageProjectiveTransform: rotations, shears, shifts and changes of perspective. */
#include "image/kernels/warp.h"
#include "kernels/cast.h"
#include "kernels/fill.h"
#include "ops/eval.h"
#include "ops/timing.h"

enum { INTERPOLATION, FILL_MODE };
enum { IMAGES, TRANSFORMS, OUTPUT_SHAPE, FILL_VALUE };

static tl_code transform_shape(tl_call *call) {
  tl_dim transforms = call->in[TRANSFORMS]->dims[0];
  /* As in broadcasting, a symbol beside a constant may be 1, and two symbols are taken to be one.
   */
  bool may_be_one = tl_is_constant(transforms) ? transforms == 1
                                               : !tl_dim_is_named(transforms) ||
                                                     !tl_is_symbolic(call->in[IMAGES]->dims[0]);
  if (!may_be_one) TL_TRY(tl_unify_dim(call, call->in[TRANSFORMS], 0, call->in[IMAGES], 0));
  for (int axis = 1; axis <= 2; axis++) {
    TL_TRY(tl_set_dim(call, call->out[0], axis, tl_item(call->in[OUTPUT_SHAPE], (size_t)axis - 1)));
    TL_TRY(tl_require_size(call, call->out[0], axis, 1));
  }
  return TL_OK;
}

/* Frames of video: they share one transform, or each comes with its own. */
static tl_code transform_time(tl_call *call, tl_timing *timing) {
  return timing->input > TRANSFORMS || timing->axis ? tl_time_not_local(call, timing) : TL_OK;
}

static tl_code transform_eval(tl_call *call) {
  const tl_tensor *images = call->in[IMAGES];
  const tl_tensor *output = call->out[0];
  tl_warp warp = {
      .interpolates = call->attrs[INTERPOLATION].integer,
      .count = (size_t)images->dims[0],
      .height = (size_t)images->dims[1],
      .width = (size_t)images->dims[2],
      .channels = (size_t)images->dims[3],
      .out_height = (size_t)output->dims[1],
      .out_width = (size_t)output->dims[2],
      .transforms = call->in[TRANSFORMS]->data,
      .transform_step = call->in[TRANSFORMS]->dims[0] == 1 ? 0 : 8,
      .mode = (tl_fill_mode)call->attrs[FILL_MODE].integer,
  };
  warp.dtype = warp.interpolates && images->dtype != TL_UINT8 ? TL_FLOAT32 : images->dtype;
  tl_dtype made = warp.interpolates ? TL_FLOAT32 : images->dtype;
  char *outside = tl_room(call, warp.channels, tl_width(warp.dtype));
  warp.in = tl_elements_as(call, images, warp.dtype);
  warp.out = tl_staging(call, output, made);
  TL_TRY_ALLOC(outside && warp.in && warp.out);
  /* The fill value is first made a value of the images' dtype. */
  double fill[2] = {0};
  if (call->num_inputs > FILL_VALUE)
    tl_cast(fill, images->dtype, call->in[FILL_VALUE]->data, TL_FLOAT32, 1);
  tl_cast(fill + 1, warp.dtype, fill, images->dtype, 1);
  tl_fill(outside, warp.channels, tl_width(warp.dtype), fill + 1);
  warp.outside = outside;
  tl_warp_images(call->env->threads, &warp);
  if (made != output->dtype) tl_cast(output->data, output->dtype, warp.out, made, output->size);
  return TL_OK;
}

#define TRANSFORM(op_name, signature, names, ...)                                                  \
  {.name = (op_name),                                                                              \
   .inputs = {(names), {TL_T, TL_FLOAT32, __VA_ARGS__}},                                           \
   .outputs = {"transformed_images", {TL_T}},                                                      \
   .attrs = TL_ATTRS({"interpolation", TL_ATTR_STRING, .choices = "NEAREST|BILINEAR"},             \
                     {"fill_mode", TL_ATTR_STRING, .optional = true,                               \
                      .choices = "CONSTANT|REFLECT|WRAP|NEAREST"}),                                \
   .types = {{"dtype", TL_REALS}},                                                                 \
   .shape_signature = (signature),                                                                 \
   .shape = transform_shape,                                                                       \
   .time = transform_time,                                                                         \
   .eval = transform_eval}

const tl_op_def tl_transform_ops[] = {
    TRANSFORM("ImageProjectiveTransformV2", "[n,?,?,c] [?,8] [2] -> [n,?,?,c]",
              "images|transforms|output_shape", TL_INT32),
    TRANSFORM("ImageProjectiveTransformV3", "[n,?,?,c] [?,8] [2] [] -> [n,?,?,c]",
              "images|transforms|output_shape|fill_value", TL_INT32, TL_FLOAT32),
    {0},
};
