#include <stdint.h>

typedef int32_t signed_lane;
typedef uint32_t unsigned_lane;

#include "kernels/elementwise/integer_loops.h"
#include "kernels/elementwise/shift_loops.h"

TL_INLINE v128_t multiply(v128_t a, v128_t b) { return wasm_i32x4_mul(a, b); }

TL_INLINE v128_t load_bools(const char *bools) {
  return wasm_u32x4_extend_low_u16x8(wasm_u16x8_load8x8(bools));
}

/* Divides the low two lanes in float64, which is exact once rounded to a whole number. Adding
 * 1.5 * 2^52 leaves that number, wrapped, in the low bits. */
TL_INLINE v128_t divide_pair(v128_t a, v128_t b, bool down) {
  v128_t ratio = wasm_f64x2_div(wasm_f64x2_convert_low_i32x4(a), wasm_f64x2_convert_low_i32x4(b));
  v128_t whole = down ? wasm_f64x2_floor(ratio) : wasm_f64x2_trunc(ratio);
  return wasm_f64x2_add(whole, wasm_f64x2_splat(0x1.8p52));
}

TL_INLINE v128_t divide(v128_t a, v128_t b, bool down) {
  v128_t high = divide_pair(wasm_i64x2_shuffle(a, a, 1, 1), wasm_i64x2_shuffle(b, b, 1, 1), down);
  return wasm_i32x4_shuffle(divide_pair(a, b, down), high, 0, 2, 4, 6);
}

static LOOP(abs_loop, 1, wasm_i32x4_abs((v128_t)a));
static LOOP(truncating_div, 2, divide((v128_t)a, (v128_t)b, false));
static LOOP(floor_div, 2, divide((v128_t)a, (v128_t)b, true));

tl_loop_table tl_int32_loops = {
    SIGNED_LOOPS, SIGNED_SHIFTS, [TL_PRIMITIVE_ABS] = abs_loop, [TL_PRIMITIVE_DIV] = truncating_div,
    [TL_PRIMITIVE_FLOOR_DIV] = floor_div};
tl_loop_table tl_uint32_loops = {UNSIGNED_LOOPS, UNSIGNED_SHIFTS};
