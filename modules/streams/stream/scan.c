/* A stream runs the step of a Scan once a frame, and carries its states from push to push. */
#include <string.h>

#include "graphs/graph/control.h"
#include "ops/eval.h"
#include "streams/stream/schedule.h"

typedef struct step_arguments {
  int num_states;
  int num_items;
  tl_tensor *states;
  tl_tensor *items;
} step_arguments;

/* The plan may hold a header for a moment, and must not find itself the last to do so. */
enum { LENT = 2 };

/* Turns the inputs of the Scan into those of its step: the states, and the first of each item. */
static step_arguments lay_out_step(const tl_stage *stage, tl_call *call) {
  step_arguments it = {call->num_outputs, (int)call->attrs[TL_SCAN_ITEMS].integer,
                       stage->scan_headers};
  it.items = it.states + it.num_states;
  for (int i = 0; i < it.num_states; i++) it.states[i] = *call->in[it.num_items + i];
  for (int i = 0; i < it.num_items; i++) {
    tl_tensor *item = &it.items[i];
    *item = *call->in[i];
    tl_set_row_shape(item, call->in[i]);
    item->size = tl_extent(item, 0, item->rank);
  }
  for (int i = 0; i < it.num_states + it.num_items; i++) {
    call->in[i] = &stage->scan_headers[i];
    call->in[i]->references = LENT;
    call->in[i]->base = NULL;
  }
  return it;
}

static bool can_stream(const tl_step *step, const tl_graph *function) {
  int items = (int)step->operation.attrs[TL_SCAN_ITEMS].integer;
  bool can = step->num_outputs && tl_function_fits(function, step->num_inputs, step->num_outputs);
  for (int i = 0; i < items; i++) can &= step->inputs[i]->flow != NULL;
  for (int i = 0; i < step->num_outputs; i++) {
    can &= tl_dtype_in(step->inputs[items + i]->fact.dtype, TL_PLAIN);
  }
  return can;
}

tl_code tl_prepare_scan(tl_program *program, tl_stage *stage) {
  const tl_step *step = stage->step;
  tl_call *call = step->call;
  tl_graph *function = tl_graph_function(program->graph, call->attrs[TL_SCAN_STEP].text);
  if (!can_stream(step, function)) {
    return tl_reject(call, "it streams only if all its items do, and no state is a string");
  }
  tl_plan_request request = {call->num_inputs, call->num_outputs};
  tl_edge *edges =
      tl_scratch(program->env, (size_t)(request.num_feeds + request.num_fetches) * sizeof *edges);
  stage->scan_headers = tl_program_alloc(program, call->num_inputs + 1, sizeof(tl_tensor));
  TL_TRY_ALLOC(edges && stage->scan_headers);
  request.edges = edges;
  for (int i = 0; i < call->num_inputs; i++) {
    *edges++ = *tl_port_edge(&function->ports[TL_PORT_INPUT], i);
    call->in[i] = step->inputs[i]->tensor;
  }
  for (int i = 0; i < call->num_outputs; i++) {
    *edges++ = *tl_port_edge(&function->ports[TL_PORT_OUTPUT], i);
  }
  lay_out_step(stage, call);
  return tl_plan_create(function, &request, call->in, &stage->scan);
}

static size_t carried_bytes(const tl_tensor *state) {
  return (tl_tensor_bytes(state) + sizeof(double) - 1) / sizeof(double) * sizeof(double);
}

static tl_code refuse_change(const tl_call *call) {
  return tl_reject(call, "a state changes its dtype or its shape");
}

static void *row_of(const tl_call *call, const step_arguments *it, int state, size_t frame) {
  return (char *)call->out[state]->data + frame * tl_tensor_bytes(&it->states[state]);
}

/* Writes one frame of each output, and moves the arguments on. `next` is room for the results. */
static tl_code run_step(const tl_stage *stage, tl_call *call, const step_arguments *it,
                        size_t frame, tl_tensor **next) {
  tl_tensor *room = it->items + it->num_items;
  room->data = row_of(call, it, 0, frame);
  room->references = LENT;
  tl_plan_offer(stage->scan, room);
  TL_TRY(tl_plan_run(stage->scan, call->in, next, 0, NULL));
  bool same = true;
  for (int i = 0; i < it->num_states; i++) {
    void *row = row_of(call, it, i, frame);
    same &= tl_fact_admits(&it->states[i], next[i]);
    if (same && next[i]->data != row) memcpy(row, next[i]->data, tl_tensor_bytes(next[i]));
    tl_tensor_release(call->env, next[i]);
  }
  /* Only now, since a result may be the header of another state. */
  for (int i = 0; i < it->num_states; i++) it->states[i].data = row_of(call, it, i, frame);
  for (int i = 0; i < it->num_items; i++) {
    it->items[i].data = (char *)it->items[i].data + tl_tensor_bytes(&it->items[i]);
  }
  return same ? TL_OK : refuse_change(call);
}

tl_code tl_run_scan(const tl_stage *stage, tl_call *call) {
  size_t frames = (size_t)call->out[0]->dims[0];
  step_arguments it = lay_out_step(stage, call);
  uint64_t bytes = 0;
  for (int i = 0; i < it.num_states; i++) {
    if (tl_tensor_bytes(call->out[i]) != frames * tl_tensor_bytes(&it.states[i]))
      return refuse_change(call);
    bytes += carried_bytes(&it.states[i]);
  }
  bool has_begun = call->carry && call->carry->state;
  char *carried = tl_carried_state(call, bytes + 1);
  tl_tensor **next = (tl_tensor **)tl_scratch(call->env, (size_t)it.num_states * sizeof *next);
  TL_TRY_ALLOC(carried && next);
  for (size_t i = 0, at = 0; has_begun && i < (size_t)it.num_states; i++) {
    it.states[i].data = carried + at;
    at += carried_bytes(&it.states[i]);
  }
  it.items[it.num_items] = it.states[0];
  for (size_t frame = 0; frame < frames; frame++) TL_TRY(run_step(stage, call, &it, frame, next));
  for (int i = 0; i < it.num_states; i++) {
    memcpy(carried, it.states[i].data, tl_tensor_bytes(&it.states[i]));
    carried += carried_bytes(&it.states[i]);
  }
  return TL_OK;
}
