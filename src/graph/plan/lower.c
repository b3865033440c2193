/* From nodes to steps. The walk keeps its own stack, so only calls and loops recurse. */
#include "base/text.h"
#include "graph/plan/scope.h"

enum { DEEPEST_NESTING = 64 };
/* Nodes and edges may be looked at this often in all, and WORK_A_VALUE more for each value in the
 * graph and its functions. */
enum { SPARE_WORK = 1 << 20, WORK_A_VALUE = 64 };

tl_code tl_spend(tl_builder *builder, int64_t work) {
  builder->work_left -= work;
  if (builder->work_left >= 0) return TL_OK;
  return tl_fail(builder->env, TL_RESOURCE_EXHAUSTED,
                 "the graph grows too large when its calls and loops are inlined");
}

static tl_code open_scope(tl_scope *scope, tl_builder *builder, const tl_graph *graph) {
  *scope = (tl_scope){builder, graph, .latest = TL_NO_NODE};
  TL_TRY(tl_spend(builder, graph->num_nodes + graph->num_values / 4));
  uint64_t bytes = (uint64_t)graph->num_nodes * sizeof(tl_visit) +
                   (uint64_t)graph->num_values * (sizeof(tl_wire) + sizeof(bool));
  scope->visits = tl_alloc_zeroed(builder->env, bytes);
  TL_TRY_ALLOC(scope->visits);
  scope->wires = (tl_wire *)(scope->visits + graph->num_nodes);
  scope->fed = (bool *)(scope->wires + graph->num_values);
  tl_index_frames(scope);
  return TL_OK;
}

static tl_wire *wire_at(const tl_scope *scope, tl_edge edge) {
  return &scope->wires[tl_value_of(scope->graph, edge)];
}

void tl_set_wire(tl_scope *scope, tl_edge edge, tl_value *value, tl_value *guard) {
  if (!scope->fed[tl_value_of(scope->graph, edge)]) *wire_at(scope, edge) = (tl_wire){value, guard};
}

static void feed(tl_scope *scope, tl_edge edge, tl_value *value) {
  tl_set_wire(scope, edge, value, NULL);
  scope->fed[tl_value_of(scope->graph, edge)] = true;
}

void tl_mark_done(tl_scope *scope, int32_t node) {
  tl_visit *visit = &scope->visits[node];
  visit->state = TL_DONE;
  visit->guard = scope->builder->here.guard;
  visit->waiter = scope->latest;
  scope->latest = node;
}

static tl_code demand_required(tl_scope *scope) {
  for (int i = 0; i < scope->graph->num_required; i++) {
    TL_TRY(tl_demand(scope, (tl_edge){scope->graph->required[i], TL_CONTROL}, NULL));
  }
  return TL_OK;
}

static tl_code inline_body(tl_scope *scope, tl_value *const *arguments, tl_wire *results) {
  const tl_graph *function = scope->graph;
  for (int i = 0; i < function->num_inputs; i++)
    feed(scope, function->inputs[i].edge, arguments[i]);
  TL_TRY(demand_required(scope));
  for (int i = 0; i < function->num_outputs; i++) {
    TL_TRY(tl_demand(scope, function->outputs[i].edge, &results[i]));
  }
  return TL_OK;
}

/* A node that calls the functions that its attributes name. */
typedef struct caller {
  tl_scope *scope;
  const tl_node *node;
  int num_arguments;
} caller;

static tl_code inline_function(const caller *it, int attr, tl_value *const *arguments,
                               int num_results, tl_wire *results) {
  tl_builder *builder = it->scope->builder;
  const char *name = it->node->operation.attrs[attr].text;
  const tl_graph *function = tl_graph_function(it->scope->graph, name);
  if (!function || function->num_inputs != it->num_arguments ||
      function->num_outputs != num_results) {
    return tl_fail(builder->env, TL_INVALID_ARGUMENT,
                   "the graph has no function '%s' with %d inputs and %d outputs", name,
                   it->num_arguments, num_results);
  }
  tl_scope scope;
  TL_TRY(open_scope(&scope, builder, function));
  tl_code code = inline_body(&scope, arguments, results);
  tl_free(builder->env, scope.visits);
  return code;
}

