#include "streams/api/stream.h"

#include "graphs/api/facts.h"
#include "graphs/api/session.h"

void tl_stream_delete(tl_stream *stream) {
  if (!stream) return;
  tl_stream_state_delete(stream->state);
  tl_schedule_release(stream->declared);
  tl_free(stream->context->env, stream);
}

tl_code tl_stream_open(tl_context *context, tl_graph *graph, const tl_stream_request *request,
                       tl_stream **stream) {
  tl_env *env = context->env;
  if (request->num_streamed < 1 || (uint64_t)request->length > TL_DIM_LIMIT) {
    return tl_fail(env, TL_INVALID_ARGUMENT, "a stream needs a streamed input, and a valid length");
  }
  bool has_blocks = request->block_size || request->block_step || request->num_states;
  if (has_blocks && (request->block_size < 1 || request->block_size > INT32_MAX ||
                     request->block_step < 1 || request->block_step > INT32_MAX)) {
    return tl_fail(env, TL_INVALID_ARGUMENT,
                   "a state needs blocks, and they a size and a step from 1 to %d", INT32_MAX);
  }
  size_t count = (size_t)request->num_streamed + (size_t)request->edges.num_fetches;
  tl_stream *made = tl_alloc_zeroed(env, sizeof *made + count * sizeof(void *));
  TL_TRY_ALLOC(made);
  made->context = context;
  made->declared = tl_schedule_get(graph, request, NULL);
  if (!made->declared) {
    tl_stream_delete(made);
    return env->code;
  }
  *stream = made;
  return TL_OK;
}

static tl_code look_up_states(tl_context *context, const tl_graph *graph,
                              const tl_stream_options *options, const tl_stream_request *request) {
  int first = request->edges.num_feeds - request->num_states;
  tl_edge *inputs = (tl_edge *)request->edges.edges + first;
  tl_edge *outputs = inputs + request->num_states + request->edges.num_fetches;
  tl_tensor **fixed = (tl_tensor **)request->fixed + first;
  for (int i = 0; i < request->num_states; i++) {
    const tl_stream_feedback *state = &options->states[i];
    TL_TRY(tl_graph_find(graph, state->input, TL_PORT_INPUT, &inputs[i]));
    TL_TRY(tl_graph_find(graph, state->output, TL_PORT_OUTPUT, &outputs[i]));
    fixed[i] = NULL;
    if (state->first) TL_TRY(tl_context_tensor(context, state->first, TL_A_TENSOR, &fixed[i]));
  }
  return TL_OK;
}

static tl_code from_names(tl_context *context, tl_graph *graph, const tl_stream_options *options,
                          tl_stream **stream) {
  int streamed = TL_MAX(options->num_inputs, 0);
  int states = TL_MAX(options->num_states, 0);
  int feeds = streamed + TL_MAX(options->num_fixed, 0) + states;
  uint64_t count = (uint64_t)(unsigned)feeds + (unsigned)options->num_fetches + (unsigned)states;
  tl_edge *edges = tl_scratch(context->env, count * (sizeof *edges + sizeof(void *) + sizeof(int)));
  TL_TRY_ALLOC(edges);
  tl_tensor **fixed = (tl_tensor **)(edges + count);
  int *axes = (int *)(fixed + count);
  for (int i = 0; i < streamed; i++) {
    axes[i] = options->inputs[i].axis;
    TL_TRY(tl_graph_find(graph, options->inputs[i].name, TL_PORT_INPUT, &edges[i]));
  }
  for (int i = streamed; i < feeds - states; i++) {
    const tl_feed *feed = &options->fixed[i - streamed];
    TL_TRY(tl_graph_find(graph, feed->name, TL_PORT_INPUT, &edges[i]));
    TL_TRY(tl_context_tensor(context, feed->tensor, TL_A_TENSOR, &fixed[i]));
  }
  for (int i = 0; i < options->num_fetches; i++) {
    TL_TRY(tl_graph_find(graph, options->fetches[i], TL_PORT_OUTPUT, &edges[feeds + i]));
  }
  tl_stream_request request = {{feeds, options->num_fetches, edges},
                               streamed,
                               states,
                               axes,
                               fixed,
                               options->length,
                               options->block_size,
                               options->block_step ? options->block_step : options->block_size};
  TL_TRY(look_up_states(context, graph, options, &request));
  return tl_stream_open(context, graph, &request, stream);
}

