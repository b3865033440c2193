#include <stdint.h>

typedef int16_t signed_lane;
typedef uint16_t unsigned_lane;

#include "kernels/elementwise/integer_loops.h"

TL_INLINE v128_t multiply(v128_t a, v128_t b) { return wasm_i16x8_mul(a, b); }
TL_INLINE v128_t load_bools(const char *bools) { return wasm_u16x8_load8x8(bools); }

tl_loop_table tl_int16_loops = {SIGNED_LOOPS};
tl_loop_table tl_uint16_loops = {UNSIGNED_LOOPS};
