/* Reading, building and writing graphs, for js/graph/load. A new graph comes back as its address
 * / 8. */
#include "tensorflow/graphdef/graphdef.h"
#include "graphs/exports/exports.h"
#include "tensorflow/graphdef/quantized.h"
#include "tensorflow/graphdef/values.h"

static void read_from_js(const void *source, size_t offset, void *to, size_t count) {
  tl_js_transfer(to, count, offset);
}

/* For NULL, the negative of the latest error. */
static int32_t give(const void *made) {
  return made ? (int32_t)((uintptr_t)made / 8) : -(int32_t)tl_js.context->env->code;
}

TL_EXPORT("readGraph") int32_t tl_js_read_graph(size_t size) {
  return give(tl_graphdef_read(tl_js.context->env, size, read_from_js, NULL));
}

/* Gives the tagged handle of a uint8 vector. */
TL_EXPORT("saveGraph") int32_t tl_js_save_graph(tl_graph *graph) {
  tl_handle bytes;
  return tl_js_tagged_handle(tl_graph_write(tl_js.context, graph, &bytes), &bytes);
}

TL_EXPORT("buildGraph") int32_t tl_js_build_graph(void) {
  tl_graph *graph = tl_graph_create(tl_js.context->env);
  if (graph) graph->imported = true;
  return give(graph);
}

TL_EXPORT("buildFunction") int32_t tl_js_build_function(tl_graph *graph, const char *name) {
  return give(tl_graph_add_function(graph, name));
}

TL_EXPORT("buildNode") int32_t tl_js_build_node(tl_graph *graph, const char *name, const char *op) {
  return -(int32_t)tl_graph_add_node(graph, name, op);
}

TL_EXPORT("buildInput") int32_t tl_js_build_input(tl_graph *graph, const char *reference) {
  return -(int32_t)tl_graph_add_input(graph, reference);
}

/* The argument buffer holds the kind and the value, as for an op. */
TL_EXPORT("buildAttr") int32_t tl_js_build_attr(tl_graph *graph, const char *name) {
  const double *cursor = tl_js.arguments;
  tl_attr value = tl_js_read_attr(&cursor);
  tl_code code = TL_OK;
  if (value.kind == TL_ATTR_TENSOR) {
    code = tl_context_tensor(tl_js.context, value.handle, TL_A_TENSOR, &value.tensor);
  }
  return -(int32_t)(code == TL_OK ? tl_graph_set_attr(graph, name, &value) : code);
}

TL_EXPORT("buildPort")
int32_t tl_js_build_port(tl_graph *graph, tl_port_kind kind, const char *name, const char *tensor) {
  return give(tl_graph_add_port(graph, kind, name, tensor));
}

TL_EXPORT("sealGraph") int32_t tl_js_seal_graph(tl_graph *graph) {
  return -(int32_t)tl_graph_seal(graph);
}

TL_EXPORT("dtypeNumbered") tl_dtype tl_js_dtype_numbered(uint32_t data_type) {
  return tl_dtype_from_tensorflow(data_type);
}

/* Fills a tensor that `createHandle` has just made. */
TL_EXPORT("dequantize")
void tl_js_dequantize(uint32_t slot, uint32_t levels, double scale, double min) {
  const tl_slot *slots = tl_js.context->handles->slots;
  const tl_tensor *stored = slots[levels].tensor;
  tl_dequantize(slots[slot].tensor, stored->dtype, stored->data, scale, min);
}
