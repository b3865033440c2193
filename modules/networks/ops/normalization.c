/* Ops that shift and scale each channel: BiasAdd and batch normalisation. */
#include <math.h>

#include "graphs/plan/rewrites.h"
#include "networks/kernels/moments.h"
#include "ops/elementwise.h"
#include "ops/eval.h"

/* The attributes and inputs of a batch norm. BiasAdd has only the first attribute. */
enum { DATA_FORMAT, EPSILON, AVERAGE_FACTOR, IS_TRAINING };
enum { X, SCALE, OFFSET, MEAN, VARIANCE };

/* Formats alternate: channels last, channels first. */
static int channel_axis(const tl_call *call) {
  return call->attrs[DATA_FORMAT].integer & 1 ? 1 : call->in[X]->rank - 1;
}

static tl_code match_channels(tl_call *call, tl_fact *vector) {
  TL_TRY(tl_set_rank(call, vector, 1));
  if (!tl_has_rank(call->in[X])) return TL_OK;
  return tl_unify_dim(call, call->in[X], channel_axis(call), vector, 0);
}

static tl_code bias_add_shape(tl_call *call) {
  TL_TRY(tl_shape_like_input(call));
  TL_TRY(tl_require_rank(call, call->in[X], 2));
  TL_TRY(match_channels(call, call->in[1]));
  return tl_shape_like_input(call);
}

static int channel_term(const tl_call *call, tl_expression *expression, tl_dtype dtype,
                        const void *data, tl_dim *dims) {
  return tl_expression_vector(expression, dtype, data, call->in[X], channel_axis(call), dims);
}

static tl_code bias_add_eval(tl_call *call) {
  tl_expression expression;
  tl_dim dims[TL_MAX_RANK];
  tl_expression_init(&expression);
  int x = tl_expression_tensor(&expression, call->in[X]);
  tl_expression_apply(&expression, TL_PRIMITIVE_ADD, x,
                      channel_term(call, &expression, call->types[0], call->in[1]->data, dims), 0);
  tl_expression_eval(call, &expression, call->out[0]->data, call->out[0]);
  return TL_OK;
}

/* Training with a factor of 1 has no use for the running mean and variance, which may be empty. */
static bool reads_estimates(const tl_call *call) {
  return !call->attrs[IS_TRAINING].integer || call->attrs[AVERAGE_FACTOR].real != 1;
}

static tl_code batch_norm_shape(tl_call *call) {
  TL_TRY(tl_set_rank(call, call->in[X], call->attrs[DATA_FORMAT].integer < 2 ? 4 : 5));
  TL_TRY(tl_shape_like_input(call));
  for (int i = SCALE; i <= VARIANCE; i++) {
    TL_TRY(i < MEAN || reads_estimates(call) ? match_channels(call, call->in[i])
                                             : tl_set_rank(call, call->in[i], 1));
  }
  for (int i = 1; i < call->num_outputs; i++) {
    TL_TRY(i <= VARIANCE ? match_channels(call, call->out[i]) : tl_set_rank(call, call->out[i], 0));
  }
  return tl_shape_like_input(call);
}

static tl_code batch_norm_time(tl_call *call, tl_timing *timing) {
  return call->attrs[IS_TRAINING].integer ? tl_time_not_local(call, timing) : TL_OK;
}

/* Fills outputs 1 and 2 with the new running estimates, and 3 and 4 with what normalises x. */
static tl_code find_statistics(tl_call *call) {
  const tl_tensor *x = call->in[X];
  size_t channels = call->in[SCALE]->size;
  bool is_training = call->attrs[IS_TRAINING].integer;
  double *moments = tl_room(call, channels, 2 * sizeof *moments);
  TL_TRY_ALLOC(moments);
  int axis = channel_axis(call);
  size_t outer = tl_extent(x, 0, axis);
  size_t inner = tl_extent(x, axis + 1, x->rank);
  if (is_training)
    tl_channel_moments(moments, moments + channels, x->data, x->dtype, outer, channels, inner);
  double samples = (double)outer * (double)inner;
  double factor = call->attrs[AVERAGE_FACTOR].real;
  for (int k = 0; k < 2; k++) {
    const float *given = call->in[MEAN + k]->data;
    double unbiasing = k && samples > 1 ? samples / (samples - 1) : 1;
    for (size_t c = 0; c < channels; c++) {
      double used = is_training ? moments[k * channels + c] : given[c];
      double estimate = is_training ? used * unbiasing * factor : used;
      if (is_training && reads_estimates(call)) estimate += (1 - factor) * given[c];
      ((float *)call->out[1 + k]->data)[c] = (float)estimate;
      ((float *)call->out[3 + k]->data)[c] = (float)used;
    }
  }
  return TL_OK;
}

static float gain_of(const tl_attr *attrs, float scale, float variance) {
  return scale / sqrtf(variance + (float)attrs[EPSILON].real);
}

