#include "codegen/kernels/arithmetic.h"

#include "kernels/simd.h"

const bool tl_has_relaxed_simd = TL_HAS_FMA;

double tl_scalar_multiply_add(double a, double b, double c, bool wide) {
  if (wide) {
    return wasm_f64x2_extract_lane(
        tl_f64x2_madd(wasm_f64x2_splat(a), wasm_f64x2_splat(b), wasm_f64x2_splat(c)), 0);
  }
  return wasm_f32x4_extract_lane(tl_f32x4_madd(wasm_f32x4_splat((float)a),
                                               wasm_f32x4_splat((float)b),
                                               wasm_f32x4_splat((float)c)),
                                 0);
}
