#include "api/session.h"

#include "base/scratch.h"
#include "graph/feeds.h"

tl_code tl_session_new(tl_context *context, tl_graph *graph, tl_session **session) {
  if (graph->env != context->env) {
    return tl_fail(context->env, TL_INVALID_ARGUMENT, "the graph belongs to another context");
  }
  tl_session *made = tl_alloc(context->env, sizeof *made);
  TL_TRY_ALLOC(made);
  *made = (tl_session){context, tl_graph_retain(graph)};
  *session = made;
  return TL_OK;
}

void tl_session_delete(tl_session *session) {
  if (!session) return;
  for (int i = 0; i < TL_KEPT_PLANS && session->plans[i]; i++) tl_plan_delete(session->plans[i]);
  tl_graph_release(session->graph);
  tl_free(session->context->env, session);
}

void tl_session_set_loop_limit(tl_session *session, uint64_t iterations) {
  session->loop_limit = iterations;
}

static tl_code make_plan(tl_graph *graph, const tl_plan_request *request, tl_tensor *const *inputs,
                         tl_plan **plan) {
  TL_TRY(tl_check_feeds(graph, request->num_feeds, request->feeds, inputs));
  return tl_plan_create(graph, request, inputs, plan);
}

/* Puts the plan for a run first, making it if need be. */
static tl_code choose_plan(tl_session *session, const tl_plan_request *request,
                           tl_tensor *const *inputs) {
  tl_plan **plans = session->plans;
  int place = 0;
  while (place < TL_KEPT_PLANS && plans[place] && !tl_plan_matches(plans[place], request, inputs)) {
    place++;
  }
  if (place == TL_KEPT_PLANS) {
    tl_plan_delete(plans[--place]);
    plans[place] = NULL;
  }
  tl_plan *plan = plans[place];
  if (!plan) TL_TRY(make_plan(session->graph, request, inputs, &plan));
  for (; place; place--) plans[place] = plans[place - 1];
  plans[0] = plan;
  return TL_OK;
}

static tl_code run_on(tl_session *session, const tl_plan_request *request, const tl_handle *inputs,
                      tl_tensor **tensors, tl_handle *outputs, tl_profile *profile) {
  tl_context *context = session->context;
  tl_tensor **results = tensors + request->num_feeds;
  for (int i = 0; i < request->num_feeds; i++) {
    TL_TRY(tl_context_tensor(context, inputs[i], TL_A_TENSOR, &tensors[i]));
  }
  TL_TRY(tl_handles_reserve(context->env, context->handles, (size_t)request->num_fetches));
  context->env->loop_limit = session->loop_limit;
  TL_TRY(choose_plan(session, request, tensors));
  TL_TRY(tl_plan_run(session->plans[0], tensors, results, profile));
  for (int i = 0; i < request->num_fetches; i++) {
    outputs[i] =
        tl_handles_add(context->handles, (tl_slot){.kind = TL_SLOT_TENSOR, .tensor = results[i]});
  }
  return TL_OK;
}

tl_code tl_session_run_edges(tl_session *session, const tl_plan_request *request,
                             const tl_handle *inputs, tl_handle *outputs, tl_profile *profile) {
  tl_env *env = session->context->env;
  size_t mark = tl_scratch_mark(env);
  uint64_t count = (uint64_t)request->num_feeds + (uint64_t)request->num_fetches;
  tl_tensor **tensors = tl_scratch(env, count * sizeof(void *));
  TL_TRY_ALLOC(tensors);
  tl_code code = run_on(session, request, inputs, tensors, outputs, profile);
  tl_scratch_rewind(env, mark);
  return code;
}

static tl_code run_named(tl_session *session, const tl_feed *feeds, int num_feeds,
                         const char *const *fetches, int num_fetches, tl_handle *outputs) {
  uint64_t count = (uint64_t)(unsigned)num_feeds + (unsigned)num_fetches;
  tl_handle *inputs = tl_scratch(session->context->env, count * (sizeof(tl_edge) + sizeof *inputs));
  TL_TRY_ALLOC(inputs);
  tl_edge *edges = (tl_edge *)(inputs + num_feeds);
  for (int i = 0; i < num_feeds; i++) {
    inputs[i] = feeds[i].tensor;
    TL_TRY(tl_graph_find_feed(session->graph, feeds[i].name, &edges[i]));
  }
  for (int i = 0; i < num_fetches; i++) {
    TL_TRY(tl_graph_find(session->graph, fetches[i], &edges[num_feeds + i]));
  }
  tl_plan_request request = {num_feeds, num_fetches, edges, edges + num_feeds};
  return tl_session_run_edges(session, &request, inputs, outputs, NULL);
}

tl_code tl_session_run(tl_session *session, const tl_feed *feeds, int num_feeds,
                       const char *const *fetches, int num_fetches, tl_handle *outputs) {
  size_t mark = tl_scratch_mark(session->context->env);
  tl_code code = run_named(session, feeds, num_feeds, fetches, num_fetches, outputs);
  tl_scratch_rewind(session->context->env, mark);
  return code;
}
