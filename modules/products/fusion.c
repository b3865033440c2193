#include "products/fusion.h"

#include <math.h>
#include <string.h>

#include "products/staging.h"

typedef enum step {
  BIAS_ADD,
  ADD,
  PRELU,
  RELU,
  RELU6,
  LEAKY_RELU,
  ELU,
  SIGMOID,
  TANH,
  STEP_COUNT
} step;

static const char STEP_NAMES[STEP_COUNT][10] = {"BiasAdd",   "Add", "Prelu",   "Relu", "Relu6",
                                                "LeakyRelu", "Elu", "Sigmoid", "Tanh"};

typedef struct fusion {
  tl_tensor *arguments[PRELU + 1]; /* by step; NULL where it is absent */
  step last;
} fusion;

static tl_code read_fusion(const tl_call *call, fusion *f) {
  const tl_attr *names = &call->attrs[call->def->variant];
  int input = 2;
  step next = BIAS_ADD;
  *f = (fusion){0};
  for (int at = 0; at < names->count; at += (int)strlen(names->text + at) + 1) {
    while (next < STEP_COUNT && strcmp(names->text + at, STEP_NAMES[next]) != 0) next++;
    if (next == STEP_COUNT) return tl_reject(call, "cannot fuse '%s' there", names->text + at);
    if (next <= PRELU && input++ < call->num_inputs) f->arguments[next] = call->in[input - 1];
    f->last = next;
    next = next < PRELU ? next + 1 : STEP_COUNT;
  }
  if (input == call->num_inputs) return TL_OK;
  return tl_reject(call, "fused_ops take %d arguments, not %d", input - 2, call->num_inputs - 2);
}

static bool broadcasts_to(const tl_call *call, const tl_fact *small, const tl_fact *large) {
  if (small->rank > large->rank) return false;
  for (int axis = 0; axis < small->rank; axis++) {
    tl_dim dim = small->dims[axis];
    tl_dim target = large->dims[large->rank - small->rank + axis];
    if (dim != 1 && tl_is_constant(dim) && tl_dim_compare(dim, target) == TL_DIFFERENT)
      return false;
  }
  return true;
}

tl_code tl_check_fusion(tl_call *call) {
  if (!call->def->variant) return TL_OK;
  fusion f;
  TL_TRY(read_fusion(call, &f));
  tl_fact *output = call->out[0];
  const tl_fact *bias = f.arguments[BIAS_ADD];
  const tl_fact *slopes = f.arguments[PRELU];
  if (bias && tl_set_dim(call, output, output->rank - 1, tl_fact_size(bias)) != TL_OK) {
    return tl_reject(call, "a bias of %s does not fit the channels of %s",
                     tl_shape_phrase(bias).text, tl_shape_phrase(output).text);
  }
  if (slopes && !broadcasts_to(call, slopes, output)) {
    return tl_reject(call, "slopes of %s do not broadcast to %s", tl_shape_phrase(slopes).text,
                     tl_shape_phrase(output).text);
  }
  return f.arguments[ADD] ? tl_unify_shape(call, f.arguments[ADD], output) : TL_OK;
}

static void set_activation(const tl_call *call, const fusion *f, tl_epilogue *epilogue) {
  static const tl_epilogue ACTIVATIONS[STEP_COUNT] = {
      [PRELU] = {.activation = TL_LEAK},
      [RELU] = {.activation = TL_CLAMP, .limit = INFINITY},
      [RELU6] = {.activation = TL_CLAMP, .limit = 6},
      [LEAKY_RELU] = {.activation = TL_LEAK},
      [ELU] = {.curve = TL_PRIMITIVE_ELU},
      [SIGMOID] = {.curve = TL_PRIMITIVE_SIGMOID},
      [TANH] = {.curve = TL_PRIMITIVE_TANH},
  };
  *epilogue = ACTIVATIONS[f->last];
  if (f->last == LEAKY_RELU) epilogue->limit = (float)call->attrs[call->def->variant + 1].real;
}

/* Prelu, for slopes that are not simply one a channel. */
static tl_code apply_any_slopes(tl_env *env, const tl_tensor *slopes, tl_tensor *output) {
  size_t dims[TL_MAX_RANK];
  size_t strides[TL_MAX_RANK];
  for (int axis = 0; axis < output->rank; axis++) {
    int own = axis - (output->rank - slopes->rank);
    dims[axis] = (size_t)output->dims[axis];
    strides[axis] =
        own < 0 || slopes->dims[own] == 1 ? 0 : tl_extent(slopes, own + 1, slopes->rank);
  }
  tl_epilogue epilogue = {
      .activation = TL_LEAK,
      .slopes = tl_gathered(env, slopes->data, sizeof(float), output->rank, dims, strides)};
  TL_TRY_ALLOC(epilogue.slopes);
  tl_finish(&epilogue, output->data, 1, output->size, 0);
  return TL_OK;
}

tl_code tl_run_fused(tl_call *call,
                     tl_code (*compute)(tl_call *call, const tl_epilogue *epilogue)) {
  tl_epilogue epilogue = {0};
  if (!call->def->variant) return compute(call, &epilogue);
  fusion f;
  TL_TRY(read_fusion(call, &f));
  set_activation(call, &f, &epilogue);
  if (f.arguments[BIAS_ADD]) epilogue.bias = f.arguments[BIAS_ADD]->data;
  if (f.arguments[ADD]) epilogue.residual = f.arguments[ADD]->data;
  tl_tensor *output = call->out[0];
  const tl_tensor *slopes = f.arguments[PRELU];
  if (!slopes) return compute(call, &epilogue);
  if (slopes->size == 1) {
    epilogue.limit = *(const float *)slopes->data;
  } else if (slopes->dims[slopes->rank - 1] == (tl_dim)slopes->size) {
    epilogue.slopes = slopes->data;
  } else {
    epilogue.activation = TL_LINEAR;
  }
  TL_TRY(compute(call, &epilogue));
  return epilogue.activation ? TL_OK : apply_any_slopes(call->env, slopes, output);
}
