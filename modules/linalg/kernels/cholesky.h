/* Cholesky's factorization, by recursion. It works on the upper triangle, and mirrors each finished
 * part into the lower, so that both factors of every product are there as rows. */
#pragma once

#include "linalg/kernels/triangular.h"

static bool factor_cholesky_leaf(tl_matrix a) {
  for (size_t i = 0; i < a.rows; i++) {
    real root = 0;
    for (size_t j = i; j < a.rows; j++) {
      scalar rest = AT(a, i, j);
      for (size_t k = 0; k < i; k++) rest -= AT(a, i, k) * AT(a, k, j);
      if (j == i) {
        if (real_part(rest) <= 0) return false;
        AT(a, i, i) = root = (real)sqrt(real_part(rest));
      } else {
        AT(a, i, j) = rest / root;
        AT(a, j, i) = conjugate(AT(a, i, j));
      }
    }
  }
  return true;
}

/* False if `a` is not positive definite. */
static bool factor_cholesky(tl_workspace space, tl_matrix a) {
  size_t n = a.rows;
  if (n <= TRIANGLE_LEAF) return factor_cholesky_leaf(a);
  size_t half = first_half(n);
  tl_matrix first = part(a, 0, 0, half, half), rest = corner(a, half, half);
  tl_matrix upper = part(a, 0, half, half, n - half), lower = part(a, half, 0, n - half, half);
  if (!factor_cholesky(space, first)) return false;
  solve_triangular(space, LOWER, first, upper);
  copy_adjoint(space.threads, lower, upper);
  subtract_upper_product(space, rest, lower, upper);
  return factor_cholesky(space, rest);
}

static tl_outcome run_cholesky(tl_workspace space, const tl_problem *p) {
  size_t n = p->rows;
  tl_matrix l = dense(p->out[0], n, n);
  copy_adjoint(space.threads, l, matrix_a(p));
  if (!factor_cholesky(space, l)) return TL_INDEFINITE;
  for (size_t i = 1; i < n; i++) fill_vector(&AT(l, i - 1, i), n - i, 0);
  return TL_SOLVED;
}
