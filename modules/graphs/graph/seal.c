/* Sealing: names become edges, nodes get an order, and the graph gets a signature. */
#include <string.h>

#include "base/scratch.h"
#include "graphs/graph/control.h"
#include "graphs/graph/graph.h"
#include "ops/attrs.h"

/* An op that we do not know has as many outputs as the graph uses, up to this. */
enum { MOST_UNKNOWN_OUTPUTS = 4096 };
enum { MOST_VALUES = 1 << 22 };

/* What an edge is for. */
typedef enum purpose { ANYTHING, A_VALUE, A_NODE } purpose;

/* Whether the source has that output. One that cannot run is taken to. */
static bool claim_output(const tl_edge *edge) {
  tl_node *source = edge->node;
  if (edge->output < source->num_outputs) return true;
  if (source->operation.def || edge->output >= MOST_UNKNOWN_OUTPUTS) return false;
  source->num_outputs = edge->output + 1;
  return true;
}

static tl_code resolve(const tl_graph *graph, tl_edge *edge, const char *reader, purpose wanted) {
  bool named = edge->output == TL_UNRESOLVED;
  const char *reference = named ? edge->reference : edge->node->name;
  if ((!named || tl_graph_resolve(graph, reference, edge)) &&
      (wanted != A_VALUE || edge->output >= 0)) {
    if (wanted == A_NODE) edge->output = TL_CONTROL;
    if (claim_output(edge)) return TL_OK;
  }
  return tl_fail(graph->env, TL_INVALID_ARGUMENT, "'%s' reads '%s', which the graph does not have",
                 reader, reference);
}

static tl_code join_frame(tl_graph *graph, tl_symbol_table *frames, tl_node *enter) {
  const char *name = enter->attrs[0].text;
  tl_node *frame = tl_symbol_table_find(frames, name, NULL);
  if (!frame)
    frame = tl_symbol_table_add(graph, frames, "", name, tl_graph_alloc(graph, sizeof *frame));
  TL_TRY_ALLOC(frame);
  tl_edge *edge = tl_graph_append(graph, &frame->inputs, &frame->num_sources, sizeof *edge);
  TL_TRY_ALLOC(edge);
  edge->node = enter;
  enter->frame = frame;
  return TL_OK;
}

static tl_code check_nodes(tl_graph *graph) {
  tl_symbol_table frames = {0};
  for (int i = 0; i < graph->nodes.count; i++) {
    tl_node *node = graph->nodes.items[i];
    node->num_outputs = 1;
    if (!node->operation.def) continue;
    if (tl_operation_check(graph->env, &node->operation, node->num_inputs, &node->num_outputs)) {
      TL_TRY(tl_graph_refuse(graph, node));
    }
    if (tl_node_kind(node) == TL_ENTER) TL_TRY(join_frame(graph, &frames, node));
  }
  return TL_OK;
}

static bool goes_back(const tl_node *node) { return tl_node_is(node, "NextIteration"); }

static tl_code connect_node(tl_graph *graph, tl_node *node) {
  for (int i = 0; i < node->num_sources; i++) {
    TL_TRY(resolve(graph, &node->inputs[i], node->name, ANYTHING));
    tl_node *source = node->inputs[i].node;
    TL_TRY(tl_graph_append_pointer(graph, &source->users, &source->num_users, node));
    if (goes_back(source)) {
      node->heads_loop = true;
    } else {
      node->waiting++;
    }
  }
  return TL_OK;
}

/* Connects the nodes and puts them in order, from `*first`. Guards are counted on the way. */
static tl_code sort_nodes(tl_graph *graph, tl_node **first) {
  tl_node **end = first;
  for (int i = 0; i < graph->nodes.count; i++) {
    tl_node *node = graph->nodes.items[i];
    TL_TRY(connect_node(graph, node));
    if (node->waiting) continue;
    *end = node;
    end = &node->next;
  }
  for (tl_node *node = *first; node; node = node->next) {
    bool closes = !node->heads_loop && (tl_node_is(node, "Exit") || tl_node_is(node, "Merge"));
    node->guards += tl_node_is(node, "Switch") - (closes && node->guards);
    for (int i = 0; i < node->num_users && !goes_back(node); i++) {
      tl_node *user = node->users[i];
      user->guards = TL_MAX(user->guards, node->guards);
      if (--user->waiting) continue;
      *end = user;
      end = &user->next;
    }
  }
  return TL_OK;
}

