/* The descriptors of control flow. A value here may be one that is never computed, so the rules
 * only reason forwards. Attributes that merely tune TensorFlow's executor are left out. */
#include "graphs/graph/control.h"

#include <string.h>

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

tl_code tl_count_scan(const tl_call *call, tl_scan_counts *counts) {
  bool plain = tl_is_scan(call->def);
  int64_t items = call->attrs[TL_SCAN_ITEMS].integer;
  int64_t states = plain ? call->num_outputs : call->attrs[TL_SCAN_STATES].integer;
  if (states < 0 || states > call->num_outputs / (plain ? 1 : 2) || items < 1 ||
      items > call->num_inputs - states) {
    return tl_reject(call, "its inputs must be at least one item, and a value for each state");
  }
  *counts =
      (tl_scan_counts){(int)items, (int)states, call->num_outputs - (plain ? 0 : (int)states)};
  return TL_OK;
}

static tl_code scan_shape(tl_call *call) {
  tl_scan_counts counts = {0};
  TL_TRY(tl_count_scan(call, &counts));
  if (tl_is_scan(call->def)) TL_TRY(set_dtypes(call));
  for (int i = 0; i < counts.items; i++) {
    TL_TRY(tl_require_rank(call, call->in[i], 1));
    if (tl_has_rank(call->in[0]) && tl_has_rank(call->in[i]) &&
        tl_unify_dim(call, call->in[0], 0, call->in[i], 0) != TL_OK) {
      return tl_reject_lengths(call->env, call->in[0], call->in[i]);
    }
  }
  for (int i = 0; i < counts.states; i++) {
    const tl_fact *state = call->in[counts.items + i];
    TL_TRY(tl_impose_stack(call, call->out[i], state));
    if (counts.results < call->num_outputs) {
      TL_TRY(tl_fact_impose(call, call->out[counts.results + i], state));
    }
  }
  return TL_OK;
}

tl_code tl_reject_lengths(tl_env *env, const tl_fact *item, const tl_fact *other) {
  return tl_fail(env, TL_INVALID_ARGUMENT, "its items must be equally long, not %s and %s",
                 tl_shape_phrase(item).text, tl_shape_phrase(other).text);
}

tl_code tl_impose_stack(const tl_call *call, tl_fact *stack, const tl_fact *row) {
  TL_TRY(tl_set_dtype(call, stack, row->dtype));
  if (!tl_has_rank(row)) return TL_OK;
  TL_TRY(tl_set_rank(call, stack, row->rank + 1));
  if (call->in[0]->rank > 0) TL_TRY(tl_set_dim(call, stack, 0, call->in[0]->dims[0]));
  for (int axis = 0; axis < row->rank; axis++) {
    TL_TRY(tl_set_dim(call, stack, axis + 1, row->dims[axis]));
  }
  return TL_OK;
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
/* TensorFlow passes over attributes that start with an underscore. */
static const tl_attr_def scan_attrs[] = {
    {"f", TL_ATTR_FUNC},
    {"Tout", TL_ATTR_TYPES, .counts_outputs = true},
    [TL_SCAN_STEP] = {"_step", TL_ATTR_FUNC},
    [TL_SCAN_ITEMS] = {"_items", TL_ATTR_INT, .optional = true, .number = 1},
    {0},
};
static const tl_attr_def recurrence_attrs[] = {
    [TL_SCAN_STATES] = {"num_states", TL_ATTR_INT},
    {"num_outputs", TL_ATTR_INT, .counts_outputs = true},
    [TL_SCAN_STEP] = {"step", TL_ATTR_FUNC},
    [TL_SCAN_ITEMS] = {"num_items", TL_ATTR_INT},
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
#define SCAN(op_name, op_attrs)                                                                    \
  {.name = (op_name),                                                                              \
   .variant = TL_SCAN,                                                                             \
   .flags = TL_OP_GRAPH_ONLY | TL_OP_IMPURE | TL_OP_OURS,                                          \
   .inputs = CALL_INPUTS,                                                                          \
   .outputs = {"output", {TL_MIXED | TL_LIST}},                                                    \
   .attrs = (op_attrs),                                                                            \
   .list_attr = "Tin",                                                                             \
   .shape = scan_shape}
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
    SCAN("Scan", scan_attrs),
    SCAN("Recurrence", recurrence_attrs),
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

bool tl_is_scan(const tl_op_def *def) { return def && def->attrs == scan_attrs; }

tl_node *tl_graph_add_scan(tl_graph *graph, const char *name, const tl_graph *step, int num_items,
                           int num_states, int num_inputs, const tl_edge *inputs) {
  tl_attr attrs[] = {
      [TL_SCAN_STATES] = {TL_ATTR_INT, .integer = num_states},
      {TL_ATTR_INT, .integer = step->ports[TL_PORT_OUTPUT].count + num_states},
      [TL_SCAN_STEP] = {TL_ATTR_FUNC, (int)strlen(step->name), .text = step->name},
      [TL_SCAN_ITEMS] = {TL_ATTR_INT, .integer = num_items},
  };
  tl_operation operation = {tl_op_find("Recurrence"), attrs};
  return tl_graph_add_operation(graph, name, &operation, num_inputs, inputs);
}
