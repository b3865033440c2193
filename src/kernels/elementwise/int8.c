#include <stdint.h>

typedef int8_t signed_lane;
typedef uint8_t unsigned_lane;

#include "kernels/elementwise/integer_loops.h"

/* Wasm has no 8-bit product: the even and the odd bytes take a 16-bit one each. */
TL_INLINE v128_t multiply(v128_t a, v128_t b) {
  v128_t low = wasm_i16x8_splat(0xff);
  v128_t odd = wasm_i16x8_mul(wasm_u16x8_shr(a, 8), wasm_v128_andnot(b, low));
  return wasm_v128_or(wasm_v128_and(wasm_i16x8_mul(a, b), low), odd);
}

TL_INLINE v128_t load_bools(const char *bools) { return wasm_v128_load(bools); }

LOOP(tl_and_loop, 2, a &b);
LOOP(tl_or_loop, 2, a | b);
LOOP(tl_xor_loop, 2, a ^ b);
static COMPARISON_LOOP(unsigned_less, WIDTH, a < b);

tl_loop_table tl_int8_loops = {SIGNED_LOOPS};
tl_loop_table tl_uint8_loops = {UNSIGNED_LOOPS, [TL_PRIMITIVE_LESS] = unsigned_less};
