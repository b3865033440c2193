/* The ops that read and assign variables. */
#include "graphs/graph/variables.h"
#include "ops/lookup.h"
#include "tensorflow/freeze/freezer.h"

/* Gives an assigned variable its number, unless it has a problem. */
static tl_code add_variable(const tl_copier *copier, tl_resource *resource) {
  if (resource->variable >= 0) return TL_OK;
  TL_TRY(tl_settle_resource(copier->freezer, resource));
  if (resource->problem) return TL_OK;
  tl_copier outermost = *copier;
  outermost.target = copier->target->library;
  outermost.owner = copier->freezer->job->source;
  const char *name = tl_free_name(&outermost, resource->name, true);
  if (!name) return copier->freezer->env->code;
  return tl_graph_add_variable(copier->target, name, resource->tensors[0], &resource->variable);
}

/* A variable may change its shape only as far as its declaration leaves that open. */
static tl_code declare_shape(const tl_copier *copier, const tl_resource *resource, tl_node *read) {
  return tl_graph_set_attr(copier->target, read, "shape",
                           &resource->maker->attrs[TL_VARIABLE_SHAPE]);
}

static tl_code read_initial(const tl_copier *copier, const tl_resource *resource, tl_edge *value) {
  *value = resource->initial[0];
  if (value->node && !copier->target->name) return TL_OK;
  const char *name = tl_name_for(copier, "read");
  if (!name) return copier->freezer->env->code;
  *value = (tl_edge){tl_graph_add_unsupported(copier->target, name, "ReadVariableOp",
                                              "the variable has no value there")};
  return value->node ? TL_OK : copier->freezer->env->code;
}

tl_code tl_read_variable(const tl_copier *copier, const tl_binding *handle, tl_edge *value) {
  tl_resource *resource = handle->resource;
  tl_env *env = copier->freezer->env;
  if (copier->freezer->initializing) return read_initial(copier, resource, value);
  if (resource->assigned) TL_TRY(add_variable(copier, resource));
  if (resource->variable < 0) {
    *value = (tl_edge){tl_resource_part(copier, resource, 0)};
    return value->node ? TL_OK : env->code;
  }
  const char *name = tl_name_for(copier, "read");
  tl_node *read = name ? tl_graph_add_read(copier->target, name, resource->variable) : NULL;
  if (!read) return env->code;
  *value = (tl_edge){read};
  TL_TRY(declare_shape(copier, resource, read));
  return tl_wait_as_original(copier, read, true);
}

/* The ordinary op that does the work of the node that is being copied, with its attributes. */
static tl_node *emit_ordinary(const tl_copier *copier, const char *role, int num_inputs,
                              const tl_edge *inputs) {
  const tl_node *original = copier->node;
  const tl_op_def *def = original->operation.def;
  tl_node *node = tl_emit_node(copier, role, tl_ordinary_op_of(original), num_inputs, inputs);
  for (int i = 0; node && i < tl_attr_count(def); i++) {
    if (tl_graph_set_attr(copier->target, node, def->attrs[i].name, &original->attrs[i]))
      return NULL;
  }
  return node;
}

static tl_code copy_read(const tl_copier *copier, tl_resource_op_kind kind) {
  const tl_node *original = copier->node;
  int count = original->num_inputs;
  tl_edge inputs[TL_MAX_ARGS] = {0};
  TL_TRY(tl_read_variable(copier, tl_input_binding(copier, 0), &inputs[0]));
  bool must_wait = copier->has_switches || tl_output_binding(copier, TL_CONTROL)->has_effects;
  if (kind == TL_READ && count == 1 && !must_wait) {
    tl_output_binding(copier, 0)->edge = inputs[0];
    return TL_OK;
  }
  if (count > 1) TL_TRY(tl_value_at(copier, &original->inputs[1], &inputs[1]));
  if (kind == TL_READ_ROWS) {
    inputs[count++] =
        (tl_edge){tl_emit_integer(copier, "axis", TL_INT32, original->attrs[0].integer)};
  }
  return tl_finish_node(copier, emit_ordinary(copier, NULL, count, inputs), false);
}

/* The variable's next value. */
static tl_code combine(const tl_copier *copier, tl_resource_op_kind kind, tl_edge *value) {
  const tl_node *original = copier->node;
  tl_edge inputs[TL_MAX_ARGS] = {0};
  for (int i = 1; i < original->num_inputs; i++) {
    TL_TRY(tl_value_at(copier, &original->inputs[i], &inputs[i]));
  }
  *value = inputs[1];
  if (!tl_ordinary_op_of(original)) return TL_OK;
  TL_TRY(tl_read_variable(copier, tl_input_binding(copier, 0), &inputs[0]));
  /* The update is one step: whatever gives its operands has assigned before it reads. */
  bool is_kept = tl_input_binding(copier, 0)->resource->variable >= 0;
  for (int i = 1; is_kept && i < original->num_inputs; i++) {
    TL_TRY(tl_graph_add_dependency(copier->target, inputs[0].node, inputs[i].node));
  }
  if (kind == TL_UPDATE_ROWS) {
    tl_edge rows[] = {inputs[1], {tl_emit_integer(copier, "axis", TL_INT32, -1)}};
    inputs[1] = (tl_edge){tl_emit_node(copier, "rows", "ExpandDims", 2, rows)};
  }
  *value = (tl_edge){emit_ordinary(copier, "updated", original->num_inputs, inputs)};
  return value->node ? TL_OK : copier->freezer->env->code;
}

static tl_code copy_update(const tl_copier *copier, tl_resource_op_kind kind) {
  tl_freezer *freezer = copier->freezer;
  tl_resource *resource = tl_input_binding(copier, 0)->resource;
  if (!freezer->initializing) {
    freezer->found_assignment |= !resource->assigned;
    resource->assigned = true;
    TL_TRY(add_variable(copier, resource));
    if (resource->problem) return tl_emit_unsupported(copier, resource->problem);
  }
  tl_edge value;
  TL_TRY(combine(copier, kind, &value));
  if (freezer->initializing) {
    if (tl_may_initialize(copier, resource)) resource->initial[0] = value;
  } else {
    const char *name = tl_name_for(copier, NULL);
    tl_node *node =
        name ? tl_graph_add_assignment(copier->target, name, resource->variable, value) : NULL;
    TL_TRY(tl_finish_node(copier, node, true));
  }
  if (copier->node->num_outputs) tl_output_binding(copier, 0)->resource = resource;
  return TL_OK;
}

tl_code tl_copy_variable_op(const tl_copier *copier, tl_resource_op_kind kind) {
  if (kind == TL_IS_INITIALIZED) {
    bool is_set = tl_input_binding(copier, 0)->resource->initial[0].node;
    return tl_finish_node(copier, tl_emit_integer(copier, NULL, TL_BOOL, is_set), false);
  }
  return kind >= TL_UPDATE ? copy_update(copier, kind) : copy_read(copier, kind);
}
