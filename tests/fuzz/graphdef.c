/* The GraphDef reader. */
#include "model.h"
#include "mutator.h"
#include "tensorflow/graphdef/schema.h"

static const char *op_name_at(int index) {
  const tl_op_def *op = tl_op_at((size_t)index);
  return op ? op->name : NULL;
}

const format_hints FORMAT_HINTS = {1, NODE_OP, NODE_INPUT, op_name_at};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  tl_context *context = open_context();
  tl_graph *graph;
  if (tl_graph_read(context, data, size, &graph) == TL_OK)
    exercise_model(context, graph, (int)(size % 2));
  close_context(context);
  return 0;
}
