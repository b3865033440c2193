/* LU and Cholesky for small real matrices, whose rows are too short for SIMD. Each lane works on a
 * matrix of its own, with no branch that depends on the data. A matrix that is alone fills all the
 * lanes, so its result is the same in any batch. */
#pragma once

#include "linalg/kernels/lu.h"

enum { MOST = TL_MOST_SIDE_BY_SIDE };

/* Up to this order, a pivot that is smaller than its own rounding error is zero. That finds the
 * singular matrices that people write by hand, such as 1 to 9 in three rows. */
enum { MOST_WITH_NOISE_TEST = 4 };

/* The matrices that go together. The last stands in for any that are missing. */
typedef struct group {
  size_t n;
  size_t members[LANES];
} group;

/* Where each lane's elements start, in a batch of `size` each. */
typedef struct starts {
  scalar *of[LANES];
} starts;

TL_INLINE starts starts_in(const group *it, void *batch, size_t size) {
  starts all;
  EACH(lane, LANES) all.of[lane] = (scalar *)batch + it->members[lane] * size;
  return all;
}

TL_INLINE v128_t gather(starts from, size_t at) {
#ifdef IS_SINGLE
  return wasm_f32x4_make(from.of[0][at], from.of[1][at], from.of[2][at], from.of[3][at]);
#else
  return wasm_f64x2_make(from.of[0][at], from.of[1][at]);
#endif
}

TL_INLINE void scatter(starts to, size_t at, v128_t x) {
  to.of[0][at] = SIMD(extract_lane)(x, 0);
  to.of[1][at] = SIMD(extract_lane)(x, 1);
#ifdef IS_SINGLE
  to.of[2][at] = SIMD(extract_lane)(x, 2);
  to.of[3][at] = SIMD(extract_lane)(x, 3);
#endif
}

/* A row of LU is followed by the number of the row of A that it came from. */
typedef v128_t lu_rows[MOST][MOST + 1];

TL_INLINE void exchange(v128_t *first, v128_t *second, size_t count, v128_t where) {
  for (const v128_t *end = first + count; first != end; first++, second++) {
    v128_t a = *first, b = *second;
    *first = select_lanes(b, a, where);
    *second = select_lanes(a, b, where);
  }
}

/* Brings the first largest element of column k to the diagonal. Returns the lanes that changed. */
TL_INLINE v128_t pivot_on(lu_rows a, size_t n, size_t k) {
  v128_t top = SIMD(abs)(a[k][k]), own = wasm_i32x4_splat((int32_t)k), best = own;
  for (size_t i = k + 1; i < n; i++) {
    v128_t size = SIMD(abs)(a[i][k]);
    v128_t wins = wasm_v128_or(SIMD(gt)(size, top), SIMD(ne)(size, size));
    best = select_lanes(wasm_i32x4_splat((int32_t)i), best, wins);
    top = select_lanes(size, top, wins);
  }
  int32_t rows[4];
  wasm_v128_store(rows, best);
  /* Either each row is tried, or each lane's choice; a lane is done once its row has come up. */
  v128_t left = best;
  for (size_t turn = 0; turn < TL_MIN(n - 1 - k, LANES); turn++) {
    size_t i = n - 1 - k <= LANES ? k + 1 + turn : (size_t)rows[turn * 4 / LANES];
    v128_t where = wasm_i32x4_eq(left, wasm_i32x4_splat((int32_t)i));
    exchange(a[k], a[i], n + 1, where);
    left = wasm_v128_or(left, where);
  }
  return wasm_i32x4_ne(best, own);
}

TL_INLINE v128_t without_noise(lu_rows a, size_t k) {
  v128_t terms = SIMD(splat)(0);
  for (size_t j = 0; j < k; j++) terms = SIMD(add)(terms, SIMD(abs)(SIMD(mul)(a[k][j], a[j][k])));
  v128_t noise = SIMD(mul)(terms, SIMD(splat)(EPSILON / 2));
  return wasm_v128_andnot(a[k][k], SIMD(lt)(SIMD(abs)(a[k][k]), noise));
}

/* Returns a bit for each singular lane. `odd` gets the lanes with an odd permutation. */
static unsigned factor_lanes(const group *it, const tl_problem *p, lu_rows a, v128_t *odd) {
  size_t n = it->n, down = p->adjoint ? 1 : n, across = p->adjoint ? n : 1;
  starts in = starts_in(it, p->a, n * n);
  for (size_t i = 0; i < n; i++) {
    for (size_t j = 0; j < n; j++) a[i][j] = gather(in, i * down + j * across);
    a[i][n] = wasm_i32x4_splat((int32_t)i);
  }
  v128_t zero = SIMD(splat)(0), singular = zero, flips = zero;
  for (size_t k = 0; k < n; k++) {
    if (k + 1 < n) flips = wasm_v128_xor(flips, pivot_on(a, n, k));
    if (k && n <= MOST_WITH_NOISE_TEST) a[k][k] = without_noise(a, k);
    v128_t vanishes = SIMD(eq)(a[k][k], zero);
    singular = wasm_v128_or(singular, vanishes);
    for (size_t i = k + 1; i < n; i++) {
      v128_t ratio = a[i][k] = wasm_v128_andnot(SIMD(div)(a[i][k], a[k][k]), vanishes);
      for (size_t j = k + 1; j < n; j++) a[i][j] = multiply_subtract(ratio, a[k][j], a[i][j]);
    }
  }
  *odd = flips;
  return SIGN_BITS(singular);
}

