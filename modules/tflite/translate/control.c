/* Operators that run other subgraphs. Branches and loops become functions, and calls are inlined.
 */
#include <string.h>

#include "tflite/translate/operator.h"

tl_graph *tl_lite_begin_function(tl_lite *r, const char *role) {
  if (!tl_lite_spend_items(r, 1)) return NULL;
  tl_phrase name;
  tl_text text = tl_text_over(name.text, sizeof name.text);
  tl_text_format(&text, "%s_%d", role, r->graph->library->functions.count);
  tl_graph *function = tl_lite_got(r, tl_graph_add_function(r->graph, name.text));
  if (function) r->graph = function;
  return function;
}

static void add_port(tl_lite *r, tl_port_kind kind, tl_edge edge) {
  if (!tl_lite_ok(r)) return;
  tl_phrase name;
  tl_text text = tl_text_over(name.text, sizeof name.text);
  tl_text_format(&text, "%s_%d", kind == TL_PORT_INPUT ? "argument" : "result",
                 r->graph->ports[kind].count);
  if (kind == TL_PORT_INPUT) tl_lite_name_nodes(r, r->num_pending - 1, name.text, edge.node, NULL);
  if (tl_lite_ok(r)) tl_lite_check(r, tl_graph_add_port(r->graph, kind, name.text, edge));
}

tl_edge tl_lite_add_argument(tl_lite *r, tl_dtype dtype) {
  tl_edge edge = tl_lite_set_type(r, tl_lite_emit(r, "Placeholder", 0, NULL), "dtype", dtype);
  add_port(r, TL_PORT_INPUT, edge);
  return edge;
}

void tl_lite_add_result(tl_lite *r, tl_edge edge) { add_port(r, TL_PORT_OUTPUT, edge); }

/* Opens the subgraph that an option names, for the operator's inputs from `first` on. */
static bool open_callee(tl_lite *r, const tl_lite_operator *op, int field, size_t first,
                        size_t num_results, tl_lite_subgraph *callee) {
  if (!tl_lite_open_subgraph(r, tl_lite_int(r, op, field, 0), callee)) return false;
  bool fits =
      callee->inputs.count == op->num_inputs - first && callee->outputs.count == num_results;
  for (size_t i = first; i < op->num_inputs; i++) fits &= op->in[i] != NULL;
  if (!fits) tl_lite_refuse(r, "its subgraph has other inputs or outputs than it has");
  return fits;
}

static tl_lite_tensor *listed(tl_lite *r, const tl_lite_subgraph *subgraph, tl_vector list,
                              size_t index) {
  return tl_lite_tensor_at(r, subgraph, tl_flat_item(&r->file, list, index));
}

/* Whether it has effects. A condition has one result, which becomes a scalar. */
static bool add_function(tl_lite *r, const tl_lite_operator *op, int field, size_t first,
                         bool is_condition, tl_attr *name) {
  tl_graph *caller = r->graph;
  tl_graph *function = tl_lite_begin_function(r, is_condition ? "condition" : "body");
  tl_lite_subgraph callee;
  if (function && open_callee(r, op, field, first, is_condition ? 1 : op->num_outputs, &callee)) {
    for (size_t i = 0; i < callee.inputs.count; i++) {
      tl_lite_tensor *argument = listed(r, &callee, callee.inputs, i);
      if (!argument) break;
      argument->resource = op->in[first + i]->resource;
      tl_lite_give(argument, tl_lite_add_argument(r, op->in[first + i]->dtype));
    }
    tl_lite_translate_subgraph(r, &callee);
    for (size_t i = 0; i < callee.outputs.count; i++) {
      tl_lite_tensor *result = listed(r, &callee, callee.outputs, i);
      if (!result) break;
      tl_edge edge = tl_lite_stored(r, result);
      tl_lite_add_result(r, is_condition && result->rank ? tl_lite_as_scalar(r, edge) : edge);
      if (!is_condition) op->out[i]->resource = result->resource;
    }
  }
  r->graph = caller;
  if (function)
    *name = (tl_attr){TL_ATTR_FUNC, (int)strlen(function->name), .text = function->name};
  return function && function->ports[TL_PORT_REQUIRED].count;
}

