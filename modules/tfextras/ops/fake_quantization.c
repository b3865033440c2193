/* What quantisation-aware training leaves in a model: floats are rounded to the levels that
 * integers would have, and stay floats. Each step is rounded as TensorFlow rounds it, since that
 * can choose another level. */
#include <float.h>
#include <math.h>

#include "kernels/cast.h"
#include "ops/elementwise.h"
#include "ops/reducing.h"

enum { INPUT, LEAST, MOST, BITS };
enum { NUM_BITS, NARROW_RANGE, MIN_ATTR, MAX_ATTR };
enum { RANGE_GIVEN = NARROW_RANGE + 1, SIGNED_INPUT, AXIS, ROUND_MODE };
enum { WHOLE, PER_CHANNEL };
enum { NO_AXIS = -1 };

/* x becomes round((clip(x, LOW, HIGH) - ORIGIN) * SCALE - ZERO) * STEP. */
enum { LOW, HIGH, ORIGIN, SCALE, ZERO, STEP, FIELDS };

/* A value of each field for each place along `axis`. */
typedef struct levels {
  int axis;
  size_t count;
  double *fields[FIELDS];
} levels;

static tl_code start_levels(const tl_call *call, int axis, levels *it) {
  it->axis = axis;
  it->count = axis == NO_AXIS ? 1 : (size_t)call->in[INPUT]->dims[axis];
  for (int i = 0; i < FIELDS; i++) {
    it->fields[i] = tl_zeroed_room(call, it->count, sizeof(double));
    TL_TRY_ALLOC(it->fields[i]);
  }
  return TL_OK;
}

static void read_range(const tl_call *call, const levels *it) {
  tl_cast(it->fields[LOW], TL_FLOAT64, call->in[LEAST]->data, call->in[LEAST]->dtype, it->count);
  tl_cast(it->fields[HIGH], TL_FLOAT64, call->in[MOST]->data, call->in[MOST]->dtype, it->count);
}

static tl_code round_to_levels(const tl_call *call, const levels *it, bool half_up) {
  const tl_tensor *input = call->in[INPUT];
  tl_expression e;
  tl_expression_init(&e);
  tl_dim dims[TL_MAX_RANK];
  int terms[FIELDS];
  for (int i = 0; i < FIELDS; i++) {
    void *field = tl_room(call, it->count, tl_width(input->dtype));
    TL_TRY_ALLOC(field);
    tl_cast(field, input->dtype, it->fields[i], TL_FLOAT64, it->count);
    terms[i] = tl_expression_vector(&e, input->dtype, field, input, it->axis, dims);
  }
  int x = tl_expression_tensor(&e, input);
  x = tl_expression_apply(&e, TL_PRIMITIVE_CLIP, x, terms[LOW], terms[HIGH]);
  x = tl_expression_apply(&e, TL_PRIMITIVE_SUB, x, terms[ORIGIN], 0);
  x = tl_expression_apply(&e, TL_PRIMITIVE_MUL, x, terms[SCALE], 0);
  x = tl_expression_apply(&e, TL_PRIMITIVE_SUB, x, terms[ZERO], 0);
  if (half_up)
    x = tl_expression_apply(&e, TL_PRIMITIVE_ADD, x, tl_expression_constant(&e, input->dtype, 0.5),
                            0);
  x = tl_expression_apply(&e, half_up ? TL_PRIMITIVE_FLOOR : TL_PRIMITIVE_ROUND, x, 0, 0);
  tl_expression_apply(&e, TL_PRIMITIVE_MUL, x, terms[STEP], 0);
  tl_expression_eval(call, &e, call->out[0]->data, input);
  return TL_OK;
}

/* ---- FakeQuantWithMinMax ---- */

static tl_code fake_shape(tl_call *call) {
  const tl_attr *attrs = call->attrs;
  if (attrs[NUM_BITS].integer < 2 || attrs[NUM_BITS].integer > 16)
    return tl_reject(call, "num_bits must be from 2 to 16");
  if (call->num_inputs == 1 && !(attrs[MIN_ATTR].real < attrs[MAX_ATTR].real))
    return tl_reject(call, "min %g must be below max %g", attrs[MIN_ATTR].real,
                     attrs[MAX_ATTR].real);
  tl_fact *input = call->in[INPUT];
  if (call->def->variant == PER_CHANNEL && tl_has_rank(input)) {
    TL_TRY(tl_require_rank(call, input, 1));
    TL_TRY(tl_unify_dim(call, input, input->rank - 1, call->in[LEAST], 0));
  }
  return tl_shape_like_input(call);
}

