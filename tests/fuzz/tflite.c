/* The TensorFlow Lite reader. */
#include "model.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  tl_context *context = open_context();
  tl_model_source source = {{(const char *)data, size}};
  tl_graph *graph;
  if (tl_graph_read_tflite(context, &source, &graph) == TL_OK) exercise_model(context, graph, 1);
  close_context(context);
  return 0;
}
