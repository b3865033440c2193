/* The walk over the nodes of a graph or a function. */
#include "graphs/graph/control.h"
#include "graphs/graph/dataflow_control.h"
#include "tensorflow/freeze/freezer.h"

tl_code tl_copier_start(tl_copier *copier, tl_freezer *freezer, const tl_graph *source,
                        tl_graph *target, bool *needed) {
  if (!needed) return freezer->env->code;
  *copier = (tl_copier){freezer, source, target, source, needed};
  TL_FOR_EACH_NODE(source, node) {
    copier->has_switches |= node->conditional && needed[node->first_value + TL_CONTROL];
  }
  copier->bindings = tl_freezer_alloc(freezer, source->num_values, sizeof(tl_binding));
  return copier->bindings ? TL_OK : freezer->env->code;
}

static bool has_effect(const tl_node *node) {
  const tl_op_def *def = node->operation.def;
  return def == &tl_structure_ops[TL_ASSERT] || def->role == TL_ROLE_CHECK ||
         tl_node_is(node, "EnsureShape") || tl_list_kind_of(def) >= TL_ARRAY_NEW;
}

/* With no inputs yet. */
static tl_node *copy_operation(const tl_copier *copier) {
  const char *name = tl_name_for(copier, NULL);
  const tl_operation *operation = &copier->node->operation;
  return name ? tl_graph_add_operation(copier->target, name, operation, 0, NULL) : NULL;
}

/* An edge that closes a loop is connected once its source has been copied. */
static tl_code copy_ordinary(const tl_copier *copier) {
  const tl_node *original = copier->node;
  tl_node *node = copy_operation(copier);
  for (int i = 0; node && i < original->num_inputs; i++) {
    tl_edge input = {node};
    if (!tl_loops_back(original->inputs[i].node)) {
      TL_TRY(tl_value_at(copier, &original->inputs[i], &input));
    }
    TL_TRY(tl_graph_add_input(copier->target, node, input));
  }
  return tl_finish_node(copier, node, has_effect(original));
}

static tl_code close_loops(tl_copier *copier) {
  TL_FOR_EACH_NODE(copier->source, original) {
    copier->node = original;
    tl_node *node = tl_output_binding(copier, TL_CONTROL)->edge.node;
    for (int i = 0; node && i < original->num_inputs && i < node->num_inputs; i++) {
      if (node->inputs[i].node != node) continue;
      TL_TRY(tl_value_at(copier, &original->inputs[i], &node->inputs[i]));
    }
  }
  return TL_OK;
}

/* Output k is the handle at input k. Whoever uses it waits for what this node would have. */
static tl_code pass_handles(const tl_copier *copier) {
  const tl_node *original = copier->node;
  tl_node *gate = NULL;
  if (tl_output_binding(copier, TL_CONTROL)->has_effects || copier->has_switches) {
    gate = tl_emit_node(copier, NULL, "NoOp", 0, NULL);
    TL_TRY(tl_finish_node(copier, gate, false));
  }
  for (int i = 0; i < original->num_outputs && i < original->num_inputs; i++) {
    const tl_binding *input = tl_input_binding(copier, i);
    tl_binding *output = tl_output_binding(copier, i);
    output->resource = input->resource;
    output->edge = input->resource ? (tl_edge){gate, TL_CONTROL} : input->edge;
  }
  return TL_OK;
}

/* The predicate goes through in place of the handle, so that users of the handle wait for it. */
static tl_code switch_handle(const tl_copier *copier) {
  tl_edge predicate;
  TL_TRY(tl_value_at(copier, &copier->node->inputs[1], &predicate));
  tl_node *node = tl_emit_node(copier, NULL, "Switch", 2, (tl_edge[]){predicate, predicate});
  TL_TRY(tl_finish_node(copier, node, false));
  for (int i = 0; i < 2; i++) {
    tl_node *gate = tl_emit_node(copier, "taken", "Identity", 1, &(tl_edge){node, i});
    if (!gate) return copier->freezer->env->code;
    tl_binding *output = tl_output_binding(copier, i);
    output->resource = tl_input_binding(copier, 0)->resource;
    output->edge = (tl_edge){gate, TL_CONTROL};
  }
  return TL_OK;
}

/* Any op but these reads one of TensorFlow 1's variables. */
static bool passes_references(const tl_node *node) {
  return tl_node_kind(node) == TL_SWITCH || tl_node_kind(node) == TL_ENTER;
}