static tl_code inline_loop_part(void *source, bool body, tl_value *const *variables,
                                tl_wire *results) {
  const caller *it = source;
  return inline_function(it, body, variables, body ? it->num_arguments : 1, results);
}

static tl_code lower_if(const caller *it, tl_value **inputs, tl_wire *outputs) {
  tl_builder *builder = it->scope->builder;
  int count = it->node->num_outputs;
  tl_value *outside = builder->here.guard;
  tl_value *guards[2];
  tl_wire *results = tl_builder_alloc(builder, count, 2 * sizeof *results);
  TL_TRY_ALLOC(results);
  TL_TRY(tl_emit_branch(builder, inputs[0], guards));
  for (int taken = 0; taken < 2; taken++) {
    tl_wire *own = results + (taken ? count : 0);
    builder->here.guard = guards[taken];
    if (guards[taken] != &builder->never)
      TL_TRY(inline_function(it, !taken, inputs + 1, count, own));
    for (int i = 0; i < count; i++) {
      if (guards[taken] != &builder->never) {
        own[i].value = tl_require_wire(builder, &own[i]);
        TL_TRY_ALLOC(own[i].value);
      }
      own[i].guard = guards[taken];
    }
  }
  builder->here.guard = outside;
  for (int i = 0; i < count; i++) {
    tl_wire pair[] = {results[i], results[count + i]};
    TL_TRY(tl_emit_merge(builder, 2, pair, &outputs[i], &(tl_value *){NULL}));
  }
  return TL_OK;
}

static tl_code lower_switch(tl_scope *scope, const tl_node *node, tl_value **inputs,
                            tl_wire *outputs) {
  tl_builder *builder = scope->builder;
  const tl_fact *condition = &inputs[1]->fact;
  if (condition->rank > 0 || (condition->dtype && condition->dtype != TL_BOOL)) {
    return tl_fact_fail(builder->env, TL_INVALID_ARGUMENT,
                        "'pred' is %F, but must be a bool scalar", condition);
  }
  /* The walk only meets a loop's own Switch from the body, where the condition holds. */
  tl_value *guards[2] = {&builder->never, NULL};
  if (!tl_node_is(&scope->graph->nodes[node->inputs[1].node], "LoopCond")) {
    TL_TRY(tl_emit_branch(builder, inputs[1], guards));
  }
  for (int i = 0; i < 2; i++) outputs[i] = (tl_wire){inputs[0], guards[i]};
  return TL_OK;
}

static tl_code lower_merge(tl_scope *scope, const tl_node *node, tl_wire *outputs) {
  tl_wire *wires = tl_builder_alloc(scope->builder, node->num_inputs, sizeof *wires);
  TL_TRY_ALLOC(wires);
  for (int i = 0; i < node->num_inputs; i++) wires[i] = *wire_at(scope, node->inputs[i]);
  TL_TRY(tl_emit_merge(scope->builder, node->num_inputs, wires, &outputs[0], &outputs[1].value));
  outputs[1].guard = outputs[0].guard;
  return TL_OK;
}

/* Whether output k is input k, with nothing to check. */
static bool only_forwards(const tl_node *node) {
  if (!node->operation.def) return false;
  return tl_node_is(node, "Identity") || tl_node_is(node, "IdentityN") ||
         tl_node_is(node, "NoOp") || tl_control_kind_of(node->operation.def) >= TL_ENTER;
}

static bool stays_a_call(const tl_builder *builder, const tl_node *node) {
  const char *prefix = builder->opaque_calls;
  return prefix && tl_after_prefix(node->operation.attrs[0].text, prefix);
}

