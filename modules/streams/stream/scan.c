/* A scan is a call of (items, initial, captured...), whose function has a sibling, NAME_step, of
 * (state, item, captured...). A stream runs that once a frame. */
#include <string.h>

#include "ops/eval.h"
#include "streams/stream/schedule.h"

/* Replaces the first two of `inputs` by headers for the state and for one item. */
static void lay_out_step(tl_tensor **inputs, tl_tensor *state, tl_tensor *item) {
  const tl_tensor *items = inputs[0];
  *state = *inputs[1];
  *item = *items;
  tl_set_row_shape(item, items);
  item->size = tl_extent(item, 0, item->rank);
  /* The plan may hold them for a moment, and must not find itself the last to do so. */
  state->references = item->references = 2;
  state->base = NULL;
  inputs[0] = state;
  inputs[1] = item;
}

tl_code tl_prepare_scan(const tl_graph *graph, tl_stage *stage) {
  const tl_step *step = stage->step;
  int count = step->num_inputs;
  char name[64];
  tl_text text = tl_text_over(name, sizeof name);
  tl_text_format(&text, "%s_step", step->operation.attrs[0].text);
  tl_graph *function = tl_graph_function(graph, name);
  bool fits = count >= 2 && step->num_outputs == 1 && tl_function_fits(function, count, 1) &&
              step->inputs[0]->fact.rank > 0 && tl_dtype_in(step->inputs[1]->fact.dtype, TL_PLAIN);
  if (!fits) return tl_fail(graph->env, TL_INVALID_ARGUMENT, "this op does not stream");
  tl_edge *edges = tl_scratch(graph->env, (size_t)(count + 1) * sizeof *edges);
  TL_TRY_ALLOC(edges);
  tl_tensor **inputs = step->call->in;
  for (int i = 0; i < count; i++) {
    edges[i] = *tl_port_edge(&function->ports[TL_PORT_INPUT], i);
    inputs[i] = step->inputs[i]->tensor;
  }
  edges[count] = *tl_port_edge(&function->ports[TL_PORT_OUTPUT], 0);
  tl_tensor state;
  tl_tensor item;
  lay_out_step(inputs, &state, &item);
  return tl_plan_create(function, &(tl_plan_request){count, 1, edges}, inputs, &stage->scan);
}

tl_code tl_run_scan(const tl_stage *stage, tl_call *call) {
  tl_tensor state;
  tl_tensor item;
  tl_tensor *states = call->out[0];
  size_t frames = (size_t)states->dims[0];
  lay_out_step(call->in, &state, &item);
  size_t bytes = tl_tensor_bytes(&state);
  void *carried = tl_carried_state(call, bytes);
  TL_TRY_ALLOC(carried);
  if (stage->total > (int64_t)stage->added) state.data = carried;
  const char *changes = "the state changes its dtype or its shape";
  if (tl_tensor_bytes(states) != frames * bytes) return tl_reject(call, "%s", changes);
  tl_tensor row = state;
  for (size_t frame = 0; frame < frames; frame++) {
    tl_tensor *next;
    row.data = (char *)states->data + frame * bytes;
    row.references = 2; /* one for the run, and one that keeps the header from being freed */
    tl_plan_offer(stage->scan, &row);
    TL_TRY(tl_plan_run(stage->scan, call->in, &next, 0, NULL));
    bool same = tl_fact_admits(&state, next);
    if (same && next->data != row.data) memcpy(row.data, next->data, bytes);
    tl_tensor_release(call->env, next);
    if (!same) return tl_reject(call, "%s", changes);
    state.data = row.data;
    item.data = (char *)item.data + tl_tensor_bytes(&item);
  }
  memcpy(carried, state.data, bytes);
  return TL_OK;
}
