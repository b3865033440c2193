/* LU and Cholesky for small real matrices, whose rows are too short for SIMD. Each lane works on a
 * matrix of its own, with no branch that depends on the data. A matrix that is alone fills all the
 * lanes, so its result is the same in any batch.
 *
 * With FIXED_ORDERS defined, every order is a constant and the loops are unrolled. */
#pragma once

#include "linalg/kernels/determinant.h"

#ifdef FIXED_ORDERS
/* An instrumented build hides the constants, and does without the unrolling. */
#pragma clang diagnostic ignored "-Wpass-failed"
#define FOR                                                                                        \
  TL_UNROLL for
enum { MOST = TL_MOST_FIXED_ORDER };
#else
#define FOR for
enum { MOST = TL_MOST_SIDE_BY_SIDE };
#endif

/* Up to this order, a pivot that is smaller than its own rounding error is zero. That finds the
 * singular matrices that people write by hand, such as 1 to 9 in three rows. */
enum { MOST_WITH_NOISE_TEST = 4 };

/* The matrices that go together. The last stands in for any that are missing. */
typedef struct group {
  size_t n;
  size_t members[LANES];
} group;

TL_INLINE group group_from(size_t n, size_t begin, size_t end) {
  group it = {n};
  EACH(lane, LANES) it.members[lane] = TL_MIN(begin + lane, end - 1);
  return it;
}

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

TL_INLINE void exchange_lanes(v128_t *x, v128_t *y, v128_t where) {
  v128_t first = *x, second = *y;
  *x = select_lanes(second, first, where);
  *y = select_lanes(first, second, where);
}

/* A row of LU is followed by the number of the row of A that it came from. */
typedef v128_t lu_rows[MOST][MOST + 1];

/* Brings the first largest element of column k to the diagonal. Returns the lanes that changed. */
TL_INLINE v128_t pivot_on(lu_rows a, size_t n, size_t k) {
  v128_t top = SIMD(abs)(a[k][k]), own = wasm_i32x4_splat((int32_t)k), best = own;
  FOR (size_t i = k + 1; i < n; i++) {
    v128_t size = SIMD(abs)(a[i][k]);
    v128_t wins = wasm_v128_or(SIMD(gt)(size, top), SIMD(ne)(size, size));
    best = select_lanes(wasm_i32x4_splat((int32_t)i), best, wins);
    top = select_lanes(size, top, wins);
  }
  int32_t rows[4];
  wasm_v128_store(rows, best);
  /* Either each row is tried, or each lane's choice; a lane is done once its row has come up. */
  bool tries_each = n <= TL_MOST_FIXED_ORDER || n - 1 - k <= LANES;
  size_t turns = tries_each ? n - 1 - k : LANES;
  v128_t left = best;
  FOR (size_t turn = 0; turn < turns; turn++) {
    size_t i = tries_each ? k + 1 + turn : (size_t)rows[turn * 4 / LANES];
    v128_t where = wasm_i32x4_eq(left, wasm_i32x4_splat((int32_t)i));
    FOR (size_t j = 0; j <= n; j++) exchange_lanes(&a[k][j], &a[i][j], where);
    if (!tries_each) left = wasm_v128_or(left, where);
  }
  return wasm_i32x4_ne(best, own);
}

TL_INLINE v128_t without_noise(lu_rows a, size_t k) {
  v128_t terms = SIMD(splat)(0);
  FOR (size_t j = 0; j < k; j++) terms = SIMD(add)(terms, SIMD(abs)(SIMD(mul)(a[k][j], a[j][k])));
  v128_t noise = SIMD(mul)(terms, SIMD(splat)(EPSILON / 2));
  return wasm_v128_andnot(a[k][k], SIMD(lt)(SIMD(abs)(a[k][k]), noise));
}