/* `values` holds the inputs, and has room after them for the outputs. */
static tl_code lower_op(tl_scope *scope, const tl_node *node, tl_value **values, tl_wire *outputs) {
  tl_builder *builder = scope->builder;
  tl_control_kind kind = tl_control_kind_of(node->operation.def);
  caller it = {scope, node, node->num_inputs - (kind == TL_IF)};
  tl_tensor *constant = tl_node_constant(node);
  if (kind == TL_CALL && !stays_a_call(builder, node))
    return inline_function(&it, 0, values, node->num_outputs, outputs);
  if (kind == TL_IF) return lower_if(&it, values, outputs);
  if (kind == TL_SWITCH) return lower_switch(scope, node, values, outputs);
  if (kind == TL_MERGE) return lower_merge(scope, node, outputs);
  if (kind == TL_WHILE) {
    TL_TRY(tl_emit_loop(builder, node->num_inputs, values, inline_loop_part, &it));
  } else if (constant) {
    values[0] = tl_new_constant(builder, tl_tensor_retain(constant));
    TL_TRY_ALLOC(values[0]);
  } else if (!only_forwards(node)) {
    tl_value **inputs = values;
    values += node->num_inputs;
    TL_TRY(tl_emit(builder, &node->operation, node->num_inputs, inputs, node->num_outputs, values));
  }
  for (int i = 0; i < node->num_outputs; i++) outputs[i].value = values[i];
  return TL_OK;
}

static int64_t work_of(const tl_node *node) {
  return (int64_t)1 + node->num_inputs + node->num_controls + node->num_outputs;
}

/* A node's outputs exist when it runs, and when their own guards do. */
static tl_code publish(tl_scope *scope, int32_t index, const tl_wire *outputs) {
  tl_builder *builder = scope->builder;
  const tl_node *node = &scope->graph->nodes[index];
  tl_value *guard = builder->here.guard;
  for (int i = 0; i < node->num_outputs; i++) {
    TL_TRY(tl_add_guard(builder, outputs[i].guard));
    tl_set_wire(scope, (tl_edge){index, i}, outputs[i].value, builder->here.guard);
    /* A Merge counts as having run when it has a value. */
    if (!tl_node_is(node, "Merge")) builder->here.guard = guard;
  }
  tl_mark_done(scope, index);
  return TL_OK;
}

static tl_code lower_node(tl_scope *scope, int32_t index, void *room) {
  tl_builder *builder = scope->builder;
  const tl_node *node = &scope->graph->nodes[index];
  tl_control_kind kind = tl_control_kind_of(node->operation.def);
  if (kind == TL_EXIT) return tl_lower_frame(scope, node);
  tl_wire *outputs = room;
  tl_value **values = (tl_value **)(outputs + node->num_outputs);
  for (int i = 0; kind != TL_MERGE && i < node->num_inputs; i++) {
    const tl_wire *wire = wire_at(scope, node->inputs[i]);
    values[i] = wire->value;
    TL_TRY(tl_add_guard(builder, wire->guard));
  }
  for (int i = 0; kind != TL_MERGE && i < node->num_controls; i++) {
    TL_TRY(tl_add_guard(builder, scope->visits[node->controls[i]].guard));
  }
  if (builder->here.guard != &builder->never) TL_TRY(lower_op(scope, node, values, outputs));
  return publish(scope, index, outputs);
}

static tl_code visit_node(tl_scope *scope, int32_t index) {
  tl_builder *builder = scope->builder;
  tl_env *env = builder->env;
  const tl_node *node = &scope->graph->nodes[index];
  if (builder->depth > DEEPEST_NESTING) {
    return tl_fail(env, TL_RESOURCE_EXHAUSTED,
                   "calls and loops nest more than %d deep, or a function calls itself",
                   DEEPEST_NESTING);
  }
  TL_TRY(tl_spend(builder, work_of(node)));
  void *room = tl_alloc_zeroed(env, (uint64_t)work_of(node) * 3 * sizeof(void *));
  TL_TRY_ALLOC(room);
  tl_place outside = builder->here;
  builder->here.node = node;
  if (scope->graph == builder->graph) builder->here.origin = node;
  builder->depth++;
  tl_code code = lower_node(scope, index, room);
  builder->depth--;
  builder->here = outside;
  tl_free(env, room);
  /* A limit is the whole graph's doing, and a path of 64 names would bury it. */
  if (code == TL_OK || (code == TL_RESOURCE_EXHAUSTED && builder->depth)) return code;
  return tl_fail_within_node(env, node);
}

/* The next thing that a node waits for; TL_NO_NODE after the last. An Exit stands for its whole
 * loop, and so waits for every Enter. */
