/* ScaleAndTranslate: resizing by any of TensorFlow's filters, which antialiasing widens as it
 * shrinks. It filters the rows, and then the columns, as does ResizeArea. */
#include <math.h>
#include <string.h>

#include "kernels/simd.h"
#include "ops/eval.h"
#include "ops/timing.h"

enum { LANCZOS_1, LANCZOS_3, LANCZOS_5, GAUSSIAN, BOX, TRIANGLE, KEYS_CUBIC, MITCHELL_CUBIC };
enum { IMAGES, SIZE, SCALE, TRANSLATION };

static const float RADII[] = {1, 3, 5, 1.5F, 1, 1, 2, 2};

/* At a distance `x`, which is not negative. */
static float filter_at(int filter, float x) {
  const float PI = 3.14159265359F;
  float radius = RADII[filter];
  if (x > radius) return 0;
  switch (filter) {
  case GAUSSIAN: return x < radius ? expf(-2 * x * x) : 0;
  case BOX: return x < 0.5F ? 1 : x == 0.5F ? 0.5F : 0;
  case TRIANGLE: return 1 - x;
  case KEYS_CUBIC:
    return x < 1 ? (1.5F * x - 2.5F) * x * x + 1 : ((-0.5F * x + 2.5F) * x - 4) * x + 2;
  case MITCHELL_CUBIC:
    return x < 1 ? (7 * x / 6 - 2) * x * x + 8.0F / 9
                 : ((-7 * x / 18 + 2) * x - 10.0F / 3) * x + 16.0F / 9;
  default:
    return x <= 1e-3F ? 1 : radius * sinf(PI * x) * sinf(PI * x / radius) / (PI * PI * x * x);
  }
}

/* Each place of the output is a weighted sum of `length` places of the input, from its start on. */
typedef struct taps {
  size_t length;
  size_t *starts;
  float *weights;
} taps;

static void normalize(float *weights, size_t count) {
  float total = 0;
  for (size_t i = 0; i < count; i++) total += weights[i];
  for (size_t i = 0; i < count; i++) weights[i] = fabsf(total) < 1e-35F ? 0 : weights[i] / total;
}

static tl_code make_taps(const tl_call *call, taps *it, size_t count, double length) {
  it->length = (size_t)length;
  it->starts = tl_zeroed_room(call, count, sizeof *it->starts);
  it->weights = tl_zeroed_room(call, count, it->length * sizeof *it->weights);
  TL_TRY_ALLOC(it->starts && it->weights);
  return TL_OK;
}

/* `which` is 0 for the height, and 1 for the width. */
static float step_of(const tl_call *call, int which) {
  return 1 / ((const float *)call->in[SCALE]->data)[which];
}

static float shift_of(const tl_call *call, int which) {
  return -step_of(call, which) * ((const float *)call->in[TRANSLATION]->data)[which];
}

static tl_code find_taps(const tl_call *call, int which, taps *it) {
  size_t from = (size_t)call->in[IMAGES]->dims[1 + which];
  size_t to = (size_t)call->out[0]->dims[1 + which];
  int filter = (int)call->attrs[0].integer;
  float step = step_of(call, which);
  float shift = shift_of(call, which);
  float widening = call->attrs[1].integer ? fmaxf(step, 1) : 1;
  float reach = RADII[filter] * widening;
  TL_TRY(make_taps(call, it, to, fmin(2 * ceil(reach) + 1, (double)from)));
  for (size_t i = 0; i < to; i++) {
    float centre = ((float)i + 0.5F) * step + shift;
    if (!(centre >= 0 && centre <= (float)from)) continue;
    size_t start = it->starts[i] =
        (size_t)fmin(fmax(ceilf(centre - reach - 0.5F), 0), (double)(from - it->length));
    float *weights = it->weights + i * it->length;
    for (size_t k = 0; k < it->length; k++) {
      weights[k] = filter_at(filter, fabsf(((float)(start + k) + 0.5F - centre) * (1 / widening)));
    }
    normalize(weights, it->length);
  }
  return TL_OK;
}

/* A pixel weighs as much as it has in common with the output's. The last one goes on for ever. */
static tl_code find_area_taps(const tl_call *call, int which, taps *it) {
  size_t from = (size_t)call->in[IMAGES]->dims[1 + which];
  size_t to = (size_t)call->out[0]->dims[1 + which];
  size_t inset = call->attrs[0].integer && to > 1;
  float step = (float)(from - inset) / (float)(to - inset);
  TL_TRY(make_taps(call, it, to, fmin(ceil(step) + 2, (double)from)));
  for (size_t i = 0; i < to; i++) {
    float begin = (float)i * step;
    float end = (float)(i + 1) * step;
    size_t start = it->starts[i] = TL_MIN((size_t)begin, from - it->length);
    for (size_t k = start; k < start + it->length; k++) {
      float shared = (k + 1 < from ? fminf(end, (float)(k + 1)) : end) - fmaxf(begin, (float)k);
      it->weights[i * it->length + k - start] = fmaxf(shared, 0) / step;
    }
  }
  return TL_OK;
}

