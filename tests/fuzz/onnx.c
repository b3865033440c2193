/* The ONNX reader. Some readings run out of memory part way, and any external data is the file. */
#include "model.h"
#include "mutator.h"
#include "onnx/model/schema.h"
#include "onnxextras/translators/extras.h"

const format_hints FORMAT_HINTS = {2, NODE_OP_TYPE, NODE_INPUT, tl_onnx_op_name_at};

static bool open_itself(void *state, const char *path, tl_bytes *file) {
  *file = *(const tl_bytes *)state;
  return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  tl_context *context = open_context();
  tl_model_source source = {{(const char *)data, size}, NULL, open_itself, &source.file};
  if (size % 8 == 7) context->env->failing_allocation = context->env->allocations + data[size / 2];
  tl_graph *graph;
  if (tl_graph_read_onnx(context, &source, &graph) == TL_OK)
    exercise_model(context, graph, (int)(size % 3));
  close_context(context);
  return 0;
}