static bool takes_handle(const tl_copier *copier) {
  for (int i = 0; i < copier->node->num_inputs; i++) {
    const tl_resource *resource = tl_input_binding(copier, i)->resource;
    if (!resource) continue;
    bool is_read = tl_resource_op_kind_of(resource->maker) == TL_MAKE_REFERENCE &&
                   !(i == 0 && passes_references(copier->node));
    if (!is_read) return true;
  }
  return false;
}

static tl_code copy_with_handles(const tl_copier *copier) {
  const tl_node *original = copier->node;
  tl_control_kind kind = tl_node_kind(original);
  if (kind == TL_SWITCH && tl_input_binding(copier, 0)->resource) return switch_handle(copier);
  if (kind == TL_ENTER) {
    /* What reads it in the loop waits for the loop's condition already. */
    tl_output_binding(copier, 0)->resource = tl_input_binding(copier, 0)->resource;
    return TL_OK;
  }
  if (original->operation.def->role == TL_ROLE_FORWARD) return pass_handles(copier);
  return tl_emit_unsupported(copier, "it takes the handle of a variable or a table");
}

/* Nothing is printed. */
static tl_code copy_print(const tl_copier *copier) {
  int count = copier->node->num_outputs;
  tl_edge value = {0};
  if (count) TL_TRY(tl_value_at(copier, copier->node->inputs, &value));
  tl_node *node = tl_emit_node(copier, NULL, count ? "Identity" : "NoOp", count, &value);
  return tl_finish_node(copier, node, false);
}

static tl_code copy_read_file(const tl_copier *copier) {
  tl_edge input;
  TL_TRY(tl_value_at(copier, copier->node->inputs, &input));
  const tl_tensor *path = tl_node_constant(tl_skip_identities(input).node);
  if (!path) return tl_emit_unsupported(copier, "only the model's own assets can be read");
  tl_tensor *contents = tl_read_asset(copier->freezer, path);
  if (!contents) return copier->freezer->env->code;
  return tl_finish_node(copier, tl_emit_constant(copier, tl_name_for(copier, NULL), contents),
                        false);
}

static tl_code copy_node(const tl_copier *copier) {
  const tl_node *original = copier->node;
  if (!original->operation.def) {
    bool restores = copier->freezer->initializing && tl_node_is(original, tl_stored_op.name);
    return restores ? tl_copy_restore(copier) : tl_emit_unsupported(copier, original->problem);
  }
  tl_control_kind control = tl_node_kind(original);
  if (control == TL_CALL || control == TL_IF || control == TL_WHILE) return tl_copy_caller(copier);
  tl_resource_op_kind kind = tl_resource_op_kind_of(original);
  switch (kind) {
  case TL_NO_RESOURCE_OP:
    return takes_handle(copier) ? copy_with_handles(copier) : copy_ordinary(copier);
  case TL_PASS_HANDLE: return pass_handles(copier);
  case TL_PRINT: return copy_print(copier);
  case TL_READ_FILE: return copy_read_file(copier);
  default: break;
  }
  if (kind <= TL_MAKE_MUTABLE_TABLE) return tl_bind_resource(copier);
  const tl_resource *resource = tl_input_binding(copier, 0)->resource;
  if (!resource || tl_is_table(resource) != (kind >= TL_TABLE_FIND)) {
    return tl_emit_unsupported(copier, "its variable or table is not supported");
  }
  return kind >= TL_TABLE_FIND ? tl_copy_table_op(copier, kind) : tl_copy_variable_op(copier, kind);
}

tl_code tl_copy_nodes(tl_copier *copier) {
  TL_FOR_EACH_NODE(copier->source, original) {
    copier->node = original;
    const tl_binding *first = original->num_outputs ? tl_output_binding(copier, 0) : NULL;
    bool is_bound = first && (first->edge.node || first->resource);
    if (is_bound || !copier->needed[original->first_value + TL_CONTROL]) continue;
    tl_binding *done = tl_output_binding(copier, TL_CONTROL);
    for (int i = 0; i < original->num_sources; i++) {
      done->has_effects |= tl_input_binding(copier, i)->has_effects;
    }
    tl_code code = copy_node(copier);
    /* A limit is the whole model's doing, and a path of 64 names would bury it. */
    if (code == TL_RESOURCE_EXHAUSTED) return code;
    if (code != TL_OK) return tl_fail_within_node(copier->freezer->env, original);
    for (int i = 0; i < original->num_outputs; i++) {
      tl_output_binding(copier, i)->has_effects |= done->has_effects;
    }
  }
  return close_loops(copier);
}
