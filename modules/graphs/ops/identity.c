/* Ops that pass their inputs on. */
#include "ops/rules.h"
#include "ops/timing.h"

static tl_code identity_shape(tl_call *call) {
  for (int i = 0; i < call->num_inputs; i++) {
    TL_TRY(tl_set_dtype(call, call->out[i], call->in[i]->dtype));
    TL_TRY(tl_set_dtype(call, call->in[i], call->out[i]->dtype));
    TL_TRY(tl_unify_shape(call, call->in[i], call->out[i]));
  }
  return TL_OK;
}

#define FORWARDS(op_name)                                                                          \
  {.name = (op_name),                                                                              \
   .role = TL_ROLE_FORWARD,                                                                        \
   .inputs = {"input", {TL_T}},                                                                    \
   .outputs = {"output", {TL_T}},                                                                  \
   .types = {{"T", TL_EVERYTHING}},                                                                \
   .flags = TL_OP_SHARES,                                                                          \
   .shape = identity_shape,                                                                        \
   .time = tl_time_by_shape}

const tl_op_def tl_identity_ops[] = {
    FORWARDS("Identity"),
    FORWARDS("StopGradient"),
    FORWARDS("Snapshot"),
    {
        .name = "IdentityN",
        .role = TL_ROLE_FORWARD,
        .inputs = {"input", {TL_MIXED | TL_LIST}},
        .outputs = {"output", {TL_MIXED | TL_LIST}},
        .list_attr = "T",
        .shortest_list = 1,
        .flags = TL_OP_SHARES,
        .shape = identity_shape,
    },
    {0},
};
