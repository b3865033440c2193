/* The eigenvalues and singular values of tiny real squares, side by side in SIMD lanes, by Jacobi's
 * rotations from both sides. A lane that has converged gets the identity, so it does not matter how
 * long the others take. */
#pragma once

#include "linalg/kernels/side_by_side.h"

/* Convergence is quadratic, and takes about four. */
enum { MOST_SWEEPS = 30 };

typedef v128_t lane_matrix[TL_MOST_FIXED_ORDER][TL_MOST_FIXED_ORDER];

/* It stands for left^T a right. For eigenvalues `a` is symmetric, and `left` is not kept. */
typedef struct jacobi {
  size_t n;
  bool is_svd;
  lane_matrix a, left, right;
} jacobi;

typedef struct lane_rotation {
  v128_t c, s;
} lane_rotation;

TL_INLINE void rotate_lanes(lane_rotation by, v128_t *x, v128_t *y) {
  v128_t first = *x, second = *y;
  *x = multiply_add(by.s, second, SIMD(mul)(by.c, first));
  *y = multiply_subtract(by.s, first, SIMD(mul)(by.c, second));
}

TL_INLINE v128_t larger_size(v128_t x, v128_t y) { return SIMD(pmax)(SIMD(abs)(x), SIMD(abs)(y)); }

/* The rotation of the rows that makes a square symmetric. */
TL_INLINE lane_rotation symmetrizing(v128_t trace, v128_t skew, v128_t active) {
  active = wasm_v128_and(active, SIMD(ne)(skew, SIMD(splat)(0)));
  v128_t size = larger_size(trace, skew), c = SIMD(div)(trace, size), s = SIMD(div)(skew, size);
  v128_t length = SIMD(sqrt)(multiply_add(c, c, SIMD(mul)(s, s)));
  return (lane_rotation){select_lanes(SIMD(div)(c, length), SIMD(splat)(1), active),
                         wasm_v128_and(SIMD(div)(s, length), active)};
}

/* Clears the elements (p, q) and (q, p). False if they were negligible in every lane. */
static bool clear_pair(jacobi *it, size_t p, size_t q) {
  v128_t first = it->a[p][p], above = it->a[p][q], below = it->a[q][p], second = it->a[q][q];
  v128_t one = SIMD(splat)(1);
  v128_t negligible = multiply_add(larger_size(first, second), SIMD(splat)(EPSILON / 2),
                                   SIMD(splat)(1 / SAFE_PRODUCT));
  v128_t active = SIMD(gt)(larger_size(above, below), negligible);
  if (!wasm_v128_any_true(active)) return false;
  lane_rotation left = {one, SIMD(splat)(0)};
  if (it->is_svd) {
    left = symmetrizing(SIMD(add)(first, second), SIMD(sub)(below, above), active);
    rotate_lanes(left, &first, &below);
    rotate_lanes(left, &above, &second);
  }
  v128_t ratio = SIMD(div)(SIMD(sub)(first, second), SIMD(add)(above, above));
  v128_t root = SIMD(sqrt)(multiply_add(ratio, ratio, one));
  root = wasm_v128_or(root, wasm_v128_and(ratio, SIMD(splat)(-0.0F)));
  v128_t turns = wasm_v128_and(active, SIMD(ne)(above, SIMD(splat)(0)));
  v128_t tangent = wasm_v128_and(SIMD(div)(one, SIMD(add)(ratio, root)), turns);
  v128_t secant = SIMD(sqrt)(multiply_add(tangent, tangent, one));
  lane_rotation right = {SIMD(div)(one, secant), SIMD(div)(tangent, secant)};
  rotate_lanes(right, &left.s, &left.c);
  for (size_t k = 0; k < it->n; k++) {
    if (it->is_svd) rotate_lanes(left, &it->left[p][k], &it->left[q][k]);
    rotate_lanes(right, &it->right[p][k], &it->right[q][k]);
    if (k == p || k == q) continue;
    rotate_lanes(left, &it->a[p][k], &it->a[q][k]);
    rotate_lanes(right, &it->a[k][p], &it->a[k][q]);
  }
  it->a[p][p] = multiply_add(tangent, above, first);
  it->a[q][q] = multiply_subtract(tangent, above, second);
  it->a[p][q] = wasm_v128_andnot(above, active);
  it->a[q][p] = wasm_v128_andnot(below, active);
  return true;
}

