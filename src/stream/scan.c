/* A scan is a call of (items, initial, captured...), whose function has a sibling, NAME_step, of
 * (state, item, captured...). A stream runs that once a frame. */
#include <string.h>

#include "ops/eval.h"
#include "stream/schedule.h"

/* Points the first two of `inputs` at headers for the state and for one item. */
static void lay_out_step(tl_tensor **inputs, tl_tensor *state, tl_tensor *item) {
  const tl_tensor *items = inputs[0];
  *state = *inputs[1];
  *item = (tl_tensor){.dtype = items->dtype, .rank = items->rank - 1, .data = items->data};
  memcpy(item->dims, items->dims + 1, (size_t)item->rank * sizeof(tl_dim));
  item->size = tl_extent(item, 0, item->rank);
  /* The plan may hold them for a moment, and must not find itself the last to do so. */
  state->references = item->references = 2;
  state->base = NULL;
  inputs[0] = state;
  inputs[1] = item;
}

tl_code tl_prepare_scan(const tl_schedule *schedule, tl_stage *stage) {
  const tl_step *step = stage->step;
  tl_env *env = schedule->graph->env;
  int count = step->num_inputs;
  char name[64];
  tl_text text = tl_text_over(name, sizeof name);
  tl_text_format(&text, "%s_step", step->operation.attrs[0].text);
  tl_graph *function = (tl_graph *)tl_graph_function(schedule->graph, name);
  const tl_fact *states = step->num_outputs == 1 ? &step->outputs[0]->fact : NULL;
  bool fits = function && function->num_inputs == count && count >= 2 && states &&
              function->num_outputs == 1;
  for (int i = 1; fits && i < count; i++) fits = step->inputs[i]->tensor;
  if (!fits || !tl_dtype_in(step->inputs[1]->fact.dtype, TL_PLAIN)) {
    return tl_fail(env, TL_INVALID_ARGUMENT, "only a scan's items may depend on time");
  }
  tl_edge *feeds = tl_scratch(env, (uint64_t)count * (sizeof(tl_edge) + sizeof(void *)));
  TL_TRY_ALLOC(feeds);
  tl_tensor **inputs = (tl_tensor **)(feeds + count);
  for (int i = 0; i < count; i++) {
    feeds[i] = function->inputs[i].edge;
    inputs[i] = &step->inputs[i]->fact;
  }
  tl_tensor state;
  tl_tensor item;
  lay_out_step(inputs, &state, &item);
  tl_plan_request request = {count, 1, feeds, &function->outputs[0].edge};
  return tl_plan_create(function, &request, inputs, &stage->scan);
}

tl_code tl_run_scan(const tl_stage *stage, tl_call *call, bool first) {
  tl_tensor state;
  tl_tensor item;
  tl_tensor *states = call->out[0];
  size_t frames = (size_t)states->dims[0];
  lay_out_step(call->in, &state, &item);
  size_t bytes = tl_tensor_bytes(&state);
  void *carried = tl_carried_state(call, bytes);
  TL_TRY_ALLOC(carried);
  if (!first) state.data = carried;
  for (size_t frame = 0; frame < frames; frame++) {
    tl_tensor *next;
    TL_TRY(tl_plan_run(stage->scan, call->in, &next, NULL));
    bool same = next->dtype == state.dtype && next->size == state.size &&
                tl_tensor_bytes(states) == frames * bytes;
    if (same) state.data = memcpy((char *)states->data + frame * bytes, next->data, bytes);
    tl_tensor_release(call->env, next);
    if (!same) return tl_reject(call, "the state changes its dtype or its shape");
    item.data = (char *)item.data + tl_tensor_bytes(&item);
  }
  memcpy(carried, state.data, bytes);
  return TL_OK;
}
