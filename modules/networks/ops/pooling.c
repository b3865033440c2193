/* Maxima and means over windows of images and of volumes. */
#include "networks/kernels/pool.h"
#include "ops/eval.h"
#include "ops/timing.h"
#include "windows/window.h"

enum { MAXIMUM, MEAN };
enum { INCLUDE_BATCH_IN_INDEX = 3 };
/* Folding each window anew is faster until an input lies in this many, as measured. */
enum {
  MOST_OVERLAP = 12,
  MOST_SERIES_OVERLAP = 24, /* of one channel, whose neighbouring windows share a vector */
  MOST_WIDE_OVERLAP = 6,    /* of 64 bits */
  MOST_NARROW_OVERLAP = 3,  /* of strided pixels that do not fill a vector */
};

static const tl_window_geometry FLAT = {1, 1, 1, 1, 1};

static tl_dim channels_pooled(const tl_call *call, const tl_window *window) {
  return call->num_outputs > 1 ? 1 : call->attrs[TL_DILATIONS_ATTR].integers[window->channel_axis];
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
  TL_TRY(tl_read_window(call, call->in[0], NULL, &window));
  for (const tl_window_axis *w = window.axes; w < window.axes + window.count; w++) {
    if (window.padding == TL_EXPLICIT && TL_MAX(w->before, w->after) >= w->size) {
      return tl_reject(call, "the padding of axis %d must be less than the window, %s", w->axis,
                       tl_dim_phrase(w->size).text);
    }
  }
  TL_TRY(pool_channels(call, &window));
  TL_TRY(tl_unify_windowed(call, &window, call->in[0], call->out[0]));
  return call->num_outputs > 1 ? tl_unify_shape(call, call->out[0], call->out[1]) : TL_OK;
}

/* An index counts from the start of its image, which a stream has let go of. */
static tl_code indexed_time(tl_call *call, tl_timing *timing) {
  if (call->attrs[INCLUDE_BATCH_IN_INDEX].integer) return tl_time_not_local(call, timing);
  return tl_time_in_batch(call, timing);
}

/* The narrowest of the kernel's dtypes that keeps all values apart. */
static tl_dtype pooling_dtype(tl_dtype dtype) {
  if (dtype == TL_FLOAT32) return dtype;
  if (dtype == TL_INT64 || dtype == TL_UINT64) return TL_INT64;
  return tl_width(dtype) < 4 ? TL_FLOAT32 : TL_FLOAT64;
}

/* Maps the order of uint64 onto that of int64, and back. */
static void flip_top_bits(void *values, size_t count) {
  for (uint64_t *value = values; count--; value++) *value ^= (uint64_t)1 << 63;
}

static tl_code run_pool(tl_env *env, const tl_pool *pool) {
  void *scratch = tl_worker_scratch(env, env->threads, tl_pool_scratch_bytes(pool));
  TL_TRY_ALLOC(scratch);
  tl_pool_images(env->threads, pool, scratch);
  return TL_OK;
}

/* No length has a say, so that a stream sums as a whole run does. */
static bool is_long(const tl_window_axis *w, const tl_pool *pool) {
  size_t channels = pool->images.channels;
  tl_dim most = channels == 1 ? MOST_SERIES_OVERLAP : MOST_OVERLAP;
  if (pool->type != TL_FLOAT32) most = MOST_WIDE_OVERLAP;
  if (w->stride > 1 && channels < 4) most = MOST_NARROW_OVERLAP;
  return w->size > most * w->stride;
}

static bool changes_nothing(const tl_window_axis *w) { return w->size == 1 && w->in == w->out; }

/* Pools from the last axis to the first: two axes in one pass, if they are the last and their
 * windows are short, and otherwise one at a time. */
static tl_code pool_axes(tl_call *call, const tl_window *window, const tl_pool *whole) {
  const tl_window_axis *axes = window->axes;
  size_t inner = whole->images.channels;
  size_t outer = call->in[0]->size / inner;
  const void *in = whole->images.in;
  int lowest = 0;
  while (lowest < window->count - 1 && changes_nothing(&axes[lowest])) lowest++;
  for (int i = window->count - 1; i >= lowest; i--) {
    const tl_window_axis *w = &axes[i];
    tl_pool pass = *whole;
    bool both = i == window->count - 1 && !is_long(w, whole) && !is_long(w - 1, whole);
    if (both) {
      i--;
    } else if (i == window->count - 1 && !is_long(w, whole)) {
      pass.images = (tl_images){.channels = inner, .y = FLAT, .x = tl_geometry_of(w)};
    } else {
      pass.images = (tl_images){.channels = inner, .y = tl_geometry_of(w), .x = FLAT};
    }
    tl_images *images = &pass.images;
    images->count = outer /= images->y.in * images->x.in;
    if (!both && i > lowest && changes_nothing(w)) {
      inner *= (size_t)w->in;
      continue;
    }
    tl_dim made =
        tl_dim_mul((tl_dim)inner, tl_dim_mul((tl_dim)images->y.out, (tl_dim)images->x.out));
    images->in = in;
    images->out = i <= lowest ? whole->images.out
                              : tl_scratch(call->env, (uint64_t)made * outer * tl_width(pass.type));
    TL_TRY_ALLOC(images->out);
    if (is_long(w, whole)) {
      const tl_time_window *streamed = tl_time_window_at(call, w->axis);
      tl_pool_long_windows(call->env->threads, &pass, streamed ? streamed->start : 0);
    } else {
      TL_TRY(run_pool(call->env, &pass));
    }
    in = images->out;
    inner = (size_t)made;
  }
  return TL_OK;
}

