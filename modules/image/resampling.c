#include "image/resampling.h"

#include <string.h>

#include "ops/rules.h"

/* An output element takes about 0.2 ns. */
enum { ELEMENT_COST = 2 };

tl_code tl_resampled_shape(tl_call *call) {
  for (int axis = 1; axis <= 2; axis++) {
    TL_TRY(tl_require_size(call, call->in[0], axis, 1));
    TL_TRY(tl_set_dim(call, call->out[0], axis,
                      tl_item(call->in[call->num_inputs - 1], (size_t)axis - 1)));
    TL_TRY(tl_require_size(call, call->out[0], axis, 1));
  }
  return TL_OK;
}

static uint64_t taps_bytes(tl_dim count) { return 3 * sizeof(uint32_t) * ((uint64_t)count + 4); }

tl_code tl_start_image_job(const tl_call *call, int method, tl_image_job *job) {
  const tl_dim *dims = call->out[0]->dims;
  uint64_t floats = tl_resampling_work(tl_extent(call->in[0], 2, 4), tl_extent(call->out[0], 2, 4));
  uint64_t bytes = floats * sizeof(float) + taps_bytes(dims[1]) + taps_bytes(dims[2]);
  bytes += -bytes % TL_CACHE_LINE;
  *job = (tl_image_job){call, method, .worker_bytes = (size_t)bytes};
  job->work = tl_worker_scratch(call->env, call->env->threads, bytes);
  TL_TRY_ALLOC(job->work);
  return TL_OK;
}

void tl_run_image_job(tl_image_job *job, size_t count, size_t grain, tl_task *task) {
  const tl_call *call = job->call;
  tl_parallel_for(call->env->threads, count, grain, call->out[0]->size / count * ELEMENT_COST, task,
                  job);
}

/* Takes zeroed taps from the end of the working space. */
static tl_taps take_taps(char **end, tl_dim count) {
  size_t bytes = (size_t)taps_bytes(count);
  size_t length = (size_t)count + 4;
  uint32_t *low = memset(*end -= bytes, 0, bytes);
  return (tl_taps){low, low + length, (float *)(low + 2 * length), (size_t)count};
}

tl_resampling tl_start_resampling(const tl_image_job *job, int worker) {
  const tl_tensor *images = job->call->in[0];
  const tl_tensor *output = job->call->out[0];
  char *work = job->work + (size_t)worker * job->worker_bytes;
  char *end = work + job->worker_bytes;
  tl_resampling resampling = {
      .dtype = images->dtype,
      .row_length = tl_extent(images, 2, 4),
      .channels = (size_t)images->dims[3],
      .out_row_bytes = tl_extent(output, 2, 4) * tl_width(output->dtype),
      .work = (float *)work,
  };
  resampling.rows = take_taps(&end, output->dims[1]);
  resampling.columns = take_taps(&end, output->dims[2]);
  return resampling;
}

void *tl_image_at(const tl_tensor *images, size_t index) {
  return (char *)images->data + index * tl_extent(images, 1, 4) * tl_width(images->dtype);
}

void tl_resample_rows(const tl_image_job *job, const tl_resampling *resampling, size_t begin,
                      size_t end) {
  if (job->method == TL_IMAGE_NEAREST) {
    tl_resample_nearest(resampling, job->call->out[0]->dtype, begin, end);
  } else {
    tl_resample_bilinear(resampling, begin, end);
  }
}

void tl_set_tap(const tl_taps *taps, size_t index, double position, size_t size, size_t unit) {
  position = position > 0 ? TL_MIN(position, (double)(size - 1)) : 0;
  size_t low = (size_t)position;
  float weight = (float)(position - (double)low);
  taps->low[index] = (uint32_t)(low * unit);
  taps->high[index] = (uint32_t)((low + (weight != 0)) * unit);
  taps->weight[index] = weight;
}
