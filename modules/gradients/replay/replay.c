/* The ways into a replay. */
#include "gradients/replay/replayer.h"
#include "graphs/api/session.h"
#include "graphs/graph/feeds.h"
#include "graphs/plan/run.h"

static tl_term tensor_of(tl_emitter *emitter, tl_replayed value) {
  return value.term.handle ? value.term : tl_emit_refuse(emitter, "a result is not a tensor");
}

void tl_replay_function(tl_emitter *emitter, const tl_graph *function, const tl_term *arguments,
                        tl_term *results) {
  int num_arguments = function->ports[TL_PORT_INPUT].count;
  int num_results = function->ports[TL_PORT_OUTPUT].count;
  tl_replayed *values =
      tl_emit_alloc(emitter, (size_t)TL_MAX(num_arguments, num_results), sizeof *values);
  if (!values) return;
  for (int i = 0; i < num_arguments; i++) values[i].term = arguments[i];
  tl_replayer it = {emitter, TL_DEFAULT_LOOP_LIMIT};
  tl_replay_call(&it, function, num_arguments, values, num_results, values);
  for (int i = 0; i < num_results; i++) results[i] = tensor_of(emitter, values[i]);
}

static void check_feeds(tl_emitter *emitter, const tl_plan_request *request,
                        const tl_replayed *feeds) {
  size_t count = (size_t)request->num_feeds;
  tl_fact *facts = tl_emit_alloc(emitter, count, sizeof *facts);
  tl_fact **pointers = (tl_fact **)tl_emit_alloc(emitter, count, sizeof(void *));
  for (size_t i = 0; pointers && i < count; i++) {
    const tl_fact *given = tl_term_fact(emitter, feeds[i].term);
    pointers[i] = &facts[i];
    facts[i] = (tl_fact){.dtype = given->dtype, .rank = given->rank};
    /* The symbols of a trace mean nothing to the graph. */
    for (int axis = 0; axis < given->rank; axis++) {
      facts[i].dims[axis] = tl_is_constant(given->dims[axis]) ? given->dims[axis] : TL_UNKNOWN;
    }
  }
  if (emitter->code != TL_OK) return;
  emitter->code = tl_check_feeds(emitter->context->env, request, 0, pointers);
}

/* Those of the session, but for any that is fed. */
static tl_term *read_variables(tl_emitter *emitter, const tl_session *session,
                               const tl_plan_request *request, const tl_replayed *feeds) {
  const tl_graph *graph = session->graph;
  tl_term *variables = tl_emit_alloc(emitter, (size_t)graph->num_variables, sizeof *variables);
  for (int i = 0; variables && i < graph->num_variables; i++) {
    variables[i] = tl_emit_tensor(emitter, session->variables[i]);
    for (int k = 0; k < request->num_feeds; k++) {
      if (request->edges[k].node == graph->variables[i]) variables[i] = feeds[k].term;
    }
  }
  return variables;
}

/* All of them or, after a failure, none. */
static void keep_variables(tl_emitter *emitter, tl_session *session, const tl_term *variables) {
  int count = session->graph->num_variables;
  tl_tensor **tensors = (tl_tensor **)tl_emit_alloc(emitter, (size_t)count, sizeof(void *));
  for (int i = 0; i < count && emitter->code == TL_OK; i++) {
    emitter->code =
        tl_context_tensor(emitter->context, variables[i].handle, TL_A_TENSOR, &tensors[i]);
  }
  for (int i = 0; i < count && emitter->code == TL_OK; i++) {
    tl_session_assign(session, i, tl_tensor_retain(tensors[i]));
  }
}

tl_code tl_replay(tl_context *context, tl_graph *graph, tl_session *session,
                  const tl_plan_request *request, uint64_t loop_limit, tl_handle *handles) {
  TL_TRY(tl_check_owner(context, graph));
  tl_emitter emitter;
  tl_emitter_init(&emitter, context);
  int count = request->num_fetches;
  tl_replayed *values =
      tl_emit_alloc(&emitter, (size_t)TL_MAX(request->num_feeds, count), sizeof *values);
  if (!values) return tl_emitter_free(&emitter);
  for (int i = 0; i < request->num_feeds; i++) values[i].term.handle = handles[i];
  check_feeds(&emitter, request, values);
  tl_replayer it = {&emitter, loop_limit ? loop_limit : TL_DEFAULT_LOOP_LIMIT};
  bool has_state = session && session->context == context;
  if (has_state) it.variables = read_variables(&emitter, session, request, values);
  tl_replay_graph(&it, graph, request, values, values);
  for (int i = 0; i < count; i++) tensor_of(&emitter, values[i]);
  tl_emit_check(&emitter, tl_handles_reserve(context->env, context->handles, (size_t)count));
  if (has_state) keep_variables(&emitter, session, it.variables);
  for (int i = 0; i < count && emitter.code == TL_OK; i++) {
    emitter.code = tl_share(context, values[i].term.handle, &handles[request->num_feeds + i]);
  }
  return tl_emitter_free(&emitter);
}

tl_code tl_graph_replay(tl_context *context, tl_graph *graph, const tl_feed *feeds, int num_feeds,
                        const char *const *fetches, int num_fetches, tl_handle *outputs) {
  tl_emitter emitter;
  tl_emitter_init(&emitter, context);
  size_t count = (size_t)(unsigned)num_feeds + (unsigned)num_fetches;
  tl_edge *edges = tl_emit_alloc(&emitter, count, sizeof *edges);
  tl_handle *handles = tl_emit_alloc(&emitter, count, sizeof *handles);
  if (!handles) return tl_emitter_free(&emitter);
  for (int i = 0; i < num_feeds && emitter.code == TL_OK; i++) {
    handles[i] = feeds[i].tensor;
    emitter.code = tl_graph_find(graph, feeds[i].name, TL_PORT_INPUT, &edges[i]);
  }
  for (int i = 0; i < num_fetches && emitter.code == TL_OK; i++) {
    emitter.code = tl_graph_find(graph, fetches[i], TL_PORT_OUTPUT, &edges[num_feeds + i]);
  }
  tl_plan_request request = {num_feeds, num_fetches, edges};
  if (emitter.code == TL_OK) emitter.code = tl_replay(context, graph, NULL, &request, 0, handles);
  for (int i = 0; i < num_fetches && emitter.code == TL_OK; i++)
    outputs[i] = handles[num_feeds + i];
  return tl_emitter_free(&emitter);
}
