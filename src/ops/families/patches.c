/* ExtractImagePatches: every window of the images, laid out along the channels. It is also how a
 * signal is cut into frames. */
#include <string.h>

#include "kernels/strided.h"
#include "ops/window.h"

/* The sizes stand where a convolution has its data format. */
enum { KSIZES = TL_FORMAT_ATTR };

/* Reads the window of a convolution whose filter has the size of a patch or, given `timing`, says
 * how that would stream. */
static tl_code ask_convolution(const tl_call *call, tl_window *window, tl_timing *timing) {
  const tl_attr *sizes = &call->attrs[KSIZES];
  bool valid = sizes->count == 4;
  for (int axis = 0; valid && axis < 4; axis++) {
    valid = sizes->integers[axis] > 0 && sizes->integers[axis] <= (axis % 3 ? INT32_MAX : 1);
  }
  if (!valid) {
    return tl_reject(call, "ksizes %v must be [1, height, width, 1]", sizes->count,
                     sizes->integers);
  }
  tl_attr attrs[TL_WINDOW_ATTR_COUNT] = {0};
  memcpy(attrs, call->attrs, TL_EXPLICIT_PADDINGS_ATTR * sizeof *attrs);
  attrs[TL_FORMAT_ATTR].integer = 0;
  tl_fact filter;
  memcpy(filter.dims, sizes->integers + 1, 2 * sizeof(tl_dim));
  tl_call convolution = *call;
  convolution.attrs = attrs;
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
  TL_TRY(tl_set_rank(call, call->in[0], 4));
  TL_TRY(tl_set_rank(call, call->out[0], 4));
  TL_TRY(ask_convolution(call, &window, NULL));
  TL_TRY(tl_unify_windowed(call, &window, call->in[0], call->out[0]));
  tl_dim pixels = tl_dim_mul(window.axes[0].size, window.axes[1].size);
  return tl_set_dim(call, call->out[0], 3, tl_dim_mul(pixels, call->in[0]->dims[3]));
}

/* A copy of the images in scratch, inside their padding of zeros. `dims` becomes its shape. */
static void *pad_images(tl_call *call, const tl_window *window, tl_dim *dims) {
  const tl_tensor *images = call->in[0];
  size_t width = tl_width(images->dtype);
  for (int i = 0; i < 2; i++) dims[1 + i] += window->axes[i].before + window->axes[i].after;
  tl_dim bytes = tl_dim_mul(tl_dim_product(4, dims), (tl_dim)width);
  char *padded = tl_scratch(call->env, (uint64_t)bytes);
  if (!padded) return NULL;
  memset(padded, 0, (size_t)bytes);
  tl_dim row = dims[2] * dims[3];
  tl_copy_axis axes[] = {
      {(size_t)dims[0], (ptrdiff_t)tl_extent(images, 1, 4), (ptrdiff_t)(dims[1] * row)},
      {(size_t)images->dims[1], (ptrdiff_t)tl_extent(images, 2, 4), (ptrdiff_t)row},
      {tl_extent(images, 2, 4), 1, 1},
  };
  size_t corner = (size_t)(window->axes[0].before * row + window->axes[1].before * dims[3]);
  tl_copy_strided(call->env->threads, padded + corner * width, images->data, width, 3, axes);
  return padded;
}

static tl_code patches_eval(tl_call *call) {
  tl_window window = {0};
  TL_TRY(ask_convolution(call, &window, NULL));
  const void *source = call->in[0]->data;
  tl_dim dims[4];
  memcpy(dims, call->in[0]->dims, sizeof dims);
  if (window.axes[0].before | window.axes[0].after | window.axes[1].before | window.axes[1].after) {
    source = pad_images(call, &window, dims);
    TL_TRY_ALLOC(source);
  }
  /* The batch, a patch's row and column, a pixel's row and column within it, and the channel. */
  tl_copy_axis axes[6];
  tl_dim step = dims[3];
  axes[5] = (tl_copy_axis){(size_t)step, 1};
  for (int i = 1; i >= 0; i--) {
    const tl_window_axis *w = &window.axes[i];
    axes[1 + i] = (tl_copy_axis){(size_t)w->out, w->out > 1 ? (ptrdiff_t)(w->stride * step) : 0};
    axes[3 + i] =
        (tl_copy_axis){(size_t)w->size, w->size > 1 ? (ptrdiff_t)(w->dilation * step) : 0};
    step *= dims[1 + i];
  }
  axes[0] = (tl_copy_axis){(size_t)dims[0], (ptrdiff_t)step};
  for (size_t i = 6, extent = 1; i--; extent *= axes[i].count) axes[i].out = (ptrdiff_t)extent;
  tl_copy_strided(call->env->threads, call->out[0]->data, source, tl_width(call->types[0]), 6,
                  axes);
  return TL_OK;
}

const tl_op_def tl_patches_ops[] = {
    {
        .name = "ExtractImagePatches",
        .inputs = {TL_IN("images", TL_T)},
        .outputs = {"patches", {TL_T}},
        .attrs = TL_ATTRS({"strides", TL_ATTR_INTS},
                          {"padding", TL_ATTR_STRING, .choices = "SAME|VALID"},
                          {"ksizes", TL_ATTR_INTS}, {"rates", TL_ATTR_INTS}),
        .types = {{"T", TL_PLAIN}},
        .shape = patches_shape,
        .time = patches_time,
        .eval = patches_eval,
    },
    {0},
};
