#include "quantized/kernels/bytewise.h"

#include "quantized/kernels/tile.h"

void tl_look_up_bytes(uint8_t *out, const uint8_t *in, size_t count, const uint8_t table[256]) {
  size_t at = 0;
  for (; count - at >= 8; at += 8) EACH(i, 8) out[at + i] = table[in[at + i]];
  for (; at < count; at++) out[at] = table[in[at]];
}

TL_INLINE void combine(bool multiplies, const tl_byte_arithmetic *how, uint8_t *out,
                       const uint8_t *const *in, size_t count) {
  rounder to = rounder_for(&how->output);
  v128_t flips[2];
  v128_t zeros[2];
  v128_t scales[2];
  EACH(k, 2) {
    flips[k] = wasm_u8x16_splat(how->operands[k].flip);
    zeros[k] = wasm_i16x8_splat(how->operands[k].zero);
    scales[k] = wasm_f32x4_splat(how->scales[k]);
  }
  for (size_t at = 0; at < count; at += VECTOR_BYTES) {
    v128_t bytes[2];
    v128_t reals[4];
    EACH(k, 2) bytes[k] = wasm_v128_xor(wasm_v128_load(in[k] + at), flips[k]);
    EACH(i, 4) {
      v128_t a = widen(bytes[0], i / 2, zeros[0]);
      v128_t b = widen(bytes[1], i / 2, zeros[1]);
      if (multiplies) {
        reals[i] = scale_sums(i % 2 ? wasm_i32x4_extmul_high_i16x8(a, b)
                                    : wasm_i32x4_extmul_low_i16x8(a, b),
                              scales[0]);
      } else {
        a = i % 2 ? wasm_i32x4_extend_high_i16x8(a) : wasm_i32x4_extend_low_i16x8(a);
        b = i % 2 ? wasm_i32x4_extend_high_i16x8(b) : wasm_i32x4_extend_low_i16x8(b);
        reals[i] = wasm_f32x4_add(scale_sums(a, scales[0]), scale_sums(b, scales[1]));
      }
    }
    store_up_to(out + at, round_to_bytes(&to, reals), count - at);
  }
}

void tl_combine_bytes(const tl_byte_arithmetic *how, uint8_t *out, const uint8_t *a,
                      const uint8_t *b, size_t count) {
  const uint8_t *in[] = {a, b};
  how->multiplies ? combine(true, how, out, in, count) : combine(false, how, out, in, count);
}
