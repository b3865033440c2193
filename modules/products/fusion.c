#include "products/fusion.h"

#include <math.h>
#include <string.h>

#include "products/staging.h"

/* From the first of TL_FUSION_ATTRS. */
enum { FUSED_OPS_ATTR, LEAKY_RELU_ALPHA_ATTR };

#define CURVE(name, primitive)                                                                     \
  {                                                                                                \
    name, primitive, { .curve = (primitive) }                                                      \
  }
#define SWISH(name, by, of)                                                                        \
  {                                                                                                \
    name, TL_PRIMITIVE_NONE, {                                                                     \
      .swish = { by, of }                                                                          \
    }                                                                                              \
  }

static const struct {
  const char *name;
  tl_primitive primitive; /* of the op with one input that it stands for */
  tl_epilogue epilogue;
} FUSED_OPS[TL_FUSED_OP_COUNT] = {
    [TL_FUSED_BIAS] = {"BiasAdd"},
    [TL_FUSED_RESIDUAL] = {"Add"},
    [TL_FUSED_PRELU] = {"Prelu", TL_PRIMITIVE_NONE, {.activation = TL_LEAK}},
    [TL_FUSED_RELU] = {"Relu", TL_PRIMITIVE_RELU, {.activation = TL_CLAMP, .limit = INFINITY}},
    [TL_FUSED_RELU6] = {"Relu6", TL_PRIMITIVE_RELU6, {.activation = TL_CLAMP, .limit = 6}},
    [TL_FUSED_LEAKY_RELU] = {"LeakyRelu", TL_PRIMITIVE_PRELU, {.activation = TL_LEAK}},
    [TL_FUSED_ELU] = CURVE("Elu", TL_PRIMITIVE_ELU),
    [TL_FUSED_SIGMOID] = CURVE("Sigmoid", TL_PRIMITIVE_SIGMOID),
    [TL_FUSED_TANH] = CURVE("Tanh", TL_PRIMITIVE_TANH),
    [TL_FUSED_SCALED_SWISH] = SWISH("_SwishScaleProduct", TL_BY_MULTIPLYING, TL_SIXTH_OF_PRODUCT),
    SWISH("_SwishScaleInput", TL_BY_MULTIPLYING, TL_SIXTH_OF_INPUT),
    SWISH("_SwishScaleGate", TL_BY_MULTIPLYING, TL_SIXTH_OF_GATE),
    [TL_FUSED_DIVIDED_SWISH] = SWISH("_SwishDivideProduct", TL_BY_DIVIDING, TL_SIXTH_OF_PRODUCT),
    SWISH("_SwishDivideInput", TL_BY_DIVIDING, TL_SIXTH_OF_INPUT),
    SWISH("_SwishDivideGate", TL_BY_DIVIDING, TL_SIXTH_OF_GATE),
};

const char *tl_fused_op_name(tl_fused_op op) { return FUSED_OPS[op].name; }

tl_fused_op tl_activation_for(tl_primitive primitive) {
  for (tl_fused_op op = 0; primitive && op < TL_FUSED_OP_COUNT; op++) {
    if (FUSED_OPS[op].primitive == primitive) return op;
  }
  return TL_NO_ACTIVATION;
}

const char *tl_parse_fusion(const tl_attr *fused_ops, tl_fusion *fusion) {
  *fusion = (tl_fusion){.num_inputs = 2, .activation = TL_NO_ACTIVATION};
  tl_fused_op op = TL_FUSED_BIAS;
  for (int at = 0; at < fused_ops->count; at += (int)strlen(fused_ops->text + at) + 1) {
    const char *name = fused_ops->text + at;
    while (op < TL_FUSED_OP_COUNT && strcmp(name, FUSED_OPS[op].name) != 0) op++;
    if (op == TL_FUSED_OP_COUNT) return name;
    if (op <= TL_FUSED_PRELU) fusion->inputs[op] = fusion->num_inputs++;
    if (op >= TL_FUSED_PRELU) fusion->activation = op;
    op = op < TL_FUSED_PRELU ? op + 1 : TL_FUSED_OP_COUNT;
  }
  return NULL;
}

static const tl_attr *fusion_attr(const tl_call *call, int which) {
  return &call->attrs[call->def->variant + which];
}

static tl_code read_fusion(const tl_call *call, tl_fusion *fusion) {
  const char *misplaced = tl_parse_fusion(fusion_attr(call, FUSED_OPS_ATTR), fusion);
  if (misplaced) return tl_reject(call, "cannot fuse '%s' there", misplaced);
  if (fusion->num_inputs == call->num_inputs) return TL_OK;
  return tl_reject(call, "fused_ops take %d arguments, not %d", fusion->num_inputs - 2,
                   call->num_inputs - 2);
}

/* NULL if it is absent. */
static tl_tensor *argument_of(const tl_call *call, const tl_fusion *fusion, tl_fused_op op) {
  return fusion->inputs[op] ? call->in[fusion->inputs[op]] : NULL;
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
  tl_fusion fusion;
  TL_TRY(read_fusion(call, &fusion));
  tl_fact *output = call->out[0];
  const tl_fact *bias = argument_of(call, &fusion, TL_FUSED_BIAS);
  const tl_fact *slopes = argument_of(call, &fusion, TL_FUSED_PRELU);
  if (bias && tl_set_dim(call, output, output->rank - 1, tl_fact_size(bias)) != TL_OK) {
    return tl_reject(call, "a bias of %s does not fit the channels of %s",
                     tl_shape_phrase(bias).text, tl_shape_phrase(output).text);
  }
  if (slopes && !broadcasts_to(call, slopes, output)) {
    return tl_reject(call, "slopes of %s do not broadcast to %s", tl_shape_phrase(slopes).text,
                     tl_shape_phrase(output).text);
  }
  tl_fact *residual = argument_of(call, &fusion, TL_FUSED_RESIDUAL);
  return residual ? tl_unify_shape(call, residual, output) : TL_OK;
}

static tl_epilogue epilogue_of(const tl_call *call, const tl_fusion *fusion) {
  const tl_tensor *bias = argument_of(call, fusion, TL_FUSED_BIAS);
  const tl_tensor *residual = argument_of(call, fusion, TL_FUSED_RESIDUAL);
  tl_epilogue epilogue = {0};
  if (fusion->activation != TL_NO_ACTIVATION) epilogue = FUSED_OPS[fusion->activation].epilogue;
  if (fusion->activation == TL_FUSED_LEAKY_RELU) {
    epilogue.limit = (float)fusion_attr(call, LEAKY_RELU_ALPHA_ATTR)->real;
  }
  if (bias) epilogue.bias = bias->data;
  if (residual) epilogue.residual = residual->data;
  return epilogue;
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
  tl_fusion fusion;
  TL_TRY(read_fusion(call, &fusion));
  epilogue = epilogue_of(call, &fusion);
  tl_tensor *output = call->out[0];
  const tl_tensor *slopes = argument_of(call, &fusion, TL_FUSED_PRELU);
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
