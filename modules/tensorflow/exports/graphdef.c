/* Reading, importing and writing graphs, for JS. What is made comes back as its address / 8. */
#include "tensorflow/graphdef/graphdef.h"
#include "models/exports/exports.h"
#include "tensorflow/freeze/freeze.h"
#include "tensorflow/graphdef/quantized.h"
#include "tensorflow/import/data_types.h"
#include "tensorflow/import/importer.h"

/* For NULL, the negative of the latest error. */
static int32_t give(const void *made) {
  return made ? (int32_t)((uintptr_t)made / 8) : -(int32_t)tl_js.context->env->code;
}

TL_EXPORT("readGraph") int32_t tl_js_read_graph(tl_js_files *files) {
  return tl_js_read_model(files, tl_graphdef_read);
}

/* Gives the tagged handle of a uint8 vector. */
TL_EXPORT("saveGraph") int32_t tl_js_save_graph(tl_graph *graph) {
  tl_handle bytes;
  return tl_js_tagged_handle(tl_graph_write(tl_js.context, graph, &bytes), &bytes);
}

TL_EXPORT("newImporter") int32_t tl_js_new_importer(bool keeps_resources) {
  tl_importer *importer = tl_importer_new(tl_js.context->env);
  if (importer) importer->keeps_resources = keeps_resources;
  return give(importer);
}

TL_EXPORT("deleteImporter") void tl_js_delete_importer(tl_importer *importer) {
  tl_importer_delete(importer);
}

TL_EXPORT("importFunction") int32_t tl_js_import_function(tl_importer *importer, const char *name) {
  return give(tl_import_function(importer, name));
}

TL_EXPORT("importNode")
int32_t tl_js_import_node(tl_importer *importer, const char *name, const char *op) {
  return -(int32_t)tl_import_node(importer, name, op);
}

TL_EXPORT("importInput") int32_t tl_js_import_input(tl_importer *importer, const char *reference) {
  return -(int32_t)tl_import_input(importer, reference);
}

/* The argument buffer holds the kind and the value, as for an op. */
TL_EXPORT("importAttr") int32_t tl_js_import_attr(tl_importer *importer, const char *name) {
  const double *cursor = tl_js.arguments;
  tl_attr value = tl_js_read_attr(&cursor);
  tl_code code = TL_OK;
  if (value.kind == TL_ATTR_TENSOR) {
    code = tl_context_tensor(tl_js.context, value.handle, TL_A_TENSOR, &value.tensor);
  }
  return -(int32_t)(code == TL_OK ? tl_import_attr(importer, name, &value) : code);
}

TL_EXPORT("importPort")
int32_t tl_js_import_port(tl_importer *importer, tl_port_kind kind, const char *name,
                          const char *reference) {
  return give(tl_import_port(importer, kind, name, reference));
}

/* Gives the sealed graph. */
TL_EXPORT("finishImport") int32_t tl_js_finish_import(tl_importer *importer) {
  return give(tl_import_finish(importer));
}

/* The same for one that keeps resources. Its last `count` nodes are only there to initialise
 * them, and the very last is the initialiser. */
TL_EXPORT("freezeImport") int32_t tl_js_freeze_import(tl_importer *importer, int count) {
  int num_kept = importer->graph->nodes.count - count;
  tl_graph *source = tl_import_finish(importer);
  tl_graph *graph = source ? tl_freeze(&(tl_freezing){source, {importer->node}, num_kept}) : NULL;
  tl_graph_release(source);
  return give(graph);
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
