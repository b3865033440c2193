/* Sealing: names become edges, nodes get an order, and the graph gets a signature. */
#include <string.h>

#include "graph/graph_tables.h"
#include "ops/attrs.h"

/* An op that we do not know has as many outputs as the graph uses, up to this. */
enum { MOST_UNKNOWN_OUTPUTS = 4096 };

#define FOR_EACH_REFERENCE(graph, it)                                                              \
  for (tl_reference *it = (graph)->tables->references;                                             \
       it && it < (graph)->tables->references + (graph)->tables->num_references; it++)

/* Points `*items` (a T **) at room for `*count` items, and sets the count to 0 for filling them. */
static tl_code make_room(tl_graph *graph, void *items, int *count, size_t item_size) {
  void *room = tl_arena_alloc(graph->env, &graph->arena, (uint64_t)*count * item_size);
  memcpy(items, &room, sizeof room);
  *count = 0;
  return room ? TL_OK : TL_RESOURCE_EXHAUSTED;
}

static bool is_control(const tl_reference *reference) {
  return reference->text ? *reference->text == '^' : reference->edge.output == TL_CONTROL;
}

static tl_code check_nodes(tl_graph *graph) {
  FOR_EACH_REFERENCE(graph, it) {
    if (it->user < 0) continue;
    tl_node *user = &graph->nodes[it->user];
    ++*(is_control(it) ? &user->num_controls : &user->num_inputs);
  }
  for (int i = 0; i < graph->num_nodes; i++) {
    tl_node *node = &graph->nodes[i];
    node->num_outputs = 1;
    if (node->operation.def &&
        tl_operation_check(graph->env, &node->operation, node->num_inputs, &node->num_outputs)) {
      TL_TRY(tl_node_refuse(graph, node));
    }
  }
  return TL_OK;
}

static tl_code resolve(tl_graph *graph, tl_reference *it) {
  tl_edge *edge = &it->edge;
  bool found = it->text ? tl_names_resolve(graph, it->text, edge)
                        : edge->node >= 0 && edge->node < graph->num_nodes;
  if (found) {
    tl_node *source = &graph->nodes[edge->node];
    if (!source->operation.def && edge->output < MOST_UNKNOWN_OUTPUTS) {
      source->num_outputs = TL_MAX(source->num_outputs, edge->output + 1);
    }
    source->num_users += it->user >= 0;
    if (it->user == -1 - TL_PORT_REQUIRED) return TL_OK;
    if (edge->output < source->num_outputs && (it->user >= 0 || edge->output >= 0)) return TL_OK;
  }
  return tl_fail(graph->env, TL_INVALID_ARGUMENT, "'%s' reads '%s', which the graph does not have",
                 it->user < 0 ? it->name : graph->nodes[it->user].name, it->text ? it->text : "");
}

static tl_code connect_nodes(tl_graph *graph) {
  FOR_EACH_REFERENCE(graph, it) TL_TRY(resolve(graph, it));
  for (int i = 0; i < graph->num_nodes; i++) {
    tl_node *node = &graph->nodes[i];
    TL_TRY(make_room(graph, &node->inputs, &node->num_inputs, sizeof(tl_edge)));
    TL_TRY(make_room(graph, &node->controls, &node->num_controls, sizeof(int32_t)));
    TL_TRY(make_room(graph, &node->users, &node->num_users, sizeof(int32_t)));
    node->first_value = graph->num_values;
    graph->num_values += node->num_outputs;
    if (graph->num_values > TL_MOST_VALUES) {
      return tl_fail(graph->env, TL_RESOURCE_EXHAUSTED, "a graph holds at most %d tensors",
                     TL_MOST_VALUES);
    }
  }
  FOR_EACH_REFERENCE(graph, it) {
    if (it->user < 0) continue;
    tl_node *source = &graph->nodes[it->edge.node];
    tl_node *user = &graph->nodes[it->user];
    source->users[source->num_users++] = it->user;
    if (is_control(it)) {
      user->controls[user->num_controls++] = it->edge.node;
    } else {
      user->inputs[user->num_inputs++] = it->edge;
    }
  }
  return TL_OK;
}

/* Counts the guards of a node from those of its sources, which `guards` holds coming in. */
static void settle_guards(const tl_graph *graph, tl_node *node) {
  bool closes = tl_node_is(node, "Exit") || tl_node_is(node, "Merge");
  for (int i = 0; closes && i < node->num_inputs; i++) {
    closes = !tl_node_is(&graph->nodes[node->inputs[i].node], "NextIteration");
  }
  node->guards += tl_node_is(node, "Switch") - (closes && node->guards);
}

