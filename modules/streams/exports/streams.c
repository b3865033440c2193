/* Streams, for JS. */
#include "graphs/exports/exports.h"
#include "streams/api/stream.h"

/* The argument buffer holds the edges of a tl_stream_request, then the axes, and then the slots of
 * the fixed tensors, or -1 for a state that starts as zeros. */
TL_EXPORT("newStream")
int32_t tl_js_new_stream(tl_graph *graph, int num_streamed, int num_feeds, int num_fetches,
                         int num_states, double length, double block_size, double block_step) {
  int count = num_feeds + num_fetches + num_states;
  tl_edge *edges = tl_alloc(graph->env, (size_t)count * (sizeof *edges + sizeof(void *)));
  if (!edges) return -TL_RESOURCE_EXHAUSTED;
  /* A feed has an axis or a tensor. */
  tl_tensor **fixed = (tl_tensor **)(edges + count);
  int *axes = (int *)fixed;
  const double *cursor = tl_js_read_edges(graph, tl_js.arguments, count, edges);
  tl_code code = TL_OK;
  for (int i = 0; i < num_streamed; i++) axes[i] = (int)cursor[i];
  for (int i = num_streamed; code == TL_OK && i < num_feeds; i++) {
    fixed[i] = NULL;
    if (cursor[i] < 0) continue;
    code =
        tl_context_tensor(tl_js.context, tl_js_handle((uint32_t)cursor[i]), TL_A_TENSOR, &fixed[i]);
  }
  tl_stream_request request = {{num_feeds, num_fetches, edges},
                               num_streamed,
                               num_states,
                               axes,
                               fixed,
                               (int64_t)length,
                               (int64_t)block_size,
                               (int64_t)block_step};
  tl_stream *stream;
  if (code == TL_OK) code = tl_stream_open(tl_js.context, graph, &request, &stream);
  tl_free(graph->env, edges);
  return TL_JS_ADDRESS(code, &stream);
}

TL_EXPORT("deleteStream") void tl_js_delete_stream(tl_stream *stream) { tl_stream_delete(stream); }

/* As tl_js_post_fact for an output, with its axis and its delay in the argument buffer. */
TL_EXPORT("describeStream") int32_t tl_js_describe_stream(const tl_stream *stream, int index) {
  tl_stream_output output = {0};
  tl_code code = tl_stream_describe(stream, index, &output);
  tl_js.arguments[0] = output.axis;
  tl_js.arguments[1] = (double)output.delay;
  return code == TL_OK ? (int32_t)output.dtype : -(int32_t)code;
}

/* Takes the chunks' slots from the argument buffer, or flushes, and leaves the outputs' tagged
 * handles there. The argument buffer, which has room for both, holds the handles in between. */
TL_EXPORT("advance") int32_t tl_js_advance(tl_stream *stream, int num_chunks) {
  tl_handle *handles = (tl_handle *)tl_js.arguments;
  for (int i = 0; i < num_chunks; i++) {
    tl_handle chunk = tl_js_handle((uint32_t)tl_js.arguments[i]);
    __builtin_memcpy(&handles[i], &chunk, sizeof chunk);
  }
  tl_handle *outputs = handles + num_chunks;
  tl_code code =
      num_chunks ? tl_stream_push(stream, handles, outputs) : tl_stream_flush(stream, outputs);
  if (code == TL_OK) tl_js_post_handles(outputs, stream->declared->program.request.num_fetches);
  return -(int32_t)code;
}

TL_EXPORT("resetStream") void tl_js_reset_stream(tl_stream *stream) { tl_stream_reset(stream); }

TL_EXPORT("stateBytes") double tl_js_state_bytes(const tl_stream *stream) {
  return tl_stream_state_bytes(stream);
}

TL_EXPORT("streamBytes") double tl_js_stream_bytes(const tl_stream *stream) {
  return tl_stream_memory(stream);
}

TL_EXPORT("archiveStream") void tl_js_archive_stream(const tl_stream *stream) {
  tl_archive archive = tl_js_archive();
  tl_archive_write_stream(&archive, stream);
}

TL_EXPORT("restoreStream") int32_t tl_js_restore_stream(tl_graph *graph) {
  tl_archive archive = tl_js_archive();
  tl_stream *stream;
  return TL_JS_ADDRESS(tl_archive_read_stream(&archive, tl_js.context, graph, &stream), &stream);
}
