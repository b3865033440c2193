/* Folds what follows a convolution or a matrix product into it: a bias, a residual and an
 * activation into its epilogue, which rounds as the ops would. Only in an imported network do
 * scales go into its weights, and several shifts into one bias. */
#include <math.h>
#include <string.h>

#include "products/patterns.h"
#include "products/rewrites.h"

/* Reshapes that are looked through, such as the Squeeze after a convolution over sequences. */
enum { MOST_RESHAPES = 4 };
/* With this many weights to a channel, another pass over the output adds about 3% to the op: not
 * worth a second copy of weights that are larger than that output. */
enum { DEEP_SUM = 256 };

typedef struct fusion {
  tl_builder *builder;
  tl_step *matrix;
  tl_step *user;
  tl_value *operand; /* the matrix op's output, as the user gets it */
  size_t channels;
  tl_value *weights;
  tl_value *arguments[TL_FUSED_ARGUMENT_COUNT];
  tl_fused_op activation; /* one that takes no argument */
  bool absorbed;
} fusion;

static tl_dim last_dim(const tl_fact *fact) {
  return fact->rank > 0 ? fact->dims[fact->rank - 1] : TL_UNKNOWN;
}

/* Whether the op has that attribute, and it is neither false nor the first choice. */
static bool has_set(const tl_step *step, const char *name) {
  const tl_attr *attr = tl_attr_named(&step->operation, name);
  return attr && attr->integer;
}

static bool is_channels_last(const tl_step *step) { return !has_set(step, "data_format"); }

static const tl_op_rewrites *rewrites_of(const tl_step *step) {
  static const tl_op_rewrites NONE;
  return step && step->operation.def->rewrites ? step->operation.def->rewrites : &NONE;
}

/* Takes over the arguments that the matrix op has. False if it has an activation too. */
static bool read_arguments(fusion *it) {
  const tl_attr *names = tl_attr_named(&it->matrix->operation, "fused_ops");
  if (!names) return true;
  tl_fusion so_far;
  if (tl_parse_fusion(names, &so_far) || so_far.activation != TL_NO_ACTIVATION) return false;
  for (int i = 0; i < TL_FUSED_ARGUMENT_COUNT; i++) {
    if (so_far.inputs[i]) it->arguments[i] = it->matrix->inputs[so_far.inputs[i]];
  }
  return true;
}

/* False unless the operand has that many uses, and comes from a float32 matrix op that has no
 * activation yet. */
