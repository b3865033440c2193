/* Loops over one or two vectors. */
#pragma once

#include "linalg/kernels/scalar.h"

/* For short vectors these beat memset and memcpy, which are calls out of wasm. */
static inline void fill_vector(scalar *x, size_t n, scalar value) {
  size_t i = 0;
  v128_t lanes = LANES > 1 ? SIMD(splat)(real_part(value)) : wasm_v128_load(&value);
  for (; i + LANES <= n; i += LANES) wasm_v128_store(x + i, lanes);
  for (; i < n; i++) x[i] = value;
}

static inline void copy_vector(scalar *to, const scalar *from, size_t n) {
  size_t i = 0;
  for (; i + LANES <= n; i += LANES) wasm_v128_store(to + i, wasm_v128_load(from + i));
  for (; i < n; i++) to[i] = from[i];
}

static inline void swap_vectors(scalar *x, scalar *y, size_t n) {
  size_t i = 0;
  for (; i + LANES <= n; i += LANES) {
    v128_t held = wasm_v128_load(x + i);
    wasm_v128_store(x + i, wasm_v128_load(y + i));
    wasm_v128_store(y + i, held);
  }
  for (; i < n; i++) SWAP(scalar, x[i], y[i]);
}

static inline void scale_vector(scalar *x, size_t n, scalar by) {
  factor f = factor_of(by);
  size_t i = 0;
  for (; i + LANES <= n; i += LANES) wasm_v128_store(x + i, times(f, wasm_v128_load(x + i)));
  for (; i < n; i++) x[i] *= by;
}

/* A true division: a reciprocal could overflow, and would not give exactly 1 for equal numbers. */
static inline void divide_vector(scalar *x, size_t n, scalar by) {
  size_t i = 0;
  for (v128_t lanes = SIMD(splat)(real_part(by)); !imaginary_part(by) && i + LANES <= n;
       i += LANES) {
    wasm_v128_store(x + i, SIMD(div)(wasm_v128_load(x + i), lanes));
  }
  for (; i < n; i++) x[i] = quotient(x[i], by);
}

/* y += by x */
TL_INLINE void add_multiple(scalar *y, scalar by, const scalar *x, size_t n) {
  factor f = factor_of(by);
  size_t i = 0;
  for (; i + LANES <= n; i += LANES) {
    wasm_v128_store(y + i, times_plus(f, wasm_v128_load(x + i), wasm_v128_load(y + i)));
  }
  for (; i < n; i++) y[i] += by * x[i];
}

/* Longer sums go by parts of this length, which keeps their error small. */
enum { DOT_LENGTH = 2048 };

/* out[r] = x times the adjoint of row r, for up to four rows that are `step` apart. */
TL_INLINE void dot_some(size_t count, scalar *out, const scalar *x, const scalar *rows, size_t step,
                        size_t n) {
  scalar totals[4] = {0};
  size_t i = 0;
  for (size_t whole = n - n % (2 * LANES); i < whole;) {
    v128_t sums[4][2];
    EACH(r, count) sums[r][0] = sums[r][1] = SIMD(splat)(0);
    for (size_t end = TL_MIN(i + DOT_LENGTH, whole); i != end; i += 2 * LANES) {
      EACH(v, 2) {
        factor f = factor_of_lanes(conjugate_lanes(wasm_v128_load(x + i + v * LANES)));
        EACH(r, count)
        sums[r][v] = times_plus(f, wasm_v128_load(rows + r * step + i + v * LANES), sums[r][v]);
      }
    }
    EACH(r, count) totals[r] += conjugate(sum_of_lanes(SIMD(add)(sums[r][0], sums[r][1])));
  }
  for (; i < n; i++) EACH(r, count) totals[r] += x[i] * conjugate(rows[r * step + i]);
  EACH(r, count) out[r] = totals[r];
}

/* x times the adjoint of y. */
static inline scalar dot(const scalar *x, const scalar *y, size_t n) {
  scalar sum;
  dot_some(1, &sum, x, y, 0, n);
  return sum;
}

/* The largest magnitude of a real or imaginary part; NaN if any is not finite. */
static inline real largest_part(const scalar *x, size_t n) {
  enum { REALS = VECTOR_BYTES / sizeof(real) };
  const real *parts = (const real *)x;
  v128_t tops = SIMD(splat)(0);
  v128_t faults = tops;
  size_t i = 0;
  for (; i + REALS <= n * PARTS; i += REALS) {
    v128_t sizes = SIMD(abs)(wasm_v128_load(parts + i));
    tops = SIMD(pmax)(tops, sizes);
    faults = wasm_v128_or(faults, SIMD(sub)(sizes, sizes));
  }
  real lanes[REALS];
  wasm_v128_store(lanes, tops);
  real top = 0;
  bool is_finite = !wasm_v128_any_true(faults);
  EACH(lane, REALS) top = TL_MAX(top, lanes[lane]);
  for (; i < n * PARTS; i++) {
    top = TL_MAX(top, real_size(parts[i]));
    is_finite &= isfinite(parts[i]);
  }
  return is_finite ? top : NAN;
}

/* The unitary matrix [c s; -conj(s) conj(c)]. */
typedef struct rotation {
  scalar c, s;
} rotation;

/* Givens's rotation, which takes (f, g) to (*length, 0). */
TL_INLINE rotation rotation_of(scalar f, scalar g, scalar *length) {
  real squares = squared_modulus(f) + squared_modulus(g);
  real scale = 1;
  if (!(squares > 1 / (SAFE_SIZE * SAFE_SIZE) && squares < SAFE_SIZE * SAFE_SIZE)) {
    if (g == 0) {
      *length = f;
      return (rotation){1, 0};
    }
    scale = unit_scale(TL_MAX(size_of(f), size_of(g)));
    f *= scale;
    g *= scale;
    squares = squared_modulus(f) + squared_modulus(g);
  }
  real root = (real)sqrt(squares);
  *length = scale == 1 ? root : root / scale;
  return (rotation){conjugate(f) / root, conjugate(g) / root};
}

/* (x, y) = the rotation times (x, y) */
TL_INLINE void rotate(rotation by, scalar *x, scalar *y, size_t n) {
  factor c = factor_of(by.c), s = factor_of(by.s);
  factor back_c = factor_of(conjugate(by.c)), back_s = factor_of(-conjugate(by.s));
  size_t i = 0;
  for (; i + LANES <= n; i += LANES) {
    v128_t first = wasm_v128_load(x + i), second = wasm_v128_load(y + i);
    wasm_v128_store(x + i, times_plus(c, first, times(s, second)));
    wasm_v128_store(y + i, times_plus(back_c, second, times(back_s, first)));
  }
  for (; i < n; i++) {
    scalar first = x[i];
    x[i] = by.c * first + by.s * y[i];
    y[i] = conjugate(by.c) * y[i] - conjugate(by.s) * first;
  }
}
