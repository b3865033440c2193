#include "kernels/interleave.h"

#include "kernels/cell.h"

void tl_interleave(char *out, size_t rows, int count, const tl_strand *strands) {
  uint8_t places[TL_MOST_INTERLEAVED][16];
  size_t row_bytes = 0;
  for (int i = 0; i < count; i++) row_bytes += strands[i].row_bytes;
  size_t group = 16 / row_bytes;
  memset(places, TL_NO_LANE, sizeof places);
  for (size_t row = 0, at = 0; row < group; row++) {
    for (int i = 0; i < count; i++) {
      size_t size = strands[i].row_bytes;
      for (size_t byte = 0; byte < size; byte++) places[i][at++] = (uint8_t)(row * size + byte);
    }
  }
  const char *in[TL_MOST_INTERLEAVED];
  size_t steps[TL_MOST_INTERLEAVED];
  v128_t lanes[TL_MOST_INTERLEAVED];
  TL_UNROLL for (int i = 0; i < TL_MOST_INTERLEAVED; i++) {
    const tl_strand *strand = &strands[i < count ? i : 0];
    in[i] = strand->in;
    steps[i] = group * strand->row_bytes;
    lanes[i] = wasm_v128_load(places[i]);
  }
  /* Each store's spare bytes are overwritten by the next. */
  for (size_t left = rows * row_bytes, step = group * row_bytes;; left -= step, out += step) {
    v128_t joined = wasm_i32x4_const_splat(0);
    TL_UNROLL for (int i = 0; i < TL_MOST_INTERLEAVED; i++) {
      joined = wasm_v128_or(joined, tl_swizzle(wasm_v128_load(in[i]), lanes[i]));
    }
    if (left < 16) {
      tl_store_partial(out, joined, left);
      return;
    }
    wasm_v128_store(out, joined);
    if (left == step) return;
    TL_UNROLL for (int i = 0; i < TL_MOST_INTERLEAVED; i++) in[i] += steps[i];
  }
}
