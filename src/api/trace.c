/* The tracing context: ops record nodes, and infer what they can of their outputs as they go. */
#include "api/trace.h"

#include <string.h>

#include "base/scratch.h"

static tl_code record(tl_op *op, tl_handle *outputs, int num_outputs);

static tl_code open_trace(tl_context *context, tl_trace **trace) {
  *trace = (tl_trace *)context;
  if (context->execute == record && (*trace)->graph) return TL_OK;
  tl_fail(context->env, TL_FAILED_PRECONDITION, "the context is not a trace, or has finished");
  return TL_FAILED_PRECONDITION;
}

static bool fits_node_name(char letter, bool first) {
  bool alphanumeric = (unsigned)(letter | 32) - 'a' < 26 || (unsigned)letter - '0' < 10;
  return alphanumeric || letter == '.' ||
         (!first && (letter == '_' || letter == '-' || letter == '/'));
}

/* Adds a node under a name that TensorFlow accepts and that no other node has. */
static tl_code add_node(tl_trace *trace, const char *name, const tl_operation *operation,
                        int num_inputs, const tl_edge *inputs) {
  tl_graph *graph = trace->graph;
  char unique[256];
  tl_text text = tl_text_over(unique, sizeof unique - 16);
  tl_text_format(&text, "%s", name ? name : operation->def->name);
  for (size_t i = 0; i < text.length; i++) {
    if (!fits_node_name(unique[i], !i)) unique[i] = i ? '_' : '.';
  }
  size_t stem = text.length;
  text.capacity = sizeof unique;
  bool taken = !name || !stem || tl_graph_node_named(graph, tl_bytes_of(unique)) >= 0;
  for (int number = graph->num_nodes; taken; number++) {
    text.length = stem;
    tl_text_format(&text, stem ? "_%d" : "%d", number);
    taken = tl_graph_node_named(graph, tl_bytes_of(unique)) >= 0;
  }
  return tl_graph_add_operation(graph, tl_bytes_of(unique), operation, num_inputs, inputs);
}

/* Names output 0 of the last node; by default, as the node is named. */
static tl_code add_port(const tl_trace *trace, tl_port_kind kind, const char *name) {
  tl_graph *graph = trace->graph;
  int32_t node = graph->num_nodes - 1;
  if (!name) name = graph->nodes[node].name;
  return tl_graph_add_port_at(graph, kind, tl_bytes_of(name), (tl_edge){node, 0});
}

static tl_code reserve_values(tl_trace *trace, int count) {
  return tl_reserve(trace->context.env, &trace->values, &trace->value_capacity,
                    trace->num_values + (size_t)count, sizeof(tl_traced));
}

/* Fills a reserved value with an output of the last node. */
static uint32_t add_value(tl_trace *trace, int output, const tl_fact *fact) {
  tl_traced *value = &trace->values[trace->num_values];
  value->edge = (tl_edge){trace->graph->num_nodes - 1, output};
  value->fact = *fact;
  return (uint32_t)trace->num_values++;
}

static tl_handle handle_of(tl_trace *trace, uint32_t value) {
  tl_slot slot = {.kind = TL_SLOT_TRACED, .link = value, .trace = trace};
  return tl_handles_add(trace->context.handles, slot);
}

static tl_code add_constant(tl_trace *trace, tl_tensor *tensor, uint32_t *value) {
  /* Weights that are used again soon after are stored once. */
  enum { LOOK_BACK = 1024 };
  size_t searched = tensor->size > TL_SMALL_VALUE ? TL_MIN(trace->num_values, LOOK_BACK) : 0;
  for (size_t i = trace->num_values - searched; i < trace->num_values; i++) {
    *value = (uint32_t)i;
    if (tl_node_constant(&trace->graph->nodes[trace->values[i].edge.node]) == tensor) return TL_OK;
  }
  tl_attr attr = {TL_ATTR_TENSOR, .tensor = tensor};
  tl_operation operation = {&tl_structure_ops[TL_CONST], &attr, {tensor->dtype}};
  TL_TRY(reserve_values(trace, 1));
  TL_TRY(add_node(trace, NULL, &operation, 0, NULL));
  *value = add_value(trace, 0, tensor);
  return TL_OK;
}

