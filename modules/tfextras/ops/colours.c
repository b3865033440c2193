/* Hue, saturation and contrast. Channels are on the last axis, and a hue is a fraction of a turn.
 */
#include <math.h>

#include "kernels/cast.h"
#include "ops/elementwise.h"
#include "ops/reducing.h"

enum { TO_HSV, TO_RGB, TURN_HUE, SCALE_SATURATION };
enum { RED, GREEN, BLUE, CHANNELS };
enum { GRAIN = 256, PIXEL_COST = 100 };

/* The chroma is the largest channel less the smallest, and the value is the largest. */
typedef struct colour {
  double hue, chroma, value;
} colour;

static double within_unit(double x) { return x < 0 ? 0 : x > 1 ? 1 : x; }

static colour from_rgb(const double *rgb) {
  double value = TL_MAX(TL_MAX(rgb[RED], rgb[GREEN]), rgb[BLUE]);
  double chroma = value - TL_MIN(TL_MIN(rgb[RED], rgb[GREEN]), rgb[BLUE]);
  double sixths = rgb[RED] == value     ? rgb[GREEN] - rgb[BLUE]
                  : rgb[GREEN] == value ? rgb[BLUE] - rgb[RED] + 2 * chroma
                                        : rgb[RED] - rgb[GREEN] + 4 * chroma;
  double hue = chroma > 0 ? sixths / (6 * chroma) : 0;
  return (colour){hue + (hue < 0), chroma, value};
}

static void to_rgb(colour it, double *rgb) {
  double sixths = 6 * it.hue;
  rgb[RED] = it.value - it.chroma * within_unit(2 - fabs(sixths - 3));
  rgb[GREEN] = it.value - it.chroma * within_unit(fabs(sixths - 2) - 1);
  rgb[BLUE] = it.value - it.chroma * within_unit(fabs(sixths - 4) - 1);
}

static double saturation(colour it) { return it.value > 0 ? it.chroma / it.value : 0; }

static void convert(int how, double amount, double *pixel) {
  colour it = how == TO_RGB ? (colour){pixel[0], pixel[1] * pixel[2], pixel[2]} : from_rgb(pixel);
  if (how == TO_HSV) {
    pixel[0] = it.hue;
    pixel[1] = saturation(it);
    pixel[2] = it.value;
    return;
  }
  if (how == TURN_HUE) it.hue += amount - floor(it.hue + amount);
  if (how == SCALE_SATURATION) it.chroma = within_unit(saturation(it) * amount) * it.value;
  to_rgb(it, pixel);
}

static void convert_pixels(void *context, size_t begin, size_t end, int worker) {
  const tl_call *call = context;
  tl_dtype dtype = call->types[0];
  double amount = call->num_inputs > 1 ? *(const float *)call->in[1]->data : 0;
  double pixels[CHANNELS * GRAIN + TL_OVERREAD / sizeof(double)];
  for (; begin < end; begin += GRAIN) {
    size_t count = CHANNELS * TL_MIN(end - begin, (size_t)GRAIN);
    size_t offset = CHANNELS * begin * tl_width(dtype);
    tl_cast(pixels, TL_FLOAT64, (const char *)call->in[0]->data + offset, dtype, count);
    for (size_t i = 0; i < count; i += CHANNELS) convert(call->def->variant, amount, pixels + i);
    tl_cast((char *)call->out[0]->data + offset, dtype, pixels, TL_FLOAT64, count);
  }
}

static tl_code pixels_eval(tl_call *call) {
  tl_parallel_for(call->env->threads, call->in[0]->size / CHANNELS, GRAIN, PIXEL_COST,
                  convert_pixels, call);
  return TL_OK;
}

/* The ops that adjust take images, and those that convert any array of pixels. */
static tl_code images_shape(tl_call *call) {
  TL_TRY(tl_require_rank(call, call->in[0], call->num_inputs > 1 ? 3 : 1));
  return tl_shape_like_input(call);
}

static tl_code pixels_shape(tl_call *call) {
  tl_fact *images = call->in[0];
  if (tl_has_rank(images) && images->rank)
    TL_TRY(tl_set_dim(call, images, images->rank - 1, CHANNELS));
  return images_shape(call);
}

static tl_code contrast_time(tl_call *call, tl_timing *timing) {
  int from_end = call->in[0]->rank - timing->axis;
  return from_end == 2 || from_end == 3 ? tl_time_not_local(call, timing) : TL_OK;
}

/* Scales each channel of each image about its mean. */
static tl_code contrast_eval(tl_call *call) {
  const tl_tensor *images = call->in[0];
  int rows = images->rank - 3;
  size_t area = tl_extent(images, rows, rows + 2);
  tl_tensor sums = *images;
  sums.dims[rows] = sums.dims[rows + 1] = 1;
  sums.data = tl_room(call, images->size / area, sizeof(float));
  TL_TRY_ALLOC(sums.data);
  TL_TRY(tl_reduce_axes(call, images, TL_REDUCE_SUM, 3 << rows, sums.data, TL_FLOAT32));
  for (size_t i = 0; i < images->size / area; i++) ((float *)sums.data)[i] /= (float)area;
  tl_expression e;
  tl_expression_init(&e);
  int mean = tl_expression_tensor(&e, &sums);
  int x = tl_expression_apply(&e, TL_PRIMITIVE_SUB, tl_expression_tensor(&e, images), mean, 0);
  x = tl_expression_apply(&e, TL_PRIMITIVE_MUL, x, tl_expression_tensor(&e, call->in[1]), 0);
  tl_expression_apply(&e, TL_PRIMITIVE_ADD, x, mean, 0);
  tl_expression_eval(call, &e, call->out[0]->data, images);
  return TL_OK;
}

#define BY_PIXEL(how)                                                                              \
  .variant = (how), .shape = pixels_shape, .time = tl_time_not_last, .eval = pixels_eval
#define CONVERTS                                                                                   \
  .inputs = {"images", {TL_T}}, .outputs = {"output", {TL_T}},                                     \
  .types = {{"T", TL_FLOATS, TL_FLOAT32}}
#define ADJUSTS(amount)                                                                            \
  .inputs = {"images|" amount, {TL_T, TL_FLOAT32}}, .outputs = {"output", {TL_T}},                 \
  .types = {{"T", TL_SET(TL_FLOAT32), TL_FLOAT32}}, .shape_signature = "* []"

const tl_op_def tl_colours_ops[] = {
    {.name = "RGBToHSV", CONVERTS, BY_PIXEL(TO_HSV)},
    {.name = "HSVToRGB", CONVERTS, BY_PIXEL(TO_RGB)},
    {.name = "AdjustHue", ADJUSTS("delta"), BY_PIXEL(TURN_HUE)},
    {.name = "AdjustSaturation", ADJUSTS("scale"), BY_PIXEL(SCALE_SATURATION)},
    {
        .name = "AdjustContrastv2",
        ADJUSTS("contrast_factor"),
        .shape = images_shape,
        .time = contrast_time,
        .eval = contrast_eval,
    },
    {0},
};
