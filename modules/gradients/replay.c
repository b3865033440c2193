#include "gradients/replay.h"

#include <string.h>

#include "gradients/tape.h"
#include "graphs/api/session.h"
#include "graphs/graph/feeds.h"
#include "graphs/plan/run.h"

enum { DEEPEST_CALL = 64 };

typedef struct replay {
  tl_emitter *emitter;
  uint64_t iterations_left;
  int depth;
} replay;

static void run_graph(replay *it, const tl_graph *graph, const tl_plan_request *request,
                      const tl_replayed *feeds, tl_replayed *fetches);

static void call(replay *it, const tl_graph *function, int num_arguments,
                 const tl_replayed *arguments, int num_results, tl_replayed *results) {
  if (!tl_function_fits(function, num_arguments, num_results) || it->depth >= DEEPEST_CALL) {
    tl_emit_refuse(it->emitter, "a function is missing, does not fit its call, or nests too deep");
  }
  tl_edge *edges =
      tl_emit_alloc(it->emitter, (size_t)num_arguments + (size_t)num_results, sizeof *edges);
  if (!edges) return;
  for (int i = 0; i < num_arguments; i++) {
    edges[i] = *tl_port_edge(&function->ports[TL_PORT_INPUT], i);
  }
  for (int i = 0; i < num_results; i++) {
    edges[num_arguments + i] = *tl_port_edge(&function->ports[TL_PORT_OUTPUT], i);
  }
  it->depth++;
  run_graph(it, function, &(tl_plan_request){num_arguments, num_results, edges}, arguments,
            results);
  it->depth--;
}

static const tl_graph *function_of(const tl_graph *graph, const tl_node *node, int attr) {
  return tl_graph_function(graph, node->operation.attrs[attr].text);
}

/* As tl_is_true has it. */
static bool holds(replay *it, tl_replayed condition) {
  const tl_fact *fact = tl_term_fact(it->emitter, condition.term);
  if (fact->rank > 0 && tl_has_shape(fact)) return tl_fact_size(fact);
  return tl_term_item(it->emitter, tl_emit_as(it->emitter, condition.term, TL_BOOL), 0);
}

static void run_loop(replay *it, const tl_graph *graph, const tl_node *node, tl_replayed *values) {
  int count = node->num_inputs;
  for (;;) {
    tl_replayed condition = {0};
    call(it, function_of(graph, node, 0), count, values, 1, &condition);
    if (!holds(it, condition) || it->emitter->code != TL_OK) return;
    if (!it->iterations_left--) {
      it->emitter->code = tl_fail(graph->env, TL_RESOURCE_EXHAUSTED, "a loop has passed its limit");
    }
    call(it, function_of(graph, node, 1), count, values, count, values);
  }
}

static const tl_term *run_op(tl_emitter *emitter, const tl_node *node, const tl_term *inputs) {
  const tl_operation *operation = &node->operation;
  tl_setting types[TL_MAX_TYPES + 1] = {{0}};
  for (int i = 0, count = 0; i < TL_MAX_TYPES; i++) {
    if (!operation->types[i] || !operation->def->types[i].name) continue;
    types[count++] =
        (tl_setting){operation->def->types[i].name, {TL_ATTR_TYPE, .integer = operation->types[i]}};
  }
  const tl_term *outputs =
      tl_emit_all(emitter, operation->def, node->num_inputs, inputs, operation, types);
  if (outputs && tl_node_is(node, "IdentityN") && tl_after_prefix(node->name, TL_CUSTOM_GRADIENT)) {
    tl_mark_custom_gradient(emitter->context, outputs[0].handle, TL_LOST_GRADIENT);
  }
  return outputs;
}

static void run_on_tensors(tl_emitter *emitter, const tl_graph *graph, const tl_node *node,
                           const tl_replayed *inputs, tl_replayed *outputs) {
  tl_term *terms = tl_emit_alloc(emitter, (size_t)node->num_inputs, sizeof *terms);
  if (!terms) return;
  for (int i = 0; i < node->num_inputs; i++) {
    terms[i] = inputs[i].term;
    if (inputs[i].list) tl_emit_refuse(emitter, "%s takes no list under a gradient", node->type);
  }
  const tl_term *made;
  if (tl_node_kind(node) == TL_SCAN) {
    tl_scan_counts counts =
        tl_counts_of_scan(emitter, &node->operation, node->num_inputs, node->num_outputs);
    made = tl_replay_scan(emitter, function_of(graph, node, TL_SCAN_STEP), counts, node->num_inputs,
                          terms);
  } else {
    made = run_op(emitter, node, terms);
  }
  for (int i = 0; made && i < node->num_outputs; i++) outputs[i].term = made[i];
}

