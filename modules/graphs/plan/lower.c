/* From nodes to steps. The walk keeps its own stack, so only calls and loops recurse. */
#include <string.h>

#include "base/scratch.h"
#include "graphs/graph/variables.h"
#include "graphs/plan/scan.h"
#include "graphs/plan/scope.h"

enum { DEEPEST_NESTING = 64 };
/* Nodes and edges may be looked at this often in all, and WORK_A_VALUE more for each node and
 * tensor in the graph and its functions. */
enum { SPARE_WORK = 1 << 20, WORK_A_VALUE = 64 };

tl_code tl_spend(tl_builder *builder, int64_t work) {
  builder->work_left -= work;
  if (builder->work_left >= 0) return TL_OK;
  return tl_fail(builder->env, TL_RESOURCE_EXHAUSTED,
                 "the graph grows too large when its calls and loops are inlined");
}

tl_visit *tl_visit_of(tl_scope *scope, const tl_node *node, int output) {
  return &scope->visits[node->first_value + output];
}

static tl_wire *wire_at(tl_scope *scope, const tl_edge *edge) {
  return &tl_visit_of(scope, edge->node, edge->output)->wire;
}

void tl_set_wire(tl_scope *scope, const tl_node *node, int output, tl_value *value) {
  tl_visit *visit = tl_visit_of(scope, node, output);
  if (!visit->fed) visit->wire = (tl_wire){value, scope->builder->here.guard};
}

void tl_mark_done(tl_scope *scope, const tl_node *node) {
  tl_visit *visit = tl_visit_of(scope, node, TL_CONTROL);
  tl_set_wire(scope, node, TL_CONTROL, NULL);
  visit->state = TL_DONE;
  visit->waiter = scope->latest;
  scope->latest = node;
}

static tl_code feed(tl_scope *scope, const tl_edge *edge, tl_value *value) {
  const tl_node *node = edge->node;
  tl_visit *visit = tl_visit_of(scope, node, edge->output);
  if (visit->fed) {
    return tl_fail(scope->builder->env, TL_INVALID_ARGUMENT, "'%s' is fed twice", node->name);
  }
  visit->fed = true;
  visit->wire.value = value;
  /* Nothing waits for a node whose only output is fed. */
  if (node->num_outputs == 1) visit[TL_CONTROL].fed = true;
  return TL_OK;
}

/* Feeds the arguments and demands the results: those of the function's signature or, given
 * `edges`, of the program's request. */
static tl_code walk(tl_scope *scope, const tl_edge *edges, int num_arguments,
                    tl_value *const *arguments, int num_results, tl_wire *results) {
  const tl_symbol_table *ports = scope->graph->ports;
  for (int i = 0; i < num_arguments; i++) {
    TL_TRY(feed(scope, edges ? edges++ : tl_port_edge(&ports[TL_PORT_INPUT], i), arguments[i]));
  }
  for (int i = 0; i < ports[TL_PORT_REQUIRED].count; i++) {
    TL_TRY(tl_demand(scope, tl_port_edge(&ports[TL_PORT_REQUIRED], i)->node, TL_CONTROL, NULL));
  }
  for (int i = 0; i < num_results; i++) {
    const tl_edge *edge = edges ? edges++ : tl_port_edge(&ports[TL_PORT_OUTPUT], i);
    TL_TRY(tl_demand(scope, edge->node, edge->output, &results[i]));
  }
  return TL_OK;
}

static tl_code lower_graph(tl_builder *builder, const tl_graph *graph, const tl_edge *edges,
                           int num_arguments, tl_value *const *arguments, int num_results,
                           tl_wire *results) {
  TL_TRY(tl_spend(builder, graph->num_values / 2));
  size_t bytes = sizeof(tl_scope) + (size_t)graph->num_values * sizeof(tl_visit);
  tl_scope *scope = tl_alloc_zeroed(builder->env, bytes);
  TL_TRY_ALLOC(scope);
  scope->builder = builder;
  scope->graph = graph;
  tl_code code = walk(scope, edges, num_arguments, arguments, num_results, results);
  tl_free(builder->env, scope);
  return code;
}