static bool find_matrix(fusion *it, int uses) {
  tl_dim channels = last_dim(&it->operand->fact);
  tl_step *step = tl_private_producer(it->operand, uses, it->user);
  for (int i = 0; step && step->operation.def->flags & TL_OP_SHARES && i < MOST_RESHAPES; i++) {
    if (step->inputs[0]->fact.dtype != TL_FLOAT32) return false;
    step = tl_private_producer(step->inputs[0], 1, it->user);
  }
  if (!rewrites_of(step)->fused_op || !is_channels_last(step) ||
      it->operand->fact.dtype != TL_FLOAT32 || channels < 1 || channels > INT32_MAX ||
      last_dim(&step->outputs[0]->fact) != channels) {
    return false;
  }
  it->matrix = step;
  it->channels = (size_t)channels;
  it->weights = step->inputs[1];
  return read_arguments(it);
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

/* What the user does in one channel. `other` is its constant, if it is arithmetic. */
static bool read_affine(const fusion *it, const tl_value *other, size_t channel,
                        tl_affine *affine) {
  if (!other) return rewrites_of(it->user)->as_affine(it->user, channel, affine);
  float value = channel_of(other, channel);
  switch (tl_step_primitive(it->user)) {
  case TL_PRIMITIVE_MUL: *affine = (tl_affine){value, -0.0F}; break;
  case TL_PRIMITIVE_DIV: *affine = (tl_affine){1 / value, -0.0F}; break;
  case TL_PRIMITIVE_SUB: *affine = (tl_affine){1, -value}; break;
  default: *affine = (tl_affine){1, value};
  }
  return true;
}

static bool can_scale(const fusion *it) {
  const tl_tensor *weights = it->weights->tensor;
  if (!weights || it->arguments[TL_FUSED_RESIDUAL] || has_set(it->matrix, "transpose_b"))
    return false;
  tl_dim output_size = tl_fact_size(&it->operand->fact);
  return weights->size / it->channels < DEEP_SUM || (tl_dim)weights->size <= output_size;
}

/* In every layout, the output's channel is a weight's place modulo the number of channels. */
static tl_code scale_weights(fusion *it, const float *scales) {
  tl_value *weights = it->weights;
  if (weights->uses > 1 || !tl_tensor_is_unique(weights->tensor)) {
    weights = it->builder->calls->new_constant(it->builder,
                                               tl_tensor_copy(it->builder->env, weights->tensor));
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
  return it->builder->calls->new_constant(
      it->builder, tl_tensor_create(it->builder->env, TL_FLOAT32, 1, &length));
}

static tl_code absorb_affine(fusion *it, const tl_value *other) {
  const tl_value *old_bias = it->arguments[TL_FUSED_BIAS];
  if (old_bias && !tl_is_constant_value(old_bias)) return TL_OK;
  tl_primitive primitive = tl_step_primitive(it->user);
  bool only_shifts = other && primitive != TL_PRIMITIVE_MUL && primitive != TL_PRIMITIVE_DIV;
  bool exact = only_shifts && !old_bias && !it->arguments[TL_FUSED_RESIDUAL];
  if (!exact && !it->builder->program->graph->library->imported) return TL_OK;
  tl_value *bias = new_vector(it);
  tl_value *scaling = new_vector(it);
  TL_TRY_ALLOC(bias && scaling);
  float *scales = scaling->tensor->data;
  float *shifts = bias->tensor->data;
  bool scaled = false;
  for (size_t channel = 0; channel < it->channels; channel++) {
    tl_affine affine;
    if (!read_affine(it, other, channel, &affine)) return TL_OK;
    scales[channel] = affine.scale;
    shifts[channel] = affine.shift;
    if (old_bias) shifts[channel] += channel_of(old_bias, channel) * scales[channel];
    /* An infinite scale would make NaN of weights that are 0, or of opposite signs. */
    if (!isfinite(scales[channel])) return TL_OK;
    scaled |= scales[channel] != 1;
  }
  if (scaled && !can_scale(it)) return TL_OK;
  it->arguments[TL_FUSED_BIAS] = bias;
  it->absorbed = true;
  return scaled ? scale_weights(it, scales) : TL_OK;
}

/* Whether the user's own module can say what it does to each channel, and that is all it does. */
static bool may_be_affine(const fusion *it) {
  const tl_step *user = it->user;
  bool may = rewrites_of(user)->as_affine && is_channels_last(user);
  for (int i = 1; may && i < user->num_inputs; i++) {
    may = is_channel_constant(it, user->inputs[i]) && user->inputs[i]->fact.size == it->channels;
  }
  for (int i = 1; may && i < user->num_outputs; i++) may = !user->outputs[i]->uses;
  return may;
}

/* An argument that is computed may not exist yet, so the matrix op must move down to its user. */
static void absorb_computed_term(fusion *it, tl_value *other) {
  if (it->operand->producer != it->matrix || it->arguments[TL_FUSED_RESIDUAL]) return;
  if (!it->arguments[TL_FUSED_BIAS] && is_per_channel(it, other) &&
      last_dim(&other->fact) == (tl_dim)it->channels) {
    it->arguments[TL_FUSED_BIAS] = other;
    it->absorbed = true;
  } else if (!it->builder->inference && tl_same_constant_shape(&other->fact, &it->operand->fact)) {
    /* Not for a stream, where the two terms may arrive with different delays. */
    it->arguments[TL_FUSED_RESIDUAL] = other;
    it->absorbed = true;
  }
}

static tl_code absorb(fusion *it, int input) {
  const tl_step *user = it->user;
  tl_primitive primitive = tl_step_primitive(user);
  if (user->num_inputs == 1) {
    it->activation = tl_activation_for(primitive);
    it->absorbed = it->activation != TL_NO_ACTIVATION;
  }
  if (!input && may_be_affine(it)) return absorb_affine(it, NULL);
  if (user->num_inputs != 2) return TL_OK;
  tl_value *other = user->inputs[!input];
  bool adds =
      tl_role_of(user) == TL_ROLE_SUM || (primitive == TL_PRIMITIVE_ADD && is_channels_last(user));
  bool commutes = adds || primitive == TL_PRIMITIVE_MUL;
  if (input && !commutes) return TL_OK;
  if (!is_channel_constant(it, other)) {
    if (adds) absorb_computed_term(it, other);
  } else if (commutes || primitive == TL_PRIMITIVE_SUB || primitive == TL_PRIMITIVE_DIV) {
    return absorb_affine(it, other);
  } else if (primitive == TL_PRIMITIVE_PRELU) {
    /* The matrix op's own output may have a lower rank. */
    it->absorbed = other->fact.rank <= it->matrix->outputs[0]->fact.rank;
    it->arguments[TL_FUSED_PRELU] = other;
  }
  return TL_OK;
}

/* Gives the new length of the names. */
static int append_name(char *names, int length, tl_fused_op op) {
  size_t bytes = strlen(tl_fused_op_name(op)) + 1;
  memcpy(names + length, tl_fused_op_name(op), bytes);
  return length + (int)bytes;
}

static tl_code write_operation(const fusion *it, tl_step *step) {
  tl_builder *builder = it->builder;
  const tl_step *matrix = it->matrix;
  tl_operation operation;
  tl_value **inputs = tl_builder_alloc(builder, TL_MOST_FUSED_INPUTS, sizeof(tl_value *));
  char *names = tl_builder_alloc(builder, TL_FUSED_ARGUMENT_COUNT, TL_FUSED_NAME_BYTES);
  TL_TRY_ALLOC(inputs && names);
  TL_TRY(builder->calls->new_operation(builder, rewrites_of(matrix)->fused_op, &matrix->operation,
                                       &operation));
  int count = 0;
  int length = 0;
  inputs[count++] = matrix->inputs[0];
  inputs[count++] = it->weights;
  for (tl_fused_op op = TL_FUSED_BIAS; op <= TL_FUSED_PRELU; op++) {
    if (!it->arguments[op]) continue;
    inputs[count++] = it->arguments[op];
    length = append_name(names, length, op);
  }
  if (it->activation != TL_NO_ACTIVATION) length = append_name(names, length, it->activation);
  *tl_attr_named(&operation, "fused_ops") = (tl_attr){TL_ATTR_STRINGS, length, .text = names};
  if (it->activation == TL_FUSED_LEAKY_RELU) {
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
  fusion swish = {builder, .user = user};
  swish.operand = tl_hard_swish_input(user, &swish.activation);
  if (swish.operand && find_matrix(&swish, 2)) return commit(&swish);
  /* The second operand first: it was computed last, so moving it keeps the least alive. */
  for (int input = TL_MIN(user->num_inputs, 2); input--;) {
    fusion it = {builder, .user = user, .operand = user->inputs[input],
                 .activation = TL_NO_ACTIVATION};
    if (!find_matrix(&it, 1)) continue;
    TL_TRY(absorb(&it, input));
    if (it.absorbed) return commit(&it);
  }
  return TL_OK;
}

tl_code tl_fuse_epilogues(tl_builder *builder) {
  TL_FOR_EACH_STEP(builder->program, step) {
    if (step->operation.def && step->num_outputs && step->outputs[0]->fact.dtype == TL_FLOAT32) {
      TL_TRY(fuse_into_producer(builder, step));
    }
  }
  return TL_OK;
}
