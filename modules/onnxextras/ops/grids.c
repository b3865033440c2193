/* Sampling images with channels last: at the points of a grid, and over regions. */
#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "onnxextras/kernels/blend.h"
#include "onnxextras/resizing.h"
#include "ops/axes.h"
#include "ops/eval.h"
#include "ops/timing.h"

/* ---- GridSample ---- */

enum { MODE, PADDING, ALIGN_CORNERS };
enum { ZEROS, BORDER, REFLECTION };
enum { MOST_AXES = 3, MOST_TAPS = 4 * 4 * 4 };

static tl_code grid_shape(tl_call *call) {
  tl_fact *images = call->in[0];
  tl_fact *grid = call->in[1];
  tl_fact *output = call->out[0];
  TL_TRY(tl_unify_rank(call, images, grid));
  TL_TRY(tl_unify_rank(call, grid, output));
  if (!tl_has_rank(images)) return TL_OK;
  int last = images->rank - 1;
  if (last < 2 || last > MOST_AXES + 1) {
    return tl_reject(call, "%s must have 1 to %d axes between batch and channels",
                     tl_shape_phrase(images).text, MOST_AXES);
  }
  TL_TRY(tl_set_dim(call, grid, last, last - 1));
  TL_TRY(tl_unify_dim(call, images, 0, grid, 0));
  TL_TRY(tl_unify_dim(call, images, last, output, last));
  return tl_unify_run(call, grid, 0, output, 0, last);
}

/* The pixel that stands for one that may be outside; or -1. */
static double padded_index(const tl_call *call, double index, double length) {
  if (index >= 0 && index < length) return index;
  if (call->attrs[PADDING].integer == ZEROS) return -1;
  double repeated = call->attrs[ALIGN_CORNERS].integer ? 0 : 1;
  double period = 2 * (length - 1 + repeated);
  if (call->attrs[PADDING].integer == BORDER || period == 0) return index < 0 ? 0 : length - 1;
  index -= floor(index / period) * period;
  return index < length ? index : period - repeated - index;
}

/* Gives how many, at most 4. */
static size_t taps_along(const tl_call *call, float coordinate, size_t length, size_t stride,
                         tl_weighted_row *taps) {
  int mode = (int)call->attrs[MODE].integer;
  float position = call->attrs[ALIGN_CORNERS].integer ? (coordinate + 1) / 2 * (float)(length - 1)
                                                      : ((coordinate + 1) * (float)length - 1) / 2;
  position = position > -0x1p40F ? TL_MIN(position, 0x1p40F) : -0x1p40F;
  double first = mode == TL_NEAREST ? rint(position) : floor(position) - (mode == TL_CUBIC);
  size_t count = 0;
  for (int k = 0; k < 1 << mode; k++) {
    double index = padded_index(call, first + k, (double)length);
    float distance = (float)fabs(first + k - position);
    float weight = mode == TL_CUBIC ? tl_cubic_weight(distance, -0.75F) : mode ? 1 - distance : 1;
    if (index >= 0) taps[count++] = (tl_weighted_row){(size_t)index * stride, weight};
  }
  return count;
}

/* A point lists its coordinates from the last axis to the first. */
static void sample_points(void *job, size_t begin, size_t end, int worker) {
  const tl_call *call = job;
  const tl_tensor *images = call->in[0];
  int axes = images->rank - 2;
  size_t channels = (size_t)images->dims[axes + 1];
  size_t points = tl_extent(call->out[0], 1, axes + 1);
  for (size_t point = begin; point < end; point++) {
    const float *coordinates = (const float *)call->in[1]->data + point * (size_t)axes;
    tl_weighted_row taps[MOST_TAPS];
    taps[0] = (tl_weighted_row){0, 1};
    size_t count = 1;
    size_t stride = channels;
    for (int i = 0; i < axes; i++) {
      tl_weighted_row own[4];
      size_t length = (size_t)images->dims[axes - i];
      size_t more = taps_along(call, coordinates[i], length, stride, own);
      for (size_t k = more; k--;) {
        for (size_t j = 0; j < count; j++) {
          taps[k * count + j] =
              (tl_weighted_row){taps[j].offset + own[k].offset, taps[j].weight * own[k].weight};
        }
      }
      count *= more;
      stride *= length;
    }
    tl_blend_rows((float *)call->out[0]->data + point * channels,
                  (const float *)images->data + point / points * stride, taps, count, channels);
  }
}

