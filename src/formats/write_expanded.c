/* Writes the TF.js converter's fused ops, and our widening reductions, as TensorFlow's own ops. */
#include <string.h>

#include "formats/writer.h"
#include "ops/attrs.h"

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
      {"WideSum", "Cast", "Sum"},
      {"WideMean", "Cast", "Mean"},
  };
  for (size_t i = 0; i < TL_COUNT_OF(expansions); i++) {
    if (tl_node_is(node, expansions[i].type)) return &expansions[i];
  }
  return NULL;
}

bool tl_is_expanded(const tl_node *node) { return expansion_of(node); }

typedef struct expander {
  tl_writer *writer;
  const tl_node *node;
  int32_t index;
  int steps;  /* written so far; -1 before the last */
  int inputs; /* of the node, used so far */
  tl_operand latest;
} expander;

/* Writes one op, with whichever of the node's attributes it has. Each step has the node's dtype. */
static tl_operand write_step(expander *state, const char *type, tl_operand a, tl_operand b) {
  tl_writer *writer = state->writer;
  const tl_operation *operation = &state->node->operation;
  const tl_op_def *def = tl_op_find(type);
  tl_operand result = {{state->index, 0}, ++state->steps, def};
  uint64_t start = tl_begin_node(writer, state->index, result.step, type);
  tl_write_operand(writer, NODE_INPUT, a);
  if (def->inputs[1].name) tl_write_operand(writer, NODE_INPUT, b);
  tl_write_controls(writer, state->node);
  for (int i = 0; i < 2 && def->types[i].name; i++) {
    tl_edge edge = def->outputs->type == TL_T + i ? result.edge : i ? b.edge : a.edge;
    tl_attr dtype = {TL_ATTR_TYPE, .integer = tl_fact_at(&writer->inference, edge)->dtype};
    tl_write_attr(writer, def->types[i].name, dtype, NULL);
  }
  for (int i = 0; i < tl_attr_count(operation->def); i++) {
    const tl_attr_def *attr = &operation->def->attrs[i];
    const char *name = strcmp(attr->name, "leakyrelu_alpha") == 0 ? "alpha" : attr->name;
    if (tl_attr_index(def, name) != TL_NO_ATTR)
      tl_write_attr(writer, name, operation->attrs[i], attr);
  }
  tl_encode_close(&writer->encoder, start);
  return result;
}

/* relu(x) - alpha * relu(-x) */
static tl_operand write_prelu(expander *state, tl_operand x, tl_operand alpha) {
  tl_operand below = write_step(state, "Relu", write_step(state, "Neg", x, x), x);
  tl_operand scaled = write_step(state, "Mul", below, alpha);
  return write_step(state, "Sub", write_step(state, "Relu", x, x), scaled);
}

/* Applies an op to the latest step and, if it takes two inputs, to the node's next. */
static tl_code apply(expander *state, const char *type) {
  const tl_node *node = state->node;
  const tl_op_def *def = tl_op_find(type);
  bool is_binary = def && def->inputs && def->inputs[1].name;
  if (!def || !def->inputs || !def->outputs || (is_binary && state->inputs == node->num_inputs)) {
    return tl_fail(state->writer->graph->env, TL_UNIMPLEMENTED, "cannot save the %s in '%s'", type,
                   node->name);
  }
  tl_operand x = state->latest;
  tl_operand other = is_binary ? (tl_operand){node->inputs[state->inputs++]} : x;
  state->latest =
      strcmp(type, "Prelu") == 0 ? write_prelu(state, x, other) : write_step(state, type, x, other);
  return TL_OK;
}

tl_code tl_write_expanded(tl_writer *writer, int32_t index) {
  const tl_node *node = &writer->graph->nodes[index];
  const expansion *steps = expansion_of(node);
  expander state = {writer, node, index, .inputs = 1, .latest = {node->inputs[0]}};
  TL_TRY(apply(&state, steps->first));
  if (steps->second) {
    TL_TRY(apply(&state, steps->second));
  } else {
    tl_attr listed = node->operation.attrs[tl_attr_index(node->operation.def, "fused_ops")];
    for (int at = 0; at < listed.count; at += (int)strlen(listed.text + at) + 1) {
      TL_TRY(apply(&state, listed.text + at));
    }
  }
  state.steps = -1;
  return apply(&state, "Identity");
}
