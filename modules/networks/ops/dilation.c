/* Dilation2D: a convolution with sums for products and maxima for sums. Padding takes no part. */
#include "networks/kernels/dilation.h"

#include <float.h>

#include "products/staging.h"
#include "windows/window.h"

/* Pixels with fewer channels than this are joined this many at a time, to fill the vectors. */
enum { JOINED = 16 };

static tl_code dilation_shape(tl_call *call) {
  tl_window window;
  TL_TRY(tl_require_size(call, call->in[1], 0, 1));
  TL_TRY(tl_require_size(call, call->in[1], 1, 1));
  TL_TRY(tl_read_window(call, call->in[0], call->in[1], &window));
  return tl_unify_windowed(call, &window, call->in[0], call->out[0]);
}

static tl_code dilation_eval(tl_call *call) {
  const tl_tensor *filter = call->in[1];
  tl_dtype dtype = filter->dtype;
  tl_window window;
  TL_TRY(tl_read_window(call, call->in[0], filter, &window));
  tl_dilation job = {
      .type = dtype == TL_FLOAT32 || tl_width(dtype) < 4 ? TL_FLOAT32 : TL_FLOAT64,
      .images = tl_images_of(&window, call->in[0]),
  };
  /* As in TensorFlow, the lowest finite value. */
  job.least = dtype == TL_FLOAT16 ? -65504 : job.type == TL_FLOAT32 ? -FLT_MAX : -DBL_MAX;
  size_t channels = job.images.channels;
  job.joined = job.images.x.stride == 1 && channels < JOINED ? JOINED : 1;
  job.filter = tl_gathered(call->env, tl_elements_as(call, filter, job.type), tl_width(job.type), 3,
                           (size_t[]){filter->size / channels, job.joined, channels},
                           (size_t[]){channels, 0, 1});
  job.images.in = tl_elements_as(call, call->in[0], job.type);
  job.images.out = tl_staging(call, call->out[0], job.type);
  TL_TRY_ALLOC(job.filter && job.images.in && job.images.out);
  tl_dilate(call->env->threads, &job);
  tl_unstage(call->out[0], job.images.out, job.type);
  return TL_OK;
}

const tl_op_def tl_dilation_ops[] = {
    {
        .name = "Dilation2D",
        .inputs = {"input|filter", {TL_T, TL_T}},
        .outputs = {"output", {TL_T}},
        .attrs =
            TL_ATTRS({"strides", TL_ATTR_INTS},
                     {"padding", TL_ATTR_STRING, .choices = "SAME|VALID"}, {"rates", TL_ATTR_INTS}),
        .types = {{"T", TL_REALS & ~(TL_SET(TL_INT64) | TL_SET(TL_UINT64))}},
        .shape_signature = "[?,?,?,c] [?,?,c] -> [?,?,?,c]",
        .shape = dilation_shape,
        .time = tl_time_windowed,
        .eval = dilation_eval,
    },
    {0},
};
