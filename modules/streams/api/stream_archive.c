/* A stream in an archive: what it was opened with, the shapes of its first push, and its state. */
#include "graphs/graph/archive.h"
#include "streams/api/stream.h"

size_t tl_stream_memory(const tl_stream *stream) {
  return tl_allocated_size(stream) + tl_schedule_share(stream->declared) +
         tl_stream_state_memory(stream->state);
}

void tl_archive_write_stream(const tl_archive *archive, const tl_stream *stream) {
  const tl_stream_request *request = &stream->declared->request;
  const tl_plan_request *edges = &request->edges;
  TL_TRANSFER(archive, *request);
  for (size_t i = 0; i < tl_edge_count(request); i++) {
    tl_archive_write_edge(archive, edges->edges[i]);
  }
  archive->transfer((void *)request->axes, (size_t)request->num_streamed * sizeof(int));
  for (int i = request->num_streamed; i < edges->num_feeds; i++) {
    bool is_given = request->fixed[i];
    TL_TRANSFER(archive, is_given);
    if (request->fixed[i]) tl_archive_write_tensor(archive, request->fixed[i]);
  }
  bool started = stream->state && stream->state->started;
  TL_TRANSFER(archive, started);
  if (!started || !stream->state) return;
  for (int i = 0; i < request->num_streamed; i++) {
    TL_TRANSFER(archive, stream->state->schedule->inputs[i].accepted);
  }
  tl_archive_write_state(archive, stream->state);
}

static tl_code reopen(const tl_archive *archive, tl_context *context, tl_graph *graph,
                      tl_stream **stream) {
  tl_stream_request request = {0};
  TL_TRANSFER(archive, request);
  int feeds = request.edges.num_feeds;
  size_t count = tl_edge_count(&request);
  tl_edge *edges = tl_scratch(archive->env, count * sizeof *edges);
  int *axes = tl_scratch(archive->env, (size_t)feeds * sizeof *axes);
  tl_tensor **fixed = tl_scratch(archive->env, (size_t)feeds * sizeof(void *));
  TL_TRY_ALLOC(edges && axes && fixed);
  for (size_t i = 0; i < count; i++) edges[i] = tl_archive_read_edge(archive, graph);
  archive->transfer(axes, (size_t)request.num_streamed * sizeof *axes);
  int read = request.num_streamed;
  for (; read < feeds; read++) {
    bool is_given = false;
    TL_TRANSFER(archive, is_given);
    fixed[read] = NULL;
    if (!is_given) continue;
    fixed[read] = tl_archive_read_tensor(archive);
    if (!fixed[read]) break;
  }
  request.edges.edges = edges;
  request.axes = axes;
  request.fixed = fixed;
  tl_code code =
      read < feeds ? TL_RESOURCE_EXHAUSTED : tl_stream_open(context, graph, &request, stream);
  while (read > request.num_streamed) tl_tensor_release(archive->env, fixed[--read]);
  return code;
}

static tl_code resume(const tl_archive *archive, tl_stream *stream) {
  bool started = false;
  TL_TRANSFER(archive, started);
  if (!started) return TL_OK;
  int count = stream->declared->request.num_streamed;
  tl_fact *chunks = tl_scratch(archive->env, (size_t)count * sizeof *chunks);
  TL_TRY_ALLOC(chunks);
  for (int i = 0; i < count; i++) {
    TL_TRANSFER(archive, chunks[i]);
    stream->tensors[i] = &chunks[i];
  }
  TL_TRY(tl_stream_start(stream));
  return tl_archive_read_state(archive, stream->state);
}

tl_code tl_archive_read_stream(const tl_archive *archive, tl_context *context, tl_graph *graph,
                               tl_stream **stream) {
  size_t mark = tl_scratch_mark(archive->env);
  *stream = NULL;
  tl_code code = reopen(archive, context, graph, stream);
  if (*stream) code = resume(archive, *stream);
  tl_scratch_rewind(archive->env, mark);
  if (code != TL_OK) tl_stream_delete(*stream);
  return code;
}
