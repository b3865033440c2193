/* Finds the loop in a frame of TensorFlow 1. Each variable is
 *   Enter -> Merge -> Switch(LoopCond) -> the body -> NextIteration -> Merge,
 * with an Exit on the Switch's other output. Any other Enter brings in a value that stays. */
#include "graphs/plan/scope.h"

/* The first input of `node` that is of that kind. Either may be NULL. */
static const tl_node *input_of_kind(const tl_node *node, tl_control_kind kind) {
  for (int i = 0; node && i < node->num_inputs; i++) {
    if (tl_node_kind(node->inputs[i].node) == kind) return node->inputs[i].node;
  }
  return NULL;
}

static const tl_node *behind_switch(const tl_node *exit, tl_control_kind kind) {
  return input_of_kind(input_of_kind(exit, TL_SWITCH), kind);
}

const tl_node *tl_frame_of(const tl_node *exit) {
  const tl_node *enter = input_of_kind(behind_switch(exit, TL_MERGE), TL_ENTER);
  return enter ? enter->frame : NULL;
}

/* The Merge that makes a variable of an Enter, or NULL. */
static const tl_node *merge_after(const tl_node *enter) {
  for (int i = 0; i < enter->num_users; i++) {
    const tl_node *user = enter->users[i];
    if (tl_node_kind(user) == TL_MERGE && input_of_kind(user, TL_ENTER) == enter &&
        input_of_kind(user, TL_NEXT_ITERATION)) {
      return user;
    }
  }
  return NULL;
}

typedef struct loop {
  tl_scope *scope;
  const tl_node *condition;
  const tl_node *before; /* the last node done outside the loop */
  const tl_node **merges;
  int count;
} loop;

static tl_code fail_malformed(const tl_scope *scope) {
  return tl_fail(scope->builder->env, TL_INVALID_ARGUMENT, "its frame is not a well-formed loop");
}

static tl_visit_state state_of(tl_scope *scope, const tl_node *node) {
  return tl_visit_of(scope, node, TL_CONTROL)->state;
}

/* What was done in the loop has no value after it, or in the next attempt at it. */
static void forget_inside(const loop *it) {
  tl_scope *scope = it->scope;
  while (scope->latest != it->before) {
    tl_visit *visit = tl_visit_of(scope, scope->latest, TL_CONTROL);
    visit->state = TL_UNSEEN;
    scope->latest = visit->waiter;
  }
}

static tl_code lower_part(void *source, bool body, tl_value *const *variables, tl_wire *results) {
  const loop *it = source;
  tl_scope *scope = it->scope;
  if (!body) forget_inside(it);
  for (int i = 0; i < it->count; i++) {
    const tl_node *merge = it->merges[i];
    if (body) {
      TL_TRY(tl_demand(scope, input_of_kind(merge, TL_NEXT_ITERATION), 0, &results[i]));
      continue;
    }
    if (state_of(scope, merge) != TL_UNSEEN) return fail_malformed(scope);
    tl_set_wire(scope, merge, 0, variables[i]);
    tl_visit_of(scope, merge, 1)->wire.guard = &scope->builder->never;
    tl_mark_done(scope, merge);
  }
  return body ? TL_OK : tl_demand(scope, it->condition, 0, results);
}

static void finish_exits(tl_scope *scope, const tl_node *merge, tl_value *last) {
  for (int i = 0; i < merge->num_users; i++) {
    const tl_node *user = merge->users[i];
    for (int k = 0; tl_node_kind(user) == TL_SWITCH && k < user->num_users; k++) {
      const tl_node *exit = user->users[k];
      if (tl_node_kind(exit) != TL_EXIT || state_of(scope, exit) == TL_DONE) continue;
      if (behind_switch(exit, TL_MERGE) != merge) continue;
      tl_set_wire(scope, exit, 0, last);
      tl_mark_done(scope, exit);
    }
  }
}

tl_code tl_lower_frame(tl_scope *scope, const tl_node *exit) {
  tl_builder *builder = scope->builder;
  const tl_node *frame = tl_frame_of(exit);
  loop it = {scope, behind_switch(exit, TL_LOOP_COND), scope->latest};
  if (!frame || !it.condition) return fail_malformed(scope);
  it.merges = tl_builder_alloc(builder, frame->num_sources, sizeof(tl_node *));
  tl_value **values = tl_builder_alloc(builder, frame->num_sources, sizeof(tl_value *));
  TL_TRY_ALLOC(it.merges && values);
  for (int i = 0; i < frame->num_sources; i++) {
    const tl_node *enter = frame->inputs[i].node;
    const tl_wire *wire = &tl_visit_of(scope, enter, 0)->wire;
    it.merges[it.count] = merge_after(enter);
    if (!it.merges[it.count]) continue;
    TL_TRY(tl_add_guard(builder, wire->guard));
    values[it.count++] = wire->value;
  }
  if (builder->here.guard != &builder->never) {
    TL_TRY(tl_emit_loop(builder, it.count, values, lower_part, &it));
  }
  forget_inside(&it);
  for (int i = 0; i < it.count; i++) finish_exits(scope, it.merges[i], values[i]);
  return state_of(scope, exit) == TL_DONE ? TL_OK : fail_malformed(scope);
}