/* Returns the singular lanes. `odd` gets those with an odd permutation. */
TL_INLINE v128_t factor_lanes(const group *it, const tl_problem *p, lu_rows a, v128_t *odd) {
  size_t n = it->n, down = p->adjoint ? 1 : n, across = p->adjoint ? n : 1;
  starts in = starts_in(it, p->a, n * n);
  FOR (size_t i = 0; i < n; i++) {
    FOR (size_t j = 0; j < n; j++) a[i][j] = gather(in, i * down + j * across);
    a[i][n] = wasm_i32x4_splat((int32_t)i);
  }
  v128_t zero = SIMD(splat)(0), singular = *odd = zero;
  FOR (size_t k = 0; k < n; k++) {
    if (k + 1 < n) *odd = wasm_v128_xor(*odd, pivot_on(a, n, k));
    if (k && n <= MOST_WITH_NOISE_TEST) a[k][k] = without_noise(a, k);
    v128_t vanishes = SIMD(eq)(a[k][k], zero);
    singular = wasm_v128_or(singular, vanishes);
    FOR (size_t i = k + 1; i < n; i++) {
      v128_t ratio = a[i][k] = wasm_v128_andnot(SIMD(div)(a[i][k], a[k][k]), vanishes);
      FOR (size_t j = k + 1; j < n; j++) a[i][j] = multiply_subtract(ratio, a[k][j], a[i][j]);
    }
  }
  return singular;
}

/* Which row of A became row i. */
TL_INLINE size_t source_of(lu_rows a, size_t n, size_t i, size_t lane) {
  int32_t rows[4];
  wasm_v128_store(rows, a[i][n]);
  return (size_t)rows[lane * 4 / LANES];
}

/* Row i of a column of B, or without one, of the identity, in the order of LU. */
TL_INLINE v128_t right_side(const group *it, const tl_problem *p, lu_rows a, size_t i,
                            size_t side) {
  size_t n = it->n;
  if (!p->b) {
    return wasm_v128_and(wasm_i32x4_eq(a[i][n], wasm_i32x4_splat((int32_t)side)), SIMD(splat)(1));
  }
  starts row = starts_in(it, p->b, n * p->sides);
  EACH(lane, LANES) row.of[lane] += source_of(a, n, i, lane) * p->sides;
  return gather(row, side);
}

TL_INLINE void substitute_lanes(const group *it, const tl_problem *p, lu_rows a) {
  size_t n = it->n, sides = p->b ? p->sides : n;
  starts out = starts_in(it, p->out[0], n * sides);
  for (size_t side = 0; side < sides; side++) {
    v128_t x[MOST];
    FOR (size_t i = 0; i < n; i++) {
      v128_t rest = right_side(it, p, a, i, side);
      FOR (size_t j = 0; j < i; j++) rest = multiply_subtract(a[i][j], x[j], rest);
      x[i] = rest;
    }
    FOR (size_t done = 0; done < n; done++) {
      size_t i = n - 1 - done;
      v128_t rest = x[i];
      FOR (size_t j = n - 1; j > i; j--) rest = multiply_subtract(a[i][j], x[j], rest);
      scatter(out, i * sides + side, x[i] = SIMD(div)(rest, a[i][i]));
    }
  }
}

TL_INLINE void write_lu_lanes(const group *it, const tl_problem *p, lu_rows a) {
  size_t n = it->n;
  starts out = starts_in(it, p->out[0], n * n);
  FOR (size_t i = 0; i < n; i++) {
    FOR (size_t j = 0; j < n; j++) scatter(out, i * n + j, a[i][j]);
    EACH(lane, LANES)((int32_t *)p->out[1])[it->members[lane] * n + i] =
        (int32_t)source_of(a, n, i, lane);
  }
}

