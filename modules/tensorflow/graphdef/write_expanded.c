/* Writes the TF.js converter's fused ops, and our widening reductions, as TensorFlow's own ops. */
#include <string.h>

#include "ops/lookup.h"
#include "tensorflow/graphdef/writer.h"

typedef struct expansion {
  const char *type;
  const char *first;
  const char *second; /* NULL where the node lists the rest in `fused_ops` */
} expansion;

static const expansion *expansion_of(const tl_node *node) {
  static const expansion expansions[] = {
      {"_FusedConv2D", "Conv2D"},
      {"_FusedMatMul", "MatMul"},
      {"FusedDepthwiseConv2dNative", "DepthwiseConv2dNative"},
      {"Prelu", "Identity", "Prelu"},
      {"BatchMatMulV3", "Cast", "BatchMatMulV2"}, /* TensorFlow has few mixes of dtypes */
      {"WideSum", "Cast", "Sum"},
      {"WideMean", "Cast", "Mean"},
  };
  for (size_t i = 0; i < TL_COUNT_OF(expansions); i++) {
    if (tl_node_is(node, expansions[i].type)) return &expansions[i];
  }
  return NULL;
}

bool tl_is_expanded(const tl_node *node) { return expansion_of(node); }

/* An input of the node, for step 0, or the output of a step. */
typedef struct operand {
  const tl_edge *edge;
  int step;
  const tl_op_def *def; /* of the step */
} operand;

typedef struct expander {
  tl_writer *writer;
  tl_edge result; /* the node's output */
  int steps;      /* written so far */
  int inputs;     /* of the node, used so far */
  bool ending;    /* the next step is the last, which takes the name of the node */
  operand latest;
  operand others[2];
} expander;

/* Applies one op to `latest` and, if it takes more inputs, to `others`. It gets whichever of the
 * node's attributes it has, and gives the node's dtype. */
static void write_step(expander *state, const char *type) {
  tl_writer *writer = state->writer;
  const tl_node *node = state->result.node;
  const tl_op_def *def = tl_op_find(type);
  tl_begin_node(writer, node, state->ending ? 0 : ++state->steps, type);
  /* In these ops, type attribute i is that of input i, unless it is that of the output. */
  for (int i = 0; i < TL_MAX_TYPES; i++) {
    const operand *input = i ? &state->others[i - 1] : &state->latest;
    if (def->inputs.args[i])
      tl_write_step_output(writer, NODE_INPUT, input->edge, input->step, input->def);
    if (!def->types[i].name) continue;
    const tl_edge *typed = def->outputs.args[0] == TL_T + i ? &state->result : input->edge;
    tl_write_number_attr(writer, def->types[i].name, ATTR_TYPE, tl_data_type_of(writer, typed));
  }
  tl_write_sources(writer, node, node->num_inputs);
  for (int i = 0; i < tl_attr_count(node->operation.def); i++) {
    const tl_attr_def *attr = &node->operation.def->attrs[i];
    const char *name = strcmp(attr->name, "leakyrelu_alpha") == 0 ? "alpha" : attr->name;
    if (tl_attr_index(def, name) != TL_NO_ATTR) tl_write_attr(writer, name, attr, &node->attrs[i]);
  }
  tl_encode_close(&writer->encoder);
  state->latest = (operand){&state->result, state->steps, def};
}

/* An op that takes two inputs gets the node's next as its second. */
static tl_code apply(expander *state, const char *type) {
  const tl_node *node = state->result.node;
  const tl_op_def *def = tl_op_find(type);
  bool is_binary = def && def->inputs.args[1];
  if (!def || !def->inputs.args[0] || !def->outputs.args[0] ||
      (is_binary && state->inputs == node->num_inputs)) {
    return tl_refuse_to_save(state->writer, node);
  }
  state->others[0] = (operand){&node->inputs[is_binary ? state->inputs++ : 0]};
  if (strcmp(type, "BatchMatMulV2") == 0) {
    /* The second factor is cast too. */
    operand first = state->latest;
    state->latest = state->others[0];
    write_step(state, "Cast");
    state->others[0] = state->latest;
    state->latest = first;
  }
  if (strcmp(type, "Prelu") == 0) {
    /* select(zeros_like(x) < x, x, x * alpha) */
    operand x = state->latest;
    write_step(state, "Mul");
    state->others[1] = state->latest;
    state->latest = state->others[0] = x;
    write_step(state, "ZerosLike");
    write_step(state, "Less");
    type = "SelectV2";
  }
  write_step(state, type);
  return TL_OK;
}

tl_code tl_write_expanded(tl_writer *writer, const tl_node *node) {
  const expansion *steps = expansion_of(node);
  expander state = {writer, {(tl_node *)node}, .inputs = 1, .latest = {node->inputs}};
  TL_TRY(apply(&state, steps->first));
  if (steps->second) {
    TL_TRY(apply(&state, steps->second));
  } else {
    const tl_attr *listed = &node->attrs[tl_attr_index(node->operation.def, "fused_ops")];
    for (int at = 0; at < listed->count; at += (int)strlen(listed->text + at) + 1) {
      TL_TRY(apply(&state, listed->text + at));
    }
  }
  state.ending = true;
  return apply(&state, "Identity");
}
