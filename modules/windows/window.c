#include "windows/window.h"
#include "ops/timing.h"

/* A positive number for each axis. The batch's is 1, and the channels' too unless `deep`. */
static tl_code read_per_axis(const tl_call *call, int index, const tl_window *window, bool deep,
                             const int64_t **values) {
  static const int64_t ones[] = {1, 1, 1, 1, 1};
  const tl_attr *attr = &call->attrs[index];
  const tl_attr_def *def = &call->def->attrs[index];
  *values = ones;
  if (!attr->count && def->optional) return TL_OK;
  *values = attr->integers;
  int rank = window->count + 2;
  bool valid = attr->count == rank;
  for (int axis = 0; valid && axis < rank; axis++) {
    bool fixed = !axis || (axis == window->channel_axis && !deep);
    valid = attr->integers[axis] > 0 && attr->integers[axis] <= (fixed ? 1 : INT32_MAX);
  }
  if (valid) return TL_OK;
  return tl_reject(call, "%s %s must be %d positive int32s, with 1 for batch and channels",
                   def->name, tl_list_phrase(attr->count, attr->integers).text, rank);
}

/* Eight numbers if the padding is explicit, and otherwise none. */
static tl_code check_explicit_paddings(const tl_call *call, const tl_window *window) {
  const tl_attr *attr = &call->attrs[TL_EXPLICIT_PADDINGS_ATTR];
  bool valid = attr->count == (window->padding == TL_EXPLICIT ? 8 : 0);
  for (int i = 0; valid && i < attr->count; i++) {
    bool fixed = i < 2 || i / 2 == window->channel_axis;
    valid = attr->integers[i] >= 0 && attr->integers[i] <= (fixed ? 0 : INT32_MAX);
  }
  if (valid) return TL_OK;
  return tl_reject(call,
                   "explicit_paddings %s must be 8 sizes, with 0 for batch and channels, and only "
                   "with EXPLICIT padding",
                   tl_list_phrase(attr->count, attr->integers).text);
}

/* Sets the padding and the output's length. */
static tl_code pad_axis(const tl_call *call, tl_padding padding, tl_window_axis *w) {
  const tl_time_window *time_window = tl_time_window_at(call, w->axis);
  if (time_window) {
    w->before = time_window->before;
    w->after = time_window->after;
  } else if (padding == TL_SAME) {
    w->out = tl_dim_div_up(w->in, w->stride);
    tl_dim reach = tl_dim_mul(tl_dim_sub(w->out, 1), w->stride);
    tl_dim spare = w->stride == 1 ? -1 : tl_dim_sub(reach, w->in);
    tl_dim total = tl_dim_max(tl_dim_add(w->span, spare), 0);
    w->before = tl_dim_div(total, 2);
    w->after = tl_dim_sub(total, w->before);
    return TL_OK;
  } else if (padding == TL_EXPLICIT) {
    const int64_t *pair = &call->attrs[TL_EXPLICIT_PADDINGS_ATTR].integers[2 * (size_t)w->axis];
    w->before = pair[0];
    w->after = pair[1];
  }
  tl_dim room = tl_dim_sub(tl_dim_add(w->in, w->before + w->after + w->stride), w->span);
  if (room <= -w->stride) {
    return tl_reject(call, "a window of %s does not fit axis %d, of length %s",
                     tl_dim_phrase(w->span).text, w->axis, tl_dim_phrase(w->in).text);
  }
  /* TensorFlow divides towards zero, so a window that is a little too long gives no output. */
  w->out = room < 0 ? 0 : tl_dim_div(room, w->stride);
  return TL_OK;
}

