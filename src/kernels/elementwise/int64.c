#include <stdint.h>

typedef int64_t signed_lane;
typedef uint64_t unsigned_lane;

#include "kernels/elementwise/integer_loops.h"
#include "kernels/elementwise/shift_loops.h"

TL_INLINE v128_t multiply(v128_t a, v128_t b) { return wasm_i64x2_mul(a, b); }

TL_INLINE v128_t load_bools(const char *bools) {
  return wasm_u64x2_extend_low_u32x4(wasm_u32x4_extend_low_u16x8(wasm_u16x8_load8x8(bools)));
}

/* The division instruction traps on 0, and on the least value over -1. */
static int64_t quotient(int64_t a, int64_t b, bool down) {
  if (b == 0 || b == -1) return (int64_t)(0 - (uint64_t)a);
  int64_t truncated = a / b;
  return truncated - (down && truncated * b != a && (a ^ b) < 0);
}

static uint64_t power(uint64_t base, uint64_t exponent) {
  uint64_t product = 1;
  for (; exponent; exponent >>= 1, base *= base) product *= exponent & 1 ? base : 1;
  return product;
}

static SCALAR_LOOP(truncating_div, int64_t, quotient(a, b, false));
static SCALAR_LOOP(floor_div, int64_t, quotient(a, b, true));
static SCALAR_LOOP(unsigned_div, uint64_t, b ? a / b : 0);
static SCALAR_LOOP(raise, uint64_t, power(a, b));

tl_loop_table tl_int64_loops = {SIGNED_LOOPS, SIGNED_SHIFTS, [TL_PRIMITIVE_DIV] = truncating_div,
                                [TL_PRIMITIVE_FLOOR_DIV] = floor_div, [TL_PRIMITIVE_POW] = raise};
tl_loop_table tl_uint64_loops = {
    UNSIGNED_LOOPS, UNSIGNED_SHIFTS, [TL_PRIMITIVE_DIV] = unsigned_div,
    [TL_PRIMITIVE_FLOOR_DIV] = unsigned_div, [TL_PRIMITIVE_POW] = raise};
