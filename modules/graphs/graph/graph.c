/* Building a graph, and its lifetime. */
#include "graphs/graph/graph.h"

#include <string.h>

#include "ops/lookup.h"

/* An op that we do not know has as many outputs as the graph uses, up to this. */
enum { MOST_UNKNOWN_OUTPUTS = 1 << 16 };

tl_graph *tl_graph_create(tl_env *env) {
  tl_graph *graph = tl_alloc_zeroed(env, sizeof *graph);
  if (!graph) return NULL;
  graph->env = env;
  graph->library = graph;
  return tl_graph_retain(graph);
}

tl_graph *tl_graph_retain(tl_graph *graph) {
  graph->library->references++;
  return graph;
}

void tl_graph_release(tl_graph *graph) {
  if (!graph || --graph->library->references) return;
  graph = graph->library;
  tl_env *env = graph->env;
  for (int i = 0; i < graph->num_tensors; i++) tl_tensor_release(env, graph->tensors[i]);
  tl_arena_free(env, &graph->arena);
  tl_free(env, graph);
}

size_t tl_graph_bytes(const tl_graph *graph) {
  size_t bytes = sizeof *graph + tl_arena_bytes(&graph->arena);
  for (int i = 0; i < graph->num_tensors; i++) bytes += tl_tensor_share(graph->tensors[i]);
  return bytes;
}

static const char *copy_text(tl_graph *graph, const char *text) {
  return tl_graph_copy(graph, text, strlen(text));
}

/* With no `def`, a node that cannot run. */
static tl_node *new_node(tl_graph *graph, const tl_op_def *def, const char *type) {
  size_t attrs = def ? (size_t)tl_attr_count(def) : 0;
  tl_node *node = tl_graph_alloc(graph, sizeof *node + attrs * sizeof(tl_attr));
  if (!node) return NULL;
  if (def) tl_operation_init(&node->operation, def, node->attrs);
  node->type = def ? def->name : copy_text(graph, type);
  return node->type ? node : NULL;
}

static tl_code set_attr(tl_graph *graph, tl_node *node, int index, const tl_attr *value) {
  tl_graph *library = graph->library;
  if (value->kind == TL_ATTR_TENSOR) {
    TL_TRY(tl_graph_append_pointer(graph, &library->tensors, &library->num_tensors, value->tensor));
    tl_tensor_retain(value->tensor);
  }
  return tl_operation_set(graph->env, &library->arena, &node->operation, index, *value);
}

tl_node *tl_graph_new_node(tl_graph *graph, const char *type) {
  return new_node(graph, tl_op_find(type), type);
}

tl_node *tl_graph_name_node(tl_graph *graph, const char *name, tl_node *node) {
  if (node) node->index = graph->nodes.count;
  return tl_symbol_table_add(graph->env, &graph->library->arena, &graph->nodes, "nodes", name,
                             node);
}

tl_node *tl_graph_add_node(tl_graph *graph, const char *name, const char *type) {
  return tl_graph_name_node(graph, name, tl_graph_new_node(graph, type));
}

tl_node *tl_graph_add_unsupported(tl_graph *graph, const char *name, const char *type,
                                  const char *problem) {
  tl_node *node = new_node(graph, NULL, type);
  if (!node) return NULL;
  if (problem) node->problem = copy_text(graph, problem);
  return !problem || node->problem ? tl_graph_name_node(graph, name, node) : NULL;
}

tl_code tl_graph_set_source_type(tl_graph *graph, tl_node *node, const char *type) {
  const char *copy = copy_text(graph, type);
  TL_TRY_ALLOC(copy);
  node->source_type = copy;
  return TL_OK;
}

tl_node *tl_graph_add_operation(tl_graph *graph, const char *name, const tl_operation *operation,
                                int num_inputs, const tl_edge *inputs) {
  tl_node *node = new_node(graph, operation->def, "");
  if (!node) return NULL;
  memcpy(node->operation.types, operation->types, sizeof operation->types);
  for (int i = tl_attr_count(operation->def); i--;) {
    const tl_attr *value = &operation->attrs[i];
    node->attrs[i] = *value;
    bool needs_copy = value->kind >= TL_ATTR_STRING;
    if (needs_copy && set_attr(graph, node, i, value)) return NULL;
  }
  node->num_inputs = node->num_sources = num_inputs;
  node->inputs = tl_graph_copy(graph, inputs, (size_t)num_inputs * sizeof *inputs);
  return node->inputs ? tl_graph_name_node(graph, name, node) : NULL;
}

tl_code tl_graph_refuse(tl_graph *graph, tl_node *node) {
  node->problem = copy_text(graph, graph->env->message);
  TL_TRY_ALLOC(node->problem);
  node->operation.def = NULL;
  return TL_OK;
}

