/* CropAndResize. */
#include "image/resampling.h"
#include "kernels/fill.h"
#include "ops/rules.h"

enum { METHOD, EXTRAPOLATION_VALUE };

/* Keeps the taps that fall inside the image, which are a run, and gives the first one's place. */
static size_t set_crop_taps(const tl_image_job *job, tl_taps *taps, const float *box, int axis,
                            size_t unit) {
  size_t size = (size_t)job->call->in[0]->dims[axis];
  size_t count = (size_t)job->call->out[0]->dims[axis];
  float from = box[axis - 1];
  float to = box[axis + 1];
  float last = (float)(size - 1);
  float step = count > 1 ? (to - from) * last / (float)(count - 1) : 0;
  float start = count > 1 ? from * last : 0.5F * (from + to) * last;
  size_t first = 0;
  taps->count = 0;
  for (size_t i = 0; i < count; i++) {
    float position = start + (float)i * step;
    if (!(position >= 0 && position <= last)) continue;
    if (!taps->count) first = i;
    tl_set_tap(taps, taps->count++, position + (job->method == TL_IMAGE_NEAREST ? 0.5 : 0), size,
               unit);
  }
  return first;
}

static void crop_boxes(void *context, size_t begin, size_t end, int worker) {
  const tl_image_job *job = context;
  const tl_call *call = job->call;
  const tl_tensor *output = call->out[0];
  float outside = (float)call->attrs[EXTRAPOLATION_VALUE].real;
  tl_resampling resampling = tl_start_resampling(job, worker);
  for (size_t i = begin; i < end; i++) {
    const float *box = (const float *)call->in[1]->data + 4 * i;
    size_t top = set_crop_taps(job, &resampling.rows, box, 1, 1);
    size_t left = set_crop_taps(job, &resampling.columns, box, 2, resampling.channels);
    float *crop = tl_image_at(output, i);
    if (resampling.rows.count * resampling.columns.count < tl_extent(output, 1, 3)) {
      tl_fill(crop, tl_extent(output, 1, 4), sizeof outside, &outside);
    }
    resampling.image = tl_image_at(call->in[0], (size_t)tl_item(call->in[2], i));
    resampling.out = (char *)(crop + left * resampling.channels) + top * resampling.out_row_bytes;
    tl_resample_rows(job, &resampling, 0, resampling.rows.count);
  }
}

static tl_code crop_eval(tl_call *call) {
  tl_dim batch = call->in[0]->dims[0];
  for (size_t i = 0; i < call->in[1]->size; i++) {
    size_t box = i / 4;
    tl_dim image = tl_item(call->in[2], box);
    if (image < 0 || image >= batch) {
      return tl_fail(call->env, TL_OUT_OF_RANGE, "box_ind %" PRId64 " is not in [0, %" PRId64 ")",
                     image, batch);
    }
    if (!__builtin_isfinite(((const float *)call->in[1]->data)[i])) {
      return tl_reject(call, "box %zu is not finite", box);
    }
  }
  tl_image_job job;
  TL_TRY(tl_start_image_job(call, (int)call->attrs[METHOD].integer, &job));
  tl_run_image_job(&job, call->in[2]->size, 1, crop_boxes);
  return TL_OK;
}

const tl_op_def tl_crop_ops[] = {
    {
        .name = "CropAndResize",
        .inputs = {"image|boxes|box_ind|crop_size", {TL_T, TL_FLOAT32, TL_INT32, TL_INT32}},
        .outputs = {"crops", {TL_FLOAT32}},
        .attrs =
            TL_ATTRS({"method", TL_ATTR_STRING, .optional = true, .choices = "bilinear|nearest"},
                     {"extrapolation_value", TL_ATTR_FLOAT, .optional = true}),
        .types = {{"T", TL_REALS}},
        .shape_signature = "[?,?,?,c] [n,4] [n] [2] -> [n,?,?,c]",
        .shape = tl_resampled_shape,
        .eval = crop_eval,
    },
    {0},
};