static tl_code require_pixels(const tl_call *call) {
  if (call->in[0]->size) return TL_OK;
  return tl_reject(call, "the empty %s cannot be sampled", tl_shape_phrase(call->in[0]).text);
}

static tl_code grid_eval(tl_call *call) {
  const tl_tensor *output = call->out[0];
  TL_TRY(require_pixels(call));
  size_t channels = (size_t)output->dims[output->rank - 1];
  tl_parallel_for(call->env->threads, output->size / channels, 64, 4 * channels + 300,
                  sample_points, call);
  return TL_OK;
}

/* ---- RoiAlign ---- */

enum { HEIGHT, WIDTH, SAMPLING_RATIO, SPATIAL_SCALE, TAKES_MAXIMUM, HALF_PIXEL };
/* Along an axis of one bin. A region that needs more is no part of any image. */
enum { MOST_SAMPLES = 1 << 10 };

static tl_code region_shape(tl_call *call) {
  for (int i = 0; i < 2; i++)
    TL_TRY(tl_set_dim(call, call->out[0], 1 + i, tl_dim_of(call->attrs[HEIGHT + i].integer)));
  return TL_OK;
}

/* One axis of a region. */
typedef struct region_axis {
  float start, bin;
  size_t samples; /* in each bin */
  size_t length, stride;
} region_axis;

static tl_code read_region_axis(const tl_call *call, const float *corners, int axis,
                                region_axis *it) {
  const tl_attr *attrs = call->attrs;
  float scale = (float)attrs[SPATIAL_SCALE].real;
  float offset = attrs[HALF_PIXEL].integer ? 0.5F : 0;
  float start = corners[!axis] * scale - offset;
  float extent = corners[2 + !axis] * scale - offset - start;
  if (!attrs[HALF_PIXEL].integer) extent = TL_MAX(extent, 1);
  float bin = extent / (float)attrs[HEIGHT + axis].integer;
  float samples =
      attrs[SAMPLING_RATIO].integer > 0 ? (float)attrs[SAMPLING_RATIO].integer : ceilf(bin);
  if (!(samples <= MOST_SAMPLES))
    return tl_reject(call, "a bin takes at most %d samples along an axis", MOST_SAMPLES);
  *it = (region_axis){start, bin, (size_t)TL_MAX(samples, 0), (size_t)call->in[0]->dims[1 + axis],
                      tl_extent(call->in[0], 2 + axis, 4)};
  return TL_OK;
}

/* Two taps for each sample of a bin. Those of one that is outside the image have no weight. */
static void list_samples(const region_axis *it, size_t bin, tl_weighted_row *taps) {
  for (size_t k = 0; k < it->samples; k++, taps += 2) {
    float position =
        it->start + (float)bin * it->bin + ((float)k + 0.5F) * it->bin / (float)it->samples;
    bool inside = position >= -1 && position <= (float)it->length;
    double within = inside && position > 0 ? TL_MIN((double)position, (double)(it->length - 1)) : 0;
    size_t low = (size_t)within;
    float weight = (float)(within - (double)low);
    taps[0] = (tl_weighted_row){low * it->stride, inside ? 1 - weight : 0};
    taps[1] = (tl_weighted_row){TL_MIN(low + 1, it->length - 1) * it->stride, weight};
  }
}

/* `taps` has room for those of both axes, and `line` for the channels. The maximum is that of the
 * weighted pixels, as the specification has it. */
