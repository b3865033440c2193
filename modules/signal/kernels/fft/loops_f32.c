#include "kernels/simd.h"

typedef float real;
#define LOOPS tl_fft_loops_f32
#define SPLAT wasm_f32x4_splat
#define MADD tl_f32x4_madd
#define NMADD tl_f32x4_nmadd
#define SWAP_PARTS(v) wasm_i32x4_shuffle(v, v, 1, 0, 3, 2)

#include "signal/kernels/fft/loops_template.h"
