#define TL_REAL_BITS 32

#include "base/memory.h"
#include "kernels/cast.h"
#include "kernels/maps/real_loops.h"

static TL_NOINLINE reals of_far_angles(tl_map map, reals x) {
  v128_t low = (v128_t)x;
  v128_t wide[] = {wasm_f64x2_promote_low_f32x4(low),
                   wasm_f64x2_promote_low_f32x4(wasm_i64x2_shuffle(low, low, 1, 1))};
  tl_map_unary(map, TL_FLOAT64, wide, wide, REAL_LANES);
  return (reals)wasm_i64x2_shuffle(wasm_f32x4_demote_f64x2_zero(wide[0]),
                                   wasm_f32x4_demote_f64x2_zero(wide[1]), 0, 2);
}

/* In float64, e^(y log x) has digits to spare, and rounds to the nearest float32. */
static void positive_pow(real *bases, const real *exponents, size_t count) {
  double logarithms[POW_BLOCK + TL_OVERREAD / sizeof(double)];
  double factors[POW_BLOCK + TL_OVERREAD / sizeof(double)];
  tl_cast(logarithms, TL_FLOAT64, bases, TL_FLOAT32, count);
  tl_cast(factors, TL_FLOAT64, exponents, TL_FLOAT32, count);
  tl_map_unary(TL_MAP_LOG, TL_FLOAT64, logarithms, logarithms, count);
  tl_map_binary(TL_MAP_MUL, TL_FLOAT64, logarithms, logarithms, factors, count);
  tl_map_unary(TL_MAP_EXP, TL_FLOAT64, logarithms, logarithms, count);
  tl_cast(bases, TL_FLOAT32, logarithms, TL_FLOAT64, count);
}

tl_loop_table tl_float32_loops = {REAL_LOOPS};
