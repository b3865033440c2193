/* Finds the loop in a frame of TensorFlow 1. Each variable is
 *   Enter -> Merge -> Switch(LoopCond) -> the body -> NextIteration -> Merge,
 * with an Exit on the Switch's other output. Any other Enter brings in a value that stays. */
#include <string.h>

#include "graph/plan/scope.h"

static bool is_kind(const tl_node *node, tl_control_kind kind) {
  return tl_control_kind_of(node->operation.def) == kind;
}

/* The first input of `node` that is of that kind. Either may be NULL. */
static const tl_node *input_of_kind(const tl_graph *graph, const tl_node *node,
                                    tl_control_kind kind) {
  for (int i = 0; node && i < node->num_inputs; i++) {
    const tl_node *input = &graph->nodes[node->inputs[i].node];
    if (is_kind(input, kind)) return input;
  }
  return NULL;
}

static const tl_node *merge_behind(const tl_graph *graph, const tl_node *exit) {
  return input_of_kind(graph, input_of_kind(graph, exit, TL_SWITCH), TL_MERGE);
}

static const char *frame_name(const tl_node *enter) { return enter->operation.attrs[0].text; }

static int32_t *bucket_of(const tl_scope *scope, const tl_node *enter) {
  uint32_t hash = 0;
  for (const char *at = frame_name(enter); *at; at++) hash = hash * 16777619U + (uint8_t)*at;
  return &scope->visits[hash % (uint32_t)scope->graph->num_nodes].first_enter;
}

void tl_index_frames(tl_scope *scope) {
  for (int32_t i = 0; i < scope->graph->num_nodes; i++) {
    const tl_node *node = &scope->graph->nodes[i];
    if (!is_kind(node, TL_ENTER)) continue;
    int32_t *bucket = bucket_of(scope, node);
    scope->visits[i].next_enter = *bucket;
    *bucket = i + 1;
  }
}

int32_t tl_next_enter(const tl_scope *scope, const tl_node *exit, int32_t previous) {
  const tl_graph *graph = scope->graph;
  const tl_node *own = input_of_kind(graph, merge_behind(graph, exit), TL_ENTER);
  if (!own) return TL_NO_NODE;
  int32_t link = previous < 0 ? *bucket_of(scope, own) : scope->visits[previous].next_enter;
  while (link && strcmp(frame_name(&graph->nodes[link - 1]), frame_name(own)) != 0) {
    link = scope->visits[link - 1].next_enter;
  }
  return link - 1;
}

/* The Merge that makes a variable of an Enter, or TL_NO_NODE. */
static int32_t merge_after(const tl_graph *graph, int32_t enter) {
  const tl_node *node = &graph->nodes[enter];
  for (int i = 0; i < node->num_users; i++) {
    const tl_node *user = &graph->nodes[node->users[i]];
    if (is_kind(user, TL_MERGE) && input_of_kind(graph, user, TL_ENTER) == node &&
        input_of_kind(graph, user, TL_NEXT_ITERATION)) {
      return node->users[i];
    }
  }
  return TL_NO_NODE;
}

typedef struct frame {
  tl_scope *scope;
  const tl_node *condition;
  int count;
  int32_t *merges;
  int32_t before; /* the last node done outside the loop */
} frame;

static tl_code fail_malformed(const tl_scope *scope) {
  return tl_fail(scope->builder->env, TL_INVALID_ARGUMENT, "its frame is not a well-formed loop");
}

/* What was done in the loop has no value after it, or in the next attempt at it. */
static void forget_inside(const frame *it) {
  tl_scope *scope = it->scope;
  while (scope->latest != it->before) {
    tl_visit *visit = &scope->visits[scope->latest];
    visit->state = TL_UNSEEN;
    scope->latest = visit->waiter;
  }
}

static tl_code demand_output(tl_scope *scope, const tl_node *node, tl_wire *wire) {
  return tl_demand(scope, (tl_edge){(int32_t)(node - scope->graph->nodes), 0}, wire);
}

static tl_code lower_part(void *source, bool body, tl_value *const *variables, tl_wire *results) {
  const frame *it = source;
  tl_scope *scope = it->scope;
  const tl_graph *graph = scope->graph;
  if (!body) forget_inside(it);
  for (int i = 0; i < it->count; i++) {
    int32_t merge = it->merges[i];
    if (body) {
      const tl_node *next = input_of_kind(graph, &graph->nodes[merge], TL_NEXT_ITERATION);
      TL_TRY(demand_output(scope, next, &results[i]));
      continue;
    }
    if (scope->visits[merge].state != TL_UNSEEN) return fail_malformed(scope);
    tl_set_wire(scope, (tl_edge){merge, 0}, variables[i], scope->builder->here.guard);
    tl_set_wire(scope, (tl_edge){merge, 1}, NULL, &scope->builder->never);
    tl_mark_done(scope, merge);
  }
  return body ? TL_OK : demand_output(scope, it->condition, results);
}

static void finish_exits(tl_scope *scope, const tl_node *merge, tl_value *last) {
  const tl_node *nodes = scope->graph->nodes;
  for (int i = 0; i < merge->num_users; i++) {
    const tl_node *user = &nodes[merge->users[i]];
    for (int k = 0; is_kind(user, TL_SWITCH) && k < user->num_users; k++) {
      int32_t exit = user->users[k];
      if (!is_kind(&nodes[exit], TL_EXIT) || scope->visits[exit].state == TL_DONE) continue;
      if (merge_behind(scope->graph, &nodes[exit]) != merge) continue;
      tl_set_wire(scope, (tl_edge){exit, 0}, last, scope->builder->here.guard);
      tl_mark_done(scope, exit);
    }
  }
}

tl_code tl_lower_frame(tl_scope *scope, const tl_node *exit) {
  tl_builder *builder = scope->builder;
  const tl_graph *graph = scope->graph;
  const tl_node *condition =
      input_of_kind(graph, input_of_kind(graph, exit, TL_SWITCH), TL_LOOP_COND);
  int room = 0;
  for (int32_t at = TL_NO_NODE; (at = tl_next_enter(scope, exit, at)) != TL_NO_NODE;) room++;
  frame it = {scope, condition, 0, tl_builder_alloc(builder, room, sizeof(int32_t)), scope->latest};
  tl_value **values = tl_builder_alloc(builder, room, sizeof(tl_value *));
  TL_TRY_ALLOC(it.merges && values);
  if (!condition) return fail_malformed(scope);
  for (int32_t at = TL_NO_NODE; (at = tl_next_enter(scope, exit, at)) != TL_NO_NODE;) {
    tl_wire wire = scope->wires[tl_value_of(graph, (tl_edge){at, 0})];
    it.merges[it.count] = merge_after(graph, at);
    if (it.merges[it.count] == TL_NO_NODE) continue;
    TL_TRY(tl_add_guard(builder, wire.guard));
    values[it.count++] = wire.value;
  }
  if (builder->here.guard != &builder->never) {
    TL_TRY(tl_emit_loop(builder, it.count, values, lower_part, &it));
  }
  forget_inside(&it);
  for (int i = 0; i < it.count; i++) finish_exits(scope, &graph->nodes[it.merges[i]], values[i]);
  return scope->visits[exit - graph->nodes].state == TL_DONE ? TL_OK : fail_malformed(scope);
}
