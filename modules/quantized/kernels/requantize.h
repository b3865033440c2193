/* Rounding float32 lanes to 8 bits. No step fuses a multiply with an add, so every machine gives
 * the same bytes. */
#pragma once

#include "kernels/tile_helpers.h"
#include "quantized/kernels/encoding.h"

/* A tl_byte_range in registers. The work is done on unsigned bytes, which `flip` makes signed. */
typedef struct rounder {
  v128_t least, magic, offset, most, flip;
} rounder;

/* Adding 1.5 * 2^23 leaves the nearest integer, ties to even, in the low bits. */
enum { MAGIC_BITS = 0x4B400000 };

TL_INLINE rounder rounder_for(const tl_byte_range *range) {
  int flip = tl_sign_flip(range->dtype);
  return (rounder){
      wasm_f32x4_splat((float)(range->least - range->zero_point)), wasm_i32x4_splat(MAGIC_BITS),
      wasm_i32x4_splat(MAGIC_BITS - range->zero_point - flip),
      wasm_u8x16_splat((uint8_t)(range->most + flip)), wasm_u8x16_splat((uint8_t)flip)};
}

/* The unsigned bytes as int32, which may still be too large. */
TL_INLINE v128_t round_lanes(const rounder *to, v128_t reals) {
  return wasm_i32x4_sub(wasm_f32x4_add(wasm_f32x4_pmax(to->least, reals), to->magic), to->offset);
}

/* Sixteen bytes, of four vectors from round_lanes. */
TL_INLINE v128_t narrow_to_bytes(const rounder *to, const v128_t *whole) {
  v128_t bytes = wasm_u8x16_narrow_i16x8(wasm_i16x8_narrow_i32x4(whole[0], whole[1]),
                                         wasm_i16x8_narrow_i32x4(whole[2], whole[3]));
  return wasm_v128_xor(wasm_u8x16_min(bytes, to->most), to->flip);
}

TL_INLINE v128_t round_to_bytes(const rounder *to, const v128_t *reals) {
  v128_t whole[4];
  EACH(i, 4) whole[i] = round_lanes(to, reals[i]);
  return narrow_to_bytes(to, whole);
}

TL_INLINE v128_t scale_sums(v128_t sums, v128_t scales) {
  return wasm_f32x4_mul(wasm_f32x4_convert_i32x4(sums), scales);
}

/* Stores `bytes` of a vector, or all of it if there are more. */
TL_INLINE void store_up_to(void *out, v128_t vector, size_t bytes) {
  bytes < VECTOR_BYTES ? tl_store_partial(out, vector, bytes) : wasm_v128_store(out, vector);
}
