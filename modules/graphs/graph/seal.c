/* Sealing: edges are checked, nodes get their users and an order, and values get their numbers. */
#include <string.h>

#include "base/scratch.h"
#include "graphs/graph/dataflow_control.h"
#include "graphs/graph/variables.h"

enum { MOST_VALUES = 1 << 22 };

/* A source that cannot run gains the outputs that are read from it. */
static tl_code claim_output(const tl_graph *graph, tl_edge edge, const char *reader) {
  if (!tl_edge_exists(edge)) {
    return tl_fail(graph->env, TL_INVALID_ARGUMENT,
                   "'%s' reads '%s:%d', which the graph does not have", reader, edge.node->name,
                   edge.output);
  }
  edge.node->num_outputs = TL_MAX(edge.node->num_outputs, edge.output + 1);
  return TL_OK;
}

static tl_code connect_nodes(tl_graph *graph) {
  for (int i = 0; i < graph->nodes.count; i++) {
    tl_node *node = graph->nodes.items[i];
    TL_TRY(tl_graph_count_outputs(graph, node, node->num_inputs));
  }
  for (int i = 0; i < graph->nodes.count; i++) {
    tl_node *node = graph->nodes.items[i];
    for (int k = 0; k < node->num_sources; k++) {
      tl_node *source = node->inputs[k].node;
      TL_TRY(claim_output(graph, node->inputs[k], node->name));
      TL_TRY(tl_graph_append_pointer(graph, &source->users, &source->num_users, node));
    }
  }
  return TL_OK;
}

static tl_code connect_ports(const tl_graph *graph) {
  for (int kind = 0; kind <= TL_PORT_REQUIRED; kind++) {
    const tl_symbol_table *ports = &graph->ports[kind];
    for (int i = 0; i < ports->count; i++) {
      const tl_port *port = ports->items[i];
      TL_TRY(claim_output(graph, port->edge, port->name));
    }
  }
  return TL_OK;
}

/* Links the nodes from `*first` on. `waiting` has a zero for each, by index, and counts its sources
 * that are not in the order yet. */
static tl_code sort_nodes(const tl_graph *graph, int *waiting, tl_node **first) {
  tl_node **end = first;
  for (int i = 0; i < graph->nodes.count; i++) {
    tl_node *node = graph->nodes.items[i];
    for (int k = 0; k < node->num_sources; k++) waiting[i] += !tl_loops_back(node->inputs[k].node);
    if (waiting[i]) continue;
    *end = node;
    end = &node->next;
  }
  for (tl_node *node = *first; node; node = node->next) {
    if (tl_loops_back(node)) continue;
    for (int i = 0; i < node->num_users; i++) {
      tl_node *user = node->users[i];
      if (--waiting[user->index]) continue;
      *end = user;
      end = &user->next;
    }
  }
  for (int i = 0; i < graph->nodes.count; i++) {
    const tl_node *node = graph->nodes.items[i];
    if (!waiting[i]) continue;
    return tl_fail(graph->env, TL_INVALID_ARGUMENT,
                   "node '%s' depends on itself, or on a node that does", node->name);
  }
  return TL_OK;
}

static tl_code order_nodes(const tl_graph *graph, tl_node **first) {
  int *waiting = tl_alloc_zeroed(graph->env, (uint64_t)graph->nodes.count * sizeof *waiting);
  TL_TRY_ALLOC(waiting);
  tl_code code = sort_nodes(graph, waiting, first);
  tl_free(graph->env, waiting);
  return code;
}

/* The nodes that some edges depend on. */
typedef struct ancestry {
  bool *found; /* by index */
  const tl_node **unvisited;
  int num_unvisited;
} ancestry;

static void reach(ancestry *it, const tl_node *node) {
  if (!it->found[node->index]) it->unvisited[it->num_unvisited++] = node;
  it->found[node->index] = true;
}

/* The placeholders that the outputs, or the required nodes, need. */
static tl_code add_default_inputs(tl_graph *graph) {
  uint64_t count = (uint64_t)graph->nodes.count;
  ancestry it = {tl_scratch(graph->env, count), tl_scratch(graph->env, count * sizeof(void *))};
  TL_TRY_ALLOC(it.found && it.unvisited);
  memset(it.found, 0, (size_t)count);
  for (int kind = TL_PORT_OUTPUT; kind <= TL_PORT_REQUIRED; kind++) {
    const tl_symbol_table *ports = &graph->ports[kind];
    for (int i = 0; i < ports->count; i++) reach(&it, tl_port_edge(ports, i)->node);
  }
  while (it.num_unvisited) {
    const tl_node *node = it.unvisited[--it.num_unvisited];
    for (int i = 0; i < node->num_sources; i++) reach(&it, node->inputs[i].node);
  }
  for (int i = 0; i < graph->nodes.count; i++) {
    tl_node *node = graph->nodes.items[i];
    if (it.found[i] && tl_node_is(node, "Placeholder")) {
      TL_TRY(tl_graph_add_port(graph, TL_PORT_INPUT, node->name, (tl_edge){node, 0}));
    }
  }
  return TL_OK;
}

static tl_code complete_signature(tl_graph *graph, tl_code (*add_outputs)(tl_graph *graph)) {
  if (add_outputs && !graph->ports[TL_PORT_OUTPUT].count) TL_TRY(add_outputs(graph));
  if (graph->ports[TL_PORT_INPUT].count) return TL_OK;
  size_t mark = tl_scratch_mark(graph->env);
  tl_code code = add_default_inputs(graph);
  tl_scratch_rewind(graph->env, mark);
  return code;
}

static tl_code number_values(tl_graph *graph) {
  for (int i = 0; i < graph->nodes.count; i++) {
    tl_node *node = graph->nodes.items[i];
    node->first_value = graph->num_values + 1;
    graph->num_values = node->first_value + node->num_outputs;
    if (graph->num_values > MOST_VALUES) {
      return tl_fail(graph->env, TL_RESOURCE_EXHAUSTED,
                     "a graph holds at most %d nodes and tensors", MOST_VALUES);
    }
  }
  return TL_OK;
}

static tl_code seal(tl_graph *graph, tl_code (*add_outputs)(tl_graph *graph)) {
  for (int i = 0; i < graph->functions.count; i++) {
    tl_graph *function = graph->functions.items[i];
    if (tl_graph_seal(function)) return tl_fail_within(graph->env, "function '%s'", function->name);
  }
  tl_node *first = NULL;
  TL_TRY(connect_nodes(graph));
  TL_TRY(connect_ports(graph));
  TL_TRY(order_nodes(graph, &first));
  TL_TRY(number_values(graph));
  TL_TRY(tl_mark_dataflow_control(graph, first));
  if (!graph->name) TL_TRY(tl_list_variables(graph));
  if (!graph->name) TL_TRY(complete_signature(graph, add_outputs));
  graph->first = first;
  return TL_OK;
}

tl_code tl_graph_seal_choosing_outputs(tl_graph *graph, tl_code (*add_outputs)(tl_graph *graph)) {
  if (!graph->sealed) graph->verdict = seal(graph, add_outputs);
  graph->sealed = true;
  return graph->verdict;
}

tl_code tl_graph_seal(tl_graph *graph) { return tl_graph_seal_choosing_outputs(graph, NULL); }
