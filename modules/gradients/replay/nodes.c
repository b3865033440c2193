/* Replaying one node, which may call functions. */
#include <string.h>

#include "gradients/replay/replayer.h"
#include "gradients/tape.h"
#include "graphs/graph/variables.h"

void tl_replay_call(tl_replayer *it, const tl_graph *function, int num_arguments,
                    const tl_replayed *arguments, int num_results, tl_replayed *results) {
  if (!tl_function_fits(function, num_arguments, num_results) || it->depth >= TL_DEEPEST_REPLAY) {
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
  tl_replay_graph(it, function, &(tl_plan_request){num_arguments, num_results, edges}, arguments,
                  results);
  it->depth--;
}

static const tl_graph *function_of(const tl_graph *graph, const tl_node *node, int attr) {
  return tl_graph_function(graph, node->operation.attrs[attr].text);
}

bool tl_replay_holds(tl_replayer *it, tl_replayed condition) {
  const tl_fact *fact = tl_term_fact(it->emitter, condition.term);
  if (fact->rank > 0 && tl_has_shape(fact)) return tl_fact_size(fact);
  return tl_term_item(it->emitter, tl_emit_as(it->emitter, condition.term, TL_BOOL), 0);
}

bool tl_replay_may_repeat(tl_replayer *it) {
  tl_emitter *emitter = it->emitter;
  if (emitter->code == TL_OK && !it->iterations_left--) {
    emitter->code =
        tl_fail(emitter->context->env, TL_RESOURCE_EXHAUSTED, "a loop has passed its limit");
  }
  return emitter->code == TL_OK;
}

static void run_loop(tl_replayer *it, const tl_graph *graph, const tl_node *node,
                     tl_replayed *values) {
  int count = node->num_inputs;
  for (;;) {
    tl_replayed condition = {0};
    tl_replay_call(it, function_of(graph, node, 0), count, values, 1, &condition);
    if (!tl_replay_holds(it, condition) || !tl_replay_may_repeat(it)) return;
    tl_replay_call(it, function_of(graph, node, 1), count, values, count, values);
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

static void access_variable(tl_replayer *it, const tl_graph *graph, const tl_node *node,
                            const tl_replayed *inputs, tl_replayed *outputs) {
  int64_t number = node->attrs[0].integer;
  if (!it->variables || number < 0 || number >= graph->library->num_variables) {
    tl_emit_refuse(it->emitter, "a model that assigns variables has a gradient only when it is "
                                "run at once, and not under a trace");
  } else if (tl_is_variable_op(node, TL_READ_VARIABLE)) {
    outputs->term = it->variables[number];
  } else {
    it->variables[number] = inputs->term;
  }
}

void tl_replay_node(tl_replayer *it, const tl_graph *graph, const tl_node *node,
                    tl_replayed *inputs, tl_replayed *outputs) {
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
    tl_replay_call(it, function_of(graph, node, 0), node->num_inputs, inputs, node->num_outputs,
                   outputs);
  } else if (kind == TL_IF) {
    tl_replay_call(it, function_of(graph, node, !tl_replay_holds(it, *inputs)),
                   node->num_inputs - 1, inputs + 1, node->num_outputs, outputs);
  } else if (kind == TL_WHILE) {
    run_loop(it, graph, node, inputs);
    memcpy(outputs, inputs, bytes);
  } else if (tl_list_kind_of(def)) {
    tl_replay_list_op(it->emitter, node, inputs, outputs);
  } else if (tl_is_variable_op(node, TL_READ_VARIABLE) ||
             tl_is_variable_op(node, TL_ASSIGN_VARIABLE)) {
    access_variable(it, graph, node, inputs, outputs);
  } else if (def->flags & TL_OP_GRAPH_ONLY && kind != TL_SCAN) {
    tl_emit_refuse(it->emitter, "it cannot run under a gradient");
  } else if (def != &tl_structure_ops[TL_NO_OP]) {
    run_on_tensors(it->emitter, graph, node, inputs, outputs);
  }
}
