/* Convolutions of images and volumes: plain, grouped, depthwise, fused and transposed. */
#include "convolution/convolve.h"
#include "convolution/rewrites.h"
#include "ops/timing.h"
#include "products/fusion.h"
#include "products/matrices.h"
#include "products/rewrites.h"
#include "products/staging.h"
#include "windows/window.h"

/* Gives the three facts their rank, and ties all but their channels together. */
static tl_code unify_geometry(tl_call *call, tl_fact *images, tl_fact *result, int *channel_axis) {
  tl_fact *filter = call->in[1];
  int rank = call->def->shape_signature ? images->rank : 4; /* a signature has set it */
  tl_window window;
  TL_TRY(tl_set_rank(call, images, rank));
  TL_TRY(tl_set_rank(call, filter, rank));
  TL_TRY(tl_set_rank(call, result, rank));
  if (!tl_dim_product(rank - 2, filter->dims))
    return tl_reject(call, "the filter %s is empty", tl_shape_phrase(filter).text);
  TL_TRY(tl_read_window(call, images, filter, &window));
  *channel_axis = window.channel_axis;
  if (call->def->variant && window.channel_axis == 1) return tl_reject(call, "takes only NHWC");
  return tl_unify_windowed(call, &window, images, result);
}

static tl_code reject_channels(const tl_call *call, const tl_fact *images) {
  return tl_reject(call, "the filter %s does not fit the channels of %s",
                   tl_shape_phrase(call->in[1]).text, tl_shape_phrase(images).text);
}

static tl_code conv_shape(tl_call *call) {
  tl_fact *input = call->in[0];
  tl_fact *filter = call->in[1];
  int axis = 0;
  TL_TRY(unify_geometry(call, input, call->out[0], &axis));
  tl_dim channels = input->dims[axis];
  tl_dim taken = filter->dims[filter->rank - 2];
  tl_dim made = filter->dims[filter->rank - 1];
  if (!taken) return reject_channels(call, input);
  if (channels && tl_is_constant(channels) && tl_is_constant(taken) &&
      (channels % taken || (tl_is_constant(made) && made % (channels / taken)))) {
    return reject_channels(call, input);
  }
  TL_TRY(tl_unify_dim(call, filter, filter->rank - 1, call->out[0], axis));
  return tl_check_fusion(call);
}

static tl_code depthwise_shape(tl_call *call) {
  tl_fact *filter = call->in[1];
  int axis = 0;
  TL_TRY(unify_geometry(call, call->in[0], call->out[0], &axis));
  if (tl_unify_dim(call, call->in[0], axis, filter, 2) != TL_OK)
    return reject_channels(call, call->in[0]);
  TL_TRY(tl_set_dim(call, call->out[0], axis, tl_dim_mul(filter->dims[2], filter->dims[3])));
  return tl_check_fusion(call);
}

/* `input_sizes` is the whole shape of the result, or its height and width. */
static tl_code transposed_shape(tl_call *call) {
  tl_fact *filter = call->in[1];
  tl_fact *given = call->in[2];
  tl_fact *output = call->out[0];
  tl_dim sizes[TL_MAX_RANK];
  int count;
  TL_TRY(tl_set_rank(call, call->in[0], 1));
  TL_TRY(tl_read_vector(call, call->in[0], &count, sizes));
  if (count == 2 && output->rank != 5) {
    int first = call->attrs[TL_FORMAT_ATTR].integer ? 2 : 1;
    TL_TRY(tl_set_rank(call, output, 4));
    for (int i = 0; i < 2; i++) TL_TRY(tl_set_dim(call, output, first + i, sizes[i]));
  } else {
    TL_TRY(tl_set_shape(call, output, count, sizes));
  }
  int axis = 0;
  TL_TRY(unify_geometry(call, output, given, &axis));
  int last = filter->rank - 1;
  if (tl_unify_dim(call, output, axis, filter, last - 1) != TL_OK)
    return reject_channels(call, output);
  if (tl_unify_dim(call, given, axis, filter, last) != TL_OK) return reject_channels(call, given);
  return TL_OK;
}

