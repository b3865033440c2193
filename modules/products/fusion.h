/* The `fused_ops` of a fused matrix op: any of BiasAdd, Add and an activation, in that order. Their
 * arguments follow the op's two inputs. */
#pragma once

#include "ops/rules.h"
#include "products/kernels/epilogue.h"

/* The `variant` of an op with these attributes is the index of the first; otherwise it is 0. */
#define TL_FUSION_ATTRS                                                                            \
  {"fused_ops", TL_ATTR_STRINGS, .optional = true},                                                \
      {"leakyrelu_alpha", TL_ATTR_FLOAT, .optional = true, .number = 0.2F},                        \
      {"epsilon", TL_ATTR_FLOAT, .optional = true, .number = 0.0001F},                             \
      {"num_host_args", TL_ATTR_INT, .optional = true}, {                                          \
    "TArgs", TL_ATTR_TYPES, .optional = true                                                       \
  }

typedef enum tl_fused_op {
  /* These three take an argument. */
  TL_FUSED_BIAS,
  TL_FUSED_RESIDUAL,
  TL_FUSED_PRELU, /* the first of the activations */
  TL_FUSED_RELU,
  TL_FUSED_RELU6,
  TL_FUSED_LEAKY_RELU,
  TL_FUSED_ELU,
  TL_FUSED_SIGMOID,
  TL_FUSED_TANH,
  /* Hard swishes, which only a plan writes: each of these two plus a tl_sixth_of. */
  TL_FUSED_SCALED_SWISH,
  TL_FUSED_DIVIDED_SWISH = TL_FUSED_SCALED_SWISH + TL_SIXTH_OF_GATE + 1,
  TL_FUSED_OP_COUNT = TL_FUSED_DIVIDED_SWISH + TL_SIXTH_OF_GATE + 1,
  TL_NO_ACTIVATION = TL_FUSED_OP_COUNT,
} tl_fused_op;

enum {
  TL_FUSED_ARGUMENT_COUNT = TL_FUSED_PRELU + 1,
  /* The op's own two, and the arguments. */
  TL_MOST_FUSED_INPUTS = 2 + TL_FUSED_ARGUMENT_COUNT,
  TL_FUSED_NAME_BYTES = 20,
};

/* What `fused_ops` says. */
typedef struct tl_fusion {
  int inputs[TL_FUSED_ARGUMENT_COUNT]; /* which input each argument is; 0 where it is absent */
  int num_inputs;
  tl_fused_op activation;
} tl_fusion;

/* Gives NULL, or the first name that cannot stand where it does. */
const char *tl_parse_fusion(const tl_attr *fused_ops, tl_fusion *fusion);
/* Its word in `fused_ops`, of at most TL_FUSED_NAME_BYTES with the NUL. */
const char *tl_fused_op_name(tl_fused_op op);
/* The activation that does what an op with that primitive and one input does, if there is one. */
tl_fused_op tl_activation_for(tl_primitive primitive);

/* Checks the fused ops and their arguments against the output, whose channels are its last axis. */
tl_code tl_check_fusion(tl_call *call);

/* Runs `compute`, which fills the output and applies the epilogue that it is given. */
tl_code tl_run_fused(tl_call *call, tl_code (*compute)(tl_call *call, const tl_epilogue *epilogue));
