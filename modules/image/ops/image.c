/* Resizing and cropping images of [batch, height, width, channels]. Positions are worked out in
 * float32, step for step as TensorFlow does, since a rounding can choose another pixel. */
#include <string.h>

#include "base/parallel.h"
#include "image/kernels/bicubic.h"
#include "image/kernels/resample.h"
#include "kernels/cast.h"
#include "kernels/fill.h"
#include "ops/eval.h"
#include "ops/timing.h"

enum { BILINEAR, NEAREST, BICUBIC };
enum { ALIGN_CORNERS, HALF_PIXEL_CENTERS };
enum { METHOD, EXTRAPOLATION_VALUE };
/* An output element takes about 0.2 ns. A task starts by stretching two rows of the image. */
enum { ELEMENT_COST = 2, ROWS_A_TASK = 16 };
/* Of a frame, in a stream. */
enum { MOST_REPEATS = 1024 };

/* The last input is the output's height and width. */
static tl_code resampled_shape(tl_call *call) {
  for (int axis = 1; axis <= 2; axis++) {
    TL_TRY(tl_require_size(call, call->in[0], axis, 1));
    TL_TRY(tl_set_dim(call, call->out[0], axis,
                      tl_item(call->in[call->num_inputs - 1], (size_t)axis - 1)));
    TL_TRY(tl_require_size(call, call->out[0], axis, 1));
  }
  return TL_OK;
}

/* What the tasks of one call share. */
typedef struct image_job {
  const tl_call *call;
  int method;
  char *work;
  size_t worker_bytes;
  const tl_resampling *grid; /* of a resize, whose images all have the same taps */
} image_job;

static uint64_t taps_bytes(tl_dim count) { return 3 * sizeof(uint32_t) * ((uint64_t)count + 4); }

static tl_code start_job(const tl_call *call, int method, image_job *job) {
  const tl_dim *dims = call->out[0]->dims;
  uint64_t floats = tl_resampling_work(tl_extent(call->in[0], 2, 4), tl_extent(call->out[0], 2, 4));
  uint64_t bytes = floats * sizeof(float) + taps_bytes(dims[1]) + taps_bytes(dims[2]);
  bytes += -bytes % TL_CACHE_LINE;
  *job = (image_job){call, method, .worker_bytes = (size_t)bytes};
  job->work = tl_worker_scratch(call->env, call->env->threads, bytes);
  TL_TRY_ALLOC(job->work);
  return TL_OK;
}