static tl_code sort_nodes(tl_graph *graph, int32_t *waiting) {
  int count = graph->num_nodes;
  TL_TRY(make_room(graph, &graph->order, &count, sizeof(int32_t)));
  for (int i = 0; i < graph->num_nodes; i++) {
    const tl_node *node = &graph->nodes[i];
    if (tl_node_is(node, "NextIteration")) continue;
    for (int u = 0; u < node->num_users; u++) waiting[node->users[u]]++;
  }
  for (int i = 0; i < graph->num_nodes; i++) {
    if (!waiting[i]) graph->order[count++] = i;
  }
  for (int done = 0; done < count; done++) {
    tl_node *node = &graph->nodes[graph->order[done]];
    settle_guards(graph, node);
    if (tl_node_is(node, "NextIteration")) continue;
    for (int u = 0; u < node->num_users; u++) {
      tl_node *user = &graph->nodes[node->users[u]];
      user->guards = TL_MAX(user->guards, node->guards);
      if (!--waiting[node->users[u]]) graph->order[count++] = node->users[u];
    }
  }
  for (int i = 0; i < graph->num_nodes; i++) {
    if (!waiting[i]) continue;
    return tl_fail(graph->env, TL_INVALID_ARGUMENT,
                   "node '%s' depends on itself, or on a node that does", graph->nodes[i].name);
  }
  return TL_OK;
}

static tl_code add_default_port(tl_graph *graph, tl_port_kind kind, tl_edge edge) {
  char name[512];
  tl_text text = tl_text_over(name, sizeof name);
  const char *node = graph->nodes[edge.node].name;
  tl_text_format(&text, "%s:%d", node, edge.output);
  return tl_graph_add_port_at(graph, kind, tl_bytes_of(edge.output ? name : node), edge);
}

/* Whether a node that nothing consumes looks like a result, and not like something left over. */
static bool is_likely_result(const tl_node *node) {
  return node->num_inputs && !node->guards && !tl_node_is(node, "Exit");
}

static tl_code add_default_ports(tl_graph *graph) {
  bool given[3] = {false};
  bool any_likely = false;
  FOR_EACH_REFERENCE(graph, it) {
    if (it->user < 0) given[-1 - it->user] = true;
  }
  for (int i = 0; i < graph->num_nodes; i++) {
    const tl_node *node = &graph->nodes[i];
    any_likely |= !node->num_users && node->num_outputs && is_likely_result(node);
  }
  for (int i = 0; i < graph->num_nodes; i++) {
    const tl_node *node = &graph->nodes[i];
    if (!given[TL_PORT_INPUT] && tl_node_is(node, "Placeholder")) {
      TL_TRY(add_default_port(graph, TL_PORT_INPUT, (tl_edge){i, 0}));
    }
    if (given[TL_PORT_OUTPUT] || node->num_users || is_likely_result(node) != any_likely) continue;
    for (int output = 0; output < node->num_outputs; output++) {
      TL_TRY(add_default_port(graph, TL_PORT_OUTPUT, (tl_edge){i, output}));
    }
  }
  return TL_OK;
}

static tl_code list_ports(tl_graph *graph) {
  int *counts[] = {&graph->num_inputs, &graph->num_outputs, &graph->num_required};
  if (!graph->outer) TL_TRY(add_default_ports(graph));
  FOR_EACH_REFERENCE(graph, it) {
    if (it->user < 0) ++*counts[-1 - it->user];
  }
  TL_TRY(make_room(graph, &graph->inputs, &graph->num_inputs, sizeof(tl_port)));
  TL_TRY(make_room(graph, &graph->outputs, &graph->num_outputs, sizeof(tl_port)));
  TL_TRY(make_room(graph, &graph->required, &graph->num_required, sizeof(int32_t)));
  FOR_EACH_REFERENCE(graph, it) {
    if (it->user >= 0) continue;
    int kind = -1 - it->user;
    int index = (*counts[kind])++;
    if (kind == TL_PORT_REQUIRED) {
      graph->required[index] = it->edge.node;
    } else {
      (kind == TL_PORT_INPUT ? graph->inputs : graph->outputs)[index] =
          (tl_port){it->name, it->edge};
      TL_TRY(tl_names_add(graph, (tl_name_space)kind, it->name, index));
    }
  }
  return TL_OK;
}

static tl_code seal_one(tl_graph *graph) {
  if (graph->order) return TL_OK;
  TL_TRY(check_nodes(graph));
  TL_TRY(connect_nodes(graph));
  int32_t *waiting = tl_alloc_zeroed(graph->env, (uint64_t)graph->num_nodes * sizeof *waiting);
  TL_TRY_ALLOC(waiting);
  tl_code code = sort_nodes(graph, waiting);
  tl_free(graph->env, waiting);
  TL_TRY(code);
  TL_TRY(list_ports(graph));
  tl_graph_tables *tables = graph->tables;
  tl_free(graph->env, tables->references);
  tables->references = NULL;
  tables->num_references = tables->reference_capacity = 0;
  return TL_OK;
}

tl_code tl_graph_seal(tl_graph *graph) {
  for (int i = 0; i < graph->num_functions; i++) {
    tl_graph *function = graph->functions[i];
    if (seal_one(function)) return tl_fail_within(graph->env, "function '%s'", function->name);
  }
  return seal_one(graph);
}
