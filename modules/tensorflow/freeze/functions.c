/* Calls are inlined. The functions of an If or a While are copied for that one node, without the
 * arguments and the results that are handles or that nothing needs. */
#include <string.h>

#include "graphs/graph/control.h"
#include "tensorflow/freeze/freezer.h"

/* The node that is being copied. */
typedef struct caller {
  const tl_copier *outer;
  tl_freezer *freezer;
  tl_control_kind kind;
  int num_arguments;
  tl_binding *arguments; /* empty where one is not needed */
  const bool *wanted;    /* by output */
  tl_binding *results;   /* by output */
} caller;

static bool is_value(const tl_binding *binding) { return binding->edge.node && !binding->resource; }

static tl_code gather_arguments(caller *it) {
  const tl_node *node = it->outer->node;
  const bool *needed = tl_needed_arguments(it->freezer, node, it->wanted);
  if (!needed) return it->freezer->env->code;
  if (it->kind == TL_WHILE) it->wanted = needed;
  for (int i = 0; i < it->num_arguments; i++) {
    if (!needed[i]) continue;
    const tl_edge *input = &node->inputs[i + (it->kind == TL_IF)];
    tl_binding *argument = &it->arguments[i];
    tl_resource *resource = tl_binding_at(it->outer, input)->resource;
    if (resource && tl_resource_op_kind_of(resource->maker) != TL_MAKE_REFERENCE) {
      argument->resource = resource;
    } else {
      TL_TRY(tl_value_at(it->outer, input, &argument->edge));
    }
  }
  return TL_OK;
}

static tl_code start_function(const caller *it, int attr, const bool *wanted, tl_graph *target,
                              tl_copier *inner) {
  const tl_graph *function = tl_callee(it->freezer, it->outer->node, attr);
  bool *needed = function ? tl_needed_in_function(it->freezer, function, wanted) : NULL;
  return tl_copier_start(inner, it->freezer, function, target, needed);
}

static tl_binding *port_binding(const tl_copier *copier, tl_port_kind kind, int index) {
  return tl_binding_at(copier, tl_port_edge(&copier->source->ports[kind], index));
}

static tl_code copy_body(tl_copier *inner) {
  TL_TRY(tl_freezer_descend(inner->freezer));
  tl_code code = tl_copy_nodes(inner);
  inner->freezer->depth--;
  return code;
}

/* Binds each output to its result if that is a handle, and else to the next output of `node`. */
static tl_code bind_results(const caller *it, tl_node *node, bool has_effect) {
  TL_TRY(tl_finish_node(it->outer, node, has_effect));
  for (int i = 0, next = 0; i < it->outer->node->num_outputs; i++) {
    tl_binding *output = tl_output_binding(it->outer, i);
    output->resource = it->results[i].resource;
    output->has_effects = it->results[i].has_effects;
    output->edge = is_value(&it->results[i]) ? (tl_edge){node, next++} : (tl_edge){0};
  }
  return TL_OK;
}

/* ---- Inlining ---- */

/* What the callee's effects wait for; none if the call waits for no effect. */
static tl_code make_entry(const caller *it, tl_node **entry) {
  const tl_copier *outer = it->outer;
  *entry = outer->entry;
  if (!tl_output_binding(outer, TL_CONTROL)->has_effects) return TL_OK;
  *entry = tl_emit_node(outer, "start", "NoOp", 0, NULL);
  if (!*entry) return it->freezer->env->code;
  /* A value that follows an assignment orders the whole call after it. */
  for (int i = 0; i < it->num_arguments; i++) {
    if (!is_value(&it->arguments[i]) || !tl_input_binding(outer, i)->has_effects) continue;
    tl_node *source = it->arguments[i].edge.node;
    TL_TRY(tl_graph_add_dependency(outer->target, *entry, source));
  }
  return tl_wait_as_original(outer, *entry, true);
}

