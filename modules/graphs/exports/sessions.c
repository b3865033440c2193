/* Running graphs, for JS. ../js/session.ts writes the request:
 *
 *   request = feed count, fetch count, edge..., slot...     (the feeds' edges, then the fetches')
 */
#include "base/engine.h"
#include "base/scratch.h"
#include "graphs/api/session.h"
#include "graphs/exports/exports.h"

TL_EXPORT("newSession") int32_t tl_js_new_session(tl_graph *graph) {
  tl_session *session;
  return TL_JS_ADDRESS(tl_session_new(tl_js.context, graph, &session), &session);
}

TL_EXPORT("deleteSession") void tl_js_delete_session(tl_session *session) {
  tl_session_delete(session);
}

TL_EXPORT("dropPlans") void tl_js_drop_plans(tl_session *session) {
  session->cache.trim(&session->cache);
}

TL_EXPORT("sessionGraph") tl_graph *tl_js_session_graph(const tl_session *session) {
  return session->graph;
}

TL_EXPORT("sessionBytes") double tl_js_session_bytes(const tl_session *session) {
  return tl_session_bytes(session);
}

TL_EXPORT("archiveSession") void tl_js_archive_session(const tl_session *session) {
  tl_archive archive = tl_js_archive();
  tl_archive_write_graph(&archive, session->graph);
  for (int i = 0; i < session->graph->num_variables; i++) {
    tl_archive_write_tensor(&archive, session->variables[i]);
  }
}

static tl_code restore_session(const tl_archive *archive, tl_graph *graph, tl_session **session) {
  TL_TRY_ALLOC(graph);
  TL_TRY(tl_session_new(tl_js.context, graph, session));
  for (int i = 0; i < graph->num_variables; i++) {
    tl_tensor *value = tl_archive_read_tensor(archive);
    TL_TRY_ALLOC(value);
    tl_session_assign(*session, i, value);
  }
  return TL_OK;
}

TL_EXPORT("restoreSession") int32_t tl_js_restore_session(void) {
  tl_archive archive = tl_js_archive();
  tl_graph *graph = tl_archive_read_graph(&archive);
  tl_session *session = NULL;
  tl_code code = restore_session(&archive, graph, &session);
  if (code != TL_OK) tl_session_delete(session);
  tl_graph_release(graph);
  return TL_JS_ADDRESS(code, &session);
}

TL_EXPORT("resetSession") void tl_js_reset_session(tl_session *session) {
  tl_session_reset(session);
}

static tl_code serve(tl_session *session, tl_profile *profile) {
  const double *cursor = tl_js.arguments;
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
  for (int i = 0; i < num_feeds; i++) {
    tl_handle feed = tl_js_handle((uint32_t)cursor[i]);
    TL_TRY(tl_context_tensor(tl_js.context, feed, TL_A_TENSOR, &tensors[i]));
  }
  tl_plan_request request = {num_feeds, num_fetches, edges};
  tl_code code = tl_session_run_on(session, &request, tensors, outputs, profile);
  if (code == TL_OK) tl_js_post_handles(outputs, num_fetches);
  return code;
}

/* Leaves the fetches' tagged handles in the argument buffer. `elapsed` is NULL, or a zeroed double
 * a node and then a zeroed bool a node. */
TL_EXPORT("run") int32_t tl_js_run(tl_session *session, double loop_limit, double *elapsed) {
  tl_env *env = session->context->env;
  size_t mark = tl_scratch_mark(env);
  tl_session_set_loop_limit(session, (uint64_t)loop_limit);
  tl_profile profile = {tl_engine_clock, elapsed,
                        elapsed ? (bool *)(elapsed + session->graph->nodes.count) : NULL};
  tl_code code = serve(session, elapsed ? &profile : NULL);
  tl_scratch_rewind(env, mark);
  return -(int32_t)code;
}
