/* The loops of softmax.h for one TL_REAL_BITS, under the names SHIFTED_EXP and NORMALISE. A row's
 * last vector runs into the next row, which then overwrites it. */
#pragma once

#include "kernels/maps/exponential.h"
#include "kernels/statistics/softmax.h"

void SHIFTED_EXP(void *out, const void *in, const void *shifts, size_t rows, size_t length) {
  real *to = out;
  const real *from = in, *shift = shifts;
  for (; rows; rows--, to += length, from += length, shift++) {
    reals largest = (reals)REAL_LOAD_SPLAT(shift);
    for (size_t i = 0; i < length; i += REAL_LANES) {
      wasm_v128_store(to + i, (v128_t)tl_exp((reals)wasm_v128_load(from + i) - largest));
    }
  }
}

void NORMALISE(void *out, const void *in, const void *shifts, const double *terms, size_t rows,
               size_t length) {
  real *to = out;
  const real *from = in, *shift = shifts;
  for (size_t r = 0, left = rows * length; left; r++) {
    reals first = SPLAT(shifts ? shift[r] : 0);
    reals second = SPLAT(shifts ? terms[r] : 1 / terms[r]);
    for (size_t i = 0; i < length; i += REAL_LANES) {
      reals x = (reals)wasm_v128_load(from + i);
      x = shifts ? x - first - second : x * second;
      if (left - i >= REAL_LANES) {
        wasm_v128_store(to + i, (v128_t)x);
      } else {
        tl_store_partial(to + i, (v128_t)x, (left - i) * sizeof(real));
      }
    }
    to += length;
    from += length;
    left -= length;
  }
}
