/* ONNX's Resize along one axis. Positions are worked out in float32, step for step as ONNX Runtime
 * does, since a rounding can choose another pixel. */
#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "onnxextras/kernels/blend.h"
#include "onnxextras/resizing.h"
#include "ops/axes.h"
#include "ops/eval.h"
#include "ops/timing.h"

enum { INPUT, SIZE, SCALE, REGION };
enum { AXIS, MODE, COORDINATES, ROUNDING, CUBIC_A, EXCLUDE_OUTSIDE, ANTIALIAS, EXTRAPOLATION };

static tl_code resize_shape(tl_call *call) {
  tl_fact *input = call->in[INPUT];
  tl_fact *output = call->out[0];
  bool blends = call->attrs[MODE].integer != TL_NEAREST;
  if ((blends || call->attrs[COORDINATES].integer == TL_CROP_AND_RESIZE) && call->types[0] &&
      call->types[0] != TL_FLOAT32) {
    return tl_reject(call, "only float32 is interpolated, not %s", tl_dtype_name(call->types[0]));
  }
  TL_TRY(tl_unify_rank(call, input, output));
  if (!tl_has_rank(input)) return TL_OK;
  int resized;
  TL_TRY(tl_resolve_axis(call, call->attrs[AXIS].integer, input->rank, &resized));
  for (int axis = 0; axis < input->rank; axis++) {
    if (axis != resized) TL_TRY(tl_unify_dim(call, input, axis, output, axis));
  }
  return tl_set_dim(call, output, resized, tl_item(call->in[SIZE], 0));
}

static tl_code resize_time(tl_call *call, tl_timing *timing) {
  int64_t axis = call->attrs[AXIS].integer;
  bool resized = axis == timing->axis || axis == timing->axis - call->in[INPUT]->rank;
  return resized || timing->input ? tl_time_not_local(call, timing) : TL_OK;
}

typedef struct resizing {
  const tl_call *call;
  size_t length, resized; /* of the axis, before and after */
  size_t inner;           /* elements after it */
  float scale;
  float narrowing;       /* of the filter, which is below 1 where it antialiases */
  size_t reach;          /* taps on either side */
  tl_weighted_row *taps; /* 2 * reach for each output row */
  uint32_t *counts;      /* how many of those it has; none for a row outside the input */
} resizing;

static float position_of(const resizing *it, float index) {
  float length = (float)it->length;
  float resized = (float)it->resized;
  float centred = (index + 0.5F) / it->scale - 0.5F;
  const float *region = it->call->in[REGION]->data;
  switch (it->call->attrs[COORDINATES].integer) {
  case TL_HALF_PIXEL_SYMMETRIC: return length / 2 * (1 - resized / (it->scale * length)) + centred;
  case TL_PYTORCH_HALF_PIXEL: return resized > 1 ? centred : 0;
  case TL_ALIGN_CORNERS: return resized > 1 ? index * (length - 1) / (resized - 1) : 0;
  case TL_ASYMMETRIC: return index / it->scale;
  case TL_HALF_PIXEL_FOR_NEAREST: return (index + 0.5F) / it->scale;
  case TL_CROP_AND_RESIZE:
    if (resized <= 1) return 0.5F * (region[0] + region[1]) * (length - 1);
    return region[0] * (length - 1) +
           index * (region[1] - region[0]) * (length - 1) / (resized - 1);
  default: return centred;
  }
}

static size_t clamped(const resizing *it, double index) {
  return index > 0 ? (size_t)TL_MIN(index, (double)(it->length - 1)) : 0;
}

static double rounded(const resizing *it, double position) {
  switch (it->call->attrs[ROUNDING].integer) {
  case TL_HALF_DOWN: return ceil(position - 0.5);
  case TL_HALF_UP: return floor(position + 0.5);
  case TL_DOWN: return floor(position);
  default: return ceil(position);
  }
}

static uint32_t list_taps(const resizing *it, float position, tl_weighted_row *taps) {
  const tl_attr *attrs = it->call->attrs;
  bool inside = position >= 0 && position <= (float)(it->length - 1);
  if (!inside && attrs[COORDINATES].integer == TL_CROP_AND_RESIZE) return 0;
  uint32_t count = 0;
  float total = 0;
  for (size_t k = 0; attrs[MODE].integer != TL_NEAREST && k < 2 * it->reach; k++) {
    double index = floor(position) + 1 - (double)it->reach + (double)k;
    float distance = (float)fabs(index - position) * it->narrowing;
    float weight = attrs[MODE].integer == TL_LINEAR
                       ? TL_MAX(1 - distance, 0)
                       : tl_cubic_weight(distance, (float)attrs[CUBIC_A].real);
    size_t row = clamped(it, index);
    if (weight == 0 || ((double)row != index && attrs[EXCLUDE_OUTSIDE].integer)) continue;
    taps[count++] = (tl_weighted_row){row * it->inner, weight};
    total += weight;
  }
  for (uint32_t k = 0; k < count; k++) taps[k].weight /= total;
  if (!count) taps[count++] = (tl_weighted_row){clamped(it, rounded(it, position)) * it->inner, 1};
  return count;
}

