#include "kernels/simd.h"

typedef double real;
#define LOOPS tl_fft_loops_f64
#define SPLAT wasm_f64x2_splat
#define MADD tl_f64x2_madd
#define NMADD tl_f64x2_nmadd
#define SWAP_PARTS(v) wasm_i32x4_shuffle(v, v, 2, 3, 0, 1)

#include "signal/kernels/fft/loops_template.h"