/* Which row of A became row i. */
TL_INLINE size_t source_of(lu_rows a, size_t n, size_t i, size_t lane) {
  return (size_t)((const int32_t *)&a[i][n])[lane * 4 / LANES];
}

/* For each column of B, or without one, of the identity. */
static void substitute_lanes(const group *it, const tl_problem *p, lu_rows a) {
  size_t n = it->n, sides = p->b ? p->sides : n;
  starts out = starts_in(it, p->out[0], n * sides);
  v128_t x[MOST];
  for (size_t side = 0; side < sides; side++) {
    for (size_t i = 0; i < n; i++) {
      v128_t rest;
      if (p->b) {
        starts row = starts_in(it, p->b, n * sides);
        EACH(lane, LANES) row.of[lane] += source_of(a, n, i, lane) * sides;
        rest = gather(row, side);
      } else {
        rest =
            wasm_v128_and(wasm_i32x4_eq(a[i][n], wasm_i32x4_splat((int32_t)side)), SIMD(splat)(1));
      }
      for (size_t j = 0; j < i; j++) rest = multiply_subtract(a[i][j], x[j], rest);
      x[i] = rest;
    }
    for (size_t i = n; i--;) {
      v128_t rest = x[i];
      for (size_t j = n - 1; j > i; j--) rest = multiply_subtract(a[i][j], x[j], rest);
      scatter(out, i * sides + side, x[i] = SIMD(div)(rest, a[i][i]));
    }
  }
}

/* Each of these returns a bit for each lane that failed. */
typedef unsigned lane_routine(const group *it, const tl_problem *p);

static unsigned solve_lanes(const group *it, const tl_problem *p) {
  lu_rows a;
  v128_t odd;
  unsigned singular = factor_lanes(it, p, a, &odd);
  substitute_lanes(it, p, a);
  return singular;
}

static unsigned lu_lanes(const group *it, const tl_problem *p) {
  size_t n = it->n;
  lu_rows a;
  v128_t odd;
  unsigned singular = factor_lanes(it, p, a, &odd);
  starts out = starts_in(it, p->out[0], n * n);
  for (size_t i = 0; i < n; i++) {
    for (size_t j = 0; j < n; j++) scatter(out, i * n + j, a[i][j]);
    for (size_t lane = 0; lane < LANES; lane++) {
      ((int32_t *)p->out[1])[it->members[lane] * n + i] = (int32_t)source_of(a, n, i, lane);
    }
  }
  return singular;
}

static unsigned determinant_lanes(const group *it, const tl_problem *p) {
  lu_rows a;
  v128_t odd;
  factor_lanes(it, p, a, &odd);
  for (size_t lane = 0; lane < LANES; lane++) {
    size_t at = it->members[lane];
    write_determinant((scalar *)p->out[0] + at, p->out[1] ? (scalar *)p->out[1] + at : NULL,
                      (scalar *)a + lane, LANES * (MOST + 2), it->n,
                      (scalar)(1 - 2 * (int)(SIGN_BITS(odd) >> lane & 1)));
  }
  return 0;
}

static unsigned cholesky_lanes(const group *it, const tl_problem *p) {
  size_t n = it->n;
  starts in = starts_in(it, p->a, n * n), out = starts_in(it, p->out[0], n * n);
  v128_t l[MOST][MOST], zero = SIMD(splat)(0), failed = zero;
  for (size_t j = 0; j < n; j++) {
    for (size_t i = j; i < n; i++) {
      v128_t rest = gather(in, i * n + j);
      for (size_t k = 0; k < j; k++) rest = multiply_subtract(l[i][k], l[j][k], rest);
      if (i == j) failed = wasm_v128_or(failed, SIMD(le)(rest, zero));
      l[i][j] = i == j ? SIMD(sqrt)(rest) : SIMD(div)(rest, l[j][j]);
      scatter(out, j * n + i, zero);
      scatter(out, i * n + j, l[i][j]);
    }
  }
  return SIGN_BITS(failed);
}

static size_t run_groups(const tl_problem *p, size_t begin, size_t end, lane_routine *routine) {
  group it = {p->rows};
  for (; begin < end; begin += LANES) {
    EACH(lane, LANES) it.members[lane] = TL_MIN(begin + lane, end - 1);
    unsigned failed = routine(&it, p);
    if (failed) return begin + (size_t)__builtin_ctz(failed);
  }
  return end;
}

#define SIDE_BY_SIDE(name)                                                                         \
  static size_t name##_side_by_side(const tl_problem *p, size_t begin, size_t end) {               \
    return run_groups(p, begin, end, name##_lanes);                                                \
  }

SIDE_BY_SIDE(solve)
SIDE_BY_SIDE(lu)
SIDE_BY_SIDE(determinant)
SIDE_BY_SIDE(cholesky)