/* Frame i of the input lands on the output from i * stride, less the padding. */
static tl_code transposed_time(tl_call *call, tl_timing *timing) {
  tl_window window;
  TL_TRY(tl_read_window(call, call->out[0], call->in[1], &window));
  if (timing->input != 2 || timing->axis == window.channel_axis) {
    return tl_time_not_local(call, timing);
  }
  timing->out_axis = timing->axis;
  timing->takes_length = true;
  if (!timing->axis) return TL_OK;
  const tl_window_axis *w = &window.axes[timing->axis - window.axes[0].axis];
  tl_dim extra = tl_dim_sub(w->in, tl_dim_mul(call->in[2]->dims[timing->axis], w->stride));
  if (!tl_is_constant(extra) || !tl_is_constant(w->span) || !tl_is_constant(w->before)) {
    return tl_time_not_local(call, timing);
  }
  timing->up = w->stride;
  timing->span = w->span;
  timing->before = w->span - 1 - w->before;
  timing->after = extra + w->before;
  return TL_OK;
}

/* A stream's window is that of the transposed convolution. This gives the padding with which the
 * forward one would make the frames that were given from those that are due. */
static tl_time_window forward_window(const tl_call *call) {
  tl_time_window window = *call->time_window;
  const tl_attr *dilations = &call->attrs[TL_DILATIONS_ATTR];
  int along = window.axis - 1 - (int)call->attrs[TL_FORMAT_ATTR].integer;
  if (!window.axis) return window;
  tl_dim span =
      (call->in[1]->dims[along] - 1) * (dilations->count ? dilations->integers[window.axis] : 1) +
      1;
  tl_dim reach =
      (call->in[2]->dims[window.axis] - 1) * call->attrs[TL_STRIDES_ATTR].integers[window.axis];
  window.before = span - 1 - window.before;
  window.after = reach + span - call->out[0]->dims[window.axis] - window.before;
  return window;
}

/* `source` is what the op reads: the convolution's input, or for a transposed one its output. */
static tl_code convolve(tl_call *call, const tl_tensor *source, const tl_epilogue *epilogue) {
  tl_env *env = call->env;
  const tl_tensor *filter = call->in[1];
  tl_tensor *output = call->out[0];
  bool forwards = call->def->shape != transposed_shape;
  const tl_tensor *images = forwards ? source : output;
  tl_window window;
  TL_TRY(tl_read_window(call, images, filter, &window));
  bool channels_first = window.channel_axis == 1;
  int rank = output->rank;
  tl_dtype type = tl_working_dtype(output->dtype);
  tl_convolution c = {
      .type = type,
      .images = tl_images_of(&window, images),
      .filter = tl_elements_as(call, filter, type),
      .out_channels = (size_t)(forwards ? output : source)->dims[window.channel_axis],
      .epilogue = *epilogue,
      .approximates = call->approximates,
  };
  c.images.in = tl_elements_as(call, source, type);
  if (channels_first) {
    c.images.in = tl_transposed(env, c.images.in, tl_width(type), c.images.count,
                                (size_t)source->dims[1], tl_extent(source, 2, rank));
  }
  c.images.out =
      channels_first ? tl_room(call, output->size, tl_width(type)) : tl_staging(call, output, type);
  TL_TRY_ALLOC(c.filter && c.images.in && c.images.out);
  if (!forwards || !source->size) {
    size_t channels = (size_t)output->dims[window.channel_axis];
    tl_finish_zeros(epilogue, c.images.out, output->size / channels, channels, tl_width(type));
  }
  if (source->size) {
    c.group_channels = tl_extent(filter, rank - 2, rank) / c.out_channels;
    if (window.count == 3) {
      tl_window_geometry depth = tl_geometry_of(&window.axes[0]);
      TL_TRY((forwards ? tl_convolve_volumes : tl_convolve_volumes_transposed)(env, &c, &depth));
    } else {
      TL_TRY((forwards ? tl_convolve : tl_convolve_transposed)(env, &c));
    }
  }
  const void *result = c.images.out;
  if (channels_first) {
    result = tl_transposed(env, result, tl_width(type), c.images.count, tl_extent(output, 2, rank),
                           (size_t)output->dims[1]);
    TL_TRY_ALLOC(result);
  }
  tl_unstage(output, result, type);
  return TL_OK;
}

static tl_code convolve_forwards(tl_call *call, const tl_epilogue *epilogue) {
  return convolve(call, call->in[0], epilogue);
}

static tl_code conv_eval(tl_call *call) { return tl_run_fused(call, convolve_forwards); }

static tl_code transposed_eval(tl_call *call) {
  tl_call forward = *call;
  tl_time_window window;
  if (call->time_window) {
    window = forward_window(call);
    forward.time_window = &window;
  }
  return convolve(&forward, call->in[2], &(tl_epilogue){0});
}