static tl_code add_input(tl_trace *trace, const char *name, tl_fact fact, uint32_t *value) {
  tl_symbols *symbols = trace->reasoner.symbols;
  tl_fact plain = tl_fact_for_user(&fact);
  char expressions[1024];
  tl_text text = tl_fact_text_over(expressions, sizeof expressions);
  size_t needed = 0;
  for (int axis = 0; axis < fact.rank; axis++) {
    bool named = tl_is_symbolic(plain.dims[axis]) && !trace->outer;
    if (named) tl_text_format(&text, "%D", plain.dims[axis]);
    tl_text_append(&text, "", 1);
    if (named) needed = text.length;
    if (!tl_is_constant(plain.dims[axis])) plain.dims[axis] = -1;
    if (fact.dims[axis] == TL_UNKNOWN) fact.dims[axis] = tl_dim_fresh(symbols);
  }
  tl_attr attrs[] = {{TL_ATTR_SHAPE, fact.rank, .integers = plain.dims},
                     {TL_ATTR_STRINGS, (int)needed, .text = expressions}};
  tl_operation operation = {&tl_structure_ops[TL_PLACEHOLDER], attrs, {fact.dtype}};
  TL_TRY(tl_symbols_status(symbols));
  TL_TRY(reserve_values(trace, 1));
  TL_TRY(add_node(trace, name, &operation, 0, NULL));
  *value = add_value(trace, 0, &fact);
  return add_port(trace, TL_PORT_INPUT, name);
}

/* The value in `trace` of one of `owner`, which is that trace or one that encloses it. */
static tl_code capture(tl_trace *trace, const tl_trace *owner, uint32_t *value) {
  if (trace == owner) return TL_OK;
  TL_TRY(capture(trace->outer, owner, value));
  uint32_t outer = *value;
  for (size_t i = 0; i < trace->num_captures; i++) {
    *value = trace->captures[i].inner;
    if (trace->captures[i].outer == outer) return TL_OK;
  }
  TL_TRY(tl_reserve(trace->context.env, &trace->captures, &trace->capture_capacity,
                    trace->num_captures + 1, sizeof(tl_capture)));
  TL_TRY(add_input(trace, NULL, trace->outer->values[outer].fact, value));
  trace->captures[trace->num_captures++] = (tl_capture){outer, *value};
  return TL_OK;
}

static tl_code value_of(tl_trace *trace, tl_handle handle, uint32_t *value) {
  tl_context *context = &trace->context;
  tl_slot *slot;
  TL_TRY(tl_handles_find(context->env, context->handles, handle, TL_A_TENSOR | TL_A_TRACED, &slot));
  if (slot->kind == TL_SLOT_TENSOR) return add_constant(trace, slot->tensor, value);
  *value = slot->link;
  for (const tl_trace *owner = trace; owner; owner = owner->outer) {
    if (owner == slot->trace) return capture(trace, owner, value);
  }
  return tl_fail(context->env, TL_FAILED_PRECONDITION, "a traced tensor belongs to another trace");
}

static tl_code record_with(tl_op *op, tl_trace *trace, tl_handle *outputs, int num_outputs) {
  tl_env *env = trace->context.env;
  tl_call *call = tl_blank_call(env, &op->operation, op->num_inputs, num_outputs);
  tl_edge *edges = tl_scratch(env, (uint64_t)op->num_inputs * sizeof *edges);
  TL_TRY_ALLOC(call && edges);
  for (int i = 0; i < op->num_inputs; i++) {
    uint32_t value;
    TL_TRY(value_of(trace, op->inputs[i], &value));
    edges[i] = trace->values[value].edge;
    tl_fact_learn(call->in[i], &trace->values[value].fact);
  }
  trace->reasoner.spent = 0;
  TL_TRY(tl_infer_call(&trace->reasoner, trace->graph, call));
  tl_operation settled = op->operation;
  memcpy(settled.types, call->types, sizeof call->types);
  TL_TRY(reserve_values(trace, num_outputs));
  TL_TRY(add_node(trace, op->name, &settled, op->num_inputs, edges));
  /* An op such as Assert is there for its effect, and so is part of every run. */
  if (!num_outputs) return add_port(trace, TL_PORT_REQUIRED, NULL);
  for (int i = 0; i < num_outputs; i++) {
    outputs[i] = handle_of(trace, add_value(trace, i, call->out[i]));
  }
  return TL_OK;
}

static bool can_run_now(const tl_op *op) {
  const tl_op_def *def = op->operation.def;
  const tl_handles *handles = op->context->handles;
  for (int i = 0; i < op->num_inputs; i++) {
    uint32_t index = tl_index_of(op->inputs[i]);
    if (tl_handle_at(handles, index) && handles->slots[index].kind == TL_SLOT_TRACED) return false;
  }
  return !op->name && !(def->flags & TL_OP_IMPURE) && tl_op_find(def->name);
}

static tl_code record(tl_op *op, tl_handle *outputs, int num_outputs) {
  tl_trace *trace;
  TL_TRY(open_trace(op->context, &trace));
  if (can_run_now(op)) return tl_execute_now(op, outputs, num_outputs);
  size_t mark = tl_scratch_mark(op->context->env);
  tl_code code = record_with(op, trace, outputs, num_outputs);
  tl_scratch_rewind(op->context->env, mark);
  return code;
}