static void run_job(image_job *job, size_t count, size_t grain, tl_task *task) {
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

static tl_resampling start_resampling(const image_job *job, int worker) {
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

static void *image_at(const tl_tensor *images, size_t index) {
  return (char *)images->data + index * tl_extent(images, 1, 4) * tl_width(images->dtype);
}

static void resample(const image_job *job, const tl_resampling *resampling, size_t begin,
                     size_t end) {
  if (job->method == NEAREST) {
    tl_resample_nearest(resampling, job->call->out[0]->dtype, begin, end);
  } else {
    tl_resample_bilinear(resampling, begin, end);
  }
}

/* Points a tap at a position along an axis of `size` pixels, `unit` apart, clamping it. */
static void set_tap(const tl_taps *taps, size_t index, double position, size_t size, size_t unit) {
  position = position > 0 ? TL_MIN(position, (double)(size - 1)) : 0;
  size_t low = (size_t)position;
  float weight = (float)(position - (double)low);
  taps->low[index] = (uint32_t)(low * unit);
  taps->high[index] = (uint32_t)((low + (weight != 0)) * unit);
  taps->weight[index] = weight;
}

/* ---- ResizeBilinear and ResizeNearestNeighbor ---- */

static tl_code resize_shape(tl_call *call) {
  if (call->attrs[ALIGN_CORNERS].integer && call->attrs[HALF_PIXEL_CENTERS].integer) {
    return tl_reject(call, "align_corners and half_pixel_centers exclude each other");
  }
  TL_TRY(tl_require_size(call, call->in[0], 3, 1));
  return resampled_shape(call);
}

/* Nearest pixels repeat each frame a whole number of times, unless the rounding of the scale makes
 * some fall short of the frame that they start. */
static tl_code resize_time(tl_call *call, tl_timing *timing) {
  timing->takes_length = true;
  timing->out_axis = timing->axis;
  if (!timing->axis || timing->axis == 3) return tl_time_in_batch(call, timing);
  tl_dim given = call->in[0]->dims[timing->axis];
  tl_dim made = call->out[0]->dims[timing->axis];
  for (int times = 2; times <= MOST_REPEATS; times++) {
    bool exact =
        call->attrs[HALF_PIXEL_CENTERS].integer || (double)(1 / (float)times) * times > 1 - 0x1p-25;
    if (exact && tl_dim_mul(given, times) == made) timing->up = times;
  }
  bool repeats = call->def->variant == NEAREST && !call->attrs[ALIGN_CORNERS].integer;
  bool local = made == given || (repeats && timing->up > 1);
  return local && !timing->input ? TL_OK : tl_time_not_local(call, timing);
}

/* How many pixels of the input lie between two of the output. */
static float resize_scale(const tl_call *call, int axis) {
  tl_dim count = call->out[0]->dims[axis];
  tl_dim inset = call->attrs[ALIGN_CORNERS].integer && count > 1;
  return (float)(call->in[0]->dims[axis] - inset) / (float)(count - inset);
}

static void set_resize_taps(const image_job *job, const tl_taps *taps, int axis, size_t unit) {
  size_t size = (size_t)job->call->in[0]->dims[axis];
  bool aligned = job->call->attrs[ALIGN_CORNERS].integer;
  float centre = job->call->attrs[HALF_PIXEL_CENTERS].integer ? 0.5F : 0;
  float scale = resize_scale(job->call, axis);
  /* The nearest pixel is the tap's lower one. */
  double rounding = job->method == NEAREST && aligned ? 0.5 : 0;
  float shift = job->method == NEAREST ? 0 : centre;
  for (size_t i = 0; i < taps->count; i++) {
    set_tap(taps, i, (((float)i + centre) * scale - shift) + rounding, size, unit);
  }
}

static void resize_rows(void *context, size_t begin, size_t end, int worker) {
  const image_job *job = context;
  tl_resampling resampling = *job->grid;
  resampling.work = (float *)(job->work + (size_t)worker * job->worker_bytes);
  size_t height = resampling.rows.count;
  for (size_t image = begin / height; image * height < end; image++) {
    size_t first = image * height;
    resampling.image = image_at(job->call->in[0], image);
    resampling.out = image_at(job->call->out[0], image);
    resample(job, &resampling, TL_MAX(begin, first) - first, TL_MIN(end - first, height));
  }
}

static tl_code resize_eval(tl_call *call) {
  const tl_tensor *images = call->in[0];
  const tl_tensor *output = call->out[0];
  if (images->dims[1] == output->dims[1] && images->dims[2] == output->dims[2]) {
    tl_cast(output->data, output->dtype, images->data, images->dtype, output->size);
    return TL_OK;
  }
  image_job job;
  TL_TRY(start_job(call, call->def->variant, &job));
  tl_resampling grid = start_resampling(&job, 0);
  set_resize_taps(&job, &grid.rows, 1, 1);
  set_resize_taps(&job, &grid.columns, 2, grid.channels);
  job.grid = &grid;
  run_job(&job, tl_extent(output, 0, 2), ROWS_A_TASK, resize_rows);
  return TL_OK;
}

/* ---- ResizeBicubic ---- */

/* TensorFlow looks weights up in a table, with this many entries a pixel. */
enum { CUBIC_STEPS = 1024 };

/* Keys's kernel, whose slope is `a` at a distance of 1. */
static float cubic_weight(double distance, double a) {
  if (distance <= 1) return (float)(((a + 2) * distance - (a + 3)) * distance * distance + 1);
  return (float)(((distance - 5) * distance + 8) * distance * a - 4 * a);
}

/* With half-pixel centres, taps outside the image are left out and the others scaled up. */
static tl_code make_cubic_axis(const tl_call *call, int axis, tl_cubic_axis *taps) {
  *taps = (tl_cubic_axis){(size_t)call->in[0]->dims[axis], (size_t)call->out[0]->dims[axis]};
  taps->centres = tl_zeroed_room(call, taps->out + 3, sizeof *taps->centres);
  taps->weights = tl_zeroed_room(call, taps->out + 3, TL_CUBIC_TAPS * sizeof *taps->weights);
  TL_TRY_ALLOC(taps->centres && taps->weights);
  bool centred = call->attrs[HALF_PIXEL_CENTERS].integer;
  float centre = centred ? 0.5F : 0;
  float scale = resize_scale(call, axis);
  for (size_t i = 0; i < taps->out; i++) {
    float position = ((float)i + centre) * scale - centre;
    double whole = TL_MIN((double)__builtin_floorf(position), (double)(taps->in - 1));
    double part = __builtin_rint(TL_MIN((float)(position - whole), 1) * CUBIC_STEPS) / CUBIC_STEPS;
    /* Before the first pixel, the window moves on by one, to a tap that weighs nothing. */
    double first = TL_MAX(whole, 0) - 1;
    float *weights = taps->weights + i * TL_CUBIC_TAPS;
    float sum = 0;
    for (int tap = 0; tap < TL_CUBIC_TAPS; tap++) {
      double distance = __builtin_fabs(first + tap - (whole + part));
      bool outside = centred && (first + tap < 0 || first + tap >= (double)taps->in);
      weights[tap] = outside || distance > 2 ? 0 : cubic_weight(distance, centred ? -0.5 : -0.75);
      sum += weights[tap];
    }
    for (int tap = 0; centred && sum != 0 && tap < TL_CUBIC_TAPS; tap++) weights[tap] /= sum;
    taps->centres[i] = (uint32_t)(first + 1);
  }
  return TL_OK;
}

static tl_code bicubic_eval(tl_call *call) {
  const tl_tensor *images = call->in[0];
  tl_bicubic job = {images->data, images->dtype, call->out[0]->data, (size_t)images->dims[0],
                    (size_t)images->dims[3]};
  TL_TRY(make_cubic_axis(call, 1, &job.y));
  TL_TRY(make_cubic_axis(call, 2, &job.x));
  job.scratch = tl_worker_scratch(call->env, call->env->threads, tl_bicubic_scratch_bytes(&job));
  TL_TRY_ALLOC(job.scratch);
  tl_resize_bicubic(call->env->threads, &job);
  return TL_OK;
}

/* ---- CropAndResize ---- */

/* Keeps the taps that fall inside the image, which are a run, and gives the first one's place. */
static size_t set_crop_taps(const image_job *job, tl_taps *taps, const float *box, int axis,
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
    set_tap(taps, taps->count++, position + (job->method == NEAREST ? 0.5 : 0), size, unit);
  }
  return first;
}

static void crop_boxes(void *context, size_t begin, size_t end, int worker) {
  const image_job *job = context;
  const tl_call *call = job->call;
  const tl_tensor *output = call->out[0];
  float outside = (float)call->attrs[EXTRAPOLATION_VALUE].real;
  tl_resampling resampling = start_resampling(job, worker);
  for (size_t i = begin; i < end; i++) {
    const float *box = (const float *)call->in[1]->data + 4 * i;
    size_t top = set_crop_taps(job, &resampling.rows, box, 1, 1);
    size_t left = set_crop_taps(job, &resampling.columns, box, 2, resampling.channels);
    float *crop = image_at(output, i);
    if (resampling.rows.count * resampling.columns.count < tl_extent(output, 1, 3)) {
      tl_fill(crop, tl_extent(output, 1, 4), sizeof outside, &outside);
    }
    resampling.image = image_at(call->in[0], (size_t)tl_item(call->in[2], i));
    resampling.out = (char *)(crop + left * resampling.channels) + top * resampling.out_row_bytes;
    resample(job, &resampling, 0, resampling.rows.count);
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
  image_job job;
  TL_TRY(start_job(call, (int)call->attrs[METHOD].integer, &job));
  run_job(&job, call->in[2]->size, 1, crop_boxes);
  return TL_OK;
}

#define RESIZE(op_name, method, out_type)                                                          \
  {.name = (op_name),                                                                              \
   .inputs = {"images|size", {TL_T, TL_INT32}},                                                    \
   .outputs = {"resized_images", {out_type}},                                                      \
   .attrs = resize_attrs,                                                                          \
   .types = {{"T", TL_REALS}},                                                                     \
   .variant = (method),                                                                            \
   .shape_signature = "[n,?,?,c] [2] -> [n,?,?,c]",                                                \
   .shape = resize_shape,                                                                          \
   .time = resize_time,                                                                            \
   .eval = (method) == BICUBIC ? bicubic_eval : resize_eval}

static const tl_attr_def resize_attrs[] = {
    {"align_corners", TL_ATTR_BOOL, .optional = true},
    {"half_pixel_centers", TL_ATTR_BOOL, .optional = true},
    {0},
};

const tl_op_def tl_image_ops[] = {
    RESIZE("ResizeBilinear", BILINEAR, TL_FLOAT32),
    RESIZE("ResizeNearestNeighbor", NEAREST, TL_T),
    RESIZE("ResizeBicubic", BICUBIC, TL_FLOAT32),
    {
        .name = "CropAndResize",
        .inputs = {"image|boxes|box_ind|crop_size", {TL_T, TL_FLOAT32, TL_INT32, TL_INT32}},
        .outputs = {"crops", {TL_FLOAT32}},
        .attrs =
            TL_ATTRS({"method", TL_ATTR_STRING, .optional = true, .choices = "bilinear|nearest"},
                     {"extrapolation_value", TL_ATTR_FLOAT, .optional = true}),
        .types = {{"T", TL_REALS}},
        .shape_signature = "[?,?,?,c] [n,4] [n] [2] -> [n,?,?,c]",
        .shape = resampled_shape,
        .eval = crop_eval,
    },
    {0},
};
