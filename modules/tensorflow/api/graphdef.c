/* Graphs to and from GraphDef bytes. */
#include <string.h>

#include "graphs/api/session.h"
#include "tensorflow/graphdef/graphdef.h"

static void read_memory(const void *source, size_t offset, void *to, size_t count) {
  if (count) memcpy(to, (const char *)source + offset, count);
}

tl_code tl_graph_read(tl_context *context, const void *bytes, size_t size, tl_graph **graph) {
  tl_graph *read = tl_graphdef_read(context->env, size, read_memory, bytes);
  if (!read) return context->env->code;
  *graph = read;
  return TL_OK;
}

tl_code tl_graph_write(tl_context *context, tl_graph *graph, tl_handle *bytes) {
  tl_tensor *written;
  TL_TRY(tl_check_owner(context, graph));
  TL_TRY(tl_graphdef_write(graph, &written));
  return tl_context_adopt(context, TL_SLOT_TENSOR, written, bytes);
}