static void destroy(tl_context *context) {
  tl_trace *trace = (tl_trace *)context;
  tl_env *env = context->env;
  for (uint32_t index = 1; index < context->handles->length; index++) {
    tl_slot *slot = &context->handles->slots[index];
    if (slot->kind == TL_SLOT_TRACED && slot->trace == trace) slot->trace = NULL;
  }
  if (trace->outer) {
    tl_symbols_pause(trace->reasoner.symbols, -1);
  } else {
    tl_graph_release(trace->graph);
    tl_symbols_delete(trace->reasoner.symbols);
  }
  tl_arena_free(env, &trace->arena);
  tl_free(env, trace->values);
  tl_free(env, trace->captures);
  tl_free(env, trace);
}

static tl_trace *create(const tl_context *context) {
  tl_trace *trace = tl_alloc_zeroed(context->env, sizeof *trace);
  if (trace) trace->context = (tl_context){context->env, context->handles, record, destroy};
  return trace;
}

/* Hands over a trace, or deletes it for an error. */
static tl_code deliver(tl_code code, tl_trace *made, tl_context **trace) {
  if (code == TL_OK) *trace = &made->context;
  if (code != TL_OK) destroy(&made->context);
  return code;
}

tl_code tl_trace_new(tl_context *context, tl_context **trace) {
  tl_trace *made = create(context);
  TL_TRY_ALLOC(made);
  made->graph = tl_graph_create(context->env);
  made->reasoner = (tl_reasoner){tl_symbols_new(context->env), &made->arena};
  return deliver(made->graph && made->reasoner.symbols ? TL_OK : TL_RESOURCE_EXHAUSTED, made,
                 trace);
}

tl_code tl_trace_new_function(tl_context *outer, const char *name, tl_context **trace) {
  tl_trace *enclosing;
  TL_TRY(open_trace(outer, &enclosing));
  tl_trace *made = create(outer);
  TL_TRY_ALLOC(made);
  made->outer = enclosing;
  made->reasoner = enclosing->reasoner;
  tl_symbols_pause(made->reasoner.symbols, 1);
  tl_code code = tl_graph_add_function(enclosing->graph, tl_bytes_of(name), &made->graph);
  return deliver(code, made, trace);
}

tl_code tl_trace_captured(tl_context *trace, size_t index, tl_handle *captured) {
  const tl_trace *function = (tl_trace *)trace;
  TL_TRY(tl_handles_reserve(trace->env, trace->handles, 1));
  *captured = handle_of(function->outer, function->captures[index].outer);
  return TL_OK;
}

tl_code tl_trace_input(tl_context *context, const char *name, tl_dtype dtype, const char *shape,
                       tl_handle *input) {
  tl_trace *trace;
  tl_fact fact;
  uint32_t value;
  TL_TRY(open_trace(context, &trace));
  TL_TRY(tl_fact_parse(context->env, trace->reasoner.symbols, dtype, shape, &fact));
  if (!dtype) return tl_fail(context->env, TL_INVALID_ARGUMENT, "an input needs a dtype");
  TL_TRY(tl_handles_reserve(context->env, context->handles, 1));
  TL_TRY(add_input(trace, name, fact, &value));
  *input = handle_of(trace, value);
  return TL_OK;
}

tl_code tl_trace_output(tl_context *context, const char *name, tl_handle output) {
  tl_trace *trace;
  uint32_t value;
  TL_TRY(open_trace(context, &trace));
  TL_TRY(value_of(trace, output, &value));
  const tl_traced *traced = &trace->values[value];
  tl_operation identity = {tl_op_find("Identity"), NULL, {traced->fact.dtype}};
  TL_TRY(add_node(trace, name, &identity, 1, &traced->edge));
  return add_port(trace, TL_PORT_OUTPUT, name);
}

tl_code tl_trace_describe(tl_context *context, tl_handle traced, tl_dtype *dtype,
                          const char **shape) {
  tl_trace *trace;
  uint32_t value;
  TL_TRY(open_trace(context, &trace));
  TL_TRY(value_of(trace, traced, &value));
  tl_fact_describe(context->env, &trace->values[value].fact, dtype, shape);
  return tl_symbols_status(trace->reasoner.symbols);
}

tl_code tl_trace_finish(tl_context *context, tl_graph **graph) {
  tl_trace *trace;
  TL_TRY(open_trace(context, &trace));
  tl_graph *made = trace->graph;
  trace->graph = NULL;
  tl_code code = tl_graph_seal(made);
  if (code == TL_OK) *graph = made;
  if (code != TL_OK && !trace->outer) tl_graph_release(made);
  return code;
}
