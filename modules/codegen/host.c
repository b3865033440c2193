/* exports/host.c replaces what is weak. */
#include "codegen/host.h"

#include <stdatomic.h>

__attribute__((weak)) const bool tl_has_host = false;

uint32_t tl_new_code_id(void) {
  static atomic_uint ids;
  return ++ids;
}

__attribute__((weak)) int32_t tl_host_run_code(uint32_t id, const uint8_t *module, size_t size,
                                               int32_t argument) {
  return TL_CODE_REFUSED;
}
