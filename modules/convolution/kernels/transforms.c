/* The points are 0, A, -A, B, -B and infinity. */
#include "convolution/kernels/transforms.h"

#include "base/env.h"
#include "kernels/tile_helpers.h"
#include "products/kernels/gemm.h"

/* Exact in binary, with exact squares, and with less rounding error than the usual 1 and 2. */
#define A 0.625F
#define B 1.5F

typedef enum stage { OF_FILTER, OF_INPUT, OF_OUTPUT } stage;

typedef struct constants {
  v128_t a, b, aa, bb, zero_scale, a_scale, b_scale;
} constants;

/* Loaded from memory, since V8 would build a constant anew in each turn of a loop. */
TL_INLINE constants load_constants(void) {
  static const volatile float a = A, b = B, aa = A * A, bb = B * B;
  static const volatile float zero_scale = 1 / (A * A * B * B);
  static const volatile float a_scale = 1 / (2 * A * A * (A * A - B * B));
  static const volatile float b_scale = 1 / (2 * B * B * (B * B - A * A));
  return (constants){wasm_f32x4_splat(a),          wasm_f32x4_splat(b),
                     wasm_f32x4_splat(aa),         wasm_f32x4_splat(bb),
                     wasm_f32x4_splat(zero_scale), wasm_f32x4_splat(a_scale),
                     wasm_f32x4_splat(b_scale)};
}

/* Gives even + point * odd and even - point * odd. */
TL_INLINE void make_pair(v128_t *out, v128_t even, v128_t point, v128_t odd) {
  out[0] = tl_f32x4_madd(point, odd, even);
  out[1] = tl_f32x4_nmadd(point, odd, even);
}

TL_INLINE void combine_filter(size_t taps, const constants *c, const v128_t *g, v128_t *out) {
  out[0] = wasm_f32x4_mul(g[0], c->zero_scale);
  EACH(pair, 2) {
    v128_t square = pair ? c->bb : c->aa;
    v128_t scale = pair ? c->b_scale : c->a_scale;
    v128_t even = tl_f32x4_madd(taps == 3 ? g[2] : tl_f32x4_madd(g[4], square, g[2]), square, g[0]);
    v128_t odd = taps == 3 ? g[1] : tl_f32x4_madd(g[3], square, g[1]);
    make_pair(out + 1 + 2 * pair, wasm_f32x4_mul(even, scale), pair ? c->b : c->a,
              wasm_f32x4_mul(odd, scale));
  }
  out[5] = g[taps - 1];
}

TL_INLINE void combine_input(const constants *c, const v128_t *d, v128_t *out) {
  v128_t even = tl_f32x4_nmadd(c->bb, d[2], d[4]);
  v128_t odd = tl_f32x4_nmadd(c->bb, d[1], d[3]);
  out[0] = tl_f32x4_nmadd(c->aa, tl_f32x4_nmadd(c->bb, d[0], d[2]), even);
  make_pair(out + 1, even, c->a, odd);
  make_pair(out + 3, tl_f32x4_nmadd(c->aa, d[2], d[4]), c->b, tl_f32x4_nmadd(c->aa, d[1], d[3]));
  out[5] = tl_f32x4_nmadd(c->aa, odd, tl_f32x4_nmadd(c->bb, d[3], d[5]));
}

TL_INLINE void combine_output(size_t taps, const constants *c, const v128_t *m, v128_t *out) {
  v128_t even_a = wasm_f32x4_add(m[1], m[2]);
  v128_t even_b = wasm_f32x4_add(m[3], m[4]);
  v128_t odd_a = wasm_f32x4_mul(wasm_f32x4_sub(m[1], m[2]), c->a);
  v128_t odd_b = wasm_f32x4_mul(wasm_f32x4_sub(m[3], m[4]), c->b);
  out[0] = wasm_f32x4_add(m[0], wasm_f32x4_add(even_a, even_b));
  out[1] = wasm_f32x4_add(odd_a, odd_b);
  if (taps == 3) {
    out[2] = tl_f32x4_madd(even_a, c->aa, wasm_f32x4_mul(even_b, c->bb));
    out[3] = tl_f32x4_madd(odd_a, c->aa, wasm_f32x4_mul(odd_b, c->bb));
  }
  out[TL_POINTS - taps] = wasm_f32x4_add(out[TL_POINTS - taps], m[5]);
}

/* Goes over each stretch `count` vectors at a time, of which the last overlap those before. Gives
 * false if a result of OF_OUTPUT is not finite. */
TL_INLINE bool sweep(stage of, size_t taps, size_t count, tl_transform t) {
  constants c = load_constants();
  size_t inputs = of == OF_FILTER ? taps : TL_POINTS;
  size_t outputs = of == OF_OUTPUT ? TL_POINTS + 1 - taps : TL_POINTS;
  v128_t total = wasm_f32x4_const_splat(0);
  for (size_t turn = 0; turn < t.count; turn++) {
    size_t from = turn * t.in_step, to = turn * t.out_step;
    for (size_t left = t.bytes - count * VECTOR_BYTES, step = 1; step;
         step = TL_MIN(left, count * VECTOR_BYTES), left -= step, from += step, to += step) {
      v128_t in[2][TL_POINTS], out[2][TL_POINTS];
      EACH(i, inputs) {
        const char *stretch = opaque(t.in[i] + from);
        EACH(v, count) in[v][i] = wasm_v128_load(stretch + v * VECTOR_BYTES);
      }
      EACH(v, count) {
        if (of == OF_FILTER) combine_filter(taps, &c, in[v], out[v]);
        if (of == OF_INPUT) combine_input(&c, in[v], out[v]);
        if (of == OF_OUTPUT) combine_output(taps, &c, in[v], out[v]);
      }
      EACH(i, outputs)
      store_vectors(opaque(t.out[i] + to), (v128_t[]){out[0][i], out[count - 1][i]}, count);
      /* Between them these two have a part of every input. Any finite x - x is all zeros. */
      EACH(v, of == OF_OUTPUT ? count : 0) {
        v128_t both = wasm_f32x4_add(out[v][0], out[v][outputs - 1]);
        total = wasm_v128_or(total, wasm_f32x4_sub(both, both));
      }
    }
  }
  return !wasm_v128_any_true(total);
}

TL_INLINE bool sweep_by_engine(stage of, size_t taps, const tl_transform *t) {
  bool doubles = TL_HAS_FMA && t->bytes >= (size_t)2 * VECTOR_BYTES && tl_uses_double_tiles();
  return doubles ? sweep(of, taps, 2, *t) : sweep(of, taps, 1, *t);
}

void tl_transform_filter(const tl_transform *transform, size_t taps) {
  taps == 3 ? sweep_by_engine(OF_FILTER, 3, transform) : sweep(OF_FILTER, 5, 1, *transform);
}

void tl_transform_input(const tl_transform *transform) { sweep_by_engine(OF_INPUT, 0, transform); }

bool tl_transform_output(const tl_transform *transform, size_t taps) {
  return taps == 3 ? sweep_by_engine(OF_OUTPUT, 3, transform) : sweep(OF_OUTPUT, 5, 1, *transform);
}