/* A node that calls the functions that its attributes name. */
typedef struct caller {
  tl_builder *builder;
  const tl_node *node;
  int num_arguments;
  int num_results; /* of a scan's step */
} caller;

static tl_code inline_function(const caller *it, int attr, tl_value *const *arguments,
                               int num_results, tl_wire *results) {
  tl_builder *builder = it->builder;
  const char *name = it->node->attrs[attr].text;
  const tl_graph *function = tl_graph_function(builder->program->graph, name);
  if (!tl_function_fits(function, it->num_arguments, num_results)) {
    return tl_fail(builder->env, TL_INVALID_ARGUMENT,
                   "the graph has no function '%s' with %d inputs and %d outputs", name,
                   it->num_arguments, num_results);
  }
  return lower_graph(builder, function, NULL, it->num_arguments, arguments, num_results, results);
}

static tl_code inline_loop_part(void *source, bool body, tl_value *const *variables,
                                tl_wire *results) {
  const caller *it = source;
  return inline_function(it, body, variables, body ? it->num_arguments : 1, results);
}

static tl_code inline_step(void *source, tl_value *const *parameters, tl_wire *results) {
  const caller *it = source;
  return inline_function(it, TL_SCAN_STEP, parameters, it->num_results, results);
}

static tl_code lower_scan(caller *it, tl_value *const *inputs, tl_wire *outputs) {
  tl_builder *builder = it->builder;
  const tl_node *node = it->node;
  tl_call call = tl_call_of(builder->env, &node->operation);
  call.num_inputs = node->num_inputs;
  call.num_outputs = node->num_outputs;
  tl_scan_counts counts = {0};
  TL_TRY(tl_count_scan(&call, &counts));
  it->num_results = counts.results;
  int count = node->num_inputs + counts.results + counts.states;
  tl_value **parameters = tl_builder_alloc(builder, count, sizeof(tl_value *));
  TL_TRY_ALLOC(parameters);
  tl_value **made = parameters + node->num_inputs;
  for (int i = 0; i < node->num_inputs; i++) parameters[i] = inputs[i];
  TL_TRY(tl_lower_scan(builder, counts, inputs, parameters, inline_step, it, true, made));
  for (int i = 0; i < node->num_outputs; i++) outputs[i].value = made[i];
  return TL_OK;
}