static tl_code fake_time(tl_call *call, tl_timing *timing) {
  if (timing->input != INPUT) return tl_time_not_local(call, timing);
  return call->def->variant == PER_CHANNEL ? tl_time_not_last(call, timing) : TL_OK;
}

/* Shifts a range so that 0 is one of the levels `first` to `last`. A range of 0 to 0 gives zeros.
 */
static void nudge(const levels *it, size_t i, float first, float last) {
  float least = (float)it->fields[LOW][i];
  float most = (float)it->fields[HIGH][i];
  if (least == 0 && most == 0) return;
  float step = (most - least) / (last - first);
  float scale = (last - first) / (most - least);
  float zero = roundf(fminf(fmaxf(first - least / step, first), last));
  float low = (first - zero) * step;
  it->fields[LOW][i] = it->fields[ORIGIN][i] = low;
  it->fields[HIGH][i] = (last - zero) * step;
  it->fields[SCALE][i] = scale;
  it->fields[ZERO][i] = floorf(-low * scale + 0.5F);
  it->fields[STEP][i] = step;
}

static tl_code fake_eval(tl_call *call) {
  const tl_attr *attrs = call->attrs;
  levels it;
  TL_TRY(start_levels(call, call->def->variant == PER_CHANNEL ? call->in[INPUT]->rank - 1 : NO_AXIS,
                      &it));
  if (call->num_inputs > 1) {
    read_range(call, &it);
  } else {
    *it.fields[LOW] = attrs[MIN_ATTR].real;
    *it.fields[HIGH] = attrs[MAX_ATTR].real;
  }
  for (size_t i = 0; i < it.count; i++)
    nudge(&it, i, (float)attrs[NARROW_RANGE].integer, (float)((1 << attrs[NUM_BITS].integer) - 1));
  return round_to_levels(call, &it, true);
}

/* ---- QuantizeAndDequantize ---- */

/* V3 takes num_bits as an input, so its other attributes lie one place earlier. */
static int64_t setting(const tl_call *call, int which) {
  if (call->num_inputs <= BITS) return call->attrs[which].integer;
  if (which == NUM_BITS) return *(const int32_t *)call->in[BITS]->data;
  return which == ROUND_MODE ? 0 : call->attrs[which - 1].integer;
}

static tl_code symmetric_shape(tl_call *call) {
  tl_fact *input = call->in[INPUT];
  int64_t axis = setting(call, AXIS);
  if (axis < NO_AXIS || (tl_has_rank(input) && axis >= input->rank))
    return tl_reject(call, "axis must be -1, or an axis of %s", tl_shape_phrase(input).text);
  for (int i = LEAST; i <= MOST && setting(call, RANGE_GIVEN); i++) {
    TL_TRY(tl_set_rank(call, call->in[i], axis != NO_AXIS));
    if (axis != NO_AXIS && tl_has_rank(input))
      TL_TRY(tl_unify_dim(call, input, (int)axis, call->in[i], 0));
  }
  return tl_shape_like_input(call);
}

static tl_code symmetric_time(tl_call *call, tl_timing *timing) {
  bool has_own_range = timing->axis == setting(call, AXIS);
  bool local = timing->input == INPUT && has_own_range != (bool)setting(call, RANGE_GIVEN);
  return local ? TL_OK : tl_time_not_local(call, timing);
}

static double as_stored(const tl_call *call, double value) {
  return call->types[0] == TL_FLOAT32 ? (float)value : value;
}

/* The end of the range that needs the coarser levels decides them, and the other end moves. */
static void fit_range(const tl_call *call, const levels *it, size_t i, const double *ends) {
  double scales[2];
  for (int end = LOW; end <= HIGH; end++) {
    double bound = it->fields[end][i];
    double largest = call->types[0] == TL_FLOAT32 ? FLT_MAX : DBL_MAX;
    scales[end] = ends[end] * bound > 0 ? as_stored(call, ends[end] / bound) : largest;
  }
  int kept = scales[LOW] < scales[HIGH] ? LOW : HIGH;
  int moved = LOW + HIGH - kept;
  it->fields[SCALE][i] = scales[kept];
  it->fields[STEP][i] = as_stored(call, it->fields[kept][i] / ends[kept]);
  it->fields[moved][i] = ends[moved] * it->fields[STEP][i];
}