static tl_code pool_with_indices(tl_call *call, const tl_window *window, const tl_pool *pool) {
  bool counts_images = call->attrs[INCLUDE_BATCH_IN_INDEX].integer;
  uint32_t *indices = tl_staging(call, call->out[1], TL_UINT32);
  TL_TRY_ALLOC(indices);
  if (is_long(&window->axes[0], pool) || is_long(&window->axes[1], pool)) {
    void *scratch = tl_scratch(call->env, tl_long_indices_scratch_bytes(pool));
    TL_TRY_ALLOC(scratch);
    tl_pool_long_with_indices(pool, indices, counts_images, scratch);
  } else {
    tl_pool_with_indices(call->env->threads, pool, indices, counts_images);
  }
  tl_unstage(call->out[1], indices, TL_UINT32);
  return TL_OK;
}

static tl_code pool_staged(tl_call *call, const tl_window *window, tl_pool *pool) {
  const tl_tensor *input = call->in[0];
  tl_images *images = &pool->images;
  if (call->num_outputs > 1) return pool_with_indices(call, window, pool);
  size_t group = (size_t)channels_pooled(call, window);
  if (group == 1) {
    if (window->channel_axis == 1) images->channels = 1;
    return pool_axes(call, window, pool);
  }
  images->count = 1;
  images->channels = tl_extent(input, window->channel_axis + 1, 4);
  size_t length = input->size / images->channels;
  images->y = FLAT;
  images->x = (tl_window_geometry){length, length / group, group, group, 1};
  return run_pool(call->env, pool);
}

/* Whether it can work on 8-bit integers as they are. */
static bool keeps_bytes(const tl_call *call, const tl_window *window, tl_pool pool) {
  pool.type = call->in[0]->dtype;
  if (window->channel_axis == 1) pool.images.channels = 1;
  bool keeps = tl_width(pool.type) == 1 && call->num_outputs == 1;
  for (int i = 0; i < window->count; i++) keeps &= !is_long(&window->axes[i], &pool);
  return keeps;
}

static tl_code pool_eval(tl_call *call) {
  const tl_tensor *input = call->in[0];
  if (!input->size)
    return tl_reject(call, "the windows over %s hold only padding", tl_shape_phrase(input).text);
  tl_window window;
  TL_TRY(tl_read_window(call, input, NULL, &window));
  tl_pool pool = {pooling_dtype(input->dtype), call->def->variant == MEAN,
                  tl_images_of(&window, input)};
  if (keeps_bytes(call, &window, pool)) pool.type = input->dtype;
  tl_images *images = &pool.images;
  images->in = tl_elements_as(call, input, pool.type);
  images->out = tl_staging(call, call->out[0], pool.type);
  TL_TRY_ALLOC(images->in && images->out);
  if (input->dtype == TL_UINT64) flip_top_bits((void *)images->in, input->size);
  TL_TRY(pool_staged(call, &window, &pool));
  if (input->dtype == TL_UINT64) flip_top_bits(images->out, call->out[0]->size);
  tl_unstage(call->out[0], images->out, pool.type);
  return TL_OK;
}

#define IMAGES .shape_signature = "[?,?,?,?] -> [?,?,?,?]", .shape = pool_shape, .eval = pool_eval
#define VOLUMES(op_name, how, dtypes)                                                              \
  {.name = (op_name),                                                                              \
   .inputs = {"input", {TL_T}},                                                                    \
   .outputs = {"output", {TL_T}},                                                                  \
   .attrs = TL_ATTRS(TL_VOLUME_ATTRS, {"ksize", TL_ATTR_INTS}),                                    \
   .types = {{"T", (dtypes)}},                                                                     \
   .variant = (how),                                                                               \
   .shape_signature = "[?,?,?,?,?] -> [?,?,?,?,?]",                                                \
   .shape = pool_shape,                                                                            \
   .time = tl_time_windowed,                                                                       \
   .eval = pool_eval}

const tl_op_def tl_pooling_ops[] = {
    {
        .name = "MaxPool",
        .inputs = {"input", {TL_T}},
        .outputs = {"output", {TL_T}},
        .attrs = TL_ATTRS(TL_WINDOW_ATTRS("SAME|VALID|EXPLICIT"), {"ksize", TL_ATTR_INTS},
                          {"explicit_paddings", TL_ATTR_INTS, .optional = true}),
        .types = {{"T", TL_REALS, TL_FLOAT32}},
        .variant = MAXIMUM,
        .time = tl_time_windowed,
        IMAGES,
    },
    {
        .name = "AvgPool",
        .inputs = {"value", {TL_T}},
        .outputs = {"output", {TL_T}},
        .attrs = TL_ATTRS(TL_WINDOW_ATTRS("SAME|VALID"), {"ksize", TL_ATTR_INTS}),
        .types = {{"T", TL_FLOATS}},
        .variant = MEAN,
        .time = tl_time_windowed,
        IMAGES,
    },
    {
        .name = "MaxPoolWithArgmax",
        .inputs = {"input", {TL_T}},
        .outputs = {"output|argmax", {TL_T, TL_U}},
        .attrs = TL_ATTRS(
            {"strides", TL_ATTR_INTS}, {"padding", TL_ATTR_STRING, .choices = "SAME|VALID"},
            {"ksize", TL_ATTR_INTS}, {"include_batch_in_index", TL_ATTR_BOOL, .optional = true}),
        .types = {{"T", TL_REALS}, {"Targmax", TL_INDICES, TL_INT64}},
        .variant = MAXIMUM,
        .time = indexed_time,
        IMAGES,
    },
    VOLUMES("MaxPool3D", MAXIMUM, TL_REALS),
    VOLUMES("AvgPool3D", MEAN, TL_FLOATS),
    {0},
};
