/* Folds what follows a convolution or a matrix product into it: a bias, a residual and an
 * activation into its epilogue, which rounds as the ops would. Only in an imported network do
 * scales go into its weights, and several shifts into one bias. */
#include <math.h>
#include <string.h>

#include "graphs/plan/builder.h"

/* Reshapes that are looked through, such as the Squeeze after a convolution over sequences. */
enum { MOST_RESHAPES = 4 };
/* With this many weights to a channel, another pass over the output adds about 3% to the op: not
 * worth a second copy of weights that are larger than that output. */
enum { DEEP_SUM = 256 };

static const char ACTIVATIONS[] = "Relu\0Relu6\0LeakyRelu\0Elu\0Sigmoid\0Tanh\0";

/* In the order of the fused ops and their arguments. */
enum { BIAS, RESIDUAL, SLOPES, ARGUMENT_COUNT };

static const char *const ARGUMENT_OPS[] = {"BiasAdd", "Add", "Prelu"};

typedef struct fusion {
  tl_builder *builder;
  tl_step *matrix;
  tl_step *user;
  tl_value *operand; /* the matrix op's output, as the user gets it */
  size_t channels;
  tl_value *weights;
  tl_value *arguments[ARGUMENT_COUNT];
  const char *activation;
  bool absorbed;
} fusion;

static tl_step *sole_producer(const tl_value *value, const tl_step *user) {
  return tl_private_producer(value, 1, user);
}

static tl_dim last_dim(const tl_fact *fact) {
  return fact->rank > 0 ? fact->dims[fact->rank - 1] : TL_UNKNOWN;
}

static bool is_channels_last(const tl_step *step) {
  return tl_step_among(step, TL_PRODUCTS) ||
         !tl_attr_named(&step->operation, "data_format")->integer;
}

/* False unless the operand comes from a float32 matrix op that has no activation yet. */
static bool find_matrix(fusion *it) {
  tl_dim channels = last_dim(&it->operand->fact);
  tl_step *step = sole_producer(it->operand, it->user);
  for (int i = 0; step && step->operation.def->flags & TL_OP_SHARES && i < MOST_RESHAPES; i++) {
    if (step->inputs[0]->fact.dtype != TL_FLOAT32) return false;
    step = sole_producer(step->inputs[0], it->user);
  }
  if (!step || !tl_step_among(step, TL_PRODUCTS TL_CONVOLUTIONS) || !is_channels_last(step) ||
      it->operand->fact.dtype != TL_FLOAT32 || channels < 1 || channels > INT32_MAX ||
      last_dim(&step->outputs[0]->fact) != channels) {
    return false;
  }
  it->matrix = step;
  it->channels = (size_t)channels;
  it->weights = step->inputs[1];
  if (tl_step_among(step, "MatMul\0Conv2D\0DepthwiseConv2dNative\0")) return true;
  const tl_attr *names = tl_attr_named(&step->operation, "fused_ops");
  int at = 0;
  for (int which = BIAS, input = 2; which <= RESIDUAL; which++) {
    if (at == names->count || strcmp(names->text + at, ARGUMENT_OPS[which]) != 0) continue;
    at += (int)strlen(ARGUMENT_OPS[which]) + 1;
    it->arguments[which] = step->inputs[input++];
  }
  return at == names->count;
}

/* Whether the value broadcasts along the channels alone. */
static bool is_per_channel(const fusion *it, const tl_value *value) {
  const tl_fact *fact = &value->fact;
  tl_dim size = tl_has_shape(fact) ? tl_fact_size(fact) : 0;
  return fact->dtype == TL_FLOAT32 && fact->rank <= it->operand->fact.rank &&
         (size == 1 || (size == (tl_dim)it->channels && last_dim(fact) == size));
}

static bool is_channel_constant(const fusion *it, const tl_value *value) {
  return tl_is_constant_value(value) && is_per_channel(it, value);
}

static float channel_of(const tl_value *constant, size_t channel) {
  return ((const float *)constant->fact.data)[constant->fact.size == 1 ? 0 : channel];
}

/* The user as y = x * scale + shift, in one channel. `other` is its constant, if it has just one.
 */