/* One place of the output, from places of `size` elements each. */
static void apply_taps(float *out, const float *in, const taps *it, size_t place, size_t size) {
  memset(out, 0, size * sizeof *out);
  in += it->starts[place] * size;
  for (size_t k = 0; k < it->length; k++, in += size) {
    float weight = it->weights[place * it->length + k];
    size_t i = weight == 0 ? size : 0;
    for (; i + 4 <= size; i += 4) {
      v128_t product = wasm_f32x4_mul(wasm_v128_load(in + i), wasm_f32x4_splat(weight));
      wasm_v128_store(out + i, wasm_f32x4_add(wasm_v128_load(out + i), product));
    }
    for (; i < size; i++) out[i] += in[i] * weight;
  }
}

static tl_code scale_shape(tl_call *call) {
  for (int which = 0; which < 2; which++) {
    tl_dim size = tl_item(call->in[SIZE], (size_t)which);
    TL_TRY(tl_require_size(call, call->in[IMAGES], 1 + which, 1));
    TL_TRY(tl_require_least(call, "'size'", size, 1));
    TL_TRY(tl_set_dim(call, call->out[0], 1 + which, size));
  }
  return TL_OK;
}

static tl_code scale_eval(tl_call *call) {
  const tl_tensor *images = call->in[IMAGES];
  const tl_dim *dims = call->out[0]->dims;
  taps rows = {0};
  taps columns = {0};
  bool by_area = call->num_inputs <= SCALE;
  for (int which = 0; which < 2 && !by_area; which++) {
    if (!(step_of(call, which) > 0) || !isfinite(shift_of(call, which)))
      return tl_reject(call, "'scale' must be positive, and 'translation' finite");
  }
  TL_TRY(by_area ? find_area_taps(call, 0, &rows) : find_taps(call, 0, &rows));
  TL_TRY(by_area ? find_area_taps(call, 1, &columns) : find_taps(call, 1, &columns));
  size_t channels = (size_t)dims[3];
  size_t row_size = tl_extent(images, 2, 4);
  const float *in = tl_elements_as(call, images, TL_FLOAT32);
  float *row = tl_room(call, row_size, sizeof *row);
  TL_TRY_ALLOC(in && row);
  float *out = call->out[0]->data;
  for (tl_dim image = 0; image < dims[0]; image++, in += tl_extent(images, 1, 4)) {
    for (size_t y = 0; y < (size_t)dims[1]; y++) {
      apply_taps(row, in, &rows, y, row_size);
      for (size_t x = 0; x < (size_t)dims[2]; x++, out += channels)
        apply_taps(out, row, &columns, x, channels);
    }
  }
  return TL_OK;
}

const tl_op_def tl_scale_and_translate_ops[] = {
    {
        .name = "ScaleAndTranslate",
        .inputs = {"images|size|scale|translation", {TL_T, TL_INT32, TL_FLOAT32, TL_FLOAT32}},
        .outputs = {"resized_images", {TL_FLOAT32}},
        .types = {{"T", TL_REALS}},
        .attrs = TL_ATTRS(
            {"kernel_type", TL_ATTR_STRING, .optional = true, .number = LANCZOS_3,
             .choices = "lanczos1|lanczos3|lanczos5|gaussian|box|triangle|keyscubic|mitchellcubic"},
            {"antialias", TL_ATTR_BOOL, .optional = true, .number = 1}),
        .shape_signature = "[n,?,?,c] [2] [2] [2] -> [n,?,?,c]",
        .shape = scale_shape,
        .eval = scale_eval,
    },
    {
        .name = "ResizeArea",
        .inputs = {"images|size", {TL_T, TL_INT32}},
        .outputs = {"resized_images", {TL_FLOAT32}},
        .types = {{"T", TL_REALS}},
        .attrs = TL_ATTRS({"align_corners", TL_ATTR_BOOL, .optional = true}),
        .shape_signature = "[n,?,?,c] [2] -> [n,?,?,c]",
        .shape = scale_shape,
        .time = tl_time_in_batch,
        .eval = scale_eval,
    },
    {0},
};
