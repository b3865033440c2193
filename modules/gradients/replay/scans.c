/* Scans as ops of the builder: recorded whole under a trace, and else run row by row. */
#include <string.h>

#include "gradients/replay/replay.h"
#include "graphs/api/trace.h"
#include "graphs/graph/facts.h"

tl_scan_counts tl_counts_of_scan(tl_emitter *emitter, const tl_operation *scan, int num_inputs,
                                 int num_outputs) {
  tl_call call = tl_call_of(emitter->context->env, scan);
  call.num_inputs = num_inputs;
  call.num_outputs = num_outputs;
  tl_scan_counts counts = {0};
  if (emitter->code == TL_OK) emitter->code = tl_count_scan(&call, &counts);
  return counts;
}

/* A step takes the states before the items, and a scan the items before the states. */
static int input_for_argument(tl_scan_counts counts, int argument) {
  if (argument < counts.states) return counts.items + argument;
  return argument < counts.states + counts.items ? argument - counts.states : argument;
}

static tl_term add_argument(tl_emitter *step, tl_term outer, bool is_item) {
  const tl_fact *whole = tl_term_fact(step, outer);
  if (step->code != TL_OK) return tl_number(0);
  tl_fact fact = *whole;
  if (is_item && whole->rank > 0) tl_set_row_shape(&fact, whole);
  const char *shape = tl_fact_describe(step->context->env, &fact);
  tl_handle made;
  return tl_emit_own(step, tl_trace_input(step->context, NULL, fact.dtype, shape, &made), &made);
}

static tl_code trace_step(tl_context *trace, tl_scan_counts counts, int num_inputs,
                          const tl_term *inputs, tl_step_body *body, void *state) {
  tl_emitter step;
  tl_emitter_init(&step, trace);
  tl_term *arguments =
      tl_emit_alloc(&step, (size_t)num_inputs + (size_t)counts.results, sizeof *arguments);
  if (!arguments) return tl_emitter_free(&step);
  tl_term *results = arguments + num_inputs;
  for (int i = 0; i < num_inputs; i++) {
    int input = input_for_argument(counts, i);
    arguments[i] = add_argument(&step, inputs[input], input < counts.items);
  }
  body(state, &step, arguments, results);
  for (int i = 0; i < counts.results && step.code == TL_OK; i++) {
    step.code = tl_trace_output(trace, NULL, results[i].handle);
  }
  tl_graph *function;
  if (step.code == TL_OK) step.code = tl_trace_finish(trace, &function);
  return tl_emitter_free(&step);
}

tl_term *tl_emit_recurrence(tl_emitter *emitter, tl_scan_counts counts, int num_inputs,
                            const tl_term *inputs, tl_step_body *body, void *state) {
  if (emitter->code != TL_OK) return NULL;
  char name[48];
  tl_text text = tl_text_over(name, sizeof name);
  const tl_graph *library = ((const tl_trace *)emitter->context)->graph->library;
  tl_text_format(&text, "tensorlet_step%d", library->functions.count);
  tl_context *trace;
  if (!tl_emit_check(emitter, tl_trace_begin(emitter->context, name, &trace))) return NULL;
  emitter->code = trace_step(trace, counts, num_inputs, inputs, body, state);
  tl_context_delete(trace);
  tl_setting settings[] = {
      TL_INTEGER_SETTING("num_states", counts.states),
      TL_INTEGER_SETTING("num_outputs", counts.results + counts.states),
      TL_INTEGER_SETTING("num_items", counts.items),
      {"step", {TL_ATTR_FUNC, (int)text.length, .text = name}},
      {0},
  };
  return tl_emit_named(emitter, "Recurrence", num_inputs, inputs, settings);
}

static void replay_step(void *step, tl_emitter *emitter, const tl_term *arguments,
                        tl_term *results) {
  tl_replay_function(emitter, step, arguments, results);
}

static tl_term *walk_now(tl_emitter *emitter, const tl_graph *step, tl_scan_counts counts,
                         int num_inputs, const tl_term *inputs) {
  int length = 0;
  tl_term **rows = (tl_term **)tl_emit_alloc(emitter, (size_t)counts.items, sizeof(void *));
  for (int i = 0; rows && i < counts.items; i++) {
    int before = length;
    rows[i] = tl_emit_rows(emitter, inputs[i], &length);
    if (i && length != before) tl_emit_refuse(emitter, "its items must be equally long");
  }
  if (!length) tl_emit_refuse(emitter, "it needs at least one step under a gradient");
  size_t results = (size_t)counts.results;
  tl_term *arguments = tl_emit_alloc(emitter, (size_t)num_inputs, sizeof *arguments);
  tl_term *outputs = tl_emit_alloc(emitter, results + (size_t)counts.states, sizeof *outputs);
  tl_term *history = tl_emit_alloc(emitter, (size_t)length, results * sizeof *history);
  if (!history) return NULL;
  for (int i = 0; i < num_inputs; i++) arguments[i] = inputs[input_for_argument(counts, i)];
  for (int t = 0; t < length && emitter->code == TL_OK; t++) {
    for (int i = 0; i < counts.items; i++) arguments[counts.states + i] = rows[i][t];
    tl_replay_function(emitter, step, arguments, outputs);
    memcpy(arguments, outputs, (size_t)counts.states * sizeof *outputs);
    for (size_t i = 0; i < results; i++) history[i * (size_t)length + (size_t)t] = outputs[i];
  }
  for (size_t i = 0; i < results; i++) {
    outputs[i] =
        tl_first(tl_emit_named(emitter, "Pack", length, history + i * (size_t)length, NULL));
  }
  memcpy(outputs + results, arguments, (size_t)counts.states * sizeof *outputs);
  return outputs;
}

tl_term *tl_replay_scan(tl_emitter *emitter, const tl_graph *step, tl_scan_counts counts,
                        int num_inputs, const tl_term *inputs) {
  if (!tl_function_fits(step, num_inputs, counts.results)) {
    tl_emit_refuse(emitter, "its step is missing, or does not fit it");
  }
  if (emitter->code != TL_OK) return NULL;
  if (emitter->context->execute == tl_execute_now) {
    return walk_now(emitter, step, counts, num_inputs, inputs);
  }
  return tl_emit_recurrence(emitter, counts, num_inputs, inputs, replay_step, (void *)step);
}