static tl_edge next_source(tl_scope *scope, int32_t index) {
  const tl_node *node = &scope->graph->nodes[index];
  int32_t *cursor = &scope->visits[index].cursor;
  if (tl_control_kind_of(node->operation.def) == TL_EXIT) {
    *cursor = tl_next_enter(scope, node, *cursor);
    return (tl_edge){*cursor, 0};
  }
  int input = ++*cursor - node->num_controls;
  if (input < 0) return (tl_edge){node->controls[*cursor], TL_CONTROL};
  return input < node->num_inputs ? node->inputs[input] : (tl_edge){TL_NO_NODE, 0};
}

static bool is_fed(const tl_scope *scope, tl_edge edge) {
  if (edge.output == TL_CONTROL && scope->graph->nodes[edge.node].num_outputs == 1) edge.output = 0;
  return edge.output != TL_CONTROL && scope->fed[tl_value_of(scope->graph, edge)];
}

/* A control dependency runs for the error that it may give, even if nothing reads it. */
static void require(tl_scope *scope, int32_t index) {
  for (int i = 0; i < scope->graph->nodes[index].num_outputs; i++) {
    const tl_value *value = wire_at(scope, (tl_edge){index, i})->value;
    if (value && value->producer) value->producer->required = true;
  }
}

tl_code tl_demand(tl_scope *scope, tl_edge edge, tl_wire *wire) {
  int32_t at = TL_NO_NODE;
  for (tl_edge source = edge;; source = next_source(scope, at)) {
    if (source.node == TL_NO_NODE) {
      const tl_node *node = &scope->graph->nodes[at];
      int32_t waiter = scope->visits[at].waiter;
      for (int i = 0; !tl_node_is(node, "Exit") && i < node->num_controls; i++) {
        require(scope, node->controls[i]);
      }
      TL_TRY(visit_node(scope, at));
      at = waiter;
    } else if (!is_fed(scope, source) && scope->visits[source.node].state != TL_DONE) {
      tl_visit *visit = &scope->visits[source.node];
      if (visit->state == TL_WAITING) {
        return tl_fail(scope->builder->env, TL_INVALID_ARGUMENT,
                       "'%s' is inside a loop, and has no value outside it",
                       scope->graph->nodes[edge.node].name);
      }
      visit->state = TL_WAITING;
      visit->waiter = at;
      visit->cursor = TL_NO_NODE;
      at = source.node;
    }
    if (at == TL_NO_NODE) break;
  }
  if (wire) {
    *wire = *wire_at(scope, edge);
  } else {
    require(scope, edge.node);
  }
  return TL_OK;
}

static tl_code lower_fetches(tl_scope *scope, const tl_plan_request *request) {
  tl_builder *builder = scope->builder;
  tl_program *program = builder->program;
  for (int i = 0; i < request->num_feeds; i++) feed(scope, request->feeds[i], program->feeds[i]);
  TL_TRY(demand_required(scope));
  for (int i = 0; i < request->num_fetches; i++) {
    tl_edge edge = request->fetches[i];
    tl_wire wire = {0};
    builder->here = (tl_place){&scope->graph->nodes[edge.node], &scope->graph->nodes[edge.node]};
    TL_TRY(tl_demand(scope, edge, &wire));
    program->fetches[i] = tl_require_wire(builder, &wire);
    TL_TRY_ALLOC(program->fetches[i]);
    if (program->fetches[i]->fact.dtype == TL_VARIANT) {
      return tl_fail(builder->env, TL_INVALID_ARGUMENT, "'%s' is a list, and cannot be fetched",
                     builder->here.node->name);
    }
  }
  return TL_OK;
}

tl_code tl_lower(tl_builder *builder, const tl_plan_request *request) {
  tl_scope scope;
  const tl_graph *library = builder->graph->outer ? builder->graph->outer : builder->graph;
  int64_t values = library->num_values;
  for (int i = 0; i < library->num_functions; i++) values += library->functions[i]->num_values;
  builder->work_left = SPARE_WORK + values * WORK_A_VALUE;
  TL_TRY(open_scope(&scope, builder, builder->graph));
  tl_code code = lower_fetches(&scope, request);
  tl_free(builder->env, scope.visits);
  return code;
}