/* The results pass through a node with the call's name, which waits for the callee's effects. */
static tl_code inline_call(const caller *it) {
  const tl_copier *outer = it->outer;
  int effects = it->freezer->effects;
  tl_copier inner;
  TL_TRY(start_function(it, 0, it->wanted, outer->target, &inner));
  inner.owner = outer->owner;
  TL_TRY(make_entry(it, &inner.entry));
  for (int i = 0; i < it->num_arguments; i++) {
    *port_binding(&inner, TL_PORT_INPUT, i) = it->arguments[i];
  }
  TL_TRY(copy_body(&inner));
  int num_values = 0;
  tl_edge *values = tl_freezer_alloc(it->freezer, outer->node->num_outputs, sizeof *values);
  if (!values) return it->freezer->env->code;
  for (int i = 0; i < outer->node->num_outputs; i++) {
    if (it->wanted[i]) it->results[i] = *port_binding(&inner, TL_PORT_OUTPUT, i);
    if (is_value(&it->results[i])) values[num_values++] = it->results[i].edge;
  }
  tl_node *end = tl_emit_node(outer, NULL, num_values ? "IdentityN" : "NoOp", num_values, values);
  for (int i = 0; end && i < inner.source->ports[TL_PORT_REQUIRED].count; i++) {
    const tl_binding *required = port_binding(&inner, TL_PORT_REQUIRED, i);
    if (!required->has_effects || !required->edge.node) continue;
    TL_TRY(tl_graph_add_dependency(outer->target, end, required->edge.node));
  }
  return bind_results(it, end, it->freezer->effects != effects);
}

/* ---- Copies of functions ---- */

static tl_graph *add_function(const caller *it, const char *name) {
  tl_graph *target = it->outer->target;
  size_t bytes = strlen(name) + 16;
  char *numbered = tl_freezer_alloc(it->freezer, 1, bytes);
  if (!numbered) return NULL;
  const char *tried = name;
  for (int number = target->library->functions.count; tl_graph_function(target, tried); number++) {
    tl_text text = tl_text_over(numbered, bytes);
    tl_text_format(&text, "%s_%d", name, number);
    tried = numbered;
  }
  return tl_graph_add_function(target, tried);
}

static tl_code add_arguments(const caller *it, tl_copier *inner) {
  for (int i = 0; i < it->num_arguments; i++) {
    tl_binding *binding = port_binding(inner, TL_PORT_INPUT, i);
    binding->resource = it->arguments[i].resource;
    if (!is_value(&it->arguments[i])) continue;
    inner->node = tl_port_edge(&inner->source->ports[TL_PORT_INPUT], i)->node;
    tl_node *node = tl_emit_node(inner, NULL, "Placeholder", 0, NULL);
    TL_TRY(tl_finish_node(inner, node, false));
    node->operation.types[0] = inner->node->operation.types[0];
    TL_TRY(tl_graph_add_port(inner->target, TL_PORT_INPUT, node->name, binding->edge));
  }
  return TL_OK;
}

/* `expected` has, for each result, the handle that it must be; it may be NULL. */
static tl_code add_results(const tl_copier *inner, const bool *wanted, const tl_binding *expected,
                           tl_binding *results) {
  const tl_symbol_table *ports = inner->source->ports;
  for (int i = 0; i < ports[TL_PORT_OUTPUT].count; i++) {
    if (wanted && !wanted[i]) continue;
    const tl_binding *result = port_binding(inner, TL_PORT_OUTPUT, i);
    if (expected && result->resource != expected[i].resource) {
      return tl_fail(inner->freezer->env, TL_UNIMPLEMENTED,
                     "which variable or table it gives depends on the data");
    }
    if (results) results[i] = *result;
    const char *name = tl_graph_port_name(inner->source, TL_PORT_OUTPUT, i);
    if (is_value(result))
      TL_TRY(tl_graph_add_port(inner->target, TL_PORT_OUTPUT, name, result->edge));
  }
  for (int i = 0; i < ports[TL_PORT_REQUIRED].count; i++) {
    const tl_binding *required = port_binding(inner, TL_PORT_REQUIRED, i);
    if (!required->has_effects || !required->edge.node) continue;
    const char *name = tl_graph_port_name(inner->source, TL_PORT_REQUIRED, i);
    TL_TRY(tl_graph_add_port(inner->target, TL_PORT_REQUIRED, name, required->edge));
  }
  return TL_OK;
}

