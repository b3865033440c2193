#include "tensorflow/import/importer.h"

#include <string.h>

#include "ops/lookup.h"
#include "tensorflow/freeze/freeze.h"
#include "tensorflow/import/default_outputs.h"
#include "tensorflow/import/references.h"

typedef struct tl_imported_input {
  tl_node *node;
  struct tl_imported_input *next;
  char reference[];
} tl_imported_input;

/* Zeroed, and lasts as long as the importer. */
static void *allocate(const tl_importer *importer, uint64_t bytes) {
  return tl_arena_alloc(importer->graph->env, &importer->outermost->arena, bytes);
}

static const char *copy_text(const tl_importer *importer, const char *text) {
  return tl_arena_copy(importer->graph->env, &importer->outermost->arena, text, strlen(text));
}

tl_importer *tl_importer_new(tl_env *env) {
  tl_importer *importer = tl_alloc_zeroed(env, sizeof *importer);
  tl_graph *graph = importer ? tl_graph_create(env) : NULL;
  if (!graph) {
    tl_free(env, importer);
    return NULL;
  }
  graph->imported = true;
  importer->graph = graph;
  importer->outermost = importer->last_used = importer;
  return importer;
}

void tl_importer_delete(tl_importer *importer) {
  tl_env *env = importer->graph->env;
  tl_graph_release(importer->graph);
  tl_arena_free(env, &importer->arena);
  tl_free(env, importer);
}

tl_importer *tl_import_function(tl_importer *importer, const char *name) {
  tl_importer *function = tl_symbol_table_find(&importer->functions, name, NULL);
  /* One that has no graph is left from an attempt that ran out of memory. */
  if (!function || function->graph) {
    function = tl_symbol_table_add(importer->graph->env, &importer->arena, &importer->functions,
                                   "functions", name, allocate(importer, sizeof *function));
  }
  if (!function) return NULL;
  function->outermost = importer;
  function->graph = tl_graph_add_function(importer->graph, name);
  return function->graph ? function : NULL;
}

void tl_import_use(tl_importer *importer, const char *function) {
  importer = importer->outermost;
  tl_importer *used = tl_symbol_table_find(&importer->functions, function, NULL);
  if (!used || used->is_used) return;
  used->is_used = true;
  importer->last_used = importer->last_used->next_used = used;
}

/* ---- Nodes ---- */

static tl_node *add_for_freezing(tl_graph *graph, const char *name, const char *op) {
  const tl_op_def *def = tl_find_resource_op(op);
  if (!def) {
    /* Freezing follows a variable through the ordinary op. */
    bool passes_variable = !strcmp(op, "RefSwitch") || !strcmp(op, "RefEnter");
    return tl_graph_add_node(graph, name, passes_variable ? tl_after_prefix(op, "Ref") : op);
  }
  tl_attr attrs[TL_MAX_ATTRS];
  tl_operation operation;
  tl_operation_init(&operation, def, attrs);
  return tl_graph_add_operation(graph, name, &operation, 0, NULL);
}

tl_code tl_import_node(tl_importer *importer, const char *name, const char *op) {
  importer->node = importer->outermost->keeps_resources
                       ? add_for_freezing(importer->graph, name, op)
                       : tl_graph_add_node(importer->graph, name, op);
  return importer->node ? TL_OK : importer->graph->env->code;
}