static void run_node(replay *it, const tl_graph *graph, const tl_node *node, tl_replayed *inputs,
                     tl_replayed *outputs) {
  const tl_op_def *def = node->operation.def;
  tl_control_kind kind = tl_control_kind_of(def);
  size_t bytes = (size_t)node->num_outputs * sizeof *outputs;
  if (!def) {
    tl_emit_refuse(it->emitter, "%s", node->problem ? node->problem : "there is no such op");
  } else if (def == &tl_structure_ops[TL_CONST]) {
    outputs->term = tl_emit_tensor(it->emitter, tl_node_constant(node));
  } else if (def == &tl_structure_ops[TL_PLACEHOLDER]) {
    it->emitter->code = tl_fail(graph->env, TL_INVALID_ARGUMENT, "it must be fed");
  } else if (def == &tl_structure_ops[TL_PLACEHOLDER_WITH_DEFAULT] ||
             tl_node_is(node, "Identity") || (def->role == TL_ROLE_FORWARD && inputs->list)) {
    memcpy(outputs, inputs, bytes);
  } else if (kind == TL_CALL) {
    call(it, function_of(graph, node, 0), node->num_inputs, inputs, node->num_outputs, outputs);
  } else if (kind == TL_IF) {
    call(it, function_of(graph, node, !holds(it, *inputs)), node->num_inputs - 1, inputs + 1,
         node->num_outputs, outputs);
  } else if (kind == TL_WHILE) {
    run_loop(it, graph, node, inputs);
    memcpy(outputs, inputs, bytes);
  } else if (tl_list_kind_of(def)) {
    *outputs = tl_replay_list_op(it->emitter, tl_list_kind_of(def), inputs);
  } else if (def->flags & TL_OP_GRAPH_ONLY && kind != TL_SCAN) {
    tl_emit_refuse(it->emitter, "it cannot run under a gradient");
  } else if (def != &tl_structure_ops[TL_NO_OP]) {
    run_on_tensors(it->emitter, graph, node, inputs, outputs);
  }
}

typedef struct graph_run {
  tl_replayed *values; /* by tl_value_of */
  bool *fed;           /* likewise */
  bool *needed;        /* by node */
  const tl_node **pending;
  int num_pending;
} graph_run;

static void need(graph_run *run, const tl_edge *edge) {
  const tl_node *node = edge->node;
  bool is_fed = run->fed[tl_value_of(edge)] ||
                (edge->output == TL_CONTROL && node->num_outputs && run->fed[node->first_value]);
  if (is_fed || run->needed[node->index]) return;
  run->needed[node->index] = true;
  run->pending[run->num_pending++] = node;
}

static void find_needed(graph_run *run, const tl_graph *graph, const tl_plan_request *request) {
  const tl_symbol_table *required = &graph->ports[TL_PORT_REQUIRED];
  for (int i = 0; i < request->num_fetches; i++) need(run, &request->edges[request->num_feeds + i]);
  for (int i = 0; i < required->count; i++) {
    need(run, &(tl_edge){tl_port_edge(required, i)->node, TL_CONTROL});
  }
  while (run->num_pending) {
    const tl_node *node = run->pending[--run->num_pending];
    for (int i = 0; i < node->num_sources; i++) need(run, &node->inputs[i]);
  }
}

/* `fetches` may be `feeds`. */
static void run_graph(replay *it, const tl_graph *graph, const tl_plan_request *request,
                      const tl_replayed *feeds, tl_replayed *fetches) {
  tl_emitter *emitter = it->emitter;
  graph_run run = {
      tl_emit_alloc(emitter, (size_t)graph->num_values, sizeof *run.values),
      tl_emit_alloc(emitter, (size_t)graph->num_values, sizeof(bool)),
      tl_emit_alloc(emitter, (size_t)graph->nodes.count, sizeof(bool)),
      (const tl_node **)tl_emit_alloc(emitter, (size_t)graph->nodes.count, sizeof(void *)),
  };
  if (emitter->code != TL_OK) return;
  for (int i = 0; i < request->num_feeds; i++) {
    run.values[tl_value_of(&request->edges[i])] = feeds[i];
    run.fed[tl_value_of(&request->edges[i])] = true;
  }
  find_needed(&run, graph, request);
  TL_FOR_EACH_NODE(graph, node) {
    if (!run.needed[node->index]) continue;
    size_t count = (size_t)node->num_inputs + (size_t)node->num_outputs;
    tl_replayed *inputs = tl_emit_alloc(emitter, count, sizeof *inputs);
    if (!inputs) return;
    tl_replayed *outputs = inputs + node->num_inputs;
    for (int i = 0; i < node->num_inputs; i++)
      inputs[i] = run.values[tl_value_of(&node->inputs[i])];
    run_node(it, graph, node, inputs, outputs);
    if (emitter->code != TL_OK) tl_fail_within_node(graph->env, node);
    for (int i = 0; i < node->num_outputs; i++) {
      if (!run.fed[node->first_value + i]) run.values[node->first_value + i] = outputs[i];
    }
  }
  for (int i = 0; i < request->num_fetches; i++) {
    fetches[i] = run.values[tl_value_of(&request->edges[request->num_feeds + i])];
  }
}

