/* The body of loops_f32.c and loops_f64.c. A vector holds two complex64 or one complex128. */
#include "signal/kernels/fft/loops.h"

typedef real vector __attribute__((vector_size(16)));
typedef struct complex {
  real re, im;
} complex;

enum { LANES = sizeof(vector) / sizeof(complex), LARGEST_BUTTERFLY = 8 };

TL_INLINE vector load(const complex *from) { return (vector)wasm_v128_load(from); }
TL_INLINE void store(complex *to, vector v) { wasm_v128_store(to, (v128_t)v); }
TL_INLINE vector splat(double value) { return (vector)SPLAT((real)value); }
TL_INLINE vector swap_parts(vector v) { return (vector)SWAP_PARTS((v128_t)v); }

TL_INLINE vector madd(vector a, vector b, vector c) {
  return (vector)MADD((v128_t)a, (v128_t)b, (v128_t)c);
}

TL_INLINE vector nmadd(vector a, vector b, vector c) {
  return (vector)NMADD((v128_t)a, (v128_t)b, (v128_t)c);
}

TL_INLINE vector reverse_lanes(vector v) {
  return LANES == 1 ? v : (vector)wasm_i32x4_shuffle((v128_t)v, (v128_t)v, 2, 3, 0, 1);
}

/* swap_parts(v) times this is v turned a quarter in the transform's direction: by -i or by i. */
TL_INLINE vector turn_of(bool inverse) {
  static const complex turns[2][2] = {{{1, -1}, {1, -1}}, {{-1, 1}, {-1, 1}}};
  return load(turns[inverse]);
}

/* A rotation in the transform's direction, ready to apply. */
typedef struct twiddle {
  vector cosine, turned_sine;
} twiddle;

TL_INLINE twiddle twiddle_of(const complex *root, vector turn) {
  return (twiddle){splat(root->re), splat(root->im) * turn};
}

/* Each lane has a root of its own. */
TL_INLINE twiddle twiddles_of(const complex *root, size_t step, vector turn) {
  if (LANES == 1) return twiddle_of(root, turn);
  v128_t both = wasm_v128_load64_lane(root + step, wasm_v128_load64_zero(root), 1);
  return (twiddle){(vector)wasm_i32x4_shuffle(both, both, 0, 0, 2, 2),
                   (vector)wasm_i32x4_shuffle(both, both, 1, 1, 3, 3) * turn};
}

TL_INLINE vector rotate(vector v, twiddle by) {
  return madd(swap_parts(v), by.turned_sine, v * by.cosine);
}

/* a + b * turned, and a - b * turned, where `turned` is a multiple of the quarter turn. */
TL_INLINE void cross(vector *sum, vector *difference, vector a, vector b, vector turned) {
  b = swap_parts(b);
  *sum = madd(b, turned, a);
  *difference = nmadd(b, turned, a);
}

TL_INLINE void butterfly_3(vector *x, vector turn) {
  vector sum = x[1] + x[2];
  cross(&x[1], &x[2], nmadd(sum, splat(0.5), x[0]), x[1] - x[2],
        turn * splat(0.8660254037844386 /* sin(2π/3) */));
  x[0] += sum;
}

TL_INLINE void butterfly_4(vector *x, vector turn) {
  vector even = x[0] + x[2];
  vector odd = x[1] + x[3];
  cross(&x[1], &x[3], x[0] - x[2], x[1] - x[3], turn);
  x[0] = even + odd;
  x[2] = even - odd;
}

TL_INLINE void butterfly_5(vector *x, vector turn) {
  const vector cos_1 = splat(0.30901699437494745); /* of 2π/5 */
  const vector cos_2 = splat(-0.8090169943749475); /* of 4π/5 */
  const vector sin_ratio = splat(0.6180339887498949);
  const vector turned_sin_1 = turn * splat(0.9510565162951535);
  vector sum_1 = x[1] + x[4];
  vector sum_2 = x[2] + x[3];
  vector gap_1 = x[1] - x[4];
  vector gap_2 = x[3] - x[2];
  cross(&x[1], &x[4], madd(sum_2, cos_2, madd(sum_1, cos_1, x[0])), nmadd(gap_2, sin_ratio, gap_1),
        turned_sin_1);
  cross(&x[2], &x[3], madd(sum_2, cos_1, madd(sum_1, cos_2, x[0])), madd(gap_1, sin_ratio, gap_2),
        turned_sin_1);
  x[0] += sum_1 + sum_2;
}

