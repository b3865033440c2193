/* What the fuzz targets share. Any outcome is fine but a crash, a hang or a leak. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "api/context.h"

enum { MOST_HANDLES = 64 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Small enough that no input has much to compute. */
static inline tl_context *open_context(void) { return tl_context_new(4 << 20); }

static inline void release_all(tl_context *context, const tl_handle *handles, int count) {
  for (int i = 0; i < count; i++) {
    if (handles[i] && tl_release(context, handles[i]) != TL_OK) abort();
  }
}

static inline void close_context(tl_context *context) {
  tl_memory left = tl_context_memory(context);
  if (left.handles || left.allocated_bytes) {
    fprintf(stderr, "leaked %zu handles and %zu bytes after: %s\n", left.handles,
            left.allocated_bytes, tl_message(context));
    abort();
  }
  tl_context_delete(context);
}

/* Runs a graph twice, so that its plan is reused, and then streams it along `axis` of input 0. */
static inline void exercise_graph(tl_context *context, tl_graph *graph, const tl_feed *feeds,
                                  int num_feeds, int axis) {
  const char *fetches[MOST_HANDLES];
  tl_handle outputs[MOST_HANDLES];
  int count = 0;
  while (count < MOST_HANDLES && (fetches[count] = tl_graph_output(graph, count))) count++;
  tl_session *session;
  if (tl_session_new(context, graph, &session) != TL_OK) return;
  tl_session_set_loop_limit(session, 200);
  for (int run = 0; run < 2; run++) {
    if (tl_session_run(session, feeds, num_feeds, fetches, count, outputs) != TL_OK) break;
    release_all(context, outputs, count);
  }
  tl_session_delete(session);
  if (!num_feeds) return;
  tl_stream_options options = {
      &(tl_stream_input){feeds->name, axis}, 1, feeds + 1, num_feeds - 1, fetches, count};
  tl_stream *stream;
  if (tl_stream_new(context, graph, &options, &stream) != TL_OK) return;
  for (int push = 0; push < 3; push++) {
    if (tl_stream_push(stream, &feeds->tensor, outputs) == TL_OK)
      release_all(context, outputs, count);
  }
  if (tl_stream_flush(stream, outputs) == TL_OK) release_all(context, outputs, count);
  tl_stream_delete(stream);
}
