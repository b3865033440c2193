/* Cholesky's factorization, by recursion. It works on the upper triangle, and mirrors each finished
 * part into the lower, so that both factors of every product are there as rows. */
#pragma once

#include "linalg/kernels/triangular.h"

enum { CHOLESKY_LEAF = 40 };

/* Element j of `count` rows of L, from row i on. */
TL_INLINE void find_below(size_t count, tl_matrix l, size_t i, size_t j, const scalar *column,
                          size_t step, bool is_mirrored, real root) {
  scalar sums[4];
  dot_some(count, sums, row_of(l, j), row_of(l, i), l.step, j);
  EACH(r, count) {
    scalar own = column[(i + r) * step];
    AT(l, i + r, j) = ((is_mirrored ? conjugate(own) : own) - conjugate(sums[r])) / root;
  }
}

/* A column at a time, from the lower triangle of `a`, or else from the upper. */
static bool factor_cholesky_leaf(tl_matrix l, tl_matrix a, bool is_mirrored) {
  size_t step = is_mirrored ? 1 : a.step;
  for (size_t j = 0; j < a.rows; j++) {
    const scalar *column = is_mirrored ? row_of(a, j) : &AT(a, 0, j);
    scalar sum;
    dot_some(1, &sum, row_of(l, j), row_of(l, j), 0, j);
    real square = real_part(AT(a, j, j) - sum), root = (real)sqrt(square);
    if (square <= 0) return false;
    AT(l, j, j) = root;
    size_t i = j + 1;
    for (; i + 4 <= a.rows; i += 4) find_below(4, l, i, j, column, step, is_mirrored, root);
    for (; i < a.rows; i++) find_below(1, l, i, j, column, step, is_mirrored, root);
  }
  return true;
}

/* False if `a` is not positive definite. */
static bool factor_cholesky(tl_workspace space, tl_matrix a) {
  size_t n = a.rows;
  if (n <= CHOLESKY_LEAF) return factor_cholesky_leaf(a, a, true);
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
  if (n <= CHOLESKY_LEAF) {
    fill_vector(l.data, n * n, 0);
    return factor_cholesky_leaf(l, matrix_a(p), false) ? TL_SOLVED : TL_INDEFINITE;
  }
  copy_adjoint(space.threads, l, matrix_a(p));
  if (!factor_cholesky(space, l)) return TL_INDEFINITE;
  for (size_t i = 1; i < n; i++) fill_vector(&AT(l, i - 1, i), n - i, 0);
  return TL_SOLVED;
}