static tl_code symmetric_eval(tl_call *call) {
  const tl_tensor *input = call->in[INPUT];
  bool is_signed = setting(call, SIGNED_INPUT);
  bool is_given = setting(call, RANGE_GIVEN);
  int64_t bits = setting(call, NUM_BITS);
  if (bits < 1 || bits > 62 - is_signed)
    return tl_reject(call, "num_bits must be from 1 to %d", 62 - is_signed);
  double reach = ldexp(1, (int)bits - is_signed);
  double ends[] = {as_stored(call, is_signed ? (double)setting(call, NARROW_RANGE) - reach : 0),
                   as_stored(call, reach - 1)};
  levels it;
  TL_TRY(start_levels(call, (int)setting(call, AXIS), &it));
  if (is_given) {
    read_range(call, &it);
  } else {
    int axes = (1 << input->rank) - 1 - (it.axis == NO_AXIS ? 0 : 1 << it.axis);
    TL_TRY(tl_reduce_axes(call, input, TL_REDUCE_MIN, axes, it.fields[LOW], TL_FLOAT64));
    TL_TRY(tl_reduce_axes(call, input, TL_REDUCE_MAX, axes, it.fields[HIGH], TL_FLOAT64));
  }
  for (size_t i = 0; i < it.count; i++) {
    double *low = &it.fields[LOW][i];
    double *high = &it.fields[HIGH][i];
    if (*low > *high) return tl_reject(call, "input_min %g is above input_max %g", *low, *high);
    fit_range(call, &it, i, ends);
    if (is_given) continue;
    *low = -INFINITY;
    *high = INFINITY;
  }
  return round_to_levels(call, &it, setting(call, ROUND_MODE));
}

#define BITS_ATTR {"num_bits", TL_ATTR_INT, .optional = true, .number = 8}
#define NARROW_ATTR {"narrow_range", TL_ATTR_BOOL, .optional = true}
#define FAKES                                                                                      \
  .outputs = {"outputs", {TL_FLOAT32}}, .shape = fake_shape, .time = fake_time, .eval = fake_eval
#define FAKES_BY_INPUTS                                                                            \
  FAKES, .inputs = {"inputs|min|max", {TL_FLOAT32, TL_FLOAT32, TL_FLOAT32}},                       \
      .attrs = TL_ATTRS(BITS_ATTR, NARROW_ATTR)
#define SYMMETRIC_ATTRS(is_given)                                                                  \
  NARROW_ATTR, {"range_given", TL_ATTR_BOOL, .optional = true, .number = (is_given)},              \
      {"signed_input", TL_ATTR_BOOL, .optional = true, .number = 1}, {                             \
    "axis", TL_ATTR_INT, .optional = true, .number = NO_AXIS                                       \
  }
#define SYMMETRIC                                                                                  \
  .outputs = {"output", {TL_T}}, .types = {{"T", TL_SET(TL_FLOAT32) | TL_SET(TL_FLOAT64)}},        \
  .shape = symmetric_shape, .time = symmetric_time, .eval = symmetric_eval
#define SYMMETRIC_BY_ATTRS                                                                         \
  SYMMETRIC, .inputs = {"input|input_min|input_max", {TL_T, TL_T, TL_T}},                          \
      .attrs = TL_ATTRS(                                                                           \
          BITS_ATTR, SYMMETRIC_ATTRS(0),                                                           \
          {"round_mode", TL_ATTR_STRING, .optional = true, .choices = "HALF_TO_EVEN|HALF_UP"})

const tl_op_def tl_fake_quantization_ops[] = {
    {
        .name = "FakeQuantWithMinMaxArgs",
        .inputs = {"inputs", {TL_FLOAT32}},
        .attrs =
            TL_ATTRS(BITS_ATTR, NARROW_ATTR, {"min", TL_ATTR_FLOAT, .optional = true, .number = -6},
                     {"max", TL_ATTR_FLOAT, .optional = true, .number = 6}),
        FAKES,
    },
    {.name = "FakeQuantWithMinMaxVars", .shape_signature = "* [] []", FAKES_BY_INPUTS},
    {
        .name = "FakeQuantWithMinMaxVarsPerChannel",
        .variant = PER_CHANNEL,
        .shape_signature = "* [c] [c]",
        FAKES_BY_INPUTS,
    },
    {.name = "QuantizeAndDequantizeV2", SYMMETRIC_BY_ATTRS},
    {
        .name = "QuantizeAndDequantizeV3",
        .inputs = {"input|input_min|input_max|num_bits", {TL_T, TL_T, TL_T, TL_INT32}},
        .attrs = TL_ATTRS(SYMMETRIC_ATTRS(1)),
        .shape_signature = "* * * []",
        SYMMETRIC,
    },
    {.name = "QuantizeAndDequantizeV4", SYMMETRIC_BY_ATTRS},
    {0},
};