tl_code tl_read_window(const tl_call *call, const tl_fact *images, const tl_fact *filter,
                       tl_window *window) {
  bool has_format = call->def->attrs[TL_FORMAT_ATTR].choices;
  bool channels_first = has_format && call->attrs[TL_FORMAT_ATTR].integer;
  window->padding = (tl_padding)call->attrs[TL_PADDING_ATTR].integer;
  window->count = images->rank == 5 ? 3 : 2;
  window->channel_axis = channels_first ? 1 : window->count + 1;
  bool is_usual = has_format && window->count == 2; /* Conv2D, MaxPool and their like */
  const int64_t *strides;
  const int64_t *second;
  TL_TRY(read_per_axis(call, TL_STRIDES_ATTR, window, is_usual && !filter, &strides));
  TL_TRY(read_per_axis(call, TL_FORMAT_ATTR + has_format, window, is_usual && !filter, &second));
  if ((is_usual && filter) || window->padding == TL_EXPLICIT)
    TL_TRY(check_explicit_paddings(call, window));
  for (int i = 0; i < window->count; i++) {
    int axis = 1 + channels_first + i;
    tl_window_axis *w = &window->axes[i];
    *w = (tl_window_axis){.axis = axis,
                          .size = filter ? filter->dims[i] : second[axis],
                          .stride = strides[axis],
                          .dilation = filter ? second[axis] : 1,
                          .in = images->dims[axis]};
    w->span = tl_dim_add(tl_dim_mul(w->size, w->dilation), 1 - w->dilation);
    TL_TRY(pad_axis(call, window->padding, w));
  }
  return TL_OK;
}

tl_code tl_unify_windowed(const tl_call *call, const tl_window *window, tl_fact *images,
                          tl_fact *result) {
  for (const tl_window_axis *w = window->axes; w < window->axes + window->count; w++) {
    TL_TRY(tl_set_dim(call, result, w->axis, w->out));
    if (w->in != TL_UNKNOWN || w->stride != 1) continue;
    tl_dim lost = window->padding == TL_SAME ? 0 : tl_dim_sub(w->span, 1 + w->before + w->after);
    TL_TRY(tl_set_dim(call, images, w->axis, tl_dim_add(result->dims[w->axis], lost)));
  }
  return tl_unify_dim(call, images, 0, result, 0);
}

tl_code tl_time_windowed(tl_call *call, tl_timing *timing) {
  tl_window window;
  TL_TRY(tl_read_window(call, call->in[0], call->num_inputs > 1 ? call->in[1] : NULL, &window));
  bool local = !timing->input && timing->axis != window.channel_axis;
  /* The arguments of fused ops broadcast against the output. */
  for (int i = 2; i < call->num_inputs; i++) {
    int axis = timing->axis + call->in[i]->rank - 4;
    local &= axis < 0 || call->in[i]->dims[axis] == 1;
  }
  if (!local) return tl_time_not_local(call, timing);
  timing->out_axis = timing->axis;
  if (!timing->axis) return TL_OK;
  const tl_window_axis *w = &window.axes[timing->axis - window.axes[0].axis];
  if (!tl_is_constant(w->span)) return tl_time_not_local(call, timing);
  timing->span = w->span;
  timing->stride = w->stride;
  timing->covers = timing->centred = window.padding == TL_SAME;
  timing->must_fit = !timing->covers;
  timing->needs_input = call->num_inputs == 1; /* pooling */
  if (timing->covers) return TL_OK;
  timing->before = w->before;
  timing->after = w->after;
  return TL_OK;
}

tl_window_geometry tl_geometry_of(const tl_window_axis *w) {
  /* A step that is never taken is 1, so that a kernel need not mind how large it was. */
  return (tl_window_geometry){(size_t)w->in,
                              (size_t)w->out,
                              (size_t)w->size,
                              w->out > 1 ? (size_t)w->stride : 1,
                              w->size > 1 ? (size_t)w->dilation : 1,
                              w->before};
}

tl_images tl_images_of(const tl_window *window, const tl_tensor *images) {
  const tl_window_axis *last = &window->axes[window->count - 1];
  tl_window_geometry geometries[] = {tl_geometry_of(last - 1), tl_geometry_of(last)};
  bool on_side = tl_geometry_is_flat(&geometries[1]);
  return (tl_images){.count = (size_t)images->dims[0],
                     .channels = (size_t)images->dims[window->channel_axis],
                     .y = geometries[on_side],
                     .x = geometries[!on_side]};
}
