#define TL_REAL_BITS 32

#include "kernels/maps/real_loops.h"

typedef double pair __attribute__((vector_size(16)));

TL_INLINE pair widen(reals x, int half) {
  v128_t bits = (v128_t)x;
  return (pair)wasm_f64x2_promote_low_f32x4(half ? wasm_i64x2_shuffle(bits, bits, 1, 1) : bits);
}

TL_INLINE reals narrow(const pair halves[2]) {
  return (reals)wasm_i64x2_shuffle(wasm_f32x4_demote_f64x2_zero((v128_t)halves[0]),
                                   wasm_f32x4_demote_f64x2_zero((v128_t)halves[1]), 0, 2);
}

static TL_NOINLINE reals of_far_angles(tl_map map, reals x) {
  pair halves[] = {widen(x, 0), widen(x, 1)};
  tl_map_unary(map, TL_FLOAT64, halves, halves, 4);
  return narrow(halves);
}

/* The exponent of the result needs 8 bits more than float32 has, so it is found in float64; only
 * the logarithm's small terms are not. */
TL_INLINE reals positive_pow(reals base, reals exponent) {
  octaves split = count_octaves(base);
  reals rough = split.fraction / (split.fraction + SPLAT(2));
  reals tail = POLYNOMIAL(log_tail, rough * rough);
  pair whole[2];
  pair rest[2];
  TL_UNROLL
  for (int half = 0; half < 2; half++) {
    pair f = widen(split.fraction, half);
    pair s = f / (f + 2);
    pair z = s * s;
    pair logarithm =
        widen(split.exponent, half) * LN_2 + s * (2 + z * (2.0 / 3 + z * widen(tail, half)));
    pair product = logarithm * widen(exponent, half);
    whole[half] = (pair)wasm_v128_and((v128_t)product, wasm_i64x2_splat(-(1LL << 29)));
    rest[half] = product - whole[half];
  }
  reals high = narrow(whole);
  return exp_anywhere(high, ZERO_UNLESS(magnitude(high) < SPLAT(110), narrow(rest)), 0);
}

tl_loop_table tl_float32_loops = {REAL_LOOPS};
