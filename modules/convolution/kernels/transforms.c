/* The points are 0, A, -A, B, -B and infinity. */
#include "convolution/kernels/transforms.h"

#include "base/env.h"
#include "kernels/tile_helpers.h"

/* Exact in binary, with exact squares, and with less rounding error than the usual 1 and 2. */
#define A 0.625F
#define B 1.5F

/* Loaded from memory, since V8 would build a constant anew in each turn of a loop. */
#define CONSTANT(name, value)                                                                      \
  static const volatile float name##_value = (value);                                              \
  v128_t name = wasm_f32x4_splat(name##_value)

/* Goes over a stretch by vectors, of which the last overlaps the one before. */
#define EACH_VECTOR(t)                                                                             \
  for (size_t turn = 0; turn < (t)->count; turn++)                                                 \
    for (size_t from = turn * (t)->in_step, to = turn * (t)->out_step,                             \
                left = (t)->bytes - VECTOR_BYTES, step = 1;                                        \
         step; step = TL_MIN(left, VECTOR_BYTES), left -= step, from += step, to += step)

/* Stores even + point * odd and even - point * odd. */
TL_INLINE void store_pair(char *const *out, size_t to, v128_t even, v128_t point, v128_t odd) {
  wasm_v128_store(out[0] + to, tl_f32x4_madd(point, odd, even));
  wasm_v128_store(out[1] + to, tl_f32x4_nmadd(point, odd, even));
}

void tl_transform_filter(const tl_transform *transform, size_t taps, size_t given) {
  tl_transform t = *transform;
  CONSTANT(a, A);
  CONSTANT(b, B);
  CONSTANT(zero_scale, 1 / (A * A * B * B));
  CONSTANT(a_scale, 1 / (2 * A * A * (A * A - B * B)));
  CONSTANT(b_scale, 1 / (2 * B * B * (B * B - A * A)));
  EACH_VECTOR(&t) {
    v128_t g[5];
    EACH(i, 5) g[i] = i < given ? wasm_v128_load(t.in[i] + from) : wasm_f32x4_const_splat(0);
    wasm_v128_store(t.out[0] + to, wasm_f32x4_mul(g[0], zero_scale));
    EACH(pair, 2) {
      v128_t point = pair ? b : a;
      v128_t scale = pair ? b_scale : a_scale;
      v128_t square = wasm_f32x4_mul(point, point);
      v128_t even = tl_f32x4_madd(tl_f32x4_madd(g[4], square, g[2]), square, g[0]);
      v128_t odd = tl_f32x4_madd(g[3], square, g[1]);
      store_pair(t.out + 1 + 2 * pair, to, wasm_f32x4_mul(even, scale), point,
                 wasm_f32x4_mul(odd, scale));
    }
    wasm_v128_store(t.out[5] + to, taps == 3 ? g[2] : g[4]);
  }
}

void tl_transform_input(const tl_transform *transform) {
  tl_transform t = *transform;
  CONSTANT(a, A);
  CONSTANT(b, B);
  CONSTANT(aa, A * A);
  CONSTANT(bb, B * B);
  EACH_VECTOR(&t) {
    v128_t d[TL_POINTS];
    EACH(i, TL_POINTS) d[i] = wasm_v128_load(t.in[i] + from);
    v128_t even = tl_f32x4_nmadd(bb, d[2], d[4]);
    v128_t odd = tl_f32x4_nmadd(bb, d[1], d[3]);
    wasm_v128_store(t.out[0] + to, tl_f32x4_nmadd(aa, tl_f32x4_nmadd(bb, d[0], d[2]), even));
    store_pair(t.out + 1, to, even, a, odd);
    store_pair(t.out + 3, to, tl_f32x4_nmadd(aa, d[2], d[4]), b, tl_f32x4_nmadd(aa, d[1], d[3]));
    wasm_v128_store(t.out[5] + to, tl_f32x4_nmadd(aa, odd, tl_f32x4_nmadd(bb, d[3], d[5])));
  }
}

bool tl_transform_output(const tl_transform *transform, size_t taps) {
  tl_transform t = *transform;
  CONSTANT(a, A);
  CONSTANT(b, B);
  CONSTANT(aa, A * A);
  CONSTANT(bb, B * B);
  v128_t total = wasm_f32x4_const_splat(0);
  EACH_VECTOR(&t) {
    v128_t m[TL_POINTS];
    EACH(i, TL_POINTS) m[i] = wasm_v128_load(t.in[i] + from);
    v128_t even_a = wasm_f32x4_add(m[1], m[2]);
    v128_t even_b = wasm_f32x4_add(m[3], m[4]);
    v128_t odd_a = wasm_f32x4_mul(wasm_f32x4_sub(m[1], m[2]), a);
    v128_t odd_b = wasm_f32x4_mul(wasm_f32x4_sub(m[3], m[4]), b);
    v128_t first = wasm_f32x4_add(m[0], wasm_f32x4_add(even_a, even_b));
    v128_t last = wasm_f32x4_add(odd_a, odd_b);
    if (taps == 3) {
      wasm_v128_store(t.out[1] + to, last);
      wasm_v128_store(t.out[2] + to, tl_f32x4_madd(even_a, aa, wasm_f32x4_mul(even_b, bb)));
      last = tl_f32x4_madd(odd_a, aa, wasm_f32x4_mul(odd_b, bb));
    }
    last = wasm_f32x4_add(last, m[5]);
    wasm_v128_store(t.out[0] + to, first);
    wasm_v128_store((taps == 3 ? t.out[3] : t.out[1]) + to, last);
    /* Between them these two have a part of every input. Any finite x - x is all zeros. */
    v128_t both = wasm_f32x4_add(first, last);
    total = wasm_v128_or(total, wasm_f32x4_sub(both, both));
  }
  return !wasm_v128_any_true(total);
}
