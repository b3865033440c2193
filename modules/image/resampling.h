/* What resizing and cropping share, on images of [batch, height, width, channels]. Positions are
 * worked out in float32, step for step as TensorFlow does, since a rounding can choose another
 * pixel. */
#pragma once

#include "base/parallel.h"
#include "image/kernels/resample.h"
#include "ops/eval.h"

enum { TL_IMAGE_BILINEAR, TL_IMAGE_NEAREST, TL_IMAGE_BICUBIC };

/* The last input is the output's height and width. */
tl_code tl_resampled_shape(tl_call *call);

/* What the tasks of one call share. */
typedef struct tl_image_job {
  const tl_call *call;
  int method;
  char *work;
  size_t worker_bytes;
  const tl_resampling *grid; /* of a resize, whose images all have the same taps */
} tl_image_job;

/* Takes working space for each worker. */
tl_code tl_start_image_job(const tl_call *call, int method, tl_image_job *job);
/* Shares `count` equal parts of the output among the workers. */
void tl_run_image_job(tl_image_job *job, size_t count, size_t grain, tl_task *task);

/* In a worker's space, with taps that are yet to be set. */
tl_resampling tl_start_resampling(const tl_image_job *job, int worker);
/* Points a tap at a position along an axis of `size` pixels, `unit` apart, clamping it. */
void tl_set_tap(const tl_taps *taps, size_t index, double position, size_t size, size_t unit);
void tl_resample_rows(const tl_image_job *job, const tl_resampling *resampling, size_t begin,
                      size_t end);

void *tl_image_at(const tl_tensor *images, size_t index);