/* Copies the function that an attribute names, and has that attribute of `node` name the copy. */
static tl_code copy_function(const caller *it, tl_node *node, int attr) {
  bool tests = it->kind == TL_WHILE && !attr;
  const bool *wanted = tests ? NULL : it->wanted;
  tl_graph *function = add_function(it, it->outer->node->attrs[attr].text);
  if (!function) return it->freezer->env->code;
  tl_copier inner;
  TL_TRY(start_function(it, attr, wanted, function, &inner));
  TL_TRY(add_arguments(it, &inner));
  TL_TRY(copy_body(&inner));
  const tl_binding *expected = !attr ? NULL : it->kind == TL_WHILE ? it->arguments : it->results;
  TL_TRY(add_results(&inner, wanted, expected, tests ? NULL : it->results));
  tl_attr name = {TL_ATTR_FUNC, (int)strlen(function->name), .text = function->name};
  return tl_graph_set_attr(it->outer->target, node, node->operation.def->attrs[attr].name, &name);
}

static tl_code declare_results(const caller *it, tl_node *node) {
  const tl_node *original = it->outer->node;
  const tl_attr *declared = &original->attrs[it->kind == TL_IF ? 2 : 1];
  int64_t *dtypes = tl_freezer_alloc(it->freezer, original->num_outputs, sizeof *dtypes);
  if (!dtypes) return it->freezer->env->code;
  tl_attr kept = {TL_ATTR_TYPES, .integers = dtypes};
  for (int i = 0; i < original->num_outputs; i++) {
    if (is_value(&it->results[i])) dtypes[kept.count++] = declared->integers[i];
  }
  return tl_graph_set_attr(it->outer->target, node, "Tout", &kept);
}

static tl_code copy_with_functions(const caller *it) {
  const tl_copier *outer = it->outer;
  int effects = it->freezer->effects;
  tl_edge condition = {0};
  if (it->kind == TL_IF) TL_TRY(tl_value_at(outer, outer->node->inputs, &condition));
  const char *type = it->kind == TL_CALL ? "StatefulPartitionedCall" : outer->node->type;
  tl_node *node = tl_emit_node(outer, NULL, type, it->kind == TL_IF, &condition);
  if (!node) return it->freezer->env->code;
  for (int i = 0; i < it->num_arguments; i++) {
    if (!is_value(&it->arguments[i])) continue;
    TL_TRY(tl_graph_add_input(outer->target, node, it->arguments[i].edge));
  }
  TL_TRY(copy_function(it, node, 0));
  if (it->kind != TL_CALL) TL_TRY(copy_function(it, node, 1));
  if (it->kind != TL_WHILE) TL_TRY(declare_results(it, node));
  return bind_results(it, node, it->freezer->effects != effects);
}

tl_code tl_copy_caller(const tl_copier *copier) {
  const tl_node *node = copier->node;
  tl_freezer *freezer = copier->freezer;
  caller it = {copier, freezer, tl_node_kind(node), .wanted = copier->needed + node->first_value};
  it.num_arguments = node->num_inputs - (it.kind == TL_IF);
  it.arguments =
      tl_freezer_alloc(freezer, it.num_arguments + node->num_outputs, sizeof(tl_binding));
  if (!it.arguments) return freezer->env->code;
  it.results = it.arguments + it.num_arguments;
  TL_TRY(gather_arguments(&it));
  /* Behind a Switch, the call as a whole may not run. */
  return it.kind == TL_CALL && !node->conditional ? inline_call(&it) : copy_with_functions(&it);
}
