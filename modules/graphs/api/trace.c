/* The tracing context: ops record nodes, and infer what they can of their outputs as they go. */
#include "graphs/api/trace.h"

#include <string.h>

#include "base/scratch.h"

static tl_code record(tl_op *op, tl_handle *outputs, int num_outputs);

/* Here a function that gives a pointer gives NULL on failure, with the error in the env. */
static tl_trace *open_trace(tl_context *context) {
  tl_trace *trace = (tl_trace *)context;
  if (context->execute == record && trace->graph) return trace;
  tl_fail(context->env, TL_FAILED_PRECONDITION, "the context is not a trace, or has finished");
  return NULL;
}

/* Adds a node under a name that TensorFlow accepts and that no other node has. */
static tl_node *add_node(const tl_trace *trace, const char *name, const tl_operation *operation,
                         int num_inputs, const tl_edge *inputs) {
  tl_graph *graph = trace->graph;
  char unique[256];
  tl_text text = tl_text_over(unique, sizeof unique - 16);
  tl_text_format(&text, "%s", name ? name : operation->def->name);
  size_t stem;
  while ((stem = tl_valid_name_length(unique)) < text.length) unique[stem] = stem ? '_' : '.';
  text.capacity = sizeof unique;
  bool numbered = !name || !stem;
  for (int number = graph->nodes.count;
       numbered || tl_symbol_table_find(&graph->nodes, unique, NULL); number++) {
    text.length = stem;
    tl_text_format(&text, stem ? "_%d" : "%d", number);
    numbered = false;
  }
  return tl_graph_add_operation(graph, unique, operation, num_inputs, inputs);
}

/* Names output 0 of a node, which may be the NULL of a failure; by default, as the node is named.
 */
static tl_code add_port(const tl_trace *trace, tl_port_kind kind, const char *name, tl_node *node) {
  if (!node) return trace->context.env->code;
  return tl_graph_add_port(trace->graph, kind, name ? name : node->name, (tl_edge){node, 0});
}

/* Output 0 of a node, which may be the NULL of a failure. */
static tl_traced *new_value(const tl_trace *trace, tl_node *node, const tl_fact *fact) {
  tl_traced *value = node ? tl_inference_alloc(trace->inference, sizeof *value) : NULL;
  if (!value) return NULL;
  value->fact = *fact;
  value->edge.node = node;
  value->trace = trace;
  return value;
}

static tl_node *constant_node(const tl_trace *trace, tl_tensor *tensor) {
  /* Weights that are used again soon after are stored once. */
  enum { LOOK_BACK = 1024 };
  const tl_symbol_table *nodes = &trace->graph->nodes;
  for (int i = TL_MAX(nodes->count - LOOK_BACK, 0);
       i < nodes->count && tensor->size > TL_SMALL_VALUE; i++) {
    if (tl_node_constant(nodes->items[i]) == tensor) return nodes->items[i];
  }
  tl_attr attr = {TL_ATTR_TENSOR, .tensor = tensor};
  tl_operation operation = {&tl_structure_ops[TL_CONST], &attr, {tensor->dtype}};
  return add_node(trace, NULL, &operation, 0, NULL);
}

static tl_traced *add_input(const tl_trace *trace, const char *name, const tl_fact *fact) {
  tl_fact own = *fact;
  int64_t declared[TL_MAX_RANK];
  char expressions[1024];
  tl_text text = tl_text_over(expressions, sizeof expressions);
  size_t needed = 0;
  for (int axis = 0; axis < own.rank; axis++) {
    tl_dim dim = tl_dim_for_user(own.dims[axis]);
    bool named = tl_is_symbolic(dim) && !trace->outer;
    if (named) tl_dim_write(&text, dim);
    tl_text_append(&text, "", 1);
    if (named) needed = text.length;
    declared[axis] = tl_is_constant(dim) ? dim : -1;
    if (own.dims[axis] == TL_UNKNOWN) own.dims[axis] = tl_dim_fresh(trace->inference->symbols);
  }
  if (tl_symbols_status(trace->inference->symbols)) return NULL;
  tl_attr attrs[] = {{TL_ATTR_SHAPE, own.rank, .integers = declared},
                     {TL_ATTR_STRINGS, (int)needed, .text = expressions}};
  tl_operation operation = {&tl_structure_ops[TL_PLACEHOLDER], attrs, {own.dtype}};
  tl_traced *value = new_value(trace, add_node(trace, name, &operation, 0, NULL), &own);
  return value && add_port(trace, TL_PORT_INPUT, name, value->edge.node) == TL_OK ? value : NULL;
}