static void resize_rows(void *job, size_t begin, size_t end, int worker) {
  const resizing *it = job;
  const tl_call *call = it->call;
  size_t width = tl_width(call->types[0]);
  size_t bytes = it->inner * width;
  for (size_t row = begin; row < end; row++) {
    size_t index = row % it->resized;
    const char *in = (const char *)call->in[INPUT]->data + row / it->resized * it->length * bytes;
    void *out = (char *)call->out[0]->data + row * bytes;
    const tl_weighted_row *taps = it->taps + index * 2 * it->reach;
    size_t count = it->counts[index];
    if (count == 1) {
      memcpy(out, in + taps->offset * width, bytes);
    } else if (count) {
      tl_blend_rows(out, (const float *)in, taps, count, it->inner);
    } else {
      for (size_t i = 0; i < it->inner; i++)
        ((float *)out)[i] = (float)call->attrs[EXTRAPOLATION].real;
    }
  }
}

static tl_code resize_eval(tl_call *call) {
  const tl_tensor *input = call->in[INPUT];
  tl_tensor *output = call->out[0];
  int axis;
  TL_TRY(tl_resolve_axis(call, call->attrs[AXIS].integer, input->rank, &axis));
  resizing it = {call,
                 (size_t)input->dims[axis],
                 (size_t)output->dims[axis],
                 tl_extent(input, axis + 1, input->rank),
                 *(const float *)call->in[SCALE]->data,
                 1};
  if (!it.length)
    return tl_reject(call, "the empty %s cannot be resized", tl_shape_phrase(input).text);
  /* Which also bounds the taps of a filter that antialiases. */
  if (!isfinite(it.scale) || !(it.scale * (float)it.length >= 0.25F)) {
    return tl_reject(call, "a scale of %g leaves nothing of axis %d", it.scale, axis);
  }
  if (call->attrs[ANTIALIAS].integer && call->attrs[MODE].integer)
    it.narrowing = TL_MIN(it.scale, 1);
  double reach = ceil((call->attrs[MODE].integer == TL_CUBIC ? 2.0 : 1.0) / it.narrowing);
  it.reach = (size_t)TL_MIN(reach, INT32_MAX);
  it.taps = tl_scratch(call->env,
                       (uint64_t)TL_MIN(reach * 2 * (double)it.resized, 0x1p40) * sizeof *it.taps);
  it.counts = tl_room(call, it.resized, sizeof *it.counts);
  TL_TRY_ALLOC(it.taps && it.counts);
  for (size_t i = 0; i < it.resized; i++) {
    it.counts[i] = list_taps(&it, position_of(&it, (float)i), it.taps + i * 2 * it.reach);
  }
  tl_parallel_for(call->env->threads, output->size / it.inner, 16, 2 * it.reach * it.inner + 30,
                  resize_rows, &it);
  return TL_OK;
}

#define CHOICE(name, words) {name, TL_ATTR_STRING, .optional = true, .choices = (words)}

const tl_op_def tl_resize_axis_ops[] = {
    {
        .name = "ResizeAxis",
        .inputs = {"input|size|scale|roi", {TL_T, TL_INT64, TL_FLOAT32, TL_FLOAT32}},
        .outputs = {"output", {TL_T}},
        .attrs = TL_ATTRS({"axis", TL_ATTR_INT}, CHOICE("mode", TL_INTERPOLATIONS),
                          CHOICE("coordinate_transformation_mode", TL_COORDINATE_MODES),
                          CHOICE("nearest_mode", TL_ROUNDINGS),
                          {"cubic_coeff_a", TL_ATTR_FLOAT, .optional = true, .number = -0.75F},
                          {"exclude_outside", TL_ATTR_BOOL, .optional = true},
                          {"antialias", TL_ATTR_BOOL, .optional = true},
                          {"extrapolation_value", TL_ATTR_FLOAT, .optional = true}),
        .types = {{"T", TL_PLAIN}},
        .flags = TL_OP_OURS,
        .shape_signature = "* [] [] [2]",
        .shape = resize_shape,
        .time = resize_time,
        .eval = resize_eval,
    },
    {0},
};