/* The plain product will do if it stays well within range, as it all but always does. */
TL_INLINE void write_determinant_lanes(const group *it, const tl_problem *p, lu_rows a,
                                       v128_t odd) {
  v128_t pivots[MOST], signs = select_lanes(SIMD(splat)(-1), SIMD(splat)(1), odd);
  v128_t product = signs, least = SIMD(splat)(1);
  FOR (size_t i = 0; i < it->n; i++) {
    product = SIMD(mul)(product, pivots[i] = a[i][i]);
    least = SIMD(pmin)(least, SIMD(abs)(product));
  }
  v128_t is_plain = wasm_v128_and(SIMD(gt)(least, SIMD(splat)(1 / SAFE_PRODUCT)),
                                  SIMD(lt)(SIMD(abs)(product), SIMD(splat)(INFINITY)));
  if (!p->out[1] && wasm_i32x4_all_true(is_plain)) {
    scatter(starts_in(it, p->out[0], 1), 0, product);
    return;
  }
  EACH(lane, LANES) {
    size_t at = it->members[lane];
    write_determinant((scalar *)p->out[0] + at, p->out[1] ? (scalar *)p->out[1] + at : NULL,
                      (scalar *)pivots + lane, LANES, it->n, SIGN_BITS(odd) >> lane & 1 ? -1 : 1);
  }
}

/* Returns the lanes that are not positive definite. */
TL_INLINE v128_t cholesky_lanes(const group *it, const tl_problem *p) {
  size_t n = it->n;
  starts in = starts_in(it, p->a, n * n), out = starts_in(it, p->out[0], n * n);
  v128_t l[MOST][MOST], zero = SIMD(splat)(0), failed = zero;
  FOR (size_t j = 0; j < n; j++) {
    FOR (size_t i = j; i < n; i++) {
      v128_t rest = gather(in, i * n + j);
      FOR (size_t k = 0; k < j; k++) rest = multiply_subtract(l[i][k], l[j][k], rest);
      if (i == j) failed = wasm_v128_or(failed, SIMD(le)(rest, zero));
      l[i][j] = i == j ? SIMD(sqrt)(rest) : SIMD(div)(rest, l[j][j]);
      scatter(out, j * n + i, zero);
      scatter(out, i * n + j, l[i][j]);
    }
  }
  return failed;
}

/* Returns the lanes that fail. */
TL_INLINE v128_t run_lanes(tl_routine_name name, const group *it, const tl_problem *p) {
  if (name == TL_CHOLESKY) return cholesky_lanes(it, p);
  lu_rows a;
  v128_t odd, singular = factor_lanes(it, p, a, &odd);
  if (name == TL_DETERMINANT) {
    write_determinant_lanes(it, p, a, odd);
    return SIMD(splat)(0);
  }
  name == TL_LU ? write_lu_lanes(it, p, a) : substitute_lanes(it, p, a);
  return singular;
}

/* A tl_small_routines for matrices of order n. */
TL_INLINE size_t run_side_by_side(size_t n, tl_routine_name name, const tl_problem *first,
                                  size_t begin, size_t end) {
  tl_problem p = *first;
  for (; begin < end; begin += LANES) {
    group it = group_from(n, begin, end);
    unsigned failed = SIGN_BITS(run_lanes(name, &it, &p));
    if (failed) return begin + (size_t)__builtin_ctz(failed);
  }
  return end;
}

#ifdef FIXED_ORDERS
size_t FIXED_ORDERS(tl_routine_name name, const tl_problem *first, size_t begin, size_t end) {
  if (first->rows == 2) return run_side_by_side(2, name, first, begin, end);
  if (first->rows == 3) return run_side_by_side(3, name, first, begin, end);
  return run_side_by_side(4, name, first, begin, end);
}
#else
static size_t run_small(tl_routine_name name, const tl_problem *first, size_t begin, size_t end) {
  if (first->rows == 1 || first->rows > TL_MOST_FIXED_ORDER) {
    return run_side_by_side(first->rows, name, first, begin, end);
  }
  return (DTYPE == TL_FLOAT32 ? tl_float32_fixed_orders : tl_float64_fixed_orders)(name, first,
                                                                                   begin, end);
}
#endif
