#include "tensorflow/import/references.h"

#include "ops/attrs.h"

/* Moves an edge past the outputs that come before the named argument. */
static bool skip_to_argument(tl_edge *edge, tl_bytes argument) {
  const tl_op_def *def = edge->node->operation.def;
  if (!def) return true;
  const tl_arg *args = def->outputs.args;
  /* Versions of an op differ in what they call their one output. */
  if (!args[1]) return args[0];
  int index = tl_word_index(def->outputs.names, argument);
  for (int i = 0; i < index; i++) {
    edge->output += args[i] & TL_LIST ? tl_list_length(args, edge->node->num_outputs) : 1;
  }
  return index >= 0;
}

/* By the text from `name` to `end` or, for NULL, to its NUL. */
static tl_node *find_node(const tl_graph *graph, const tl_symbol_table *aliases, const char *name,
                          const char *end) {
  const tl_port *alias = tl_symbol_table_find(aliases, name, end);
  return alias ? alias->edge.node : tl_symbol_table_find(&graph->nodes, name, end);
}

bool tl_resolve_reference(const tl_graph *graph, const tl_symbol_table *aliases,
                          const char *reference, tl_edge *edge) {
  bool is_control = tl_is_control_reference(reference);
  *edge = (tl_edge){find_node(graph, aliases, reference + is_control, NULL),
                    is_control ? TL_CONTROL : 0};
  if (edge->node || is_control) return edge->node;
  const char *end = tl_split_output(reference, &edge->output);
  if (!end) return false;
  edge->node = find_node(graph, aliases, reference, end);
  if (edge->node) return true;
  const char *argument = end;
  while (argument > reference && argument[-1] != ':') argument--;
  if (argument == reference) return false;
  edge->node = find_node(graph, aliases, reference, argument - 1);
  return edge->node && skip_to_argument(edge, (tl_bytes){argument, (size_t)(end - argument)});
}