static tl_code resolve_ports(const tl_graph *graph) {
  for (int kind = 0; kind <= TL_PORT_REQUIRED; kind++) {
    const tl_symbol_table *ports = &graph->ports[kind];
    for (int i = 0; i < ports->count; i++) {
      tl_port *port = ports->items[i];
      TL_TRY(resolve(graph, &port->edge, port->name, kind == TL_PORT_REQUIRED ? A_NODE : A_VALUE));
    }
  }
  return TL_OK;
}

static tl_code add_default_port(tl_graph *graph, tl_port_kind kind, tl_node *node, int output) {
  char name[512];
  tl_text text = tl_text_over(name, sizeof name);
  tl_text_format(&text, "%s:%d", node->name, output);
  tl_port *port = tl_graph_add_port(graph, kind, output ? name : node->name, "");
  if (!port) return graph->env->code;
  port->edge = (tl_edge){{node}, output};
  return TL_OK;
}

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

/* How much a node looks like a result: 0 if it cannot be one, 1 if it seems to be left over. */
static int grade_as_result(const tl_node *node) {
  if (node->num_users || !node->num_outputs || (node->num_outputs == 1 && is_list(node, 0)))
    return 0;
  return 1 + (node->num_inputs && !node->guards && !tl_node_is(node, "Exit"));
}

static tl_code add_default_outputs(tl_graph *graph) {
  int best = 1;
  for (int i = 0; i < graph->nodes.count; i++) {
    if (grade_as_result(graph->nodes.items[i]) == 2) best = 2;
  }
  for (int i = 0; i < graph->nodes.count; i++) {
    tl_node *node = graph->nodes.items[i];
    for (int output = 0; grade_as_result(node) == best && output < node->num_outputs; output++) {
      if (!is_list(node, output)) TL_TRY(add_default_port(graph, TL_PORT_OUTPUT, node, output));
    }
  }
  return TL_OK;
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
      TL_TRY(add_default_port(graph, TL_PORT_INPUT, node, 0));
    }
  }
  return TL_OK;
}

static tl_code complete_signature(tl_graph *graph) {
  if (!graph->ports[TL_PORT_OUTPUT].count) TL_TRY(add_default_outputs(graph));
  if (graph->ports[TL_PORT_INPUT].count) return TL_OK;
  size_t mark = tl_scratch_mark(graph->env);
  tl_code code = add_default_inputs(graph);
  tl_scratch_rewind(graph->env, mark);
  return code;
}

static tl_code number_values(tl_graph *graph) {
  for (int i = 0; i < graph->nodes.count; i++) {
    tl_node *node = graph->nodes.items[i];
    if (node->waiting) {
      return tl_fail(graph->env, TL_INVALID_ARGUMENT,
                     "node '%s' depends on itself, or on a node that does", node->name);
    }
    node->first_value = graph->num_values + 1;
    graph->num_values = node->first_value + node->num_outputs;
    if (graph->num_values > MOST_VALUES) {
      return tl_fail(graph->env, TL_RESOURCE_EXHAUSTED,
                     "a graph holds at most %d nodes and tensors", MOST_VALUES);
    }
  }
  return TL_OK;
}

static tl_code seal(tl_graph *graph) {
  for (int i = 0; i < graph->functions.count; i++) {
    tl_graph *function = graph->functions.items[i];
    if (tl_graph_seal(function)) return tl_fail_within(graph->env, "function '%s'", function->name);
  }
  tl_node *first = NULL;
  TL_TRY(check_nodes(graph));
  TL_TRY(sort_nodes(graph, &first));
  TL_TRY(resolve_ports(graph));
  TL_TRY(number_values(graph));
  if (!graph->name) TL_TRY(complete_signature(graph));
  graph->first = first;
  return TL_OK;
}

tl_code tl_graph_seal(tl_graph *graph) {
  if (!graph->sealed) graph->verdict = seal(graph);
  graph->sealed = true;
  return graph->verdict;
}
