/* Roots of unity to within a rounding or two, and exact at the quarter turns. */
#include "kernels/simd.h"
#include "signal/kernels/fft/fft.h"

enum { LONGEST_BLOCK = 256, TAYLOR_TERMS = 8 };

TL_INLINE v128_t times_i(v128_t z) {
  return wasm_f64x2_mul(wasm_i32x4_shuffle(z, z, 2, 3, 0, 1), wasm_f64x2_make(-1, 1));
}

/* The nearest quarter turn is taken off in integers, and the Taylor series does the rest. */
TL_NOINLINE static v128_t unit_root(size_t k, size_t n) {
#define RATIO(i)                                                                                   \
  {                                                                                                \
    1.0 / ((2 * (i) - 1) * 2 * (i)), 1.0 / (2 * (i) * (2 * (i) + 1))                               \
  }
  static const double ratios[TAYLOR_TERMS][2] = {RATIO(8), RATIO(7), RATIO(6), RATIO(5),
                                                 RATIO(4), RATIO(3), RATIO(2), RATIO(1)};
  int64_t rest = 4 * (int64_t)k;
  int quarters = 0;
  for (; 2 * rest > (int64_t)n; quarters++) rest -= (int64_t)n;
  double angle = (double)rest / (double)n * 1.5707963267948966;
  v128_t square = wasm_f64x2_splat(angle * angle);
  v128_t one = wasm_f64x2_splat(1);
  v128_t root = one;
  for (int i = 0; i < TAYLOR_TERMS; i++) {
    root = tl_f64x2_nmadd(wasm_f64x2_mul(square, wasm_v128_load(ratios[i])), root, one);
  }
  root = wasm_f64x2_mul(root, wasm_f64x2_make(1, angle));
  while (quarters--) root = times_i(root);
  return root;
}

/* Each root is the product of two that were worked out in full. */
static void multiply_out(char *out, size_t count, size_t n, bool wide) {
  size_t block = 1;
  while (block < LONGEST_BLOCK && block * block < count) block *= 2;
  v128_t fine[LONGEST_BLOCK][2];
  for (size_t k = 0; k < block; k++) {
    fine[k][0] = unit_root(k, n);
    fine[k][1] = times_i(fine[k][0]);
  }
  for (size_t start = 0; start < count; start += block) {
    v128_t coarse = unit_root(start, n);
    v128_t cosine = wasm_i64x2_shuffle(coarse, coarse, 0, 0);
    v128_t sine = wasm_i64x2_shuffle(coarse, coarse, 1, 1);
    size_t here = count - start < block ? count - start : block;
    for (size_t k = 0; k < here; k++) {
      v128_t root = tl_f64x2_madd(fine[k][0], cosine, wasm_f64x2_mul(fine[k][1], sine));
      if (wide) {
        wasm_v128_store(out + 16 * (start + k), root);
      } else {
        wasm_v128_store64_lane(out + 8 * (start + k), wasm_f32x4_demote_f64x2_zero(root), 0);
      }
    }
  }
}

void tl_unit_roots(void *out, size_t count, size_t n, bool wide) {
  size_t direct = n % 4 || n < 8 || count < n / 4 ? count : n / 4;
  multiply_out(out, direct, n, wide);
  /* The other quadrants are the first one turned. */
  size_t width = wide ? 16 : 8;
  const char *from = out;
  char *end = (char *)out + count * width;
  v128_t signs = wasm_f32x4_make(-1, 1, -1, 1);
  for (char *to = (char *)out + direct * width; to < end; to += 16, from += 16) {
    v128_t z = wasm_v128_load(from);
    z = wide ? times_i(z) : wasm_f32x4_mul(wasm_i32x4_shuffle(z, z, 1, 0, 3, 2), signs);
    if (end - to < 16) {
      wasm_v128_store64_lane(to, z, 0);
      break;
    }
    wasm_v128_store(to, z);
  }
}
