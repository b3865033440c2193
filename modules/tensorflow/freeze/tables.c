/* The ops that fill and read lookup tables. Only an initialiser may fill one. */
#include "tensorflow/freeze/freezer.h"

static tl_code fill_table(const tl_copier *copier, tl_resource *table, tl_resource_op_kind kind) {
  const tl_node *original = copier->node;
  if (!copier->freezer->initializing || (kind == TL_TABLE_INSERT && table->initial[0].node)) {
    return tl_emit_unsupported(copier, "a table cannot be changed once it is filled");
  }
  if (!tl_may_initialize(copier, table)) return TL_OK;
  table->text_file = kind == TL_TABLE_FROM_TEXT ? original : NULL;
  table->initial[TL_VALUES_PART] = (tl_edge){0};
  for (int i = 1; i < original->num_inputs; i++) {
    TL_TRY(tl_value_at(copier, &original->inputs[i], &table->initial[i - 1]));
  }
  return TL_OK;
}

static tl_code copy_find(const tl_copier *copier, tl_resource *table) {
  tl_edge inputs[TL_MOST_PARTS + 2];
  TL_TRY(tl_value_at(copier, &copier->node->inputs[1], &inputs[0]));
  TL_TRY(tl_value_at(copier, &copier->node->inputs[2], &inputs[1]));
  for (int part = 0; part < TL_MOST_PARTS; part++) {
    inputs[2 + part] = (tl_edge){tl_resource_part(copier, table, part)};
    if (!inputs[2 + part].node) return copier->freezer->env->code;
  }
  tl_node *node = tl_emit_node(copier, NULL, "TableFind", TL_COUNT_OF(inputs), inputs);
  return tl_finish_node(copier, node, false);
}

tl_code tl_copy_table_op(const tl_copier *copier, tl_resource_op_kind kind) {
  tl_resource *table = tl_input_binding(copier, 0)->resource;
  if (kind >= TL_TABLE_IMPORT) return fill_table(copier, table, kind);
  if (copier->freezer->initializing) {
    return tl_emit_unsupported(copier, "an initialiser cannot read a table");
  }
  if (kind == TL_TABLE_FIND) return copy_find(copier, table);
  tl_edge parts[2];
  for (int part = 0; part < 2; part++) {
    parts[part] = (tl_edge){tl_resource_part(copier, table, part)};
    if (!parts[part].node) return copier->freezer->env->code;
  }
  if (kind == TL_TABLE_EXPORT) {
    return tl_finish_node(copier, tl_emit_node(copier, NULL, "IdentityN", 2, parts), false);
  }
  tl_node *size = tl_emit_node(copier, NULL, "Size", 1, parts);
  TL_TRY(tl_finish_node(copier, size, false));
  return tl_graph_set_attr(copier->target, size, "out_type",
                           &(tl_attr){TL_ATTR_TYPE, .integer = TL_INT64});
}
