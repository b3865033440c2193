#define TL_REAL_BITS 32

#include "base/env.h"
#include "kernels/elementwise/real_loops.h"

static TL_NOINLINE reals of_far_angles(tl_primitive primitive, reals x) {
  v128_t low = (v128_t)x;
  v128_t wide[] = {wasm_f64x2_promote_low_f32x4(low),
                   wasm_f64x2_promote_low_f32x4(wasm_i64x2_shuffle(low, low, 1, 1))};
  tl_elementwise_unary(primitive, TL_FLOAT64, wide, wide, REAL_LANES);
  return (reals)wasm_i64x2_shuffle(wasm_f32x4_demote_f64x2_zero(wide[0]),
                                   wasm_f32x4_demote_f64x2_zero(wide[1]), 0, 2);
}

static LOOP(elu_loop, 1, WHERE(a < 0, tame_expm1(at_least(a, SPLAT(-SATURATION))), a));
static LOOP(any_exp_loop, 1, exp_anywhere(a, 0));

/* Four vectors share one check of their range, and overlap their latencies. */
static void exp_loop(char *out, const tl_operand *in, size_t bytes) {
  OPEN_1;
  while (bytes) {
    for (; bytes >= 64; bytes -= 64, out += 64, MOVE_1(64)) {
      reals x[4];
      reals largest = ZERO;
      TL_UNROLL
      for (int i = 0; i < 4; i++) {
        x[i] = LOAD(at_a, i);
        largest = (reals)wasm_i32x4_max((v128_t)largest, (v128_t)magnitude(x[i]));
      }
      if (ANY(is_beyond(largest, SPLAT(TAME_EXPONENT)))) break;
      TL_UNROLL
      for (ptrdiff_t i = 0; i < 4; i++) wasm_v128_store(out + 16 * i, (v128_t)tame_exp(x[i]));
    }
    size_t taken = TL_MIN(bytes, 256);
    if (taken) any_exp_loop(out, &(tl_operand){at_a, 1}, taken);
    bytes -= taken, out += taken, MOVE_1(taken);
  }
}

tl_loop_table tl_float32_loops = {
    REAL_LOOPS, [TL_PRIMITIVE_ELU] = elu_loop, [TL_PRIMITIVE_EXP] = exp_loop};