static void pool_bin(const tl_call *call, const region_axis *axes, const float *image,
                     const size_t *bin, tl_weighted_row *taps, float *line, float *out) {
  size_t channels = axes[1].stride;
  size_t down = 2 * axes[0].samples;
  size_t across = 2 * axes[1].samples;
  list_samples(&axes[0], bin[0], taps);
  list_samples(&axes[1], bin[1], taps + down);
  bool averages = !call->attrs[TAKES_MAXIMUM].integer;
  for (size_t c = 0; c < channels; c++) out[c] = averages || !down || !across ? 0 : -INFINITY;
  for (size_t y = 0; across && y < down; y++) {
    const float *row = image + taps[y].offset;
    for (size_t x = 0; x < (averages ? 1 : across); x++) {
      tl_blend_rows(line, row, taps + down + x, averages ? across : 1, channels);
      float weight = averages ? taps[y].weight * 4 / (float)(down * across) : taps[y].weight;
      for (size_t c = 0; c < channels; c++) {
        out[c] = averages ? out[c] + line[c] * weight : TL_MAX(out[c], line[c] * weight);
      }
    }
  }
}

static tl_code region_eval(tl_call *call) {
  const tl_tensor *images = call->in[0];
  const tl_tensor *output = call->out[0];
  TL_TRY(require_pixels(call));
  size_t channels = (size_t)images->dims[3];
  tl_weighted_row *taps = tl_room(call, 4 * MOST_SAMPLES, sizeof *taps);
  float *line = tl_room(call, channels, sizeof *line);
  TL_TRY_ALLOC(taps && line);
  float *out = output->data;
  for (size_t region = 0; region < (size_t)output->dims[0]; region++) {
    tl_dim index = tl_item(call->in[2], region);
    if (index < 0 || index >= images->dims[0]) {
      return tl_reject(call, "%s has no image %s", tl_shape_phrase(images).text,
                       tl_dim_phrase(index).text);
    }
    const float *image = (const float *)images->data + (size_t)index * tl_extent(images, 1, 4);
    region_axis axes[2] = {{0}};
    for (int i = 0; i < 2; i++)
      TL_TRY(read_region_axis(call, (const float *)call->in[1]->data + 4 * region, i, &axes[i]));
    size_t width = (size_t)output->dims[2];
    for (size_t bin = 0; bin < tl_extent(output, 1, 3); bin++, out += channels) {
      pool_bin(call, axes, image, (size_t[]){bin / width, bin % width}, taps, line, out);
    }
  }
  return TL_OK;
}

const tl_op_def tl_grids_ops[] = {
    {
        .name = "GridSample",
        .inputs = {"images|grid", {TL_FLOAT32, TL_FLOAT32}},
        .outputs = {"output", {TL_FLOAT32}},
        .attrs = TL_ATTRS(
            {"mode", TL_ATTR_STRING, .optional = true, .number = TL_LINEAR,
             .choices = TL_INTERPOLATIONS},
            {"padding_mode", TL_ATTR_STRING, .optional = true, .choices = TL_GRID_PADDINGS},
            {"align_corners", TL_ATTR_BOOL, .optional = true}),
        .flags = TL_OP_OURS,
        .shape = grid_shape,
        .eval = grid_eval,
    },
    {
        .name = "RoiAlign",
        .inputs = {"images|rois|batch_indices", {TL_FLOAT32, TL_FLOAT32, TL_INT64}},
        .outputs = {"output", {TL_FLOAT32}},
        .attrs = TL_ATTRS({"output_height", TL_ATTR_INT}, {"output_width", TL_ATTR_INT},
                          {"sampling_ratio", TL_ATTR_INT, .optional = true},
                          {"spatial_scale", TL_ATTR_FLOAT, .optional = true, .number = 1},
                          {"mode", TL_ATTR_STRING, .optional = true, .choices = "avg|max"},
                          {"half_pixel", TL_ATTR_BOOL, .optional = true, .number = 1}),
        .flags = TL_OP_OURS,
        .shape_signature = "[?,?,?,c] [n,4] [n] -> [n,?,?,c]",
        .shape = region_shape,
        .eval = region_eval,
    },
    {0},
};