static tl_code lower_if(const caller *it, tl_value **inputs, tl_wire *outputs) {
  tl_builder *builder = it->builder;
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

static tl_code lower_switch(tl_builder *builder, const tl_node *node, tl_value **inputs,
                            tl_wire *outputs) {
  const tl_fact *condition = &inputs[1]->fact;
  if (condition->rank > 0 || (condition->dtype && condition->dtype != TL_BOOL)) {
    return tl_fail(builder->env, TL_INVALID_ARGUMENT, "'pred' is %s, but must be a bool scalar",
                   tl_fact_phrase(condition).text);
  }
  /* The walk only meets a loop's own Switch from the body, where the condition holds. */
  tl_value *guards[2] = {&builder->never, NULL};
  if (tl_node_kind(node->inputs[1].node) != TL_LOOP_COND) {
    TL_TRY(tl_emit_branch(builder, inputs[1], guards));
  }
  for (int i = 0; i < 2; i++) outputs[i] = (tl_wire){inputs[0], guards[i]};
  return TL_OK;
}

/* Whether output k is input k, with nothing to check. */
static bool only_forwards(const tl_node *node) {
  if (!node->operation.def) return false;
  return node->operation.def->role == TL_ROLE_FORWARD || tl_node_kind(node) >= TL_ENTER;
}

/* `values` holds the inputs, and has room after them for the outputs. */
static tl_code lower_op(tl_builder *builder, const tl_node *node, tl_value **values,
                        tl_wire *outputs) {
  tl_control_kind kind = tl_node_kind(node);
  caller it = {builder, node, node->num_inputs - (kind == TL_IF)};
  tl_tensor *constant =
      tl_is_variable_op(node, TL_VARIABLE) ? tl_variable_initial(node) : tl_node_constant(node);
  if (kind == TL_CALL) return inline_function(&it, 0, values, node->num_outputs, outputs);
  if (kind == TL_SCAN) return lower_scan(&it, values, outputs);
  if (kind == TL_IF) return lower_if(&it, values, outputs);
  if (kind == TL_SWITCH) return lower_switch(builder, node, values, outputs);
  if (kind == TL_WHILE) {
    TL_TRY(tl_emit_assigning_loop(builder, node->num_inputs, values, inline_loop_part, &it));
  } else if (constant) {
    values[0] = tl_new_constant(builder, tl_tensor_retain(constant));
    TL_TRY_ALLOC(values[0]);
  } else if (tl_is_variable_op(node, TL_READ_VARIABLE) ||
             tl_is_variable_op(node, TL_ASSIGN_VARIABLE)) {
    TL_TRY(tl_access_variable(builder, node, values));
  } else if (!only_forwards(node)) {
    tl_value **inputs = values;
    values += node->num_inputs;
    TL_TRY(tl_emit(builder, &node->operation, node->num_inputs, inputs, node->num_outputs, values));
  }
  for (int i = 0; i < node->num_outputs; i++) outputs[i].value = values[i];
  return TL_OK;
}

/* A control dependency runs for the error that it may give, even if nothing reads it. A list that
 * only passes through a loop, or stands for what a scan stacked, gives none. A stream keeps only
 * the checks, so as not to be refused for a value that nobody wants. */
static void require(tl_scope *scope, const tl_node *node) {
  for (int i = 0; i < node->num_outputs; i++) {
    const tl_value *value = tl_visit_of(scope, node, i)->wire.value;
    tl_step *step = value ? value->producer : NULL;
    if (!step) continue;
    step->required |= scope->builder->inference
                          ? tl_role_of(step) == TL_ROLE_CHECK
                          : tl_list_kind_of(step->operation.def) != TL_LIST_FROM_TENSOR;
  }
}

/* A node runs when all its sources exist, and its outputs exist when their own guards do too. A
 * Merge needs only one source, and counts as having run when it has a value. */
static tl_code lower_node(tl_scope *scope, const tl_node *node) {
  tl_builder *builder = scope->builder;
  bool merges = tl_node_kind(node) == TL_MERGE;
  int count = 1 + node->num_sources + node->num_outputs;
  TL_TRY(tl_spend(builder, count));
  if (tl_node_kind(node) == TL_EXIT) return tl_lower_frame(scope, node);
  size_t bytes = (size_t)count * (sizeof(tl_wire) + sizeof(tl_value *));
  tl_wire *inputs = tl_scratch(builder->env, bytes);
  TL_TRY_ALLOC(inputs);
  memset(inputs, 0, bytes);
  tl_wire *outputs = inputs + node->num_sources;
  tl_value **values = (tl_value **)(inputs + count);
  for (int i = 0; i < node->num_sources; i++) {
    inputs[i] = *wire_at(scope, &node->inputs[i]);
    values[i] = inputs[i].value;
    if (i >= node->num_inputs) require(scope, node->inputs[i].node);
    if (!merges) TL_TRY(tl_add_guard(builder, inputs[i].guard));
  }
  if (builder->here.guard != &builder->never) {
    TL_TRY(merges ? tl_emit_merge(builder, node->num_inputs, inputs, outputs, &outputs[1].value)
                  : lower_op(builder, node, values, outputs));
  }
  tl_value *guard = builder->here.guard;
  for (int i = 0; i < node->num_outputs; i++) {
    TL_TRY(tl_add_guard(builder, outputs[i].guard));
    tl_set_wire(scope, node, i, outputs[i].value);
    if (!merges) builder->here.guard = guard;
  }
  tl_mark_done(scope, node);
  return TL_OK;
}

static tl_code visit_node(tl_scope *scope, const tl_node *node) {
  tl_builder *builder = scope->builder;
  tl_env *env = builder->env;
  if (builder->depth > DEEPEST_NESTING) {
    return tl_fail(env, TL_RESOURCE_EXHAUSTED,
                   "calls and loops nest more than %d deep, or a function calls itself",
                   DEEPEST_NESTING);
  }
  size_t mark = tl_scratch_mark(env);
  tl_place outside = builder->here;
  builder->here.node = node;
  if (scope->graph == builder->program->graph) builder->here.origin = node;
  builder->depth++;
  tl_code code = lower_node(scope, node);
  builder->depth--;
  builder->here = outside;
  tl_scratch_rewind(env, mark);
  /* A limit is the whole graph's doing, and a path of 64 names would bury it. */
  if (code == TL_OK || (code == TL_RESOURCE_EXHAUSTED && builder->depth)) return code;
  return tl_fail_within_node(env, node);
}

/* The next thing that a node waits for, control edges first; NULL after the last. An Exit stands
 * for its whole loop, and so waits for every Enter. */
static const tl_edge *next_source(const tl_node *node, tl_visit *visit) {
  if (tl_node_kind(node) == TL_EXIT) node = tl_frame_of(node);
  if (!node || visit->cursor == node->num_sources) return NULL;
  return &node->inputs[(node->num_inputs + visit->cursor++) % node->num_sources];
}

tl_code tl_demand(tl_scope *scope, const tl_node *node, int output, tl_wire *wire) {
  const tl_edge wanted = {(tl_node *)node, output};
  const tl_node *at = NULL;
  for (const tl_edge *source = &wanted;;) {
    tl_visit *visit = tl_visit_of(scope, source ? source->node : at, TL_CONTROL);
    if (!source) {
      const tl_node *waiter = visit->waiter;
      TL_TRY(visit_node(scope, at));
      at = waiter;
    } else if (!visit[source->output - TL_CONTROL].fed && visit->state != TL_DONE) {
      if (visit->state == TL_WAITING) {
        return tl_fail(scope->builder->env, TL_INVALID_ARGUMENT,
                       "'%s' is inside a loop, and has no value outside it", node->name);
      }
      visit->state = TL_WAITING;
      visit->waiter = at;
      visit->cursor = 0;
      at = source->node;
    }
    if (!at) break;
    source = next_source(at, tl_visit_of(scope, at, TL_CONTROL));
  }
  if (wire) {
    *wire = *wire_at(scope, &wanted);
  } else {
    require(scope, node);
  }
  return TL_OK;
}

void tl_start_lowering(tl_builder *builder) {
  int64_t values = tl_library_values(builder->program->graph->library);
  builder->work_left = SPARE_WORK + values * WORK_A_VALUE;
}

tl_code tl_lower_request(tl_builder *builder, const tl_plan_request *request,
                         tl_value *const *feeds, tl_value **fetches) {
  tl_wire *wires = tl_builder_alloc(builder, request->num_fetches, sizeof *wires);
  TL_TRY_ALLOC(wires);
  TL_TRY(tl_start_variables(builder, request, feeds));
  TL_TRY(lower_graph(builder, builder->program->graph, request->edges, request->num_feeds, feeds,
                     request->num_fetches, wires));
  for (int i = 0; i < request->num_fetches; i++) {
    const tl_node *node = request->edges[request->num_feeds + i].node;
    builder->here.node = builder->here.origin = node;
    tl_value *variable = tl_variable_value(builder, node);
    fetches[i] = variable ? variable : tl_require_wire(builder, &wires[i]);
    TL_TRY_ALLOC(fetches[i]);
    if (fetches[i]->fact.dtype == TL_VARIANT) {
      return tl_fail(builder->env, TL_INVALID_ARGUMENT, "'%s' is a list, and cannot be fetched",
                     node->name);
    }
  }
  return TL_OK;
}

tl_code tl_lower(tl_builder *builder) {
  const tl_program *program = builder->program;
  tl_start_lowering(builder);
  return tl_lower_request(builder, &program->request, program->feeds, program->fetches);
}
