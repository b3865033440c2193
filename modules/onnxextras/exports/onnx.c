/* Reading any ONNX model, and listing its ops, for JS. */
#include "models/exports/exports.h"
#include "onnxextras/translators/extras.h"

TL_EXPORT("readOnnxInFull") int32_t tl_js_read_onnx_in_full(tl_js_files *files) {
  return tl_js_read_model(files, tl_onnx_read_in_full);
}

/* 0 past the last. */
TL_EXPORT("onnxOpAt") const char *tl_js_onnx_op_at(int index) { return tl_onnx_op_name_at(index); }
