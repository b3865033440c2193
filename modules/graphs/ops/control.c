/* The descriptors of control flow. A value here may be one that is never computed, so the rules
 * only reason forwards. Attributes that merely tune TensorFlow's executor are left out. */
#include "graphs/graph/control.h"
#include "graphs/graph/facts.h"
#include "ops/rules.h"

/* Those of a While's inputs, or those that a call or an If declares. */
static tl_code set_dtypes(tl_call *call) {
  const tl_attr *declared = &call->attrs[call->def->variant == TL_IF ? 2 : 1];
  for (int i = 0; i < call->num_outputs; i++) {
    bool loops = call->def->variant == TL_WHILE;
    tl_dtype dtype = loops ? call->in[i]->dtype : (tl_dtype)declared->integers[i];
    TL_TRY(tl_set_dtype(call, call->out[i], dtype));
  }
  return TL_OK;
}

static tl_code forward_shape(tl_call *call) {
  for (int i = 0; i < call->num_outputs; i++) {
    TL_TRY(tl_set_shape(call, call->out[i], call->in[0]->rank, call->in[0]->dims));
  }
  return TL_OK;
}

/* What all the inputs agree on. */
static tl_code merge_shape(tl_call *call) {
  if (!call->num_inputs) return tl_reject(call, "takes at least one input");
  tl_fact common = *call->in[0];
  for (int i = 1; i < call->num_inputs; i++) tl_fact_widen(&common, call->in[i]);
  TL_TRY(tl_set_rank(call, call->out[1], 0));
  return tl_set_shape(call, call->out[0], common.rank, common.dims);
}

#define CALL_INPUTS                                                                                \
  {                                                                                                \
    "args", { TL_MIXED | TL_LIST }                                                                 \
  }
#define IF_INPUTS                                                                                  \
  {                                                                                                \
    "cond|input", { TL_T, TL_MIXED | TL_LIST }                                                     \
  }

static const tl_attr_def call_attrs[] = {
    {"f", TL_ATTR_FUNC},
    {"Tout", TL_ATTR_TYPES, .counts_outputs = true},
    {0},
};
static const tl_attr_def if_attrs[] = {
    {"then_branch", TL_ATTR_FUNC},
    {"else_branch", TL_ATTR_FUNC},
    {"Tout", TL_ATTR_TYPES, .counts_outputs = true},
    {0},
};
static const tl_attr_def while_attrs[] = {
    {"cond", TL_ATTR_FUNC},
    {"body", TL_ATTR_FUNC},
    {0},
};

#define CONTROL(op_name, kind)                                                                     \
  .name = (op_name), .variant = (kind), .flags = TL_OP_GRAPH_ONLY | TL_OP_IMPURE
#define ANY_TYPE .types = {{"T", TL_EVERYTHING}}
#define FORWARDS                                                                                   \
  .inputs = {"data", {TL_T}}, .outputs = {"output", {TL_T}}, ANY_TYPE, .shape = forward_shape
#define CALL(op_name)                                                                              \
  {CONTROL(op_name, TL_CALL), .inputs = CALL_INPUTS, .outputs = {"output", {TL_MIXED | TL_LIST}},  \
   .attrs = call_attrs,       .list_attr = "Tin",    .shape = set_dtypes}
#define IF(op_name)                                                                                \
  {CONTROL(op_name, TL_IF),                                                                        \
   .inputs = IF_INPUTS,                                                                            \
   .outputs = {"output", {TL_MIXED | TL_LIST}},                                                    \
   .attrs = if_attrs,                                                                              \
   .types = {{"Tcond", TL_VALUES & ~TL_COMPLEXES & ~TL_SET(TL_FLOAT16)}},                          \
   .list_attr = "Tin",                                                                             \
   .shape = set_dtypes}
#define WHILE(op_name)                                                                             \
  {CONTROL(op_name, TL_WHILE),                                                                     \
   .inputs = {"input", {TL_MIXED | TL_LIST}},                                                      \
   .outputs = {"output", {TL_MIXED | TL_LIST}},                                                    \
   .attrs = while_attrs,                                                                           \
   .list_attr = "T",                                                                               \
   .shape = set_dtypes}

const tl_op_def tl_control_ops[] = {
    CALL("PartitionedCall"),
    CALL("StatefulPartitionedCall"),
    IF("If"),
    IF("StatelessIf"),
    WHILE("While"),
    WHILE("StatelessWhile"),
    {
        CONTROL("Switch", TL_SWITCH),
        .inputs = {"data|pred", {TL_T, TL_BOOL}},
        .outputs = {"output_false|output_true", {TL_T, TL_T}},
        ANY_TYPE,
        .shape = forward_shape,
    },
    {
        CONTROL("Merge", TL_MERGE),
        .inputs = {"inputs", {TL_T | TL_LIST}},
        .outputs = {"output|value_index", {TL_T, TL_INT32}},
        ANY_TYPE,
        .list_attr = "N",
        .shape = merge_shape,
    },
    {
        CONTROL("Enter", TL_ENTER),
        FORWARDS,
        .attrs = TL_ATTRS({"frame_name", TL_ATTR_STRING},
                          {"is_constant", TL_ATTR_BOOL, .optional = true}),
    },
    {CONTROL("Exit", TL_EXIT), FORWARDS},
    {CONTROL("NextIteration", TL_NEXT_ITERATION), FORWARDS},
    {
        CONTROL("LoopCond", TL_LOOP_COND),
        .inputs = {"input", {TL_BOOL}},
        .outputs = {"output", {TL_BOOL}},
        .shape = forward_shape,
    },
    {0},
};

tl_control_kind tl_control_kind_of(const tl_op_def *def) {
  bool ours = (uintptr_t)def - (uintptr_t)tl_control_ops < sizeof tl_control_ops;
  return ours ? (tl_control_kind)def->variant : TL_NOT_CONTROL;
}

tl_control_kind tl_node_kind(const tl_node *node) {
  return tl_control_kind_of(node->operation.def);
}