static void read_affine(const fusion *it, const tl_value *other, size_t channel, float *scale,
                        float *shift) {
  const tl_step *user = it->user;
  if (other) {
    float value = channel_of(other, channel);
    bool scales = tl_step_among(user, "Mul\0RealDiv\0");
    *scale = !scales ? 1 : tl_step_is(user, "Mul") ? value : 1 / value;
    *shift = scales ? -0.0F : tl_step_is(user, "Sub") ? -value : value;
    return;
  }
  tl_value **in = user->inputs;
  float epsilon = (float)tl_attr_named(&user->operation, "epsilon")->real;
  *scale = channel_of(in[1], channel) / sqrtf(channel_of(in[4], channel) + epsilon);
  *shift = channel_of(in[2], channel) - channel_of(in[3], channel) * *scale;
}

static bool can_scale(const fusion *it) {
  const tl_tensor *weights = it->weights->tensor;
  if (!weights || it->arguments[RESIDUAL]) return false;
  if (tl_step_among(it->matrix, TL_PRODUCTS) &&
      tl_attr_named(&it->matrix->operation, "transpose_b")->integer) {
    return false;
  }
  tl_dim output_size = tl_fact_size(&it->operand->fact);
  return weights->size / it->channels < DEEP_SUM || (tl_dim)weights->size <= output_size;
}

/* In every layout, the output's channel is a weight's place modulo the number of channels. */
static tl_code scale_weights(fusion *it, const float *scales) {
  tl_value *weights = it->weights;
  if (weights->uses > 1 || !tl_tensor_is_unique(weights->tensor)) {
    weights = tl_new_constant(it->builder, tl_tensor_copy(it->builder->env, weights->tensor));
    TL_TRY_ALLOC(weights);
    weights->uses = 1;
  }
  float *row = weights->tensor->data;
  for (size_t at = 0; at < weights->tensor->size; at += it->channels) {
    for (size_t channel = 0; channel < it->channels; channel++)
      row[at + channel] *= scales[channel];
  }
  it->weights = weights;
  return TL_OK;
}

static tl_value *new_vector(const fusion *it) {
  tl_dim length = (tl_dim)it->channels;
  return tl_new_constant(it->builder, tl_tensor_create(it->builder->env, TL_FLOAT32, 1, &length));
}

static tl_code absorb_affine(fusion *it, const tl_value *other) {
  const tl_value *old_bias = it->arguments[BIAS];
  if (old_bias && !tl_is_constant_value(old_bias)) return TL_OK;
  bool only_shifts = other && !tl_step_among(it->user, "Mul\0RealDiv\0");
  bool exact = only_shifts && !old_bias && !it->arguments[RESIDUAL];
  if (!exact && !it->builder->program->graph->library->imported) return TL_OK;
  tl_value *bias = new_vector(it);
  tl_value *scaling = new_vector(it);
  TL_TRY_ALLOC(bias && scaling);
  float *scales = scaling->tensor->data;
  float *shifts = bias->tensor->data;
  bool scaled = false;
  for (size_t channel = 0; channel < it->channels; channel++) {
    read_affine(it, other, channel, &scales[channel], &shifts[channel]);
    if (old_bias) shifts[channel] += channel_of(old_bias, channel) * scales[channel];
    /* An infinite scale would make NaN of weights that are 0, or of opposite signs. */
    if (!isfinite(scales[channel])) return TL_OK;
    scaled |= scales[channel] != 1;
  }
  if (scaled && !can_scale(it)) return TL_OK;
  it->arguments[BIAS] = bias;
  it->absorbed = true;
  return scaled ? scale_weights(it, scales) : TL_OK;
}

static bool is_frozen_batch_norm(const fusion *it) {
  const tl_step *user = it->user;
  if (!tl_step_among(user, "FusedBatchNorm\0FusedBatchNormV3\0")) return false;
  bool frozen = is_channels_last(user) && !tl_attr_named(&user->operation, "is_training")->integer;
  for (int i = 1; i < user->num_inputs; i++) frozen &= is_channel_constant(it, user->inputs[i]);
  for (int i = 1; i < user->num_outputs; i++) frozen &= !user->outputs[i]->uses;
  return frozen;
}

/* An argument that is computed may not exist yet, so the matrix op must move down to its user. */
static void absorb_computed_term(fusion *it, tl_value *other) {
  if (it->operand->producer != it->matrix || it->arguments[RESIDUAL]) return;
  if (!it->arguments[BIAS] && is_per_channel(it, other) &&
      last_dim(&other->fact) == (tl_dim)it->channels) {
    it->arguments[BIAS] = other;
    it->absorbed = true;
  } else if (!it->builder->inference && tl_same_shape(&other->fact, &it->operand->fact)) {
    /* Not for a stream, where the two terms may arrive with different delays. */
    it->arguments[RESIDUAL] = other;
    it->absorbed = true;
  }
}