tl_code tl_import_call(tl_importer *importer, const char *name, const tl_importer *callee) {
  const tl_symbol_table *outputs = &callee->ports[TL_PORT_OUTPUT];
  tl_env *env = importer->graph->env;
  TL_TRY(tl_import_node(importer, name, "PartitionedCall"));
  int64_t *dtypes = tl_alloc(env, (uint64_t)outputs->count * sizeof *dtypes);
  TL_TRY_ALLOC(dtypes);
  for (int i = 0; i < outputs->count; i++) {
    dtypes[i] = ((const tl_imported_port *)outputs->items[i])->dtype;
  }
  tl_code code = tl_import_attr(importer, "Tout",
                                &(tl_attr){TL_ATTR_TYPES, outputs->count, .integers = dtypes});
  tl_free(env, dtypes);
  TL_TRY(code);
  if (importer->graph->name && outputs->count > 1) {
    /* In a function, its users would name each output as the callee does. */
    tl_fail(env, TL_UNIMPLEMENTED, "it has several outputs");
    return tl_graph_refuse(importer->graph, importer->node);
  }
  const char *function = callee->graph->name;
  return tl_import_attr(importer, "f",
                        &(tl_attr){TL_ATTR_FUNC, (int)strlen(function), .text = function});
}

bool tl_import_needs_attr(const tl_importer *importer, const char *name) {
  const tl_op_def *def = importer->node->operation.def;
  return def && tl_attr_index(def, name) != TL_NO_ATTR;
}

tl_code tl_import_attr(tl_importer *importer, const char *name, const tl_attr *value) {
  if (!tl_import_needs_attr(importer, name)) return TL_OK;
  return tl_graph_set_attr(importer->graph, importer->node, name, value);
}

tl_code tl_import_value(tl_importer *importer, tl_tensor *value) {
  importer->node->operation.types[0] = value->dtype;
  tl_code code = tl_import_attr(importer, "value", &(tl_attr){TL_ATTR_TENSOR, .tensor = value});
  tl_tensor_release(importer->graph->env, value);
  return code;
}

tl_code tl_import_input(tl_importer *importer, const char *reference) {
  size_t bytes = strlen(reference) + 1;
  tl_imported_input *input = allocate(importer, sizeof *input + (uint64_t)bytes);
  TL_TRY_ALLOC(input);
  input->node = importer->node;
  memcpy(input->reference, reference, bytes);
  *(importer->last_input ? &importer->last_input->next : &importer->first_input) = input;
  importer->last_input = input;
  return TL_OK;
}

/* Adds the latest node to a table of ports. */
static tl_code list_node(const tl_importer *importer, tl_symbol_table *table, const char *name) {
  tl_port *port = tl_symbol_table_add(importer->graph->env, &importer->outermost->arena, table,
                                      "nodes", name, allocate(importer, sizeof *port));
  if (!port) return importer->graph->env->code;
  port->edge = (tl_edge){importer->node};
  return TL_OK;
}

tl_code tl_import_alias(tl_importer *importer, const char *name) {
  return list_node(importer, &importer->aliases, name);
}

static tl_phrase key_of(tl_edge edge) {
  tl_phrase key;
  tl_text text = tl_text_over(key.text, sizeof key.text);
  tl_text_format(&text, "%d:%d", edge.node->index, edge.output);
  return key;
}

tl_code tl_import_replacement(tl_importer *importer, const char *reference) {
  tl_edge edge;
  if (!tl_graph_lookup(importer->graph, reference, &edge)) return TL_OK;
  if (tl_symbol_table_find(&importer->replacements, key_of(edge).text, NULL)) return TL_OK;
  return list_node(importer, &importer->replacements, key_of(edge).text);
}

static bool resolve(const tl_importer *importer, const char *reference, tl_edge *edge) {
  if (!tl_resolve_reference(importer->graph, &importer->aliases, reference, edge)) return false;
  if (!importer->replacements.count) return true;
  const tl_port *port = tl_symbol_table_find(&importer->replacements, key_of(*edge).text, NULL);
  if (port) *edge = port->edge;
  return true;
}

/* ---- Ports ---- */

tl_imported_port *tl_import_port(tl_importer *importer, tl_port_kind kind, const char *name,
                                 const char *reference) {
  tl_imported_port *port = allocate(importer, sizeof *port);
  if (!port) return NULL;
  port->reference = copy_text(importer, reference);
  if (!port->reference) return NULL;
  return tl_symbol_table_add(importer->graph->env, &importer->outermost->arena,
                             &importer->ports[kind], tl_port_kind_plural(kind), name, port);
}

