/* ResizeBilinear, ResizeNearestNeighbor and ResizeBicubic. */
#include "image/kernels/bicubic.h"
#include "image/resampling.h"
#include "kernels/cast.h"
#include "ops/timing.h"

enum { ALIGN_CORNERS, HALF_PIXEL_CENTERS };
/* A task starts by resizing two rows of the image. */
enum { ROWS_A_TASK = 16 };
/* Of a frame, in a stream. */
enum { MOST_REPEATS = 1024 };

static tl_code resize_shape(tl_call *call) {
  if (call->attrs[ALIGN_CORNERS].integer && call->attrs[HALF_PIXEL_CENTERS].integer) {
    return tl_reject(call, "align_corners and half_pixel_centers exclude each other");
  }
  TL_TRY(tl_require_size(call, call->in[0], 3, 1));
  return tl_resampled_shape(call);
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
  bool repeats = call->def->variant == TL_IMAGE_NEAREST && !call->attrs[ALIGN_CORNERS].integer;
  bool local = made == given || (repeats && timing->up > 1);
  return local && !timing->input ? TL_OK : tl_time_not_local(call, timing);
}

/* How many pixels of the input lie between two of the output. */
static float resize_scale(const tl_call *call, int axis) {
  tl_dim count = call->out[0]->dims[axis];
  tl_dim inset = call->attrs[ALIGN_CORNERS].integer && count > 1;
  return (float)(call->in[0]->dims[axis] - inset) / (float)(count - inset);
}

static void set_resize_taps(const tl_image_job *job, const tl_taps *taps, int axis, size_t unit) {
  size_t size = (size_t)job->call->in[0]->dims[axis];
  bool aligned = job->call->attrs[ALIGN_CORNERS].integer;
  float centre = job->call->attrs[HALF_PIXEL_CENTERS].integer ? 0.5F : 0;
  float scale = resize_scale(job->call, axis);
  /* The nearest pixel is the tap's lower one. */
  double rounding = job->method == TL_IMAGE_NEAREST && aligned ? 0.5 : 0;
  float shift = job->method == TL_IMAGE_NEAREST ? 0 : centre;
  for (size_t i = 0; i < taps->count; i++) {
    tl_set_tap(taps, i, (((float)i + centre) * scale - shift) + rounding, size, unit);
  }
}

static void resize_rows(void *context, size_t begin, size_t end, int worker) {
  const tl_image_job *job = context;
  tl_resampling resampling = *job->grid;
  resampling.work = (float *)(job->work + (size_t)worker * job->worker_bytes);
  size_t height = resampling.rows.count;
  for (size_t image = begin / height; image * height < end; image++) {
    size_t first = image * height;
    resampling.image = tl_image_at(job->call->in[0], image);
    resampling.out = tl_image_at(job->call->out[0], image);
    tl_resample_rows(job, &resampling, TL_MAX(begin, first) - first, TL_MIN(end - first, height));
  }
}

static tl_code resize_eval(tl_call *call) {
  const tl_tensor *images = call->in[0];
  const tl_tensor *output = call->out[0];
  if (images->dims[1] == output->dims[1] && images->dims[2] == output->dims[2]) {
    tl_cast(output->data, output->dtype, images->data, images->dtype, output->size);
    return TL_OK;
  }
  tl_image_job job;
  TL_TRY(tl_start_image_job(call, call->def->variant, &job));
  tl_resampling grid = tl_start_resampling(&job, 0);
  set_resize_taps(&job, &grid.rows, 1, 1);
  set_resize_taps(&job, &grid.columns, 2, grid.channels);
  job.grid = &grid;
  tl_run_image_job(&job, tl_extent(output, 0, 2), ROWS_A_TASK, resize_rows);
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
   .eval = (method) == TL_IMAGE_BICUBIC ? bicubic_eval : resize_eval}

static const tl_attr_def resize_attrs[] = {
    {"align_corners", TL_ATTR_BOOL, .optional = true},
    {"half_pixel_centers", TL_ATTR_BOOL, .optional = true},
    {0},
};

const tl_op_def tl_resize_ops[] = {
    RESIZE("ResizeBilinear", TL_IMAGE_BILINEAR, TL_FLOAT32),
    RESIZE("ResizeNearestNeighbor", TL_IMAGE_NEAREST, TL_T),
    RESIZE("ResizeBicubic", TL_IMAGE_BICUBIC, TL_FLOAT32),
    {0},
};
