/* Building a graph, and its lifetime. */
#include <string.h>

#include "graph/graph_tables.h"
#include "ops/attrs.h"

tl_graph *tl_graph_create(tl_env *env) {
  tl_graph *graph = tl_alloc_zeroed(env, sizeof(tl_graph) + sizeof(tl_graph_tables));
  if (graph) *graph = (tl_graph){.env = env, .references = 1, .tables = (void *)(graph + 1)};
  return graph;
}

static tl_graph *outermost(tl_graph *graph) { return graph->outer ? graph->outer : graph; }

tl_graph *tl_graph_retain(tl_graph *graph) {
  outermost(graph)->references++;
  return graph;
}

static void destroy(tl_graph *graph) {
  tl_env *env = graph->env;
  tl_graph_tables *tables = graph->tables;
  for (int i = 0; i < graph->num_functions; i++) destroy(graph->functions[i]);
  for (size_t i = 0; i < tables->num_tensors; i++) tl_tensor_release(env, tables->tensors[i]);
  void *blocks[] = {tables->names, tables->references, tables->tensors, graph->nodes,
                    graph->functions};
  for (size_t i = 0; i < TL_COUNT_OF(blocks); i++) tl_free(env, blocks[i]);
  tl_arena_free(env, &graph->arena);
  tl_free(env, graph);
}

void tl_graph_release(tl_graph *graph) {
  if (graph && !--outermost(graph)->references) destroy(outermost(graph));
}

static tl_code copy_text(tl_graph *graph, tl_bytes text, const char **copy) {
  *copy = tl_arena_copy(graph->env, &graph->arena, text.data, text.size);
  TL_TRY_ALLOC(*copy);
  if (strlen(*copy) == text.size) return TL_OK;
  return tl_fail(graph->env, TL_INVALID_ARGUMENT, "the name '%s' goes on past a NUL", *copy);
}

static tl_code hold_tensor(tl_graph *graph, tl_attr value) {
  tl_graph_tables *tables = graph->tables;
  if (value.kind != TL_ATTR_TENSOR) return TL_OK;
  TL_TRY(tl_reserve(graph->env, &tables->tensors, &tables->tensor_capacity, tables->num_tensors + 1,
                    sizeof(void *)));
  tables->tensors[tables->num_tensors++] = tl_tensor_retain(value.tensor);
  return TL_OK;
}

static tl_code reserve_references(tl_graph *graph, int count) {
  tl_graph_tables *tables = graph->tables;
  return tl_reserve(graph->env, &tables->references, &tables->reference_capacity,
                    tables->num_references + (size_t)count, sizeof(tl_reference));
}

static tl_code add_reference(tl_graph *graph, tl_reference reference) {
  TL_TRY(reserve_references(graph, 1));
  graph->tables->references[graph->tables->num_references++] = reference;
  return TL_OK;
}

static tl_code start_node(tl_graph *graph, const tl_op_def *def, tl_node *node) {
  uint64_t bytes = (uint64_t)tl_attr_count(def) * sizeof(tl_attr);
  tl_attr *attrs = tl_arena_alloc(graph->env, &graph->arena, bytes);
  TL_TRY_ALLOC(attrs);
  tl_operation_init(&node->operation, def, attrs);
  node->type = def->name;
  return TL_OK;
}

static tl_code append_node(tl_graph *graph, tl_bytes name, tl_node *node) {
  if (graph->num_nodes == TL_MOST_NODES) {
    return tl_fail(graph->env, TL_RESOURCE_EXHAUSTED, "a graph holds at most %d nodes",
                   TL_MOST_NODES);
  }
  TL_TRY(copy_text(graph, name, &node->name));
  TL_TRY(tl_reserve(graph->env, &graph->nodes, &graph->tables->node_capacity,
                    (size_t)graph->num_nodes + 1, sizeof *node));
  TL_TRY(tl_names_add(graph, TL_NODE_NAMES, node->name, graph->num_nodes));
  graph->nodes[graph->num_nodes++] = *node;
  return TL_OK;
}

tl_code tl_graph_add_node(tl_graph *graph, const char *name, const char *type) {
  tl_node node = {0};
  TL_TRY(copy_text(graph, tl_bytes_of(type), &node.type));
  const tl_op_def *def = tl_graph_op_find(node.type);
  if (def) TL_TRY(start_node(graph, def, &node));
  return append_node(graph, tl_bytes_of(name), &node);
}

