#include "tensorflow/savedmodel/savedmodel.h"

tl_code tl_graph_read_saved_model(tl_context *context, const tl_model_source *source,
                                  tl_graph **graph) {
  return tl_read_model(context, source, tl_saved_model_read, graph);
}
