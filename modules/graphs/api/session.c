#include "graphs/api/session.h"

#include <string.h>

#include "base/scratch.h"
#include "graphs/graph/feeds.h"
#include "graphs/graph/variables.h"

/* Before another plan is made, those of a session are cut down to this, but for the latest. */
enum { KEPT_PLAN_BYTES = 128 << 20 };

static void drop_plans_from(tl_session *session, int first) {
  for (int i = first; i < TL_KEPT_PLANS; i++) {
    tl_plan_delete(session->plans[i]);
    session->plans[i] = NULL;
  }
}

static void drop_plans(tl_cache *cache) { drop_plans_from((tl_session *)cache, 0); }

tl_code tl_check_owner(const tl_context *context, const tl_graph *graph) {
  if (graph->env == context->env) return TL_OK;
  return tl_fail(context->env, TL_INVALID_ARGUMENT, "the graph belongs to another context");
}

void tl_session_assign(tl_session *session, int variable, tl_tensor *value) {
  tl_tensor_release(session->context->env, session->variables[variable]);
  session->variables[variable] = value;
}

void tl_session_reset(tl_session *session) {
  const tl_graph *graph = session->graph;
  for (int i = 0; i < graph->num_variables; i++) {
    tl_session_assign(session, i, tl_tensor_retain(tl_variable_initial(graph->variables[i])));
  }
}

tl_code tl_session_new(tl_context *context, tl_graph *graph, tl_session **session) {
  TL_TRY(tl_check_owner(context, graph));
  size_t variable_bytes = (size_t)graph->num_variables * sizeof(tl_tensor *);
  tl_session *made = tl_alloc_zeroed(context->env, sizeof *made + variable_bytes);
  TL_TRY_ALLOC(made);
  made->context = context;
  made->graph = tl_graph_retain(graph);
  tl_cache_register(context->env, &made->cache, drop_plans);
  tl_session_reset(made);
  *session = made;
  return TL_OK;
}

void tl_session_delete(tl_session *session) {
  if (!session) return;
  drop_plans_from(session, 0);
  for (int i = 0; i < session->graph->num_variables; i++) tl_session_assign(session, i, NULL);
  tl_cache_unregister(&session->cache);
  tl_graph_release(session->graph);
  tl_free(session->context->env, session);
}

void tl_session_set_loop_limit(tl_session *session, uint64_t iterations) {
  session->loop_limit = iterations;
}

size_t tl_session_bytes(const tl_session *session) {
  size_t bytes = sizeof *session + tl_graph_bytes(session->graph);
  for (int i = 0; i < TL_KEPT_PLANS; i++) bytes += tl_plan_bytes(session->plans[i]);
  for (int i = 0; i < session->graph->num_variables; i++) {
    bytes += tl_tensor_share(session->variables[i]);
  }
  return bytes;
}

static void make_room_for_plan(tl_session *session) {
  uint64_t bytes = tl_plan_bytes(session->plans[0]);
  int kept = 1;
  for (; kept < TL_KEPT_PLANS - 1; kept++) {
    bytes += tl_plan_bytes(session->plans[kept]);
    if (bytes > KEPT_PLAN_BYTES) break;
  }
  drop_plans_from(session, kept);
}

/* Finds or makes the plan for a run, and leaves the first place empty for it. While it runs it is
 * out of the session, whose other plans may give way to it. */
static tl_code take_plan(tl_session *session, const tl_plan_request *request,
                         tl_tensor *const *inputs, tl_plan **plan) {
  tl_plan **plans = session->plans;
  int place = 0;
  while (place < TL_KEPT_PLANS && plans[place] && !tl_plan_matches(plans[place], request, inputs)) {
    place++;
  }
  *plan = place < TL_KEPT_PLANS ? plans[place] : NULL;
  if (!*plan) {
    TL_TRY(tl_check_feeds(session->context->env, request, 0, inputs));
    make_room_for_plan(session);
    TL_TRY(tl_plan_create(session->graph, request, inputs, plan));
    place = TL_KEPT_PLANS - 1;
  }
  for (; place; place--) plans[place] = plans[place - 1];
  plans[0] = NULL;
  return TL_OK;
}

static tl_code run_plan(tl_session *session, const tl_plan_request *request, tl_tensor **tensors,
                        tl_profile *profile) {
  tl_plan *plan;
  TL_TRY(take_plan(session, request, tensors, &plan));
  tl_code code =
      tl_plan_run(plan, tensors, tensors + request->num_feeds, session->loop_limit, profile);
  session->plans[0] = plan;
  return code;
}

