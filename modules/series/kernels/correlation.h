#pragma once

#include <float.h>

#include "kernels/simd.h"

/* Pearson's coefficient, from a covariance and two variances on any common scale. It lies in
 * [-1, 1], and is NaN where a variance is 0. */
TL_INLINE v128_t tl_correlation(v128_t xy, v128_t xx, v128_t yy) {
  v128_t product = wasm_f64x2_mul(xx, yy), scale = wasm_f64x2_sqrt(product);
  v128_t strays = wasm_f64x2_lt(product, wasm_f64x2_splat(DBL_MIN)) |
                  wasm_f64x2_gt(product, wasm_f64x2_splat(DBL_MAX));
  if (__builtin_expect(wasm_v128_any_true(strays), 0)) {
    v128_t apart = wasm_f64x2_mul(wasm_f64x2_sqrt(xx), wasm_f64x2_sqrt(yy));
    scale = tl_select64(apart | wasm_f64x2_eq(apart, (v128_t){0}), scale, strays);
  }
  v128_t ratio = wasm_f64x2_div(xy, scale);
  return wasm_f64x2_pmin(wasm_f64x2_pmax(ratio, wasm_f64x2_splat(-1)), wasm_f64x2_splat(1));
}
