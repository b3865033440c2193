/* SavedModels, for JS. */
#include "tensorflow/savedmodel/savedmodel.h"
#include "models/exports/exports.h"
#include "tensorflow/freeze/freeze.h"

TL_EXPORT("readSavedModel") int32_t tl_js_read_saved_model(tl_js_files *files) {
  return tl_js_read_model(files, tl_saved_model_read);
}

/* The ops that only a SavedModel or a TF.js initializer may hold; 0 past the last. */
TL_EXPORT("resourceOpAt") const char *tl_js_resource_op_at(int index) {
  return tl_resource_op_at(index);
}