static tl_code batch_norm_eval(tl_call *call) {
  size_t channels = call->in[SCALE]->size;
  float *gains = tl_room(call, channels, sizeof *gains);
  TL_TRY_ALLOC(gains);
  if (channels) TL_TRY(find_statistics(call));
  if (call->num_outputs > 5) *(float *)call->out[5]->data = 0;
  const float *scales = call->in[SCALE]->data;
  const float *variances = call->out[VARIANCE]->data;
  for (size_t c = 0; c < channels; c++) {
    gains[c] = gain_of(call->attrs, scales[c], variances[c]);
  }

  tl_expression expression;
  tl_dim dims[TL_MAX_RANK];
  tl_expression_init(&expression);
  int y = tl_expression_tensor(&expression, call->in[X]);
  bool is_narrow = call->types[0] != TL_FLOAT32;
  if (is_narrow) y = tl_expression_cast(&expression, y, TL_FLOAT32);
  const void *vectors[] = {call->out[MEAN]->data, gains, call->in[OFFSET]->data};
  static const tl_primitive primitives[] = {TL_PRIMITIVE_SUB, TL_PRIMITIVE_MUL, TL_PRIMITIVE_ADD};
  for (size_t i = 0; i < TL_COUNT_OF(primitives); i++) {
    y = tl_expression_apply(&expression, primitives[i], y,
                            channel_term(call, &expression, TL_FLOAT32, vectors[i], dims), 0);
  }
  if (is_narrow) tl_expression_cast(&expression, y, call->types[0]);
  tl_expression_eval(call, &expression, call->out[0]->data, call->out[0]);
  return TL_OK;
}

static bool batch_norm_as_affine(const tl_step *step, size_t channel, tl_affine *affine) {
  const tl_attr *attrs = step->operation.attrs;
  if (attrs[IS_TRAINING].integer) return false;
  float given[VARIANCE + 1];
  for (int i = SCALE; i <= VARIANCE; i++) {
    given[i] = ((const float *)step->inputs[i]->fact.data)[channel];
  }
  affine->scale = gain_of(attrs, given[SCALE], given[VARIANCE]);
  affine->shift = given[OFFSET] - given[MEAN] * affine->scale;
  return true;
}

static const tl_op_rewrites NORM_REWRITES = {.as_affine = batch_norm_as_affine};

#define NORM_NAMES "y|batch_mean|batch_variance|reserve_space_1|reserve_space_2"
#define NORM_TYPES TL_T, TL_FLOAT32, TL_FLOAT32, TL_FLOAT32, TL_FLOAT32

#define NORM_INPUTS                                                                                \
  {                                                                                                \
    "x|scale|offset|mean|variance", { TL_T, TL_FLOAT32, TL_FLOAT32, TL_FLOAT32, TL_FLOAT32 }       \
  }
static const tl_attr_def norm_attrs[] = {
    [DATA_FORMAT] = {"data_format", TL_ATTR_STRING, .optional = true,
                     .choices = "NHWC|NCHW|NDHWC|NCDHW"},
    [EPSILON] = {"epsilon", TL_ATTR_FLOAT, .optional = true, .number = 1e-4F},
    [AVERAGE_FACTOR] = {"exponential_avg_factor", TL_ATTR_FLOAT, .optional = true, .number = 1},
    [IS_TRAINING] = {"is_training", TL_ATTR_BOOL, .optional = true, .number = 1},
    {0},
};

#define BATCH_NORM(op_name)                                                                        \
  .name = (op_name), .inputs = NORM_INPUTS, .attrs = norm_attrs, .shape = batch_norm_shape,        \
  .time = batch_norm_time, .eval = batch_norm_eval, .rewrites = &NORM_REWRITES
#define MIXED_PRECISION                                                                            \
  .types = {{"T", TL_SET(TL_FLOAT16) | TL_SET(TL_FLOAT32)}, {"U", TL_SET(TL_FLOAT32), TL_FLOAT32}}

const tl_op_def tl_normalization_ops[] = {
    {
        TL_ELEMENTWISE("BiasAdd", ADD, TL_NUMBERS),
        .inputs = {"value|bias", {TL_T, TL_T}},
        .outputs = {"output", {TL_T}},
        .attrs =
            TL_ATTRS({"data_format", TL_ATTR_STRING, .optional = true, .choices = "NHWC|NCHW"}),
        .shape = bias_add_shape,
        .eval = bias_add_eval,
    },
    {BATCH_NORM("FusedBatchNorm"), .outputs = {NORM_NAMES, {NORM_TYPES}},
     .types = {{"T", TL_SET(TL_FLOAT32)}}},
    {BATCH_NORM("FusedBatchNormV2"), .outputs = {NORM_NAMES, {NORM_TYPES}}, MIXED_PRECISION},
    {BATCH_NORM("FusedBatchNormV3"), MIXED_PRECISION,
     .outputs = {NORM_NAMES "|reserve_space_3", {NORM_TYPES, TL_FLOAT32}}},
    {0},
};
