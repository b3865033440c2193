/* A stream runs a scan on each chunk, from the states that the last chunk ended with. */
#include "graphs/plan/scan.h"

#include "ops/eval.h"
#include "streams/stream/schedule.h"

tl_code tl_time_scan(const tl_step *step, tl_timing *timing) {
  const tl_scan *scan = step->scan;
  const tl_call *call = step->call;
  timing->kind = TL_TIME_CARRIED;
  timing->out_axis = 0;
  if (timing->input >= scan->num_items || timing->axis) {
    return tl_reject(call, "it walks along another axis than time, or each step reads all of time");
  }
  for (int i = 0; i < scan->num_items; i++) {
    if (!step->inputs[i]->flow) return tl_reject(call, "it streams only if all its items do");
  }
  for (int i = 0; i < scan->num_states; i++) {
    if (tl_dtype_in(step->inputs[scan->num_items + i]->fact.dtype, TL_PLAIN)) continue;
    return tl_reject(call, "it streams only if no state is a string");
  }
  return TL_OK;
}

static size_t carried_bytes(const tl_tensor *state) {
  return (tl_tensor_bytes(state) + sizeof(double) - 1) / sizeof(double) * sizeof(double);
}

tl_code tl_stream_scan(const tl_stage *stage, tl_call *call) {
  const tl_step *step = stage->step;
  tl_scan *scan = step->scan;
  tl_tensor **states = call->in + scan->num_items;
  uint64_t bytes = 0;
  for (int i = 0; i < scan->num_states; i++) bytes += carried_bytes(states[i]);
  bool has_begun = call->carry->state;
  char *carried = tl_carried_state(call, TL_MAX(bytes, 1));
  tl_tensor *headers = tl_room(call, (size_t)scan->num_states, sizeof *headers);
  TL_TRY_ALLOC(carried && headers);
  for (int i = 0; i < scan->num_states; i++) {
    if (!has_begun) memcpy(carried, states[i]->data, tl_tensor_bytes(states[i]));
    headers[i] = *states[i];
    headers[i].data = carried;
    states[i] = &headers[i];
    carried += carried_bytes(states[i]);
  }
  /* The limit is for the loops within a step. */
  tl_run run = {call->env, TL_DEFAULT_LOOP_LIMIT + (uint64_t)call->in[0]->dims[0]};
  TL_TRY(tl_run_scan(&run, scan, call->in, call->out, states));
  for (int i = scan->num_stacks; call->carry->ended && i < step->num_outputs; i++) {
    tl_flow *flow = step->outputs[i]->flow;
    flow->made = tl_tensor_copy(call->env, states[i - scan->num_stacks]);
    TL_TRY_ALLOC(flow->made);
  }
  return TL_OK;
}
