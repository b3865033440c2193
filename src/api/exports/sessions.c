/* Running graphs, for JS. js/graph/session.ts writes the request:
 *
 *   request = feed count, fetch count, edge..., input...     (the feeds' edges, then the fetches')
 *   input   = as in ops.c
 */
#include "api/exports/exports.h"
#include "api/session.h"
#include "base/scratch.h"

__attribute__((import_module("env"), import_name("now"))) double tl_js_now(void);

static double now(void) { return tl_js_now(); }

TL_EXPORT("newSession") int32_t tl_js_new_session(tl_graph *graph) {
  tl_session *session;
  return TL_JS_ADDRESS(tl_session_new(tl_js.context, graph, &session), &session);
}

TL_EXPORT("deleteSession") void tl_js_delete_session(tl_session *session) {
  tl_session_delete(session);
}

static tl_code serve(tl_session *session, tl_profile *profile) {
  const double *cursor = tl_js.mailbox;
  int num_feeds = (int)*cursor++;
  int num_fetches = (int)*cursor++;
  int count = num_feeds + num_fetches;
  tl_handle *handles = tl_scratch(session->context->env,
                                  (uint64_t)count * (2 * sizeof(tl_handle) + sizeof(tl_edge)));
  TL_TRY_ALLOC(handles);
  tl_handle *constants = handles + count;
  tl_edge *edges = (tl_edge *)(constants + count);
  cursor = tl_js_read_edges(cursor, count, edges);
  int num_constants = 0;
  tl_code code = TL_OK;
  for (int i = 0; code == TL_OK && i < num_feeds; i++) {
    int slot = (int)*cursor++;
    if (slot >= 0) {
      handles[i] = tl_js_handle((uint32_t)slot);
    } else {
      code = tl_js_read_constant(&cursor, (tl_dtype)-slot, &handles[i]);
      if (code == TL_OK) constants[num_constants++] = handles[i];
    }
  }
  tl_plan_request request = {num_feeds, num_fetches, edges, edges + num_feeds};
  tl_handle *outputs = handles + num_feeds;
  if (code == TL_OK) code = tl_session_run_edges(session, &request, handles, outputs, profile);
  if (code == TL_OK) tl_js_post_tickets(outputs, num_fetches);
  while (num_constants) tl_release(tl_js.context, constants[--num_constants]);
  return code;
}

/* Leaves the fetches' tickets in the mailbox. `elapsed` is NULL, or a zeroed double a node. */
TL_EXPORT("run") int32_t tl_js_run(tl_session *session, double loop_limit, double *elapsed) {
  tl_env *env = session->context->env;
  size_t mark = tl_scratch_mark(env);
  tl_session_set_loop_limit(session, (uint64_t)loop_limit);
  tl_code code = serve(session, elapsed ? &(tl_profile){now, elapsed} : NULL);
  tl_scratch_rewind(env, mark);
  return -(int32_t)code;
}
