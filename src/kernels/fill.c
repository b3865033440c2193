#include "kernels/fill.h"

#include <string.h>

#include "kernels/simd.h"

static v128_t splat(const void *element, size_t width) {
  switch (width) {
  case 1: return wasm_v128_load8_splat(element);
  case 2: return wasm_v128_load16_splat(element);
  case 4: return wasm_v128_load32_splat(element);
  case 8: return wasm_v128_load64_splat(element);
  default: return wasm_v128_load(element);
  }
}

void tl_fill(void *out, size_t count, size_t width, const void *element) {
  v128_t pattern = splat(element, width);
  char *target = out;
  size_t bytes = count * width;
  for (; bytes >= 16; bytes -= 16, target += 16) wasm_v128_store(target, pattern);
  tl_store_partial(target, pattern, bytes);
}

void tl_copy(void *out, const void *in, size_t bytes) {
  if (bytes) memcpy(out, in, bytes);
}
