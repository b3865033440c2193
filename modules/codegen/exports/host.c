/* Generated code is compiled and called by js/install.ts, and calls kernels through here. */
#include "codegen/host.h"

#include "codegen/translation.h"
#include "exports/exports.h"

__attribute__((import_module("env"), import_name("run_code"))) int32_t
tl_js_run_code(uint32_t id, const uint8_t *module, size_t size, int32_t argument);

int32_t tl_host_run_code(uint32_t id, const uint8_t *module, size_t size, int32_t argument) {
  return tl_js_run_code(id, module, size, argument);
}

TL_EXPORT("runKernelCall") bool tl_js_run_kernel_call(tl_kernel_call *call) {
  return tl_run_kernel_call(call);
}
