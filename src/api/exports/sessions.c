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
  tl_env *env = session->context->env;
  tl_handle *outputs =
      tl_scratch(env, (size_t)count * (sizeof *outputs + sizeof(tl_edge) + sizeof(void *)));
  TL_TRY_ALLOC(outputs);
  tl_edge *edges = (tl_edge *)(outputs + count);
  tl_tensor **tensors = (tl_tensor **)(edges + count);
  cursor = tl_js_read_edges(session->graph, cursor, count, edges);
  int held = 0;
  for (; held < num_feeds; held++) {
    int slot = (int)*cursor++;
    tl_tensor **input = &tensors[held];
    if (slot < 0) {
      *input = tl_js_read_constant(&cursor, (tl_dtype)-slot);
      if (!*input) break;
    } else {
      if (tl_context_tensor(tl_js.context, tl_js_handle((uint32_t)slot), TL_A_TENSOR, input)) break;
      tl_tensor_retain(*input);
    }
  }
  tl_plan_request request = {num_feeds, num_fetches, edges};
  tl_code code = held < num_feeds ? env->code
                                  : tl_session_run_on(session, &request, tensors, outputs, profile);
  if (code == TL_OK) tl_js_post_tickets(outputs, num_fetches);
  while (held) tl_tensor_release(env, tensors[--held]);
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
