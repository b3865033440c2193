#include "api/stream.h"

#include "api/facts.h"

void tl_stream_delete(tl_stream *stream) {
  if (!stream) return;
  tl_stream_state_delete(stream->state);
  tl_schedule_release(stream->declared);
  tl_free(stream->context->env, stream);
}

static tl_code start(tl_stream *stream, tl_graph *graph, tl_stream_request *request,
                     const tl_handle *fixed) {
  tl_env *env = graph->env;
  if (request->num_streamed < 1 || request->length < 0 || !tl_is_constant(request->length)) {
    return tl_fail(env, TL_INVALID_ARGUMENT, "a stream needs a streamed input, and a valid length");
  }
  for (int i = request->num_streamed; i < request->edges.num_feeds; i++) {
    TL_TRY(tl_context_tensor(stream->context, *fixed++, TL_A_TENSOR, &stream->tensors[i]));
  }
  request->fixed = stream->tensors;
  TL_TRY(tl_schedule_get(graph, request, NULL, &stream->declared));
  if (!stream->declared->runs) return TL_OK;
  stream->declared->references++;
  return tl_stream_state_new(stream->declared, &stream->state);
}

tl_code tl_stream_from_edges(tl_context *context, tl_graph *graph, tl_stream_request request,
                             const tl_handle *fixed, tl_stream **stream) {
  uint64_t count = (uint64_t)request.edges.num_feeds + (uint64_t)request.edges.num_fetches;
  tl_stream *made = tl_alloc_zeroed(context->env, sizeof *made + count * sizeof(void *));
  TL_TRY_ALLOC(made);
  made->context = context;
  tl_code code = start(made, graph, &request, fixed);
  if (code == TL_OK) *stream = made;
  if (code != TL_OK) tl_stream_delete(made);
  return code;
}

static tl_code from_names(tl_context *context, tl_graph *graph, const tl_stream_options *options,
                          tl_stream **stream) {
  int streamed = options->num_inputs;
  int feeds = streamed + options->num_fixed;
  uint64_t count = (uint64_t)(unsigned)feeds + (unsigned)options->num_fetches;
  tl_handle *fixed =
      tl_scratch(context->env, count * (sizeof *fixed + sizeof(tl_edge) + sizeof(int)));
  TL_TRY_ALLOC(fixed);
  tl_edge *edges = (tl_edge *)(fixed + count);
  int *axes = (int *)(edges + count);
  for (int i = 0; i < streamed; i++) {
    axes[i] = options->inputs[i].axis;
    TL_TRY(tl_graph_find_feed(graph, options->inputs[i].name, &edges[i]));
  }
  for (int i = 0; i < options->num_fixed; i++) {
    fixed[i] = options->fixed[i].tensor;
    TL_TRY(tl_graph_find_feed(graph, options->fixed[i].name, &edges[streamed + i]));
  }
  for (int i = 0; i < options->num_fetches; i++) {
    TL_TRY(tl_graph_find(graph, options->fetches[i], &edges[feeds + i]));
  }
  tl_stream_request request = {
      {feeds, options->num_fetches, edges, edges + feeds}, streamed, axes, NULL, options->length};
  return tl_stream_from_edges(context, graph, request, fixed, stream);
}

tl_code tl_stream_new(tl_context *context, tl_graph *graph, const tl_stream_options *options,
                      tl_stream **stream) {
  if (graph->env != context->env) {
    return tl_fail(context->env, TL_INVALID_ARGUMENT, "the graph belongs to another context");
  }
  size_t mark = tl_scratch_mark(context->env);
  tl_code code = from_names(context, graph, options, stream);
  tl_scratch_rewind(context->env, mark);
  return code;
}

tl_code tl_stream_describe(const tl_stream *stream, int index, tl_stream_output *output) {
  const tl_schedule *schedule = stream->declared;
  tl_env *env = stream->context->env;
  if (index < 0 || index >= schedule->program.num_fetches) {
    return tl_fail(env, TL_OUT_OF_RANGE, "there is no output %d", index);
  }
  int64_t *totals = tl_alloc(env, (uint64_t)schedule->num_flows * sizeof *totals);
  TL_TRY_ALLOC(totals);
  const tl_value *value = schedule->program.fetches[index];
  output->axis = TL_MAX(schedule->flows[tl_flow_of(value)].axis, 0);
  output->delay = tl_delay_of(schedule, tl_flow_of(value), totals);
  tl_free(env, totals);
  tl_fact_describe(env, &value->fact, &output->dtype, &output->shape);
  return TL_OK;
}

/* A state for the shapes of a first push or, with none, for 1 in every open dimension. */
static tl_code open_state(tl_stream *stream, bool pushed, tl_stream_state **state) {
  const tl_schedule *declared = stream->declared;
  for (int i = 0; !pushed && i < declared->request.num_streamed; i++) {
    stream->tensors[i] = &declared->declared[i];
  }
  tl_schedule *schedule;
  TL_TRY(tl_schedule_get(declared->graph, &declared->request, stream->tensors, &schedule));
  return tl_stream_state_new(schedule, state);
}

static tl_code advance(tl_stream *stream, const tl_handle *chunks, tl_handle *outputs) {
  tl_context *context = stream->context;
  const tl_schedule *declared = stream->declared;
  tl_stream_state *state = stream->state;
  if (state && state->ended) {
    return tl_fail(context->env, TL_FAILED_PRECONDITION, "the stream was flushed: reset it first");
  }
  bool settled = state && (state->started || declared->runs || !chunks);
  for (int i = 0; chunks && i < declared->request.num_streamed; i++) {
    const tl_fact *fact = settled ? &state->schedule->flows[i].value->fact : &declared->declared[i];
    TL_TRY(tl_context_tensor(context, chunks[i], TL_A_TENSOR, &stream->tensors[i]));
    TL_TRY(tl_check_chunk(settled ? state->schedule : declared, i, stream->tensors[i], fact));
  }
  if (!settled) TL_TRY(open_state(stream, chunks, &state));
  if (state != stream->state) tl_stream_state_delete(stream->state);
  stream->state = state;
  int count = declared->program.num_fetches;
  tl_tensor **results = stream->tensors + declared->request.num_streamed;
  TL_TRY(tl_handles_reserve(context->env, context->handles, (size_t)count));
  TL_TRY(tl_stream_advance(state, chunks ? stream->tensors : NULL, results));
  for (int i = 0; i < count; i++) {
    outputs[i] =
        tl_handles_add(context->handles, (tl_slot){.kind = TL_SLOT_TENSOR, .tensor = results[i]});
  }
  return TL_OK;
}

tl_code tl_stream_push(tl_stream *stream, const tl_handle *chunks, tl_handle *outputs) {
  if (chunks) return advance(stream, chunks, outputs);
  return tl_fail(stream->context->env, TL_INVALID_ARGUMENT, "a push needs chunks");
}

tl_code tl_stream_flush(tl_stream *stream, tl_handle *outputs) {
  return advance(stream, NULL, outputs);
}

void tl_stream_reset(tl_stream *stream) {
  if (stream->state) tl_stream_state_reset(stream->state);
}

size_t tl_stream_state_bytes(const tl_stream *stream) {
  return stream->state ? tl_stream_state_size(stream->state) : 0;
}
