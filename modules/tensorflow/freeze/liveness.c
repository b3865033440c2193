/* Which values the signature needs, down to the arguments of calls and the variables of loops. A
 * model that can be trained further is full of results that only its gradients read. */
#include <string.h>

#include "graphs/graph/control.h"
#include "graphs/graph/dataflow_control.h"
#include "tensorflow/freeze/freezer.h"

enum { DEEPEST_NESTING = 64 };

tl_code tl_freezer_spend(tl_freezer *freezer, int64_t work) {
  freezer->work_left -= work;
  if (freezer->work_left >= 0) return TL_OK;
  return tl_fail(freezer->env, TL_RESOURCE_EXHAUSTED,
                 "the model grows too large when its calls are inlined");
}

void *tl_freezer_alloc(tl_freezer *freezer, int count, size_t item_size) {
  uint64_t bytes = (uint64_t)count * item_size;
  if (tl_freezer_spend(freezer, (int64_t)bytes + 8)) return NULL;
  return tl_arena_alloc(freezer->env, &freezer->arena, bytes);
}

tl_code tl_freezer_descend(tl_freezer *freezer) {
  if (++freezer->depth <= DEEPEST_NESTING) return TL_OK;
  return tl_fail(freezer->env, TL_RESOURCE_EXHAUSTED,
                 "calls and loops nest more than %d deep, or a function calls itself",
                 DEEPEST_NESTING);
}

static int count_arguments(const tl_node *node) {
  return node->num_inputs - (tl_node_kind(node) == TL_IF);
}

const tl_graph *tl_callee(tl_freezer *freezer, const tl_node *node, int attr) {
  const char *name = node->attrs[attr].text;
  const tl_graph *function = tl_graph_function(freezer->job->source, name);
  int num_results = tl_node_kind(node) == TL_WHILE && !attr ? 1 : node->num_outputs;
  if (tl_function_fits(function, count_arguments(node), num_results)) return function;
  tl_fail(freezer->env, TL_INVALID_ARGUMENT,
          "the graph has no function '%s' with %d inputs and %d outputs", name,
          count_arguments(node), num_results);
  tl_fail_within_node(freezer->env, node);
  return NULL;
}

bool *tl_needed_in_function(tl_freezer *freezer, const tl_graph *function, const bool *wanted) {
  const tl_symbol_table *results = &function->ports[TL_PORT_OUTPUT];
  bool *needed = tl_freezer_alloc(freezer, function->num_values, sizeof *needed);
  if (!needed || tl_freezer_descend(freezer)) return NULL;
  for (int i = 0; i < results->count; i++) {
    if (!wanted || wanted[i]) needed[tl_value_of(tl_port_edge(results, i))] = true;
  }
  tl_code code = tl_mark_needed(freezer, function, needed);
  freezer->depth--;
  return code == TL_OK ? needed : NULL;
}

/* Adds the arguments that one of the node's functions needs, and says in `*more` if any is new. */
static tl_code add_arguments(tl_freezer *freezer, const tl_node *node, int attr, const bool *wanted,
                             bool *arguments, bool *more) {
  const tl_graph *function = tl_callee(freezer, node, attr);
  const bool *needed = function ? tl_needed_in_function(freezer, function, wanted) : NULL;
  if (!needed) return freezer->env->code;
  const tl_symbol_table *inputs = &function->ports[TL_PORT_INPUT];
  for (int i = 0; i < inputs->count; i++) {
    if (arguments[i] || !needed[tl_value_of(tl_port_edge(inputs, i))]) continue;
    arguments[i] = *more = true;
  }
  return TL_OK;
}

bool *tl_needed_arguments(tl_freezer *freezer, const tl_node *node, const bool *wanted) {
  tl_control_kind kind = tl_node_kind(node);
  bool *arguments = tl_freezer_alloc(freezer, count_arguments(node), sizeof *arguments);
  bool more = false;
  if (!arguments) return NULL;
  if (kind == TL_WHILE) memcpy(arguments, wanted, (size_t)node->num_outputs);
  if (add_arguments(freezer, node, 0, kind == TL_WHILE ? NULL : wanted, arguments, &more)) {
    return NULL;
  }
  if (kind == TL_CALL) return arguments;
  do {
    more = false;
    if (add_arguments(freezer, node, 1, kind == TL_WHILE ? arguments : wanted, arguments, &more)) {
      return NULL;
    }
  } while (more && kind == TL_WHILE);
  return arguments;
}

/* Says in `*loops_back` if a node that comes later is needed now. */
static tl_code mark_sources(tl_freezer *freezer, const tl_node *node, bool *needed,
                            bool *loops_back) {
  bool *outputs = needed + node->first_value;
  for (int i = 0; i < node->num_outputs; i++) outputs[TL_CONTROL] |= outputs[i];
  if (!outputs[TL_CONTROL]) return TL_OK;
  tl_control_kind kind = tl_node_kind(node);
  const bool *arguments = NULL;
  if (kind == TL_CALL || kind == TL_IF || kind == TL_WHILE) {
    arguments = tl_needed_arguments(freezer, node, outputs);
    if (!arguments) return freezer->env->code;
  }
  bool prints = tl_resource_op_kind_of(node) == TL_PRINT;
  int first_argument = kind == TL_IF;
  for (int i = 0; i < node->num_sources; i++) {
    bool is_argument = i >= first_argument && i < node->num_inputs;
    if (is_argument && arguments && !arguments[i - first_argument]) continue;
    if (is_argument && prints && i >= node->num_outputs) continue;
    bool *source = &needed[tl_value_of(&node->inputs[i])];
    *loops_back |= !*source && tl_loops_back(node->inputs[i].node);
    *source = true;
  }
  return tl_freezer_spend(freezer, node->num_sources + node->num_outputs);
}

tl_code tl_mark_needed(tl_freezer *freezer, const tl_graph *graph, bool *needed) {
  const tl_symbol_table *required = &graph->ports[TL_PORT_REQUIRED];
  for (int i = 0; i < required->count; i++) needed[tl_value_of(tl_port_edge(required, i))] = true;
  const tl_node **order = tl_alloc(freezer->env, (uint64_t)graph->nodes.count * sizeof(void *));
  TL_TRY_ALLOC(order);
  int count = 0;
  TL_FOR_EACH_NODE(graph, node) order[count++] = node;
  tl_code code = TL_OK;
  for (bool again = true; again && code == TL_OK;) {
    again = false;
    code = tl_freezer_spend(freezer, graph->num_values);
    for (int i = count; code == TL_OK && i--;) {
      code = mark_sources(freezer, order[i], needed, &again);
    }
  }
  tl_free(freezer->env, order);
  return code;
}
