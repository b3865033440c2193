#include "onnxextras/kernels/blend.h"

#include "kernels/simd.h"

void tl_blend_rows(float *out, const float *in, const tl_weighted_row *rows, size_t count,
                   size_t length) {
  size_t at = 0;
  for (; at + 16 <= length; at += 16) {
    v128_t sums[4] = {0};
    for (size_t k = 0; k < count; k++) {
      const float *row = in + rows[k].offset + at;
      v128_t weight = wasm_f32x4_splat(rows[k].weight);
      TL_UNROLL
      for (int i = 0; i < 4; i++)
        sums[i] = tl_f32x4_madd(wasm_v128_load(row + 4 * i), weight, sums[i]);
    }
    TL_UNROLL
    for (int i = 0; i < 4; i++) wasm_v128_store(out + at + 4 * i, sums[i]);
  }
  for (; at < length; at += 4) {
    v128_t sum = wasm_f32x4_splat(0);
    for (size_t k = 0; k < count; k++) {
      sum = tl_f32x4_madd(wasm_v128_load(in + rows[k].offset + at),
                          wasm_f32x4_splat(rows[k].weight), sum);
    }
    if (length - at >= 4) {
      wasm_v128_store(out + at, sum);
    } else {
      tl_store_partial(out + at, sum, (length - at) * sizeof(float));
    }
  }
}
