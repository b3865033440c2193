/* One step of a recursive section, in both lanes of a vector. A section is of order 2 or, if it
 * `is_long`, of 4 or more; that is a constant wherever these are inlined. */
#pragma once

#include "kernels/tile_helpers.h"
#include "signal/kernels/iir.h"

/* Of a longer section, only this many delays stay in registers. */
enum { DELAYS_HELD = 4 };

typedef struct lane_coefficients {
  v128_t b[DELAYS_HELD + 1];
  v128_t a[DELAYS_HELD + 1];
} lane_coefficients;

typedef struct lane_state {
  v128_t slots[TL_IIR_SUMS + DELAYS_HELD];
} lane_state;

TL_INLINE size_t delays_held(bool is_long) { return is_long ? DELAYS_HELD : 2; }
TL_INLINE size_t slots_held(bool is_long) { return TL_IIR_SUMS + delays_held(is_long); }

TL_INLINE double *slot_of(const tl_iir_section *section, size_t slot) {
  return section->state + slot * TL_IIR_GROUP;
}

/* A section for each lane. */
TL_INLINE lane_coefficients coefficients_for(const tl_iir_section *low, const tl_iir_section *high,
                                             bool is_long) {
  lane_coefficients c;
  EACH(k, delays_held(is_long) + 1) {
    c.b[k] = wasm_f64x2_make(low->b[k], high->b[k]);
    c.a[k] = wasm_f64x2_make(low->a[k], high->a[k]);
  }
  return c;
}

/* Moves the partial sums that are not held a step along, and gives what the first of them was. */
TL_INLINE v128_t advance_in_memory(const tl_iir_section *section, size_t lane, v128_t x, v128_t y) {
  v128_t later = wasm_f64x2_const_splat(0);
  for (size_t k = section->order; k > DELAYS_HELD; k--) {
    double *slot = slot_of(section, TL_IIR_SUMS + k - 1) + lane;
    v128_t sum = tl_f64x2_madd(wasm_v128_load64_splat(section->b + k), x, later);
    later = wasm_v128_load(slot);
    wasm_v128_store(slot, tl_f64x2_nmadd(wasm_v128_load64_splat(section->a + k), y, sum));
  }
  return later;
}

/* Gives the output. `lane` is where the vector's two series stand in their group. */
TL_INLINE v128_t advance(const tl_iir_section *section, size_t lane, const lane_coefficients *c,
                         lane_state *state, v128_t x, bool is_long) {
  v128_t *slots = state->slots, *sums = slots + TL_IIR_SUMS;
  v128_t y = tl_f64x2_nmadd(c->a[2], slots[TL_IIR_SECOND_LAST], tl_f64x2_madd(c->b[0], x, sums[0]));
  y = tl_f64x2_nmadd(c->a[1], slots[TL_IIR_LAST], y);
  slots[TL_IIR_SECOND_LAST] = slots[TL_IIR_LAST];
  slots[TL_IIR_LAST] = y;
  sums[0] = tl_f64x2_madd(c->b[1], x, sums[1]);
  if (!is_long) {
    sums[1] = wasm_f64x2_mul(c->b[2], x);
    return y;
  }
  sums[1] = tl_f64x2_madd(c->b[2], x, sums[2]);
  sums[2] = tl_f64x2_nmadd(c->a[3], y, tl_f64x2_madd(c->b[3], x, sums[3]));
  v128_t later = advance_in_memory(section, lane, x, y);
  sums[3] = tl_f64x2_nmadd(c->a[4], y, tl_f64x2_madd(c->b[4], x, later));
  return y;
}
