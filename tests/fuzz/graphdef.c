/* The GraphDef reader. */
#include "model.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  tl_context *context = open_context();
  tl_graph *graph;
  if (tl_graph_read(context, data, size, &graph) == TL_OK)
    exercise_model(context, graph, (int)(size % 2));
  close_context(context);
  return 0;
}
