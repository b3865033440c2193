/* Inference through calls, scans, If and While. Past a limit, a function teaches nothing. */
#include "graphs/graph/control.h"
#include "graphs/graph/infer.h"

/* Functions that call one another twice each would otherwise take exponential time. */
enum { DEEPEST_CALL = 16, MOST_SPENT = 1 << 20 };

static tl_code reason_within(tl_facts *body, tl_fact **arguments, tl_fact **results, bool certain) {
  const tl_symbol_table *inputs = &body->graph->ports[TL_PORT_INPUT];
  const tl_symbol_table *outputs = &body->graph->ports[TL_PORT_OUTPUT];
  for (int i = 0; i < inputs->count; i++)
    tl_facts_feed(body, tl_port_edge(inputs, i), arguments[i]);
  for (int i = 0; certain && i < outputs->count; i++) {
    TL_TRY(tl_facts_add(body, tl_port_edge(outputs, i), results[i]));
  }
  TL_TRY(tl_facts_infer(body));
  for (int i = 0; i < outputs->count; i++) {
    tl_fact_learn(results[i], tl_fact_at(body, tl_port_edge(outputs, i)));
  }
  for (int i = 0; certain && i < inputs->count; i++) {
    tl_fact_learn(arguments[i], tl_fact_at(body, tl_port_edge(inputs, i)));
  }
  return TL_OK;
}

/* Follows the function that an attribute names. Only that of a plain call is certain to run; the
 * others say nothing about their arguments or about any symbol, and may contradict themselves. */
static tl_code follow(tl_inference *inference, const tl_graph *library, const tl_call *call,
                      int attr, tl_fact **arguments, tl_fact **results) {
  tl_graph *function = tl_graph_function(library, call->attrs[attr].text);
  bool certain = call->def->variant == TL_CALL;
  int num_arguments = call->num_inputs - (call->def->variant == TL_IF);
  if (!tl_function_fits(function, num_arguments, call->num_outputs) || !function->first ||
      inference->depth >= DEEPEST_CALL || inference->spent > MOST_SPENT) {
    return TL_OK;
  }
  tl_facts *body = tl_facts_within(function, inference);
  TL_TRY_ALLOC(body);
  bool lenient = inference->lenient;
  inference->spent += (size_t)function->num_values;
  inference->lenient |= !certain;
  inference->depth++;
  tl_symbols_pause(inference->symbols, !certain);
  tl_code code = reason_within(body, arguments, results, certain);
  tl_symbols_pause(inference->symbols, -!certain);
  inference->depth--;
  inference->lenient = lenient;
  tl_free(inference->env, body);
  return code;
}

/* The rule has dealt with the states. What else the step gives is stacked. */
static tl_code follow_step(tl_inference *inference, const tl_graph *library, const tl_call *call) {
  tl_scan_counts counts = {0};
  TL_TRY(tl_count_scan(call, &counts));
  if (counts.results == counts.states) return TL_OK;
  tl_operation operation = {call->def, (tl_attr *)call->attrs};
  const tl_call *step = tl_blank_call(call->env, &operation, call->num_inputs, counts.results);
  TL_TRY_ALLOC(step);
  for (int i = 0; i < call->num_inputs; i++) {
    const tl_fact *given = call->in[i];
    if (i >= counts.items + counts.states) {
      *step->in[i] = *given;
    } else if (i >= counts.items) {
      tl_copy_shape(step->in[i - counts.items], given);
    } else {
      step->in[counts.states + i]->dtype = given->dtype;
      if (given->rank > 0) tl_set_row_shape(step->in[counts.states + i], given);
    }
  }
  TL_TRY(follow(inference, library, step, TL_SCAN_STEP, step->in, step->out));
  for (int i = counts.states; i < counts.results; i++) {
    TL_TRY(tl_impose_stack(call, call->out[i], step->out[i]));
  }
  return TL_OK;
}

/* An If starts from the results of one branch, and forgets what the other does not bear out. A
 * While starts from its inputs, and forgets whatever a pass through the body does not keep. */
tl_code tl_infer_functions(tl_inference *inference, const tl_graph *library, tl_call *call) {
  tl_control_kind kind = tl_control_kind_of(call->def);
  if (kind == TL_CALL) return follow(inference, library, call, 0, call->in, call->out);
  if (kind == TL_SCAN) return follow_step(inference, library, call);
  if (kind != TL_IF && kind != TL_WHILE) return TL_OK;
  int count = call->num_outputs;
  const tl_call *pairs = tl_blank_call(call->env, &(tl_operation){0}, count, count);
  TL_TRY_ALLOC(pairs);
  tl_fact **common = pairs->in;
  tl_fact **other = pairs->out;
  tl_fact **arguments = kind == TL_IF ? call->in + 1 : common;
  if (kind == TL_IF) TL_TRY(follow(inference, library, call, 0, arguments, common));
  for (int i = 0; kind == TL_WHILE && i < count; i++) *common[i] = *call->in[i];
  bool changed;
  do {
    TL_TRY(follow(inference, library, call, 1, arguments, other));
    changed = false;
    for (int i = 0; i < count; i++) {
      changed |= tl_fact_widen(common[i], other[i]);
      tl_fact_clear(other[i]);
    }
  } while (changed && kind == TL_WHILE);
  for (int i = 0; i < count; i++) TL_TRY(tl_fact_impose(call, call->out[i], common[i]));
  return TL_OK;
}
