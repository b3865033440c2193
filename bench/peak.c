/* Multiply-adds with nothing else to wait for: the most that a matrix kernel could reach. */
#include "kernels/simd.h"

enum { CHAINS = 12 };

static float lanes[CHAINS + 2][4];

/* Does 8 * CHAINS float32 operations a step. */
__attribute__((export_name("spin"))) void spin(int steps) {
  v128_t sums[CHAINS];
  v128_t scale = wasm_v128_load(lanes[CHAINS]);
  v128_t offset = wasm_v128_load(lanes[CHAINS + 1]);
  TL_UNROLL
  for (int i = 0; i < CHAINS; i++) sums[i] = wasm_v128_load(lanes[i]);
  for (; steps > 0; steps--) {
    TL_UNROLL
    for (int i = 0; i < CHAINS; i++) {
      /* Without FMA, a product that never changed would be hoisted out of the loop. */
      sums[i] = TL_HAS_FMA ? tl_f32x4_madd(scale, offset, sums[i])
                           : tl_f32x4_madd(sums[i], scale, offset);
    }
  }
  TL_UNROLL
  for (int i = 0; i < CHAINS; i++) wasm_v128_store(lanes[i], sums[i]);
}

__attribute__((export_name("lanes"))) void *lanes_address(void) { return lanes; }