static bool is_fed(const tl_plan_request *request, const tl_node *node) {
  for (int i = 0; i < request->num_feeds; i++) {
    if (request->edges[i].node == node) return true;
  }
  return false;
}

/* Feeds the variables, unless the caller does, and fetches them. It leaves scratch to be rewound.
 */
static tl_code run_with_variables(tl_session *session, const tl_plan_request *given,
                                  tl_tensor **given_tensors, tl_profile *profile) {
  const tl_graph *graph = session->graph;
  uint64_t room = (uint64_t)given->num_feeds + given->num_fetches + 2ULL * graph->num_variables;
  tl_edge *edges = tl_scratch(graph->env, room * (sizeof *edges + sizeof(void *)));
  TL_TRY_ALLOC(edges);
  tl_tensor **tensors = (tl_tensor **)(edges + room);
  tl_plan_request request = {given->num_feeds, given->num_fetches, edges};
  memcpy(edges, given->edges, (size_t)given->num_feeds * sizeof *edges);
  memcpy(tensors, given_tensors, (size_t)given->num_feeds * sizeof(void *));
  for (int i = 0; i < graph->num_variables; i++) {
    if (is_fed(given, graph->variables[i])) continue;
    edges[request.num_feeds] = (tl_edge){graph->variables[i]};
    tensors[request.num_feeds++] = session->variables[i];
  }
  tl_edge *fetches = edges + request.num_feeds;
  memcpy(fetches, given->edges + given->num_feeds, (size_t)given->num_fetches * sizeof *edges);
  for (int i = 0; i < graph->num_variables; i++) {
    fetches[request.num_fetches++] = (tl_edge){graph->variables[i]};
  }
  TL_TRY(run_plan(session, &request, tensors, profile));
  tl_tensor **results = tensors + request.num_feeds;
  memcpy(given_tensors + given->num_feeds, results, (size_t)given->num_fetches * sizeof(void *));
  for (int i = 0; i < graph->num_variables; i++) {
    tl_session_assign(session, i, results[given->num_fetches + i]);
  }
  return TL_OK;
}

tl_code tl_session_run_on(tl_session *session, const tl_plan_request *request, tl_tensor **tensors,
                          tl_handle *outputs, tl_profile *profile) {
  tl_context *context = session->context;
  TL_TRY(tl_handles_reserve(context->env, context->handles, (size_t)request->num_fetches));
  TL_TRY(session->graph->num_variables ? run_with_variables(session, request, tensors, profile)
                                       : run_plan(session, request, tensors, profile));
  tl_context_adopt_all(context, request->num_fetches, tensors + request->num_feeds, outputs);
  return TL_OK;
}

static tl_code run_named(tl_session *session, const tl_feed *feeds, int num_feeds,
                         const char *const *fetches, int num_fetches, tl_handle *outputs) {
  uint64_t count = (uint64_t)(unsigned)num_feeds + (unsigned)num_fetches;
  tl_edge *edges = tl_scratch(session->context->env, count * (sizeof *edges + sizeof(void *)));
  TL_TRY_ALLOC(edges);
  tl_tensor **tensors = (tl_tensor **)(edges + count);
  for (int i = 0; i < num_feeds; i++) {
    TL_TRY(tl_graph_find(session->graph, feeds[i].name, TL_PORT_INPUT, &edges[i]));
    TL_TRY(tl_context_tensor(session->context, feeds[i].tensor, TL_A_TENSOR, &tensors[i]));
  }
  for (int i = 0; i < num_fetches; i++) {
    TL_TRY(tl_graph_find(session->graph, fetches[i], TL_PORT_OUTPUT, &edges[num_feeds + i]));
  }
  tl_plan_request request = {num_feeds, num_fetches, edges};
  return tl_session_run_on(session, &request, tensors, outputs, NULL);
}

tl_code tl_session_run(tl_session *session, const tl_feed *feeds, int num_feeds,
                       const char *const *fetches, int num_fetches, tl_handle *outputs) {
  size_t mark = tl_scratch_mark(session->context->env);
  tl_code code = run_named(session, feeds, num_feeds, fetches, num_fetches, outputs);
  tl_scratch_rewind(session->context->env, mark);
  return code;
}
