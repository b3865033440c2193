/* Graphs to and from GraphDef bytes. */
#include "tensorflow/graphdef/graphdef.h"
#include "graphs/api/session.h"

tl_code tl_graph_read(tl_context *context, const void *bytes, size_t size, tl_graph **graph) {
  return tl_read_model(context, &(tl_model_source){{bytes, size}}, tl_graphdef_read, graph);
}

tl_code tl_graph_write(tl_context *context, tl_graph *graph, tl_handle *bytes) {
  tl_tensor *written;
  TL_TRY(tl_check_owner(context, graph));
  TL_TRY(tl_graphdef_write(graph, &written));
  return tl_context_adopt(context, TL_SLOT_TENSOR, written, bytes);
}