tl_code tl_import_result(tl_importer *importer, const char *name, const char *reference) {
  tl_imported_port *port = tl_symbol_table_find(&importer->ports[TL_PORT_OUTPUT], name, NULL);
  if (!port) return TL_OK;
  const char *copy = copy_text(importer, reference);
  TL_TRY_ALLOC(copy);
  port->reference = copy;
  return TL_OK;
}

/* ---- Connecting ----
 * After running out of memory, each of these goes on from where it stopped. */

/* Where a named output lies depends on how many outputs its node has. */
static tl_code count_outputs(tl_importer *importer) {
  tl_graph *graph = importer->graph;
  const tl_imported_input *input = importer->first_input;
  for (int i = 0; i < graph->nodes.count; i++) {
    tl_node *node = graph->nodes.items[i];
    int num_inputs = 0;
    for (; input && input->node == node; input = input->next) {
      num_inputs += !tl_is_control_reference(input->reference);
    }
    TL_TRY(tl_graph_count_outputs(graph, node, num_inputs));
  }
  importer->counted = true;
  return TL_OK;
}

static tl_code fail_missing(const tl_graph *graph, const char *reader, const char *reference) {
  return tl_fail(graph->env, TL_INVALID_ARGUMENT, "'%s' reads '%s', which the graph does not have",
                 reader, reference);
}

static tl_code connect_input(const tl_importer *importer, const tl_imported_input *input) {
  tl_graph *graph = importer->graph;
  tl_edge edge;
  if (!resolve(importer, input->reference, &edge) || !tl_edge_exists(edge)) {
    return fail_missing(graph, input->node->name, input->reference);
  }
  return edge.output == TL_CONTROL ? tl_graph_add_dependency(graph, input->node, edge.node)
                                   : tl_graph_add_input(graph, input->node, edge);
}

static tl_code connect_port(const tl_importer *importer, tl_port_kind kind,
                            const tl_imported_port *port) {
  tl_graph *graph = importer->graph;
  tl_edge edge;
  bool found = resolve(importer, port->reference, &edge) &&
               (kind == TL_PORT_REQUIRED || (edge.output != TL_CONTROL && tl_edge_exists(edge)));
  if (!found) return fail_missing(graph, port->name, port->reference);
  TL_TRY(tl_graph_add_port(graph, kind, port->name, edge));
  tl_graph_last_port(graph, kind)->quantization = port->quantization;
  return TL_OK;
}

static tl_code connect_and_seal(tl_importer *importer) {
  tl_graph *graph = importer->graph;
  if (graph->sealed) return graph->verdict;
  if (!importer->counted) TL_TRY(count_outputs(importer));
  for (; importer->first_input; importer->first_input = importer->first_input->next) {
    TL_TRY(connect_input(importer, importer->first_input));
  }
  for (tl_port_kind kind = 0; kind <= TL_PORT_REQUIRED; kind++) {
    const tl_symbol_table *ports = &importer->ports[kind];
    for (int i = graph->ports[kind].count; i < ports->count; i++) {
      TL_TRY(connect_port(importer, kind, ports->items[i]));
    }
  }
  return tl_graph_seal_choosing_outputs(graph, tl_add_default_outputs);
}

tl_graph *tl_import_finish(tl_importer *importer) {
  for (int i = 0; i < importer->functions.count; i++) {
    tl_importer *function = importer->functions.items[i];
    bool is_empty = function->definition && !function->is_used;
    if (!function->graph || is_empty || connect_and_seal(function) == TL_OK) continue;
    tl_fail_within(importer->graph->env, "function '%s'", function->name);
    return NULL;
  }
  return connect_and_seal(importer) == TL_OK ? tl_graph_retain(importer->graph) : NULL;
}
