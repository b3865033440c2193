/* ExtractImagePatches: every window of the images, laid out along the channels. It is also how a
 * signal is cut into frames. */
#include <string.h>

#include "ops/moving.h"
#include "windows/window.h"

enum { KSIZES = 3 };

/* Reads the window of a convolution whose filter has the size of a patch or, given `timing`, says
 * how that would stream. */
static tl_code ask_convolution(const tl_call *call, tl_window *window, tl_timing *timing) {
  const tl_attr *sizes = &call->attrs[KSIZES];
  bool valid = sizes->count == 4;
  for (int axis = 0; valid && axis < 4; axis++) {
    valid = sizes->integers[axis] > 0 && sizes->integers[axis] <= (axis % 3 ? INT32_MAX : 1);
  }
  if (!valid) {
    return tl_reject(call, "ksizes %s must be [1, height, width, 1]",
                     tl_list_phrase(sizes->count, sizes->integers).text);
  }
  tl_fact filter;
  memcpy(filter.dims, sizes->integers + 1, 2 * sizeof(tl_dim));
  tl_call convolution = *call;
  convolution.in = (tl_fact *[]){call->in[0], &filter};
  convolution.num_inputs = 2;
  return timing ? tl_time_windowed(&convolution, timing)
                : tl_read_window(&convolution, call->in[0], &filter, window);
}

static tl_code patches_time(tl_call *call, tl_timing *timing) {
  return ask_convolution(call, NULL, timing);
}

static tl_code patches_shape(tl_call *call) {
  tl_window window = {0};
  TL_TRY(ask_convolution(call, &window, NULL));
  TL_TRY(tl_unify_windowed(call, &window, call->in[0], call->out[0]));
  tl_dim pixels = tl_dim_mul(window.axes[0].size, window.axes[1].size);
  return tl_set_dim(call, call->out[0], 3, tl_dim_mul(pixels, call->in[0]->dims[3]));
}

/* Makes `images` a copy of them in scratch, inside their padding of zeros, if they have any. */
static tl_code pad_images(tl_call *call, const tl_window *window, tl_tensor *images) {
  for (int i = 0; i < 2; i++) images->dims[1 + i] += window->axes[i].before + window->axes[i].after;
  TL_TRY(tl_count_elements(call->env, 4, images->dims, &images->size));
  if (images->size == call->in[0]->size) return TL_OK;
  size_t width = tl_width(images->dtype);
  char *corner = images->data = tl_zeroed_room(call, images->size, width);
  TL_TRY_ALLOC(corner);
  tl_copy_axis axes[4];
  tl_dense_axes(images, call->in[0], axes);
  for (int i = 0; i < 2; i++)
    corner += (size_t)window->axes[i].before * (size_t)axes[1 + i].out * width;
  tl_copy_strided(call->env->threads, corner, call->in[0]->data, width, 4, axes);
  return TL_OK;
}

static tl_code patches_eval(tl_call *call) {
  tl_window window = {0};
  TL_TRY(ask_convolution(call, &window, NULL));
  tl_tensor images = *call->in[0];
  TL_TRY(pad_images(call, &window, &images));
  /* The batch, a patch's row and column, a pixel's row and column within it, and the channel. */
  tl_copy_axis axes[6];
  tl_dense_axes(&images, &images, axes);
  axes[5] = axes[3];
  for (int i = 0; i < 2; i++) {
    const tl_window_axis *along = &window.axes[i];
    axes[3 + i] = axes[1 + i];
    tl_narrow_axis(&axes[1 + i], 0, along->stride, along->out);
    tl_narrow_axis(&axes[3 + i], 0, along->dilation, along->size);
  }
  tl_move_in_order(call, &images, 0, 6, axes);
  return TL_OK;
}

const tl_op_def tl_patches_ops[] = {
    {
        .name = "ExtractImagePatches",
        .inputs = {"images", {TL_T}},
        .outputs = {"patches", {TL_T}},
        .attrs = TL_ATTRS({"strides", TL_ATTR_INTS},
                          {"padding", TL_ATTR_STRING, .choices = "SAME|VALID"},
                          {"rates", TL_ATTR_INTS}, {"ksizes", TL_ATTR_INTS}),
        .types = {{"T", TL_PLAIN}},
        .shape_signature = "[?,?,?,?] -> [?,?,?,?]",
        .shape = patches_shape,
        .time = patches_time,
        .eval = patches_eval,
    },
    {0},
};
