/* Maxima and means over windows of images. */
#include "networks/kernels/pool.h"
#include "products/staging.h"
#include "windows/window.h"

enum { MAXIMUM, MEAN };

static tl_dim channels_pooled(const tl_call *call, const tl_window *window) {
  return call->attrs[TL_DILATIONS_ATTR].integers[window->channel_axis];
}

/* A max pool may take groups of channels in place of pixels. */
static tl_code pool_channels(tl_call *call, const tl_window *window) {
  int axis = window->channel_axis;
  tl_dim group = channels_pooled(call, window);
  if (group == 1) return tl_unify_dim(call, call->in[0], axis, call->out[0], axis);
  tl_dim channels = call->in[0]->dims[axis];
  bool valid = call->def->variant == MAXIMUM && window->padding != TL_EXPLICIT &&
               call->attrs[TL_STRIDES_ATTR].integers[axis] == group &&
               !(tl_is_constant(channels) && channels % group);
  for (int i = 0; i < 2; i++) valid &= window->axes[i].size == 1 && window->axes[i].stride == 1;
  if (!valid)
    return tl_reject(call, "cannot pool the channels of %s by %s",
                     tl_shape_phrase(call->in[0]).text, tl_dim_phrase(group).text);
  return tl_set_dim(call, call->out[0], axis, tl_dim_div(channels, group));
}

static tl_code pool_shape(tl_call *call) {
  tl_window window;
  TL_TRY(tl_set_rank(call, call->in[0], 4));
  TL_TRY(tl_set_rank(call, call->out[0], 4));
  TL_TRY(tl_read_window(call, call->in[0], NULL, &window));
  for (const tl_window_axis *w = window.axes; w < window.axes + 2; w++) {
    if (window.padding == TL_EXPLICIT && TL_MAX(w->before, w->after) >= w->size) {
      return tl_reject(call, "the padding of axis %d must be less than the window, %s", w->axis,
                       tl_dim_phrase(w->size).text);
    }
  }
  TL_TRY(pool_channels(call, &window));
  return tl_unify_windowed(call, &window, call->in[0], call->out[0]);
}

/* The narrowest of the kernel's dtypes that keeps all values apart. */
static tl_dtype pooling_dtype(tl_dtype dtype) {
  if (dtype == TL_FLOAT32) return dtype;
  if (dtype == TL_INT64 || dtype == TL_UINT64) return TL_INT64;
  return tl_width(dtype) < 4 ? TL_FLOAT32 : TL_FLOAT64;
}

/* Primitives the order of uint64 onto that of int64, and back. */
static void flip_top_bits(void *values, size_t count) {
  for (uint64_t *value = values; count--; value++) *value ^= (uint64_t)1 << 63;
}

static tl_code pool_eval(tl_call *call) {
  tl_env *env = call->env;
  const tl_tensor *input = call->in[0];
  if (!input->size)
    return tl_reject(call, "the windows over %s hold only padding", tl_shape_phrase(input).text);
  tl_window window;
  TL_TRY(tl_read_window(call, input, NULL, &window));
  tl_pool pool = {pooling_dtype(input->dtype), call->def->variant == MEAN,
                  tl_images_of(&window, input)};
  tl_images *images = &pool.images;
  size_t group = (size_t)channels_pooled(call, &window);
  if (group > 1) {
    images->count = 1;
    images->channels = tl_extent(input, window.channel_axis + 1, 4);
    size_t length = input->size / images->channels;
    images->y = (tl_window_geometry){1, 1, 1, 1, 1};
    images->x = (tl_window_geometry){length, length / group, group, group, 1};
  } else if (window.channel_axis == 1) {
    images->count *= images->channels;
    images->channels = 1;
  }
  images->in = tl_elements_as(call, input, pool.type);
  images->out = tl_staging(call, call->out[0], pool.type);
  void *scratch = tl_worker_scratch(env, env->threads, tl_pool_scratch_bytes(&pool));
  TL_TRY_ALLOC(images->in && images->out && scratch);
  if (input->dtype == TL_UINT64) flip_top_bits((void *)images->in, input->size);
  tl_pool_images(env->threads, &pool, scratch);
  if (input->dtype == TL_UINT64) flip_top_bits(images->out, call->out[0]->size);
  tl_unstage(call->out[0], images->out, pool.type);
  return TL_OK;
}

const tl_op_def tl_pooling_ops[] = {
    {
        .name = "MaxPool",
        .inputs = {"input", {TL_T}},
        .outputs = {"output", {TL_T}},
        .attrs = TL_ATTRS(TL_WINDOW_ATTRS("SAME|VALID|EXPLICIT"), {"ksize", TL_ATTR_INTS},
                          {"explicit_paddings", TL_ATTR_INTS, .optional = true}),
        .types = {{"T", TL_REALS, TL_FLOAT32}},
        .variant = MAXIMUM,
        .shape = pool_shape,
        .time = tl_time_windowed,
        .eval = pool_eval,
    },
    {
        .name = "AvgPool",
        .inputs = {"value", {TL_T}},
        .outputs = {"output", {TL_T}},
        .attrs = TL_ATTRS(TL_WINDOW_ATTRS("SAME|VALID"), {"ksize", TL_ATTR_INTS}),
        .types = {{"T", TL_FLOATS}},
        .variant = MEAN,
        .shape = pool_shape,
        .time = tl_time_windowed,
        .eval = pool_eval,
    },
    {0},
};
