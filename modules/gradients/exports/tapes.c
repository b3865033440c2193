/* Tapes, for JS, which drives the backward pass so that it can call gradients of its own. */
#include "gradients/replay/replay.h"
#include "gradients/tape.h"
#include "graphs/api/session.h"
#include "graphs/exports/exports.h"

TL_EXPORT("newTape") int32_t tl_js_new_tape(void) {
  tl_tape *tape;
  return TL_JS_ADDRESS(tl_tape_new(tl_js.op->context, &tape), &tape);
}

TL_EXPORT("deleteTape") void tl_js_delete_tape(tl_tape *tape) { tl_tape_delete(tape); }

TL_EXPORT("watch") int32_t tl_js_watch(tl_tape *tape, uint32_t slot) {
  tl_handle watched;
  return tl_js_tagged_handle(tl_tape_watch(tape, tl_js_handle(slot), &watched), &watched);
}

TL_EXPORT("varies") bool tl_js_varies(uint32_t slot) {
  return tl_varies_on_a_tape(tl_js.context, tl_js_handle(slot));
}

TL_EXPORT("markCustomGradient") void tl_js_mark_custom_gradient(uint32_t slot, int custom) {
  tl_mark_custom_gradient(tl_js.context, tl_js_handle(slot), custom);
}

TL_EXPORT("tapePosition") size_t tl_js_tape_position(const tl_tape *tape) { return tape->count; }

TL_EXPORT("markHidesTensor") bool tl_js_mark_hides(tl_tape *tape, uint32_t slot, size_t start) {
  return tl_mark_hides_tensor(tape, tl_js_handle(slot), start);
}

/* Starts a backward pass. A `dy` of 0 is ones. */
TL_EXPORT("seedTape") int32_t tl_js_seed_tape(tl_tape *tape, uint32_t y, uint32_t dy) {
  tl_tape_turn_back(tape);
  return -(int32_t)tl_tape_seed(tape, tl_js_handle(y), tl_js_handle(dy));
}

/* Gives 0 at the start of the tape, or else the number of a custom gradient. */
TL_EXPORT("goBack") int32_t tl_js_go_back(tl_tape *tape) {
  const tl_tape_entry *custom;
  tl_code code = tl_tape_go_back(tape, &custom);
  return code != TL_OK ? -(int32_t)code : custom ? custom->custom : 0;
}

TL_EXPORT("addGradient") int32_t tl_js_add_gradient(tl_tape *tape, uint32_t x, uint32_t gradient) {
  return -(int32_t)tl_tape_add_gradient(tape, tl_js_handle(x), tl_js_handle(gradient));
}

TL_EXPORT("gradientOf") int32_t tl_js_gradient_of(tl_tape *tape, uint32_t slot) {
  tl_handle gradient;
  return tl_js_tagged_handle(tl_tape_gradient_of(tape, tl_js_handle(slot), &gradient), &gradient);
}

/* As `run`, with the same request, but one op at a time, so that the tapes see them. */
TL_EXPORT("replay") int32_t tl_js_replay(tl_session *session, double loop_limit) {
  tl_graph *graph = session->graph;
  const double *cursor = tl_js.arguments;
  int num_feeds = (int)*cursor++;
  int num_fetches = (int)*cursor++;
  size_t count = (size_t)num_feeds + (size_t)num_fetches;
  tl_emitter emitter;
  tl_emitter_init(&emitter, tl_js.op->context);
  tl_edge *edges = tl_emit_alloc(&emitter, count, sizeof *edges);
  tl_handle *handles = tl_emit_alloc(&emitter, count, sizeof *handles);
  if (!handles) return -(int32_t)tl_emitter_free(&emitter);
  cursor = tl_js_read_edges(graph, cursor, (int)count, edges);
  for (int i = 0; i < num_feeds; i++) handles[i] = tl_js_handle((uint32_t)cursor[i]);
  tl_plan_request request = {num_feeds, num_fetches, edges};
  emitter.code =
      tl_replay(emitter.context, graph, session, &request, (uint64_t)loop_limit, handles);
  if (emitter.code == TL_OK) tl_js_post_handles(handles + num_feeds, num_fetches);
  return -(int32_t)tl_emitter_free(&emitter);
}
