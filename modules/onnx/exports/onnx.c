/* Reading an ONNX model whose ops are all common ones, for JS. */
#include "onnx/model/onnx.h"
#include "models/exports/exports.h"

static tl_graph *read_common(const tl_model *model) { return tl_onnx_read(model, NULL); }

TL_EXPORT("readOnnx") int32_t tl_js_read_onnx(tl_js_files *files) {
  return tl_js_read_model(files, read_common);
}
