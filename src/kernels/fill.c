#include "kernels/fill.h"

#include <string.h>

#include "base/env.h"
#include "kernels/elementwise/loop.h"

/* memory.copy stores wider vectors than wasm has, so a long fill stores a little, doubles
 * that up to a block, and copies the block. It stays in the L1 cache: 4 MB take 33 us, and 58 by a
 * loop. */
enum { BLOCK_BYTES = 16384, STORED_BYTES = 2048 };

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
  if (bytes > STORED_BYTES && !wasm_v128_any_true(pattern)) {
    memset(out, 0, bytes);
    return;
  }
  size_t block = bytes < STORED_BYTES ? bytes : STORED_BYTES;
  size_t at = 0;
  for (; at + 32 <= block; at += 32) {
    wasm_v128_store(target + at, pattern);
    wasm_v128_store(target + at + 16, pattern);
  }
  if (block & 16) wasm_v128_store(target + at, pattern);
  at += block & 16;
  tl_store_last(target + at, pattern, block - at);
  for (at = block; at < bytes; at += block) {
    block = TL_MIN(TL_MIN(at, BLOCK_BYTES), bytes - at);
    memcpy(target + at, target, block);
  }
}

void tl_copy(void *out, const void *in, size_t bytes) {
  /* memory.copy is a call, which takes longer than a few words do. */
  if (bytes > 32 || bytes % 4) {
    memcpy(out, in, bytes);
    return;
  }
  for (size_t at = 0; at < bytes; at += 4) memcpy((char *)out + at, (const char *)in + at, 4);
}