tl_code tl_graph_add_operation(tl_graph *graph, tl_bytes name, const tl_operation *operation,
                               int num_inputs, const tl_edge *inputs) {
  tl_node node = {0};
  TL_TRY(start_node(graph, operation->def, &node));
  memcpy(node.operation.types, operation->types, sizeof operation->types);
  for (int i = tl_attr_count(operation->def); i--;) {
    tl_attr value = operation->attrs[i];
    if (value.kind >= TL_ATTR_STRING && value.kind <= TL_ATTR_SHAPE) {
      TL_TRY(tl_operation_set(graph->env, &graph->arena, &node.operation, i, value));
    } else {
      TL_TRY(hold_tensor(graph, value));
      node.operation.attrs[i] = value;
    }
  }
  TL_TRY(reserve_references(graph, num_inputs));
  TL_TRY(append_node(graph, name, &node));
  for (int i = 0; i < num_inputs; i++) tl_graph_add_edge(graph, inputs[i]);
  return TL_OK;
}

static tl_node *last_node(tl_graph *graph) { return &graph->nodes[graph->num_nodes - 1]; }

static tl_code mark(tl_graph *graph, tl_node *node, const char *problem) {
  if (!node->operation.def) return TL_OK;
  node->operation.def = NULL;
  return copy_text(graph, tl_bytes_of(problem), &node->problem);
}

tl_code tl_node_refuse(tl_graph *graph, tl_node *node) {
  return mark(graph, node, graph->env->message);
}

tl_code tl_graph_mark_unsupported(tl_graph *graph, const char *problem) {
  return mark(graph, last_node(graph), problem);
}

tl_code tl_graph_set_attr(tl_graph *graph, const char *name, tl_attr value) {
  tl_node *node = last_node(graph);
  int index = node->operation.def ? tl_attr_index(node->operation.def, name) : TL_NO_ATTR;
  if (index == TL_NO_ATTR || index == TL_LIST_ATTR) return TL_OK;
  TL_TRY(hold_tensor(graph, value));
  tl_code code = tl_operation_set(graph->env, &graph->arena, &node->operation, index, value);
  return code == TL_INVALID_ARGUMENT ? tl_node_refuse(graph, node) : code;
}

tl_code tl_graph_add_edge(tl_graph *graph, tl_edge input) {
  return add_reference(graph, (tl_reference){.edge = input, .user = graph->num_nodes - 1});
}

tl_code tl_graph_add_input(tl_graph *graph, const char *reference) {
  tl_reference input = {.user = graph->num_nodes - 1};
  TL_TRY(copy_text(graph, tl_bytes_of(reference), &input.text));
  return add_reference(graph, input);
}

static tl_code add_port(tl_graph *graph, tl_port_kind kind, tl_bytes name, tl_reference port) {
  port.user = -1 - (int32_t)kind;
  TL_TRY(copy_text(graph, name, &port.name));
  return add_reference(graph, port);
}

tl_code tl_graph_add_port(tl_graph *graph, tl_port_kind kind, const char *name,
                          const char *reference) {
  tl_reference port = {0};
  TL_TRY(copy_text(graph, tl_bytes_of(reference), &port.text));
  return add_port(graph, kind, tl_bytes_of(name), port);
}

tl_code tl_graph_add_port_at(tl_graph *graph, tl_port_kind kind, tl_bytes name, tl_edge edge) {
  return add_port(graph, kind, name, (tl_reference){.edge = edge});
}

tl_code tl_graph_add_function(tl_graph *graph, tl_bytes name, tl_graph **function) {
  graph = outermost(graph);
  const char *copy;
  TL_TRY(copy_text(graph, name, &copy));
  TL_TRY(tl_reserve(graph->env, &graph->functions, &graph->tables->function_capacity,
                    (size_t)graph->num_functions + 1, sizeof(void *)));
  tl_graph *made = tl_graph_create(graph->env);
  TL_TRY_ALLOC(made);
  tl_code code = tl_names_add(graph, TL_FUNCTION_NAMES, copy, graph->num_functions);
  if (code != TL_OK) {
    destroy(made);
    return code;
  }
  made->name = copy;
  made->outer = graph;
  *function = graph->functions[graph->num_functions++] = made;
  return TL_OK;
}

const tl_graph *tl_graph_function(const tl_graph *graph, const char *name) {
  if (graph->outer) graph = graph->outer;
  int32_t index = tl_names_find(graph, TL_FUNCTION_NAMES, tl_bytes_of(name));
  return index < 0 ? NULL : graph->functions[index];
}

bool tl_node_is(const tl_node *node, const char *type) { return !strcmp(node->type, type); }

tl_tensor *tl_node_constant(const tl_node *node) {
  const tl_operation *operation = &node->operation;
  return operation->def == &tl_structure_ops[TL_CONST] ? operation->attrs[0].tensor : NULL;
}

const char *tl_graph_input(const tl_graph *graph, int index) {
  return index >= 0 && index < graph->num_inputs ? graph->inputs[index].name : NULL;
}

const char *tl_graph_output(const tl_graph *graph, int index) {
  return index >= 0 && index < graph->num_outputs ? graph->outputs[index].name : NULL;
}