tl_code tl_graph_set_attr(tl_graph *graph, tl_node *node, const char *name, const tl_attr *value) {
  if (!node->operation.def) return TL_OK;
  int index = tl_attr_index(node->operation.def, name);
  if (index == TL_LIST_ATTR) return TL_OK; /* it follows from the inputs */
  tl_code code = index == TL_NO_ATTR
                     ? tl_fail(graph->env, TL_INVALID_ARGUMENT, "it has no attribute '%s'", name)
                     : set_attr(graph, node, index, value);
  return code == TL_INVALID_ARGUMENT ? tl_graph_refuse(graph, node) : code;
}

tl_code tl_graph_add_input(tl_graph *graph, tl_node *node, tl_edge input) {
  tl_edge *last = tl_graph_append(graph, &node->inputs, &node->num_sources, sizeof *last);
  TL_TRY_ALLOC(last);
  /* The first control edge, if there is one, makes way. */
  *last = node->inputs[node->num_inputs];
  node->inputs[node->num_inputs++] = input;
  return TL_OK;
}

tl_code tl_graph_add_dependency(tl_graph *graph, tl_node *node, tl_node *source) {
  tl_edge *last = tl_graph_append(graph, &node->inputs, &node->num_sources, sizeof *last);
  TL_TRY_ALLOC(last);
  *last = (tl_edge){source, TL_CONTROL};
  return TL_OK;
}

tl_code tl_graph_count_outputs(tl_graph *graph, tl_node *node, int num_inputs) {
  node->num_outputs = 1;
  if (!node->operation.def) return TL_OK;
  tl_code code = tl_operation_check(graph->env, &node->operation, num_inputs, &node->num_outputs);
  return code == TL_OK ? TL_OK : tl_graph_refuse(graph, node);
}

bool tl_edge_exists(tl_edge edge) {
  return edge.output < (edge.node->operation.def ? edge.node->num_outputs : MOST_UNKNOWN_OUTPUTS);
}

const char *tl_port_kind_plural(tl_port_kind kind) {
  return kind == TL_PORT_INPUT ? "inputs" : "outputs";
}

tl_code tl_graph_add_port(tl_graph *graph, tl_port_kind kind, const char *name, tl_edge edge) {
  tl_port *port = tl_graph_alloc(graph, sizeof *port);
  TL_TRY_ALLOC(port);
  port->edge = (tl_edge){edge.node, kind == TL_PORT_REQUIRED ? TL_CONTROL : edge.output};
  bool added = tl_symbol_table_add(graph->env, &graph->library->arena, &graph->ports[kind],
                                   tl_port_kind_plural(kind), name, port);
  return added ? TL_OK : graph->env->code;
}

tl_graph *tl_graph_add_function(tl_graph *graph, const char *name) {
  tl_graph *function = tl_graph_alloc(graph, sizeof *function);
  if (!function) return NULL;
  function->env = graph->env;
  function->library = graph->library;
  return tl_symbol_table_add(graph->env, &graph->library->arena, &graph->library->functions,
                             "functions", name, function);
}

bool tl_function_fits(const tl_graph *function, int num_inputs, int num_outputs) {
  return function && function->ports[TL_PORT_INPUT].count == num_inputs &&
         function->ports[TL_PORT_OUTPUT].count == num_outputs;
}

bool tl_node_is(const tl_node *node, const char *type) { return !strcmp(node->type, type); }

tl_tensor *tl_node_constant(const tl_node *node) {
  return node->operation.def == &tl_structure_ops[TL_CONST] ? node->attrs[0].tensor : NULL;
}

const char *tl_shown_type(const tl_node *node) {
  return node->source_type ? node->source_type : node->type;
}

tl_code tl_fail_within_node(tl_env *env, const tl_node *node) {
  return tl_fail_within(env, "%s '%s'", tl_shown_type(node), node->name);
}

const char *tl_graph_port_name(const tl_graph *graph, tl_port_kind kind, int index) {
  const tl_symbol_table *ports = &graph->ports[kind];
  return index >= 0 && index < ports->count ? ((tl_port *)ports->items[index])->name : NULL;
}

const char *tl_graph_input(const tl_graph *graph, int index) {
  return tl_graph_port_name(graph, TL_PORT_INPUT, index);
}

const char *tl_graph_output(const tl_graph *graph, int index) {
  return tl_graph_port_name(graph, TL_PORT_OUTPUT, index);
}

static tl_quantization quantization_at(const tl_graph *graph, tl_port_kind kind, int index) {
  if (!tl_graph_port_name(graph, kind, index)) return (tl_quantization){0};
  return ((const tl_port *)graph->ports[kind].items[index])->quantization;
}

tl_quantization tl_graph_input_quantization(const tl_graph *graph, int index) {
  return quantization_at(graph, TL_PORT_INPUT, index);
}

tl_quantization tl_graph_output_quantization(const tl_graph *graph, int index) {
  return quantization_at(graph, TL_PORT_OUTPUT, index);
}
