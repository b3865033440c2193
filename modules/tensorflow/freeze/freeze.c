/* The order of the walks: the initialisers, and then the signature. */
#include <string.h>

#include "tensorflow/freeze/freezer.h"

/* Work is counted in bytes. There is this much, and more for each node and tensor of the source. */
enum { SPARE_WORK = 64 << 20, WORK_A_VALUE = 4096 };

/* Copies `initializer` and what it needs or, for NULL, the signature. */
static tl_code walk(tl_freezer *freezer, const tl_node *initializer, tl_graph *target,
                    tl_copier *copier) {
  const tl_graph *source = freezer->job->source;
  bool *needed = tl_freezer_alloc(freezer, source->num_values, sizeof *needed);
  if (!needed) return freezer->env->code;
  if (initializer) needed[initializer->first_value + TL_CONTROL] = true;
  for (int kind = TL_PORT_INPUT; !initializer && kind <= TL_PORT_OUTPUT; kind++) {
    const tl_symbol_table *ports = &source->ports[kind];
    for (int i = 0; i < ports->count; i++) needed[tl_value_of(tl_port_edge(ports, i))] = true;
  }
  for (int i = 0; !initializer && i < freezer->job->num_kept; i++) {
    const tl_node *node = source->nodes.items[i];
    memset(needed + node->first_value + TL_CONTROL, true, (size_t)node->num_outputs + 1);
  }
  TL_TRY(tl_mark_needed(freezer, source, needed));
  TL_TRY(tl_copier_start(copier, freezer, source, target, needed));
  return tl_copy_nodes(copier);
}

static tl_code initialize(tl_freezer *freezer) {
  freezer->initializers = tl_graph_create(freezer->env);
  TL_TRY_ALLOC(freezer->initializers);
  freezer->initializing = true;
  for (size_t i = 0; i < TL_COUNT_OF(freezer->job->initializers); i++) {
    const tl_node *initializer = freezer->job->initializers[i];
    if (initializer) TL_TRY(walk(freezer, initializer, freezer->initializers, &(tl_copier){0}));
  }
  freezer->initializing = false;
  return tl_graph_seal(freezer->initializers);
}

/* An output may be one of TensorFlow 1's variables, as an assignment leaves it. */
static tl_code copy_port(tl_copier *copier, tl_port_kind kind, const tl_port *port) {
  tl_edge value = {0};
  tl_node reader = {port->name, .inputs = (tl_edge *)&port->edge, .num_inputs = 1, .num_sources = 1,
                    .first_value = port->edge.node->first_value};
  copier->node = &reader;
  tl_code code = tl_value_at(copier, &port->edge, &value);
  copier->node = NULL;
  return code == TL_OK ? tl_graph_add_port(copier->target, kind, port->name, value) : code;
}

static tl_code copy_signature(tl_freezer *freezer, tl_graph **graph) {
  const tl_graph *source = freezer->job->source;
  for (int i = 0; i < freezer->resources.count; i++) {
    tl_resource *resource = freezer->resources.items[i];
    resource->variable = -1;
    memset(resource->copies, 0, sizeof resource->copies);
  }
  tl_graph_release(*graph);
  *graph = tl_graph_create(freezer->env);
  TL_TRY_ALLOC(*graph);
  (*graph)->imported = true;
  tl_copier copier = {0};
  TL_TRY(walk(freezer, NULL, *graph, &copier));
  for (tl_port_kind kind = TL_PORT_INPUT; kind <= TL_PORT_OUTPUT; kind++) {
    const tl_symbol_table *ports = &source->ports[kind];
    for (int i = 0; i < ports->count; i++) TL_TRY(copy_port(&copier, kind, ports->items[i]));
  }
  return TL_OK;
}

/* The first copy takes each variable for a constant until it meets an assignment. */
static tl_code freeze(tl_freezer *freezer, tl_graph **graph) {
  TL_TRY(initialize(freezer));
  TL_TRY(copy_signature(freezer, graph));
  if (freezer->found_assignment) TL_TRY(copy_signature(freezer, graph));
  return tl_graph_seal(*graph);
}

tl_graph *tl_freeze(const tl_freezing *job) {
  tl_env *env = job->source->env;
  int64_t work = SPARE_WORK + tl_library_values(job->source) * WORK_A_VALUE;
  tl_freezer freezer = {job, env, .work_left = work};
  tl_graph *graph = NULL;
  tl_code code = freeze(&freezer, &graph);
  for (int i = 0; i < freezer.resources.count; i++) {
    const tl_resource *resource = freezer.resources.items[i];
    for (int part = 0; part < 2; part++) tl_tensor_release(env, resource->tensors[part]);
  }
  tl_graph_release(freezer.initializers);
  tl_arena_free(env, &freezer.arena);
  if (code == TL_OK) return graph;
  tl_graph_release(graph);
  return NULL;
}
