/* A stream behind its handles. */
#pragma once

#include "api/context.h"
#include "stream/state.h"

struct tl_stream {
  tl_context *context;
  tl_schedule *declared;  /* for the shapes that the graph declares, which may be open */
  tl_stream_state *state; /* NULL until they are not */
  tl_tensor *tensors[];   /* room for the chunks and the outputs of a push */
};

/* As tl_stream_new, with the names looked up. `request->fixed` is filled in from `fixed`. */
tl_code tl_stream_from_edges(tl_context *context, tl_graph *graph, tl_stream_request request,
                             const tl_handle *fixed, tl_stream **stream);