static tl_term tensor_of(tl_emitter *emitter, tl_replayed value) {
  return value.term.handle ? value.term : tl_emit_refuse(emitter, "a result is not a tensor");
}

void tl_replay_function(tl_emitter *emitter, const tl_graph *function, const tl_term *arguments,
                        tl_term *results) {
  int num_arguments = function->ports[TL_PORT_INPUT].count;
  int num_results = function->ports[TL_PORT_OUTPUT].count;
  tl_replayed *values =
      tl_emit_alloc(emitter, (size_t)TL_MAX(num_arguments, num_results), sizeof *values);
  if (!values) return;
  for (int i = 0; i < num_arguments; i++) values[i].term = arguments[i];
  replay it = {emitter, TL_DEFAULT_LOOP_LIMIT};
  call(&it, function, num_arguments, values, num_results, values);
  for (int i = 0; i < num_results; i++) results[i] = tensor_of(emitter, values[i]);
}

static void check_feeds(tl_emitter *emitter, const tl_plan_request *request,
                        const tl_replayed *feeds) {
  size_t count = (size_t)request->num_feeds;
  tl_fact *facts = tl_emit_alloc(emitter, count, sizeof *facts);
  tl_fact **pointers = (tl_fact **)tl_emit_alloc(emitter, count, sizeof(void *));
  for (size_t i = 0; pointers && i < count; i++) {
    const tl_fact *given = tl_term_fact(emitter, feeds[i].term);
    pointers[i] = &facts[i];
    facts[i] = (tl_fact){.dtype = given->dtype, .rank = given->rank};
    /* The symbols of a trace mean nothing to the graph. */
    for (int axis = 0; axis < given->rank; axis++) {
      facts[i].dims[axis] = tl_is_constant(given->dims[axis]) ? given->dims[axis] : TL_UNKNOWN;
    }
  }
  if (emitter->code != TL_OK) return;
  emitter->code = tl_check_feeds(emitter->context->env, request, 0, pointers);
}

tl_code tl_replay(tl_context *context, tl_graph *graph, const tl_plan_request *request,
                  uint64_t loop_limit, tl_handle *handles) {
  TL_TRY(tl_check_owner(context, graph));
  tl_emitter emitter;
  tl_emitter_init(&emitter, context);
  int count = request->num_fetches;
  tl_replayed *values =
      tl_emit_alloc(&emitter, (size_t)TL_MAX(request->num_feeds, count), sizeof *values);
  if (!values) return tl_emitter_free(&emitter);
  for (int i = 0; i < request->num_feeds; i++) values[i].term.handle = handles[i];
  check_feeds(&emitter, request, values);
  replay it = {&emitter, loop_limit ? loop_limit : TL_DEFAULT_LOOP_LIMIT};
  run_graph(&it, graph, request, values, values);
  for (int i = 0; i < count; i++) tensor_of(&emitter, values[i]);
  tl_emit_check(&emitter, tl_handles_reserve(context->env, context->handles, (size_t)count));
  for (int i = 0; i < count && emitter.code == TL_OK; i++) {
    emitter.code = tl_share(context, values[i].term.handle, &handles[request->num_feeds + i]);
  }
  return tl_emitter_free(&emitter);
}

tl_code tl_graph_replay(tl_context *context, tl_graph *graph, const tl_feed *feeds, int num_feeds,
                        const char *const *fetches, int num_fetches, tl_handle *outputs) {
  tl_emitter emitter;
  tl_emitter_init(&emitter, context);
  size_t count = (size_t)(unsigned)num_feeds + (unsigned)num_fetches;
  tl_edge *edges = tl_emit_alloc(&emitter, count, sizeof *edges);
  tl_handle *handles = tl_emit_alloc(&emitter, count, sizeof *handles);
  if (!handles) return tl_emitter_free(&emitter);
  for (int i = 0; i < num_feeds && emitter.code == TL_OK; i++) {
    handles[i] = feeds[i].tensor;
    emitter.code = tl_graph_find(graph, feeds[i].name, TL_PORT_INPUT, &edges[i]);
  }
  for (int i = 0; i < num_fetches && emitter.code == TL_OK; i++) {
    emitter.code = tl_graph_find(graph, fetches[i], TL_PORT_OUTPUT, &edges[num_feeds + i]);
  }
  tl_plan_request request = {num_feeds, num_fetches, edges};
  if (emitter.code == TL_OK) emitter.code = tl_replay(context, graph, &request, 0, handles);
  for (int i = 0; i < num_fetches && emitter.code == TL_OK; i++)
    outputs[i] = handles[num_feeds + i];
  return tl_emitter_free(&emitter);
}
