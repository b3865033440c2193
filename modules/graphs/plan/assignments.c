/* Variables become plain values: a read is whichever value was assigned last. So an assignment in a
 * branch chooses between the new value and the old, and a loop carries the variables round. */
#include <string.h>

#include "graphs/graph/variables.h"
#include "graphs/plan/builder.h"

static const tl_graph *library_of(const tl_builder *builder) {
  return builder->program->graph->library;
}

/* -1 for a node that is no variable. The variables are in the order of their nodes. */
static int number_of(const tl_graph *graph, const tl_node *node) {
  int low = 0;
  int high = graph->num_variables;
  while (low < high) {
    int middle = (low + high) / 2;
    if (graph->variables[middle] == node) return middle;
    if (graph->variables[middle]->index < node->index) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return -1;
}

tl_value *tl_variable_value(const tl_builder *builder, const tl_node *node) {
  int variable = number_of(library_of(builder), node);
  return variable < 0 ? NULL : builder->variables.values[variable];
}

static tl_code check_dtype(const tl_builder *builder, int variable, tl_dtype dtype) {
  const tl_node *node = library_of(builder)->variables[variable];
  tl_dtype own = tl_variable_initial(node)->dtype;
  if (!dtype || dtype == own) return TL_OK;
  return tl_fail(builder->env, TL_INVALID_ARGUMENT, "the variable '%s' is %s, not %s", node->name,
                 tl_dtype_name(own), tl_dtype_name(dtype));
}

tl_code tl_start_variables(tl_builder *builder, const tl_plan_request *request,
                           tl_value *const *feeds) {
  const tl_graph *graph = library_of(builder);
  if (!graph->num_variables) return TL_OK;
  tl_value **values = tl_builder_alloc(builder, graph->num_variables, sizeof(tl_value *));
  TL_TRY_ALLOC(values);
  builder->variables = (tl_variable_values){values, NULL, builder->here.loop};
  for (int i = 0; i < request->num_feeds; i++) {
    int variable = number_of(graph, request->edges[i].node);
    if (variable < 0) continue;
    TL_TRY(check_dtype(builder, variable, feeds[i]->fact.dtype));
    values[variable] = feeds[i];
  }
  for (int i = 0; i < graph->num_variables; i++) {
    if (values[i]) continue;
    values[i] =
        tl_new_constant(builder, tl_tensor_retain(tl_variable_initial(graph->variables[i])));
    TL_TRY_ALLOC(values[i]);
  }
  return TL_OK;
}

static tl_code assign(tl_builder *builder, int variable, tl_value *value) {
  tl_variable_values *variables = &builder->variables;
  tl_value **held = &variables->values[variable];
  if (value == *held) return TL_OK;
  if (builder->here.loop != variables->loop) {
    return tl_fail(builder->env, TL_UNIMPLEMENTED,
                   "in a loop, only the body of a While may assign a variable");
  }
  tl_value *guard = builder->here.guard;
  tl_wire choices[] = {{value, guard}, {*held}};
  tl_wire chosen;
  builder->here.guard = variables->guard;
  TL_TRY(tl_emit_merge(builder, 2, choices, &chosen, &(tl_value *){NULL}));
  builder->here.guard = guard;
  *held = chosen.value;
  return TL_OK;
}

tl_code tl_access_variable(tl_builder *builder, const tl_node *node, tl_value **value) {
  int64_t number = node->attrs[0].integer;
  if (number < 0 || number >= library_of(builder)->num_variables) {
    return tl_fail(builder->env, TL_INVALID_ARGUMENT, "the graph has no variable %" PRId64, number);
  }
  if (tl_is_variable_op(node, TL_READ_VARIABLE)) {
    *value = builder->variables.values[number];
    return TL_OK;
  }
  TL_TRY(check_dtype(builder, (int)number, (*value)->fact.dtype));
  return assign(builder, (int)number, *value);
}

/* A loop whose own values are followed by the graph's variables. */
typedef struct carrier {
  tl_builder *builder;
  int count; /* of its own */
  tl_loop_part *part;
  void *source;
  tl_value **values; /* of the variables, within the loop */
} carrier;

static tl_code lower_carrying(void *source, bool body, tl_value *const *values, tl_wire *results) {
  const carrier *it = source;
  tl_builder *builder = it->builder;
  int count = library_of(builder)->num_variables;
  memcpy(it->values, values + it->count, (size_t)count * sizeof(tl_value *));
  builder->variables =
      (tl_variable_values){it->values, builder->here.guard, body ? builder->here.loop : NULL};
  TL_TRY(it->part(it->source, body, values, results));
  for (int i = 0; body && i < count; i++) results[it->count + i] = (tl_wire){it->values[i]};
  return TL_OK;
}

tl_code tl_emit_assigning_loop(tl_builder *builder, int count, tl_value **values,
                               tl_loop_part *part, void *source) {
  int more = library_of(builder)->num_variables;
  if (!more) return tl_emit_loop(builder, count, values, part, source);
  tl_variable_values outside = builder->variables;
  tl_value **all = tl_builder_alloc(builder, count + 2 * more, sizeof(tl_value *));
  TL_TRY_ALLOC(all);
  memcpy(all, values, (size_t)count * sizeof(tl_value *));
  memcpy(all + count, outside.values, (size_t)more * sizeof(tl_value *));
  carrier it = {builder, count, part, source, all + count + more};
  TL_TRY(tl_emit_loop(builder, count + more, all, lower_carrying, &it));
  builder->variables = outside;
  memcpy(values, all, (size_t)count * sizeof(tl_value *));
  for (int i = 0; i < more; i++) TL_TRY(assign(builder, i, all[count + i]));
  return TL_OK;
}
