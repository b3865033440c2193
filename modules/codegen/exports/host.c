/* Generated code is compiled and called by js/install.ts, and calls back through here. */
#include "codegen/host.h"

#include "exports/exports.h"

__attribute__((import_module("env"), import_name("run_code"))) int32_t
tl_js_run_code(uint32_t id, const uint8_t *module, size_t size, int32_t argument);

const bool tl_has_host = true;

int32_t tl_host_run_code(uint32_t id, const uint8_t *module, size_t size, int32_t argument) {
  return tl_js_run_code(id, module, size, argument);
}

TL_EXPORT("runCallback") int32_t tl_js_run_callback(tl_callback *callback) {
  return callback->run(callback);
}
