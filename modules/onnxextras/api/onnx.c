#include "onnxextras/translators/extras.h"

tl_code tl_graph_read_onnx(tl_context *context, const tl_model_source *source, tl_graph **graph) {
  return tl_read_model(context, source, tl_onnx_read_in_full, graph);
}