/* Reads the matrices, divided by the powers of two in `units`. Returns NaN in each lane that is not
 * finite, and 0 in the others. */
static v128_t start_jacobi(jacobi *it, starts in, v128_t *units) {
  size_t n = it->n;
  v128_t zero = SIMD(splat)(0), largest = SIMD(splat)(1 / SAFE_PRODUCT), poison = zero;
  for (size_t i = 0; i < n; i++) {
    for (size_t j = 0; j < n; j++) {
      v128_t x = it->a[i][j] = gather(in, it->is_svd || j < i ? i * n + j : j * n + i);
      largest = larger_size(largest, x);
      poison = SIMD(add)(poison, SIMD(sub)(x, x));
      it->left[i][j] = it->right[i][j] = SIMD(splat)(i == j);
    }
  }
  *units = wasm_v128_and(largest, SIMD(splat)(INFINITY)); /* just the exponent */
  v128_t scale = SIMD(div)(SIMD(splat)(1), *units);
  for (size_t i = 0; i < n; i++) {
    for (size_t j = 0; j < n; j++) it->a[i][j] = multiply_add(it->a[i][j], scale, poison);
  }
  return poison;
}

/* Eigenvalues rise. Singular values are made positive, and fall. */
static void sort_lanes(jacobi *it) {
  for (size_t i = 0; i < it->n; i++) {
    v128_t sign = wasm_v128_and(it->a[i][i], SIMD(splat)(it->is_svd ? -0.0F : 0));
    it->a[i][i] = wasm_v128_xor(it->a[i][i], sign);
    for (size_t k = 0; k < it->n; k++) it->left[i][k] = wasm_v128_xor(it->left[i][k], sign);
    for (size_t j = i; j; j--) {
      v128_t *early = &it->a[j - 1][j - 1], *late = &it->a[j][j];
      v128_t where = it->is_svd ? SIMD(lt)(*early, *late) : SIMD(gt)(*early, *late);
      exchange_lanes(early, late, where);
      for (size_t k = 0; k < it->n; k++) {
        exchange_lanes(&it->left[j - 1][k], &it->left[j][k], where);
        exchange_lanes(&it->right[j - 1][k], &it->right[j][k], where);
      }
    }
  }
}

static void diagonalize_lanes(const group *lanes, const tl_problem *p, bool is_svd) {
  size_t n = lanes->n;
  jacobi it;
  it.n = n;
  it.is_svd = is_svd;
  v128_t units, poison = start_jacobi(&it, starts_in(lanes, p->a, n * n), &units);
  for (int sweep = 0, changed = true; changed && sweep < MOST_SWEEPS; sweep++) {
    changed = false;
    for (size_t q = 1; q < n; q++) {
      for (size_t i = 0; i < q; i++) changed |= clear_pair(&it, i, q);
    }
  }
  sort_lanes(&it);
  /* Adding the poison also gives every zero one sign, whatever the other lanes went through. */
  starts values = starts_in(lanes, p->out[0], n);
  for (size_t i = 0; i < n; i++) scatter(values, i, multiply_add(it.a[i][i], units, poison));
  for (int k = 1; p->wants_vectors && k <= 1 + is_svd; k++) {
    starts out = starts_in(lanes, p->out[k], n * n);
    const v128_t(*vectors)[TL_MOST_FIXED_ORDER] = is_svd && k == 1 ? it.left : it.right;
    for (size_t i = 0; i < n; i++) {
      for (size_t j = 0; j < n; j++) scatter(out, i * n + j, SIMD(add)(vectors[j][i], poison));
    }
  }
}

static size_t run_jacobi(tl_routine_name name, const tl_problem *first, size_t begin, size_t end) {
  for (; begin < end; begin += LANES) {
    group lanes = group_from(first->rows, begin, end);
    diagonalize_lanes(&lanes, first, name == TL_SVD);
  }
  return end;
}
