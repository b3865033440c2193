/* Inference through calls, If and While. Past a limit, a function teaches nothing. */
#include <string.h>

#include "graph/infer.h"
#include "ops/attrs.h"
#include "ops/rules.h"

/* Functions that call one another twice each would otherwise take exponential time. */
enum { DEEPEST_CALL = 16, MOST_NODES_SPENT = 1 << 19 };

static const tl_graph *function_of(const tl_graph *library, const tl_call *call, const char *attr) {
  int index = tl_attr_index(call->def, attr);
  bool names_one = index >= 0 && index < TL_MAX_ATTRS && call->attrs[index].kind == TL_ATTR_FUNC;
  return names_one ? tl_graph_function(library, call->attrs[index].text) : NULL;
}

static tl_code reason_within(tl_inference *body, tl_fact **arguments, tl_fact **results,
                             bool certain) {
  const tl_graph *function = body->graph;
  for (int i = 0; i < function->num_inputs; i++) {
    tl_inference_feed(body, function->inputs[i].edge, arguments[i]);
  }
  for (int i = 0; certain && i < function->num_outputs; i++) {
    TL_TRY(tl_inference_assume(body, function->outputs[i].edge, results[i]));
  }
  TL_TRY(tl_inference_run(body));
  for (int i = 0; i < function->num_outputs; i++) {
    tl_fact_learn(results[i], tl_fact_at(body, function->outputs[i].edge));
  }
  for (int i = 0; certain && i < function->num_inputs; i++) {
    tl_fact_learn(arguments[i], tl_fact_at(body, function->inputs[i].edge));
  }
  return TL_OK;
}

/* The arguments are the last of the call's inputs. A function that is not `certain` to run says
 * nothing about them or about any symbol, and may contradict itself. */
static tl_code follow(tl_reasoner *reasoner, const tl_graph *function, const tl_call *call,
                      tl_fact **results, bool certain) {
  if (!function || !function->order || function->num_inputs > call->num_inputs ||
      function->num_outputs != call->num_outputs || reasoner->depth >= DEEPEST_CALL ||
      reasoner->spent > MOST_NODES_SPENT) {
    return TL_OK;
  }
  tl_inference body;
  TL_TRY(tl_inference_start(&body, function, reasoner));
  bool lenient = reasoner->lenient;
  reasoner->spent += (size_t)function->num_nodes + (size_t)function->num_values + 1;
  reasoner->lenient |= !certain;
  reasoner->depth++;
  tl_symbols_pause(reasoner->symbols, !certain);
  tl_fact **arguments = call->in + call->num_inputs - function->num_inputs;
  tl_code code = reason_within(&body, arguments, results, certain);
  tl_symbols_pause(reasoner->symbols, -!certain);
  reasoner->depth--;
  reasoner->lenient = lenient;
  tl_inference_end(&body);
  return code;
}

bool tl_fact_widen(tl_fact *fact, const tl_fact *other) {
  bool changed = tl_has_rank(fact) && fact->rank != other->rank;
  if (changed) fact->rank = TL_UNKNOWN_RANK;
  for (int axis = 0; axis < fact->rank; axis++) {
    if (fact->dims[axis] == other->dims[axis] || fact->dims[axis] == TL_UNKNOWN) continue;
    fact->dims[axis] = TL_UNKNOWN;
    changed = true;
  }
  bool same_items =
      !fact->items || (other->items && fact->size == other->size &&
                       !memcmp(fact->items, other->items, fact->size * sizeof(tl_dim)));
  if (changed || !same_items || (fact->data && fact->data != other->data)) {
    fact->data = NULL;
    fact->items = NULL;
    return true;
  }
  return false;
}

/* Two unknown facts for each output: `in` has one, and `out` the other. */
static tl_call *blank_pairs(const tl_call *call) {
  return tl_blank_call(call->env, &(tl_operation){0}, call->num_outputs, call->num_outputs);
}

static tl_code conclude(tl_call *call, tl_fact **results) {
  for (int i = 0; i < call->num_outputs; i++) {
    TL_TRY(tl_set_dtype(call, call->out[i], results[i]->dtype));
    TL_TRY(tl_set_shape(call, call->out[i], results[i]->rank, results[i]->dims));
  }
  return TL_OK;
}

static tl_code infer_if(tl_reasoner *reasoner, const tl_graph *library, tl_call *call) {
  const tl_call *results = blank_pairs(call);
  TL_TRY_ALLOC(results);
  tl_fact **first = results->in;
  tl_fact **second = results->out;
  TL_TRY(follow(reasoner, function_of(library, call, "then_branch"), call, first, false));
  TL_TRY(follow(reasoner, function_of(library, call, "else_branch"), call, second, false));
  for (int i = 0; i < call->num_outputs; i++) tl_fact_widen(first[i], second[i]);
  return conclude(call, first);
}

/* Starts from the inputs and forgets whatever a pass through the body does not keep. */
static tl_code infer_while(tl_reasoner *reasoner, const tl_graph *body, tl_call *call) {
  const tl_call *pass = blank_pairs(call);
  TL_TRY_ALLOC(pass);
  tl_fact **next = pass->out;
  if (call->num_inputs != call->num_outputs) return TL_OK;
  for (int i = 0; i < call->num_inputs; i++) *pass->in[i] = *call->in[i];
  for (bool changed = true; changed;) {
    TL_TRY(follow(reasoner, body, pass, next, false));
    changed = false;
    for (int i = 0; i < call->num_inputs; i++) {
      changed |= tl_fact_widen(pass->in[i], next[i]);
      tl_fact_clear(next[i]);
    }
  }
  return conclude(call, pass->in);
}

tl_code tl_infer_functions(tl_reasoner *reasoner, const tl_graph *library, tl_call *call) {
  if (!library || !(library->outer || library->num_functions)) return TL_OK;
  const tl_graph *function = function_of(library, call, "f");
  if (function) return follow(reasoner, function, call, call->out, true);
  function = function_of(library, call, "body");
  if (function) return infer_while(reasoner, function, call);
  return function_of(library, call, "then_branch") ? infer_if(reasoner, library, call) : TL_OK;
}