#define GEOMETRY                                                                                   \
  TL_WINDOW_ATTRS("SAME|VALID|EXPLICIT"), {"dilations", TL_ATTR_INTS, .optional = true}, {         \
    "explicit_paddings", TL_ATTR_INTS, .optional = true                                            \
  }
#define CUDNN {"use_cudnn_on_gpu", TL_ATTR_BOOL, .optional = true, .number = 1}
#define FUSED                                                                                      \
  .inputs = {"input|filter|args", {TL_T, TL_T, TL_T | TL_LIST}}, .outputs = {"output", {TL_T}},    \
  .attrs = FUSED_ATTRS, .types = {{"T", TL_SET(TL_FLOAT32)}}, .list_attr = "num_args",             \
  .variant = TL_WINDOW_ATTR_COUNT

static const tl_attr_def ATTRS[] = {GEOMETRY, CUDNN, {0}};
static const tl_attr_def VOLUME_ATTRS[] = {
    TL_VOLUME_ATTRS, {"dilations", TL_ATTR_INTS, .optional = true}, {0}};
static const tl_attr_def FUSED_ATTRS[] = {
    GEOMETRY,
    TL_FUSION_ATTRS,
    CUDNN,
    {"filter_format", TL_ATTR_STRING, .optional = true, .choices = "HWIO"},
    {0}};

static const tl_op_rewrites CONV_REWRITES = {
    .simplify = tl_absorb_padding, .pass = tl_fuse_epilogues, .fused_op = "_FusedConv2D"};
static const tl_op_rewrites DEPTHWISE_REWRITES = {.simplify = tl_absorb_padding,
                                                  .pass = tl_fuse_epilogues,
                                                  .fused_op = "FusedDepthwiseConv2dNative"};

#define FORWARD .role = TL_ROLE_CONVOLUTION, .time = tl_time_windowed, .eval = conv_eval
#define CONV FORWARD, .shape = conv_shape, .rewrites = &CONV_REWRITES
#define DEPTHWISE FORWARD, .shape = depthwise_shape, .rewrites = &DEPTHWISE_REWRITES

const tl_op_def tl_convolution_ops[] = {
    {
        .name = "Conv2D",
        .inputs = {"input|filter", {TL_T, TL_T}},
        .outputs = {"output", {TL_T}},
        .attrs = ATTRS,
        .types = {{"T", TL_FLOATS | TL_SET(TL_INT32)}},
        CONV,
    },
    {
        .name = "DepthwiseConv2dNative",
        .inputs = {"input|filter", {TL_T, TL_T}},
        .outputs = {"output", {TL_T}},
        .attrs = TL_ATTRS(GEOMETRY),
        .types = {{"T", TL_FLOATS}},
        DEPTHWISE,
    },
    {
        .name = "Conv2DBackpropInput",
        .inputs = {"input_sizes|filter|out_backprop", {TL_INT32, TL_T, TL_T}},
        .outputs = {"output", {TL_T}},
        .attrs = ATTRS,
        .types = {{"T", TL_FLOATS | TL_SET(TL_INT32)}},
        .shape = transposed_shape,
        .time = transposed_time,
        .eval = transposed_eval,
    },
    {
        .name = "Conv3D",
        .inputs = {"input|filter", {TL_T, TL_T}},
        .outputs = {"output", {TL_T}},
        .attrs = VOLUME_ATTRS,
        .types = {{"T", TL_FLOATS}},
        .shape_signature = "[?,?,?,?,?]",
        .shape = conv_shape,
        .time = tl_time_windowed,
        .eval = conv_eval,
    },
    {
        .name = "Conv3DBackpropInputV2",
        .inputs = {"input_sizes|filter|out_backprop", {TL_U, TL_T, TL_T}},
        .outputs = {"output", {TL_T}},
        .attrs = VOLUME_ATTRS,
        .types = {{"T", TL_FLOATS}, TL_INDEX_TYPE("Tshape")},
        .shape_signature = "[5] -> [?,?,?,?,?]",
        .shape = transposed_shape,
        .time = transposed_time,
        .eval = transposed_eval,
    },
    {.name = "_FusedConv2D", FUSED, CONV},
    {.name = "FusedDepthwiseConv2dNative", FUSED, DEPTHWISE},
    {0},
};
