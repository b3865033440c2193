/* What the targets that read a model share: inference, planning, a run, a stream and the writer. */
#pragma once

#include <string.h>

#include "target.h"

/* Zeros of a shape such as "[1,T,?]", with 5 for what is not a number. */
static tl_code make_zeros(tl_context *context, tl_dtype dtype, const char *shape,
                          tl_handle *zeros) {
  int64_t dims[TL_MAX_RANK];
  int rank = 0;
  for (const char *at = shape; at && at[1] && at[1] != ']' && rank < TL_MAX_RANK;
       at = strchr(at + 1, ',')) {
    dims[rank++] = at[1] >= '0' && at[1] <= '9' ? strtoll(at + 1, NULL, 10) : 5;
  }
  tl_handle buffer;
  TL_TRY(tl_buffer_new(context, dtype ? dtype : TL_FLOAT32, rank, dims, &buffer));
  return tl_buffer_freeze(context, buffer, zeros);
}

static int make_feeds(tl_context *context, tl_graph *graph, tl_feed *feeds) {
  tl_facts *facts;
  if (tl_facts_new(graph, &facts) != TL_OK) return 0;
  tl_facts_infer(facts);
  int count = 0;
  for (; count < MOST_HANDLES && (feeds[count].name = tl_graph_input(graph, count)); count++) {
    tl_dtype dtype;
    const char *shape;
    if (tl_facts_get(facts, feeds[count].name, &dtype, &shape) != TL_OK) break;
    if (make_zeros(context, dtype, shape, &feeds[count].tensor) != TL_OK) break;
  }
  tl_facts_delete(facts);
  return count;
}

/* Releases the graph. */
static void exercise_model(tl_context *context, tl_graph *graph, int axis) {
  tl_feed feeds[MOST_HANDLES];
  int count = make_feeds(context, graph, feeds);
  exercise_graph(context, graph, feeds, count, axis);
  for (int i = 0; i < count; i++) release_all(context, &feeds[i].tensor, 1);
  tl_handle saved;
  if (tl_graph_write(context, graph, &saved) == TL_OK) release_all(context, &saved, 1);
  tl_graph_release(graph);
}
