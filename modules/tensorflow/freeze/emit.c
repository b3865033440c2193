/* Adding nodes to the new graph. */
#include <string.h>

#include "tensorflow/freeze/freezer.h"

/* What a node costs of the freezer's work, which is counted in bytes. */
enum { NODE_WORK = 256 };
/* How far a value is followed back through ops that only pass it on. */
enum { MOST_IDENTITIES = 64 };

static const char *join(tl_freezer *freezer, const char *head, const char *tail) {
  size_t bytes = strlen(head) + strlen(tail) + 1;
  char *joined = tl_freezer_alloc(freezer, 1, bytes);
  if (!joined) return NULL;
  tl_text text = tl_text_over(joined, bytes);
  tl_text_format(&text, "%s%s", head, tail);
  return joined;
}

const char *tl_free_name(const tl_copier *copier, const char *name, bool owns) {
  if (!name || tl_freezer_spend(copier->freezer, NODE_WORK + (int64_t)strlen(name))) return NULL;
  const char *tried = name;
  for (int number = copier->target->nodes.count; tried; number++) {
    bool reserved =
        !(owns && tried == name) && tl_symbol_table_find(&copier->owner->nodes, tried, NULL);
    if (!reserved && !tl_symbol_table_find(&copier->target->nodes, tried, NULL)) break;
    char suffix[16];
    tl_text text = tl_text_over(suffix, sizeof suffix);
    tl_text_format(&text, "_%d", number);
    tried = join(copier->freezer, name, suffix);
  }
  return tried;
}

const char *tl_name_for(const tl_copier *copier, const char *role) {
  const char *name = copier->node->name;
  if (!role) return tl_free_name(copier, name, copier->source == copier->owner);
  name = join(copier->freezer, name, "/");
  return name ? tl_free_name(copier, join(copier->freezer, name, role), false) : NULL;
}

tl_node *tl_emit_node(const tl_copier *copier, const char *role, const char *type, int num_inputs,
                      const tl_edge *inputs) {
  const char *name = tl_name_for(copier, role);
  tl_node *node = name ? tl_graph_add_node(copier->target, name, type) : NULL;
  for (int i = 0; node && i < num_inputs; i++) {
    if (!inputs[i].node || tl_graph_add_input(copier->target, node, inputs[i])) return NULL;
  }
  return node;
}

tl_node *tl_emit_constant(const tl_copier *copier, const char *name, tl_tensor *value) {
  tl_node *node = name && value ? tl_graph_add_node(copier->target, name, "Const") : NULL;
  tl_attr attr = {TL_ATTR_TENSOR, .tensor = value};
  if (node) node->operation.types[0] = value->dtype;
  if (node && tl_graph_set_attr(copier->target, node, "value", &attr)) node = NULL;
  if (node) node->operation.types[0] = value->dtype;
  tl_tensor_release(copier->freezer->env, value);
  return node;
}

tl_node *tl_emit_integer(const tl_copier *copier, const char *role, tl_dtype dtype, int64_t value) {
  tl_tensor *scalar = tl_tensor_create(copier->freezer->env, dtype, 0, NULL);
  if (!scalar) return NULL;
  memcpy(scalar->data, &value, tl_width(dtype));
  return tl_emit_constant(copier, tl_name_for(copier, role), scalar);
}

tl_code tl_wait_as_original(const tl_copier *copier, tl_node *node, bool has_effect) {
  const tl_node *original = copier->node;
  tl_graph *target = copier->target;
  copier->freezer->effects += has_effect;
  tl_output_binding(copier, TL_CONTROL)->has_effects |= has_effect;
  if (has_effect && copier->entry) TL_TRY(tl_graph_add_dependency(target, node, copier->entry));
  for (int i = 0; i < original->num_sources; i++) {
    const tl_binding *source = tl_input_binding(copier, i);
    bool waits = i >= original->num_inputs || source->resource;
    if (!waits || !source->edge.node || !(source->has_effects || copier->has_switches)) continue;
    TL_TRY(tl_graph_add_dependency(target, node, source->edge.node));
  }
  return TL_OK;
}

tl_code tl_finish_node(const tl_copier *copier, tl_node *node, bool has_effect) {
  if (!node) return copier->freezer->env->code;
  TL_TRY(tl_wait_as_original(copier, node, has_effect));
  for (int i = TL_CONTROL; i < copier->node->num_outputs; i++) {
    tl_output_binding(copier, i)->edge = (tl_edge){node, i};
  }
  return TL_OK;
}

tl_code tl_emit_unsupported(const tl_copier *copier, const char *problem) {
  const tl_node *original = copier->node;
  const char *name = tl_name_for(copier, NULL);
  tl_node *node =
      name ? tl_graph_add_unsupported(copier->target, name, original->type, problem) : NULL;
  for (int i = 0; node && i < original->num_inputs; i++) {
    const tl_binding *input = tl_input_binding(copier, i);
    tl_resource *resource = input->resource;
    if (resource && copier->freezer->initializing) {
      resource->problem = "its initialiser needs this op";
      resource->problem_op = original->type;
    }
    if (!resource && input->edge.node)
      TL_TRY(tl_graph_add_input(copier->target, node, input->edge));
  }
  return tl_finish_node(copier, node, true);
}

tl_code tl_value_at(const tl_copier *copier, const tl_edge *edge, tl_edge *value) {
  const tl_binding *binding = tl_binding_at(copier, edge);
  const tl_resource *resource = binding->resource;
  if (resource && tl_resource_op_kind_of(resource->maker) == TL_MAKE_REFERENCE) {
    return tl_read_variable(copier, binding, value);
  }
  *value = binding->edge;
  if (value->node && !resource) return TL_OK;
  return tl_fail(copier->freezer->env, TL_UNIMPLEMENTED, "'%s' is a handle where a value is needed",
                 edge->node->name);
}

tl_edge tl_skip_identities(tl_edge edge) {
  for (int skipped = 0; skipped < MOST_IDENTITIES; skipped++) {
    const tl_op_def *def = edge.node->operation.def;
    bool forwards = def && (def->role == TL_ROLE_FORWARD ||
                            def == &tl_structure_ops[TL_PLACEHOLDER_WITH_DEFAULT]);
    if (!forwards || edge.output >= edge.node->num_inputs) break;
    edge = edge.node->inputs[edge.output];
  }
  return edge;
}
