/* A stream behind its handles. */
#pragma once

#include "api/context.h"
#include "streams/stream/state.h"

struct tl_stream {
  tl_context *context;
  tl_schedule *declared;  /* for the shapes that the graph declares, which may be open */
  tl_stream_state *state; /* for those of the first push; NULL before one */
  tl_tensor *tensors[];   /* room for the chunks and the outputs of a push */
};

/* As tl_stream_new, with the names and the handles looked up. */
tl_code tl_stream_open(tl_context *context, tl_graph *graph, const tl_stream_request *request,
                       tl_stream **stream);
/* Gives the stream a new state, for chunks like those in `tensors`. */
tl_code tl_stream_start(tl_stream *stream);

/* All that the stream holds but its graph, which the archive leaves out too (stream_archive.c). */
size_t tl_stream_memory(const tl_stream *stream);
void tl_archive_write_stream(const tl_archive *archive, const tl_stream *stream);
tl_code tl_archive_read_stream(const tl_archive *archive, tl_context *context, tl_graph *graph,
                               tl_stream **stream);
