#include "tflite/tflite.h"

#include "models/exports/exports.h"

TL_EXPORT("readTflite") int32_t tl_js_read_tflite(tl_js_files *files) {
  return tl_js_read_model(files, tl_tflite_read);
}

TL_EXPORT("tfliteOpAt") const char *tl_js_tflite_op_at(int index) { return tl_tflite_op_at(index); }
