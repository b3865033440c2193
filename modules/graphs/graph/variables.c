#include "graphs/graph/variables.h"

tl_code tl_graph_add_variable(tl_graph *graph, const char *name, tl_tensor *initial,
                              int *variable) {
  graph = graph->library;
  tl_node *node = tl_graph_add_node(graph, name, tl_variable_ops[TL_VARIABLE].name);
  if (!node) return graph->env->code;
  TL_TRY(tl_graph_set_attr(graph, node, "value", &(tl_attr){TL_ATTR_TENSOR, .tensor = initial}));
  *variable = graph->num_variables;
  return tl_graph_append_pointer(graph, &graph->variables, &graph->num_variables, node);
}

static tl_node *add_access(tl_graph *graph, const char *name, int which, int variable) {
  tl_node *node = tl_graph_add_node(graph, name, tl_variable_ops[which].name);
  if (!node) return NULL;
  const tl_tensor *initial = tl_variable_initial(graph->library->variables[variable]);
  node->attrs[0] = (tl_attr){TL_ATTR_INT, .integer = variable};
  node->operation.types[0] = initial->dtype;
  tl_attr shape = {TL_ATTR_SHAPE, initial->rank, .integers = initial->dims};
  return which == TL_READ_VARIABLE && tl_graph_set_attr(graph, node, "shape", &shape) ? NULL : node;
}

tl_node *tl_graph_add_read(tl_graph *graph, const char *name, int variable) {
  return add_access(graph, name, TL_READ_VARIABLE, variable);
}

tl_node *tl_graph_add_assignment(tl_graph *graph, const char *name, int variable, tl_edge value) {
  tl_node *node = add_access(graph, name, TL_ASSIGN_VARIABLE, variable);
  return node && tl_graph_add_input(graph, node, value) == TL_OK ? node : NULL;
}

tl_code tl_graph_add_effect(tl_graph *graph, tl_node *node) {
  if (graph->ports[TL_PORT_REQUIRED].count) {
    tl_node *before = tl_graph_last_port(graph, TL_PORT_REQUIRED)->edge.node;
    TL_TRY(tl_graph_add_dependency(graph, node, before));
  }
  return tl_graph_add_port(graph, TL_PORT_REQUIRED, node->name, (tl_edge){node});
}

tl_code tl_list_variables(tl_graph *graph) {
  graph->variables = NULL;
  graph->num_variables = 0;
  for (int i = 0; i < graph->nodes.count; i++) {
    tl_node *node = graph->nodes.items[i];
    if (!tl_is_variable_op(node, TL_VARIABLE)) continue;
    TL_TRY(tl_graph_append_pointer(graph, &graph->variables, &graph->num_variables, node));
  }
  return TL_OK;
}