/* The options are the two subgraphs. */
static tl_edge add_control(tl_lite *r, const tl_lite_operator *op, bool loops) {
  static const char *const ATTRS[2][2] = {{"then_branch", "else_branch"}, {"cond", "body"}};
  if (r->initialises) tl_lite_refuse(r, "it is part of what initialises the model");
  tl_attr functions[2] = {0};
  bool has_effects = !op->num_outputs;
  for (int i = 0; i < 2; i++)
    has_effects |= add_function(r, op, i, !loops, loops && !i, &functions[i]);
  tl_edge *inputs = tl_lite_alloc(r, op->num_inputs + 1, sizeof *inputs);
  for (size_t i = 0; i < op->num_inputs && tl_lite_ok(r); i++)
    inputs[i] = tl_lite_stored(r, op->in[i]);
  if (!loops && inputs && op->in[0]->rank) inputs[0] = tl_lite_as_scalar(r, inputs[0]);
  tl_edge node = tl_lite_emit(r, loops ? "While" : "If", op->num_inputs, inputs);
  for (int i = 0; i < 2; i++) tl_lite_set(r, node, ATTRS[loops][i], functions[i]);
  tl_lite_give_all(op, node);
  if (has_effects) *op->effect = node.node;
  return node;
}

void tl_lite_if(tl_lite *r, const tl_lite_operator *op) {
  tl_edge node = add_control(r, op, false);
  int64_t *dtypes = tl_lite_alloc(r, op->num_outputs + 1, sizeof *dtypes);
  for (size_t i = 0; dtypes && i < op->num_outputs; i++) dtypes[i] = op->out[i]->dtype;
  tl_lite_set(r, node, "Tout", (tl_attr){TL_ATTR_TYPES, (int)op->num_outputs, .integers = dtypes});
}

void tl_lite_while(tl_lite *r, const tl_lite_operator *op) {
  if (op->num_inputs != op->num_outputs) tl_lite_refuse(r, "it must have an output for each input");
  add_control(r, op, true);
}

/* The tensor takes the other's value, and a constant stays one, whose weights can still be
 * permuted. */
static void pass(tl_lite *r, tl_lite_tensor *from, tl_lite_tensor *to) {
  if (from->is_constant) {
    *to = *from;
    return;
  }
  to->resource = from->resource;
  tl_lite_give(to, tl_lite_stored(r, from));
}

static void inline_call(tl_lite *r, const tl_lite_operator *op, int field) {
  tl_lite_subgraph callee;
  if (!open_callee(r, op, field, 0, op->num_outputs, &callee)) return;
  for (size_t i = 0; i < op->num_inputs; i++) {
    tl_lite_tensor *argument = listed(r, &callee, callee.inputs, i);
    if (argument) pass(r, op->in[i], argument);
  }
  tl_lite_translate_subgraph(r, &callee);
  for (size_t i = 0; i < op->num_outputs; i++) {
    tl_lite_tensor *result = listed(r, &callee, callee.outputs, i);
    if (!result) return;
    op->out[i]->resource = result->resource;
    tl_lite_give(op->out[i], tl_lite_stored(r, result));
  }
}

/* A composite op runs as the subgraph that it decomposes into. */
void tl_lite_call(tl_lite *r, const tl_lite_operator *op) {
  enum { DECOMPOSITION = 1 };
  inline_call(r, op, DECOMPOSITION);
}

/* It runs now: its assignments give the variables their first values. */
void tl_lite_call_once(tl_lite *r, const tl_lite_operator *op) {
  enum { INITIALISER };
  int64_t subgraph = tl_lite_int(r, op, INITIALISER, 0);
  if (r->has_initialised && subgraph == r->initialiser) return;
  r->has_initialised = true;
  r->initialiser = subgraph;
  bool outer = r->initialises;
  r->initialises = true;
  inline_call(r, op, INITIALISER);
  r->initialises = outer;
}