static tl_code absorb(fusion *it, int input) {
  const tl_step *user = it->user;
  if (tl_step_among(user, ACTIVATIONS)) {
    it->activation = user->operation.def->name;
    it->absorbed = true;
  }
  if (!input && is_frozen_batch_norm(it)) return absorb_affine(it, NULL);
  if (user->num_inputs != 2) return TL_OK;
  tl_value *other = user->inputs[!input];
  bool adds = tl_step_among(user, "Add\0AddV2\0AddN\0") ||
              (!input && tl_step_is(user, "BiasAdd") && is_channels_last(user));
  if (!is_channel_constant(it, other)) {
    if (adds) absorb_computed_term(it, other);
  } else if (adds || tl_step_is(user, "Mul") || (!input && tl_step_among(user, "Sub\0RealDiv\0"))) {
    return absorb_affine(it, other);
  } else if (!input && tl_step_is(user, "Prelu")) {
    /* The matrix op's own output may have a lower rank. */
    it->absorbed = other->fact.rank <= it->matrix->outputs[0]->fact.rank;
    it->arguments[SLOPES] = other;
  }
  return TL_OK;
}

static tl_code write_operation(const fusion *it, tl_step *step) {
  const tl_step *matrix = it->matrix;
  const char *name = tl_step_among(matrix, TL_PRODUCTS) ? "_FusedMatMul"
                     : tl_step_among(matrix, "DepthwiseConv2dNative\0FusedDepthwiseConv2dNative\0")
                         ? "FusedDepthwiseConv2dNative"
                         : "_FusedConv2D";
  enum { NAMES_BYTES = 32 };
  tl_operation operation;
  tl_value **inputs = tl_builder_alloc(it->builder, TL_MOST_FUSED_INPUTS, sizeof(tl_value *));
  char *names = tl_builder_alloc(it->builder, NAMES_BYTES, 1);
  TL_TRY_ALLOC(inputs && names);
  TL_TRY(tl_new_operation(it->builder, name, &matrix->operation, &operation));
  int count = 0;
  size_t length = 0;
  inputs[count++] = matrix->inputs[0];
  inputs[count++] = it->weights;
  for (int which = 0; which <= ARGUMENT_COUNT; which++) {
    bool argument = which < ARGUMENT_COUNT;
    if (argument ? !it->arguments[which] : !it->activation) continue;
    const char *fused = argument ? ARGUMENT_OPS[which] : it->activation;
    if (argument) inputs[count++] = it->arguments[which];
    memcpy(names + length, fused, strlen(fused) + 1);
    length += strlen(fused) + 1;
  }
  *tl_attr_named(&operation, "fused_ops") = (tl_attr){TL_ATTR_STRINGS, (int)length, .text = names};
  if (tl_step_is(it->user, "LeakyRelu")) {
    *tl_attr_named(&operation, "leakyrelu_alpha") = *tl_attr_named(&it->user->operation, "alpha");
  }
  operation.types[0] = TL_FLOAT32;
  step->operation = operation;
  step->inputs = inputs;
  step->num_inputs = count;
  return TL_OK;
}

/* The fused op replaces the user or, behind reshapes, hands the user's output to the last one. */
static tl_code commit(const fusion *it) {
  tl_step *user = it->user;
  tl_step *last = it->operand->producer;
  if (last == it->matrix) {
    user->num_outputs = 1;
    return write_operation(it, user);
  }
  it->matrix->place.origin = user->place.origin;
  last->outputs[0] = user->outputs[0];
  last->outputs[0]->producer = last;
  last->required = user->required;
  user->required = false;
  return write_operation(it, it->matrix);
}

static tl_code fuse_into_producer(tl_builder *builder, tl_step *user) {
  /* The second operand first: it was computed last, so moving it keeps the least alive. */
  for (int input = TL_MIN(user->num_inputs, 2); input--;) {
    fusion it = {builder, .user = user, .operand = user->inputs[input]};
    if (!find_matrix(&it)) continue;
    TL_TRY(absorb(&it, input));
    if (it.absorbed) return commit(&it);
  }
  return TL_OK;
}

tl_code tl_fuse_matrix_ops(tl_builder *builder) {
  TL_FOR_EACH_STEP(builder->program, step) {
    if (step->operation.def && step->num_outputs && step->outputs[0]->fact.dtype == TL_FLOAT32) {
      TL_TRY(fuse_into_producer(builder, step));
    }
  }
  return TL_OK;
}
