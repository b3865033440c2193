/* Threefry-4x32 with 12 rounds, the fewest that pass BigCrush (Salmon et al., 2011). It needs no
 * wide multiplication, so each lane runs a counter of its own. */
#include "random/kernels/random.h"

#include <string.h>

#include "kernels/simd.h"

enum { ROUNDS = 12, KEY_PARITY = 0x1bd11bda };

TL_INLINE void mix(v128_t *a, v128_t *b, uint32_t bits) {
  *a = wasm_i32x4_add(*a, *b);
  *b = wasm_v128_xor(*a, wasm_v128_or(wasm_i32x4_shl(*b, bits), wasm_u32x4_shr(*b, 32 - bits)));
}

TL_INLINE void encrypt(v128_t *x, const uint32_t *keys) {
  static const uint8_t rotations[] = {10, 26, 11, 21, 13, 27, 23, 5, 6, 20, 17, 11, 25, 10, 18, 20};
  for (int round = 0;; round += 2) {
    if (round % 4 == 0) {
      TL_UNROLL
      for (int i = 0; i < 4; i++) {
        x[i] = wasm_i32x4_add(x[i], wasm_v128_load32_splat(&keys[round + i]));
      }
    }
    if (round == ROUNDS) return;
    const uint8_t *bits = &rotations[round % 8 * 2];
    mix(&x[0], &x[1], bits[0]);
    mix(&x[2], &x[3], bits[1]);
    mix(&x[0], &x[3], bits[2]);
    mix(&x[2], &x[1], bits[3]);
  }
}

void tl_random_uniform(void *out, tl_dtype dtype, const uint64_t key[2], uint32_t sequence,
                       uint32_t first, size_t count) {
  uint32_t words[5];
  memcpy(words, key, 4 * sizeof *words);
  words[4] = KEY_PARITY ^ words[0] ^ words[1] ^ words[2] ^ words[3];
  uint32_t keys[ROUNDS + 4];
  for (uint32_t i = 0; i < ROUNDS + 4; i++) {
    keys[i] = words[(i / 4 + i % 4) % 5] + (i % 4 == 3 ? i / 4 : 0);
  }
  /* Random bits as the fraction of a number in [1, 2). */
  bool wide = dtype == TL_FLOAT64;
  v128_t one = wide ? wasm_f64x2_splat(1) : wasm_f32x4_splat(1);
  v128_t fraction = wide ? wasm_u64x2_splat(0xfffffffffffff)
                         : wasm_u32x4_splat(dtype == TL_FLOAT16 ? 0x7fe000 : 0x7fffff);
  for (uint32_t group = 0; group < count; group++) {
    v128_t x[4] = {wasm_u32x4_splat(first + group), wasm_i32x4_make(0, 1, 2, 3),
                   wasm_u32x4_splat(sequence)};
    encrypt(x, keys);
    TL_UNROLL
    for (size_t i = 0; i < 4; i++) {
      v128_t bits = wasm_v128_or(wasm_v128_and(x[i], fraction), one);
      wasm_v128_store((char *)out + (size_t)group * TL_RANDOM_GROUP_BYTES + 16 * i,
                      wide ? wasm_f64x2_sub(bits, one) : wasm_f32x4_sub(bits, one));
    }
  }
}
