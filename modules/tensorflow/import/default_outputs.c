#include "tensorflow/import/default_outputs.h"

#include "graphs/graph/control.h"
#include "ops/lookup.h"

/* Whether the node's attributes, or those of the nodes that it passes on, say that it is a list. */
static bool is_list(const tl_node *node, int output) {
  enum { FARTHEST = 64 };
  for (int distance = 0; distance < FARTHEST && output < node->num_inputs; distance++) {
    if (tl_node_kind(node) != TL_WHILE && !tl_node_is(node, "IdentityN")) break;
    const tl_edge *source = &node->inputs[output];
    node = source->node;
    output = source->output;
  }
  const tl_op_def *def = node->operation.def;
  if (!def) return false;
  int place = output;
  int type =
      tl_arg_type(def->outputs.args[tl_arg_at(def->outputs.args, node->num_outputs, &place)]);
  if (type != TL_MIXED) {
    return (type >= TL_T ? (int)node->operation.types[type - TL_T] : type) == TL_VARIANT;
  }
  int listed = tl_attr_index(def, "Tout");
  return listed != TL_NO_ATTR && node->attrs[listed].integers[place] == TL_VARIANT;
}

/* Freezing leaves over unused constants, and the unused ends of branches and loops. Those are
 * outputs only where the graph has nothing likelier. */
typedef enum likelihood { NO_RESULT, LEFT_OVER, LIKELY_RESULT } likelihood;

static likelihood likelihood_of(const tl_node *node) {
  if (node->num_users || !node->num_outputs) return NO_RESULT;
  if (node->num_outputs == 1 && is_list(node, 0)) return NO_RESULT;
  bool left_over = !node->num_inputs || node->conditional || tl_node_is(node, "Exit");
  return left_over ? LEFT_OVER : LIKELY_RESULT;
}

static tl_code add_output(tl_graph *graph, tl_edge edge) {
  char numbered[512];
  tl_text text = tl_text_over(numbered, sizeof numbered);
  tl_text_format(&text, "%s:%d", edge.node->name, edge.output);
  return tl_graph_add_port(graph, TL_PORT_OUTPUT, edge.output ? numbered : edge.node->name, edge);
}

tl_code tl_add_default_outputs(tl_graph *graph) {
  likelihood best = LEFT_OVER;
  for (int i = 0; i < graph->nodes.count; i++) {
    if (likelihood_of(graph->nodes.items[i]) == LIKELY_RESULT) best = LIKELY_RESULT;
  }
  for (int i = 0; i < graph->nodes.count; i++) {
    tl_node *node = graph->nodes.items[i];
    if (likelihood_of(node) != best) continue;
    for (int output = 0; output < node->num_outputs; output++) {
      if (!is_list(node, output)) TL_TRY(add_output(graph, (tl_edge){node, output}));
    }
  }
  return TL_OK;
}
