#include "tflite/tflite.h"

tl_code tl_graph_read_tflite(tl_context *context, const tl_model_source *source, tl_graph **graph) {
  return tl_read_model(context, source, tl_tflite_read, graph);
}