/* Two transforms of 4, joined by the eighth roots of unity. */
TL_INLINE void butterfly_8(vector *x, vector turn) {
  const vector root_half = splat(0.7071067811865476); /* cos(π/4) */
  vector even[] = {x[0], x[2], x[4], x[6]};
  vector odd[] = {x[1], x[3], x[5], x[7]};
  butterfly_4(even, turn);
  butterfly_4(odd, turn);
  odd[1] = madd(swap_parts(odd[1]), turn, odd[1]);
  odd[3] = nmadd(swap_parts(odd[3]), turn, odd[3]);
  x[0] = even[0] + odd[0];
  x[4] = even[0] - odd[0];
  x[1] = madd(odd[1], root_half, even[1]);
  x[5] = nmadd(odd[1], root_half, even[1]);
  cross(&x[2], &x[6], even[2], odd[2], turn);
  x[3] = nmadd(odd[3], root_half, even[3]);
  x[7] = madd(odd[3], root_half, even[3]);
}

/* Where the vector at `index` starts, the last one stepping back so as to end at `count`. */
TL_INLINE size_t within(size_t index, size_t count) {
  return LANES > 1 && index && index + 1 == count ? index - 1 : index;
}

TL_INLINE void small_pass(complex *out, const complex *in, const complex *roots, const int radix,
                          size_t groups, size_t stride, vector turn) {
  size_t span = groups * stride;
  for (size_t start = 0; start < span; start += stride) {
    twiddle twiddles[LARGEST_BUTTERFLY];
    TL_UNROLL
    for (int k = 1; k < radix; k++) twiddles[k] = twiddle_of(roots + k * start, turn);
    for (size_t next = 0; next < stride; next += LANES) {
      size_t i = within(next, stride);
      vector x[LARGEST_BUTTERFLY];
      TL_UNROLL
      for (int k = 0; k < radix; k++) x[k] = load(in + start + i + k * span);
      if (radix == 2) {
        vector sum = x[0] + x[1];
        x[1] = x[0] - x[1];
        x[0] = sum;
      }
      if (radix == 3) butterfly_3(x, turn);
      if (radix == 4) butterfly_4(x, turn);
      if (radix == 5) butterfly_5(x, turn);
      if (radix == 8) butterfly_8(x, turn);
      if (start) {
        TL_UNROLL
        for (int k = 1; k < radix; k++) x[k] = rotate(x[k], twiddles[k]);
      }
      TL_UNROLL
      for (int k = 0; k < radix; k++) store(out + radix * start + i + k * stride, x[k]);
    }
  }
}

/* A first pass of radix 4. Its stride is 1, so the two lanes take neighbouring groups. */
TL_INLINE void paired_pass(complex *out, const complex *in, const complex *roots, size_t groups,
                           vector turn) {
  for (size_t next = 0; next < groups; next += 2) {
    size_t i = within(next, groups);
    vector x[4];
    TL_UNROLL
    for (int k = 0; k < 4; k++) x[k] = load(in + i + k * groups);
    butterfly_4(x, turn);
    TL_UNROLL
    for (int k = 1; k < 4; k++) x[k] = rotate(x[k], twiddles_of(roots + k * i, k, turn));
    TL_UNROLL
    for (int k = 0; k < 4; k += 2) {
      store(out + 4 * i + k, (vector)wasm_i64x2_shuffle((v128_t)x[k], (v128_t)x[k + 1], 0, 2));
      store(out + 4 * i + k + 4, (vector)wasm_i64x2_shuffle((v128_t)x[k], (v128_t)x[k + 1], 1, 3));
    }
  }
}