/* What stands in `trace` for a value of that trace, or of one that encloses it. */
static tl_traced *capture(tl_trace *trace, tl_traced *value) {
  if (value && value->trace == trace) return value;
  if (!trace->outer) {
    tl_fail(trace->context.env, TL_FAILED_PRECONDITION, "a traced tensor belongs to another trace");
    return NULL;
  }
  value = capture(trace->outer, value);
  if (!value) return NULL;
  for (int i = 0; i < trace->num_captures; i++) {
    if (trace->captures[i]->captured == value) return trace->captures[i];
  }
  tl_traced *inner = add_input(trace, NULL, &value->fact);
  if (!inner) return NULL;
  inner->captured = value;
  if (tl_graph_append_pointer(trace->graph, &trace->captures, &trace->num_captures, inner)) {
    return NULL;
  }
  return inner;
}

static const tl_traced *value_of(tl_trace *trace, tl_handle handle) {
  const tl_context *context = &trace->context;
  tl_slot *slot =
      tl_handles_find(context->env, context->handles, handle, TL_A_TENSOR | TL_A_TRACED);
  if (!slot) return NULL;
  if (slot->kind == TL_SLOT_TRACED) return capture(trace, slot->traced);
  tl_tensor *tensor = tl_tensor_computed(context->env, slot->tensor);
  return new_value(trace, constant_node(trace, tensor), tensor);
}

static tl_code record_with(tl_op *op, tl_trace *trace, tl_handle *outputs, int num_outputs) {
  tl_env *env = trace->context.env;
  tl_call *call = tl_blank_call(env, &op->operation, op->num_inputs, num_outputs);
  tl_edge *edges = tl_scratch(env, (uint64_t)op->num_inputs * sizeof *edges);
  tl_traced *values = tl_inference_alloc(trace->inference, (size_t)num_outputs * sizeof *values);
  TL_TRY_ALLOC(call && edges && values);
  for (int i = 0; i < op->num_inputs; i++) {
    const tl_traced *input = value_of(trace, op->inputs[i]);
    if (!input) return env->code;
    edges[i] = input->edge;
    tl_fact_learn(call->in[i], &input->fact);
  }
  trace->inference->spent = 0;
  TL_TRY(tl_infer_call(trace->inference, trace->graph, call));
  tl_node *node = add_node(trace, op->name, &op->operation, op->num_inputs, edges);
  if (!node) return env->code;
  memcpy(node->operation.types, call->types, sizeof call->types);
  for (int i = 0; i < num_outputs; i++) {
    values[i].fact = *call->out[i];
    values[i].edge = (tl_edge){node, i};
    values[i].trace = trace;
    outputs[i] = tl_handles_add(trace->context.handles, TL_SLOT_TRACED, &values[i]);
  }
  /* An op such as Assert is there for its effect, and so is part of every run. */
  return num_outputs ? TL_OK : add_port(trace, TL_PORT_REQUIRED, NULL, node);
}

static bool can_run_now(const tl_op *op) {
  const tl_op_def *def = op->operation.def;
  const tl_context *context = op->context;
  for (int i = 0; i < op->num_inputs; i++) {
    if (!tl_handles_find(context->env, context->handles, op->inputs[i], TL_A_TENSOR)) return false;
  }
  return !op->name && !(def->flags & (TL_OP_IMPURE | TL_OP_ALWAYS_RECORDED));
}

static tl_code record(tl_op *op, tl_handle *outputs, int num_outputs) {
  tl_trace *trace = open_trace(op->context);
  if (!trace) return TL_FAILED_PRECONDITION;
  if (can_run_now(op)) return tl_execute_now(op, outputs, num_outputs);
  size_t mark = tl_scratch_mark(op->context->env);
  tl_code code = record_with(op, trace, outputs, num_outputs);
  tl_scratch_rewind(op->context->env, mark);
  return code;
}

