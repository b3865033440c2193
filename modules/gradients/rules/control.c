/* A traced scan. Its gradient is a scan in the other direction, whose step replays the forward step
 * under a tape.
 *
 *   items    the states before each step; the forward items; the gradients of the stacks that have
 *            one; the states after each step
 *   states   the gradient of each forward state; the sum so far for each wanted input of the rest
 *   rest     the forward rest
 *   results  the states; then the gradient of each wanted item */
#include "gradients/replay/replay.h"
#include "gradients/tape.h"
#include "graphs/api/trace.h"

typedef struct reversal {
  tl_derivation *forward;
  const tl_graph *step;
  tl_scan_counts counts;      /* of the forward scan */
  tl_scan_counts back_counts; /* of this one */
  tl_emitter *step_emitter;
  const tl_term *next_states; /* among the arguments of this one's step */
} reversal;

static void replay_step(void *state, const tl_term *arguments, tl_term *results) {
  const reversal *it = state;
  tl_emitter *emitter = it->step_emitter;
  tl_replay_function(emitter, it->step, arguments, results);
  for (int i = 0; i < it->counts.states && emitter->code == TL_OK; i++) {
    tl_handle stored = it->next_states[i].handle;
    emitter->code = tl_substitute_value(emitter->context, results[i].handle, stored);
  }
}

static void step_back(void *state, tl_emitter *emitter, const tl_term *given, tl_term *results) {
  reversal *it = state;
  const tl_derivation *forward = it->forward;
  tl_scan_counts counts = it->counts;
  int count = forward->num_inputs;
  int walked = counts.states + counts.items;
  const tl_term *rows = given + it->back_counts.states;
  const tl_term *rest = rows + it->back_counts.items;
  tl_term *arguments = tl_emit_alloc(emitter, 2 * (size_t)count, sizeof *arguments);
  tl_term *seeds = tl_emit_alloc(emitter, (size_t)counts.results, sizeof *seeds);
  bool *wanted = tl_emit_alloc(emitter, (size_t)count, sizeof *wanted);
  if (!wanted) return;
  for (int i = 0; i < count; i++) {
    arguments[i] = i < walked ? rows[i] : rest[i - walked];
    wanted[i] = i < counts.states ? tl_dtype_in(tl_term_fact(emitter, rows[i])->dtype, TL_INEXACT)
                                  : forward->wanted[i < walked ? i - counts.states : i];
  }
  for (int i = 0, row = walked; i < counts.results; i++) {
    if (i < counts.states && wanted[i]) seeds[i] = given[i];
    if (!forward->output_gradients[i].handle) continue;
    seeds[i] = seeds[i].handle ? TL_EMIT(emitter, "AddV2", seeds[i], rows[row]) : rows[row];
    row++;
  }
  tl_term *gradients = arguments + count;
  tl_derivation step = {emitter, NULL,   count, counts.results, arguments,
                        NULL,    wanted, seeds, gradients};
  it->step_emitter = emitter;
  it->next_states = rest - counts.states;
  tl_derive_through(&step, replay_step, it);
  int made = 0;
  for (; made < counts.states; made++) results[made] = wanted[made] ? gradients[made] : given[made];
  for (int i = walked; i < count; i++) {
    if (!wanted[i]) continue;
    results[made] = TL_EMIT(emitter, "AddV2", given[made], gradients[i]);
    made++;
  }
  for (int i = counts.states; i < walked; i++) {
    if (wanted[i]) results[made++] = gradients[i];
  }
}

static tl_term reversed(tl_derivation *forward, tl_term stack) {
  return TL_EVALUATE(forward, "ReverseV2(stack, [0])", "stack", stack);
}

/* Gives how many there are, and sets `back_counts`. */
static int gather_inputs(reversal *it, tl_term *inputs) {
  tl_derivation *forward = it->forward;
  tl_scan_counts counts = it->counts;
  const tl_term *first_states = forward->inputs + counts.items;
  int walked = counts.states + counts.items;
  int count = 0;
  for (int i = 0; i < counts.states; i++) {
    tl_term before = TL_EVALUATE(forward, "ConcatV2(ExpandDims(first, 0), stack, 0)[:-1]",
                                 "first|stack", first_states[i], forward->outputs[i]);
    inputs[count++] = reversed(forward, before);
  }
  for (int i = 0; i < counts.items; i++) inputs[count++] = reversed(forward, forward->inputs[i]);
  for (int i = 0; i < counts.results; i++) {
    tl_term gradient = forward->output_gradients[i];
    if (gradient.handle) inputs[count++] = reversed(forward, gradient);
  }
  for (int i = 0; i < counts.states; i++) inputs[count++] = reversed(forward, forward->outputs[i]);
  it->back_counts.items = count;
  for (int i = 0; i < counts.states; i++) {
    bool has_last = counts.results < forward->num_outputs;
    inputs[count++] = has_last ? tl_output_gradient(forward, counts.results + i)
                               : TL_EMIT(forward->emitter, "ZerosLike", first_states[i]);
  }
  for (int i = walked; i < forward->num_inputs; i++) {
    if (forward->wanted[i])
      inputs[count++] = TL_EMIT(forward->emitter, "ZerosLike", forward->inputs[i]);
  }
  it->back_counts.results = it->back_counts.states = count - it->back_counts.items;
  for (int i = 0; i < counts.items; i++) it->back_counts.results += forward->wanted[i];
  for (int i = walked; i < forward->num_inputs; i++) inputs[count++] = forward->inputs[i];
  return count;
}

static void derive_scan(tl_derivation *forward) {
  tl_emitter *emitter = forward->emitter;
  const tl_operation *scan = forward->operation;
  reversal it = {
      forward,
      tl_graph_function(((const tl_trace *)emitter->context)->graph,
                        scan->attrs[TL_SCAN_STEP].text),
      tl_counts_of_scan(emitter, scan, forward->num_inputs, forward->num_outputs),
  };
  if (!tl_function_fits(it.step, forward->num_inputs, it.counts.results)) {
    tl_emit_refuse(emitter, "its step is missing, or does not fit it");
  }
  size_t most = 3 * (size_t)forward->num_inputs + (size_t)it.counts.results;
  tl_term *inputs = tl_emit_alloc(emitter, most, sizeof *inputs);
  if (!inputs) return;
  int count = gather_inputs(&it, inputs);
  const tl_term *outputs =
      tl_emit_recurrence(emitter, it.back_counts, count, inputs, step_back, &it);
  if (!outputs) return;
  const tl_term *stack = outputs + it.back_counts.states;
  const tl_term *last = outputs + it.back_counts.results;
  for (int i = 0; i < forward->num_inputs; i++) {
    if (i < it.counts.items) {
      if (forward->wanted[i]) forward->input_gradients[i] = reversed(forward, *stack++);
    } else if (i < it.counts.items + it.counts.states || forward->wanted[i]) {
      forward->input_gradients[i] = *last++;
    }
  }
}

const tl_rule tl_control_rules[] = {
    {"Scan|Recurrence", .derive = derive_scan},
    {0},
};
