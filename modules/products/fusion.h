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

/* Checks the fused ops and their arguments against the output, whose channels are its last axis. */
tl_code tl_check_fusion(tl_call *call);

/* Runs `compute`, which fills the output and applies the epilogue that it is given. */
tl_code tl_run_fused(tl_call *call, tl_code (*compute)(tl_call *call, const tl_epilogue *epilogue));