static void destroy(tl_context *context) {
  tl_trace *trace = (tl_trace *)context;
  for (uint32_t index = 1; index < context->handles->length; index++) {
    tl_slot *slot = &context->handles->slots[index];
    if (slot->kind == TL_SLOT_TRACED && slot->traced && slot->traced->trace == trace) {
      slot->traced = NULL;
    }
  }
  if (trace->outer) {
    tl_symbols_pause(trace->inference->symbols, -1);
  } else {
    tl_graph_release(trace->graph);
    tl_inference_delete(trace->inference);
  }
  tl_free(context->env, trace);
}

tl_code tl_trace_begin(tl_context *context, const char *function, tl_context **trace) {
  tl_env *env = context->env;
  tl_trace *outer = function ? open_trace(context) : NULL;
  tl_trace *made = function && !outer ? NULL : tl_alloc_zeroed(env, sizeof *made);
  if (!made) return env->code;
  made->context = (tl_context){env, context->handles, record, destroy};
  made->outer = outer;
  made->inference = outer ? outer->inference : tl_inference_new(env);
  made->graph = outer ? tl_graph_add_function(outer->graph, function) : tl_graph_create(env);
  if (outer) tl_symbols_pause(made->inference->symbols, 1);
  if (!made->inference || !made->graph) {
    destroy(&made->context);
    return env->code;
  }
  *trace = &made->context;
  return TL_OK;
}

tl_code tl_trace_new(tl_context *context, tl_context **trace) {
  return tl_trace_begin(context, NULL, trace);
}

/* `value` may be the NULL of a failure. */
static tl_code give_handle(tl_context *context, tl_traced *value, tl_handle *handle) {
  if (!value) return context->env->code;
  *handle = tl_handles_add(context->handles, TL_SLOT_TRACED, value);
  return TL_OK;
}

tl_code tl_trace_captured(tl_context *trace, int index, tl_handle *captured) {
  TL_TRY(tl_handles_reserve(trace->env, trace->handles, 1));
  return give_handle(trace, ((tl_trace *)trace)->captures[index]->captured, captured);
}

tl_code tl_trace_input(tl_context *context, const char *name, tl_dtype dtype, const char *shape,
                       tl_handle *input) {
  const tl_trace *trace = open_trace(context);
  tl_fact fact;
  if (!trace) return TL_FAILED_PRECONDITION;
  TL_TRY(tl_fact_parse(trace->inference, dtype, shape, &fact));
  if (!dtype) return tl_fail(context->env, TL_INVALID_ARGUMENT, "an input needs a dtype");
  TL_TRY(tl_handles_reserve(context->env, context->handles, 1));
  return give_handle(context, add_input(trace, name, &fact), input);
}

tl_code tl_trace_output(tl_context *context, const char *name, tl_handle output) {
  tl_trace *trace = open_trace(context);
  const tl_traced *value = trace ? value_of(trace, output) : NULL;
  if (!value) return context->env->code;
  tl_operation identity = {tl_op_find("Identity"), NULL, {value->fact.dtype}};
  return add_port(trace, TL_PORT_OUTPUT, name, add_node(trace, name, &identity, 1, &value->edge));
}

tl_code tl_trace_describe(tl_context *context, tl_handle traced, tl_dtype *dtype,
                          const char **shape) {
  tl_trace *trace = open_trace(context);
  const tl_traced *value = trace ? value_of(trace, traced) : NULL;
  if (!value) return context->env->code;
  *dtype = value->fact.dtype;
  *shape = tl_fact_describe(context->env, &value->fact);
  return tl_symbols_status(trace->inference->symbols);
}

tl_code tl_trace_finish(tl_context *context, tl_graph **graph) {
  tl_trace *trace = open_trace(context);
  if (!trace) return TL_FAILED_PRECONDITION;
  TL_TRY(tl_graph_seal(trace->graph));
  *graph = trace->graph;
  trace->graph = NULL;
  return TL_OK;
}