/* Any odd radix: outputs k and radix - k share their products. */
TL_INLINE void odd_pass(complex *out, const complex *in, const complex *roots, size_t radix,
                        size_t groups, size_t stride, vector turn) {
  size_t span = groups * stride;
  vector x[TL_LARGEST_RADIX];
  vector y[TL_LARGEST_RADIX];
  twiddle circle[TL_LARGEST_RADIX];
  for (size_t k = 0; k < radix; k++) circle[k] = twiddle_of(roots + k * span, turn);
  for (size_t start = 0; start < span; start += stride) {
    for (size_t next = 0; next < stride; next += LANES) {
      size_t i = within(next, stride);
      vector first = load(in + start + i);
      vector total = first;
      for (size_t j = 1; 2 * j < radix; j++) {
        vector a = load(in + start + i + j * span);
        vector b = load(in + start + i + (radix - j) * span);
        total += x[2 * j - 1] = a + b;
        x[2 * j] = swap_parts(a - b);
      }
      for (size_t k = 1; 2 * k < radix; k++) {
        vector even = first;
        vector odd = splat(0);
        for (size_t j = 1, angle = k; j < radix; j += 2) {
          even = madd(x[j], circle[angle].cosine, even);
          odd = madd(x[j + 1], circle[angle].turned_sine, odd);
          angle += angle + k < radix ? k : k - radix;
        }
        y[k] = even + odd;
        y[radix - k] = even - odd;
      }
      complex *to = out + radix * start + i;
      store(to, total);
      for (size_t k = 1; k < radix; k++) {
        store(to + k * stride, start ? rotate(y[k], twiddle_of(roots + k * start, turn)) : y[k]);
      }
    }
  }
}

static void pass(void *out, const void *in, const void *roots, size_t radix, size_t groups,
                 size_t stride, bool inverse) {
  vector turn = turn_of(inverse);
  if (LANES == 2 && radix == 4 && stride == 1 && groups > 1) {
    paired_pass(out, in, roots, groups, turn);
    return;
  }
  switch (radix) {
  case 2: small_pass(out, in, roots, 2, groups, stride, turn); break;
  case 3: small_pass(out, in, roots, 3, groups, stride, turn); break;
  case 4: small_pass(out, in, roots, 4, groups, stride, turn); break;
  case 5: small_pass(out, in, roots, 5, groups, stride, turn); break;
  case 8: small_pass(out, in, roots, 8, groups, stride, turn); break;
  default: odd_pass(out, in, roots, radix, groups, stride, turn);
  }
}

static void untangle(void *out, const void *in, const void *roots, size_t half, double factor,
                     bool inverse) {
  vector turn = turn_of(inverse);
  vector scale = splat(factor / 2);
  vector conjugate = turn_of(false);
  vector conjugate_scale = conjugate * scale;
  for (size_t low = 0; 2 * low <= half; low += LANES) {
    size_t high = half - low - (LANES - 1);
    vector a = load((const complex *)in + low) * scale;
    vector b = reverse_lanes(load((const complex *)in + high)) * conjugate_scale;
    vector odd = rotate(a - b, twiddles_of((const complex *)roots + low, 1, turn));
    cross(&a, &b, a + b, odd, turn);
    store((complex *)out + high, reverse_lanes(b * conjugate));
    store((complex *)out + low, a);
  }
}

static void modulate(void *out, const void *in, const void *by, size_t count, double factor,
                     bool inverse) {
  vector turn = turn_of(inverse);
  vector scale = splat(factor);
  for (size_t i = 0; i < count; i += LANES) {
    vector v = load((const complex *)in + i) * scale;
    if (by) v = rotate(v, twiddles_of((const complex *)by + i, 1, turn));
    if (LANES > 1 && i + 1 == count) {
      wasm_v128_store64_lane((complex *)out + i, (v128_t)v, 0);
    } else {
      store((complex *)out + i, v);
    }
  }
}

static void gather_squares(void *out, const void *table, size_t count, size_t modulus) {
  for (size_t k = 0, square = 0; k < count; k++) {
    ((complex *)out)[k] = ((const complex *)table)[square];
    square += 2 * k + 1;
    if (square >= modulus) square -= modulus;
  }
}

static void mirror(void *row, size_t length, size_t count, bool conjugate) {
  complex *values = row;
  for (size_t k = 1; k <= count; k++) {
    values[length - k] = (complex){values[k].re, conjugate ? -values[k].im : values[k].im};
  }
}

const tl_fft_loops LOOPS = {pass, untangle, modulate, gather_squares, mirror};