tl_code tl_stream_new(tl_context *context, tl_graph *graph, const tl_stream_options *options,
                      tl_stream **stream) {
  TL_TRY(tl_check_owner(context, graph));
  size_t mark = tl_scratch_mark(context->env);
  tl_code code = from_names(context, graph, options, stream);
  tl_scratch_rewind(context->env, mark);
  return code;
}

tl_code tl_stream_describe(const tl_stream *stream, int index, tl_stream_output *output) {
  const tl_schedule *schedule = stream->declared;
  tl_env *env = stream->context->env;
  if (index < 0 || index >= schedule->program.request.num_fetches) {
    return tl_fail(env, TL_OUT_OF_RANGE, "there is no output %d", index);
  }
  const tl_value *value = schedule->program.fetches[index];
  output->dtype = value->fact.dtype;
  output->shape = tl_fact_describe(env, &value->fact);
  output->axis = TL_MAX(value->flow->axis, 0);
  output->delay = value->flow->axis < 0 ? -1 : tl_delay_of(schedule, value->flow->stage);
  return TL_OK;
}

/* With no chunks, what the graph declares of them stands in. */
static tl_code read_chunks(tl_stream *stream, bool started, const tl_handle *chunks) {
  const tl_schedule *schedule = started ? stream->state->schedule : stream->declared;
  for (int i = 0; i < schedule->request.num_streamed; i++) {
    tl_fact *accepted = started ? &schedule->inputs[i].accepted : &schedule->inputs[i].declared;
    tl_tensor **chunk = &stream->tensors[i];
    *chunk = accepted;
    if (chunks) TL_TRY(tl_context_tensor(stream->context, chunks[i], TL_A_TENSOR, chunk));
    if (tl_fact_admits(accepted, *chunk)) continue;
    return tl_fail(stream->context->env, TL_INVALID_ARGUMENT, "a chunk of '%s' must be %s, not %s",
                   schedule->request.edges.edges[i].node->name, tl_fact_phrase(accepted).text,
                   tl_fact_phrase(*chunk).text);
  }
  return TL_OK;
}

tl_code tl_stream_start(tl_stream *stream) {
  const tl_schedule *declared = stream->declared;
  tl_stream_state *state = tl_stream_state_new(
      tl_schedule_get(declared->program.graph, &declared->request, stream->tensors));
  if (!state) return stream->context->env->code;
  /* The last state lives until here, so that its schedule need not be made again. */
  tl_stream_state_delete(stream->state);
  stream->state = state;
  return TL_OK;
}

static tl_code advance(tl_stream *stream, const tl_handle *chunks, tl_handle *outputs) {
  tl_context *context = stream->context;
  const tl_schedule *declared = stream->declared;
  bool started = stream->state && stream->state->started;
  if (started && stream->state->ended) {
    return tl_fail(context->env, TL_FAILED_PRECONDITION, "the stream was flushed: reset it first");
  }
  TL_TRY(read_chunks(stream, started, chunks));
  if (!started) TL_TRY(tl_stream_start(stream));
  int count = declared->program.request.num_fetches;
  tl_tensor **results = stream->tensors + declared->request.num_streamed;
  TL_TRY(tl_handles_reserve(context->env, context->handles, (size_t)count));
  TL_TRY(tl_stream_advance(stream->state, chunks ? stream->tensors : NULL, results));
  tl_context_adopt_all(context, count, results, outputs);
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
  if (stream->state) stream->state->started = false;
}

size_t tl_stream_state_bytes(const tl_stream *stream) {
  return stream->state && stream->state->started ? tl_stream_state_size(stream->state) : 0;
}
