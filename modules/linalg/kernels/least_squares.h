/* The least-squares solution of least norm. An LQ factorization of A, or of its adjoint if it is
 * tall, leaves a square triangle L. That is solved by substitution if it is clearly of full rank,
 * and else by its singular values, as in LAPACK's gelsd.
 *
 * As in NumPy, singular values up to ε max(rows, columns) of the largest count as zero. Data that
 * was float32 also loses the rank that its rounding could have made up. That is judged with the
 * rows of L scaled to one length, since rounding is relative to each. */
#pragma once

#include "linalg/kernels/spectra.h"
#include "linalg/kernels/triangular.h"

static double rank_cutoff(const tl_problem *p) {
  return EPSILON * (double)TL_MAX(p->rows, p->columns);
}

static double single_rank_cutoff(size_t k) { return FLT_EPSILON * sqrt((double)k); }

static double row_squares(tl_matrix m, size_t i) {
  return real_part(dot(row_of(m, i), row_of(m, i), m.columns));
}

/* Frobenius norms bound the condition number from above. */
static bool is_clearly_regular(tl_workspace space, const tl_problem *p, tl_matrix l) {
  size_t k = l.rows;
  if (has_zero_diagonal(l)) return false;
  tl_matrix inverse = take_matrix(&space, k, k);
  invert_lower(space, LOWER, l, inverse);
  double *row_sizes = tl_take(&space, k, sizeof *row_sizes);
  double squares = 0, inverse_squares = 0, scaled_squares = 0;
  for (size_t i = 0; i < k; i++) {
    squares += row_sizes[i] = row_squares(l, i);
    inverse_squares += row_squares(inverse, i);
    for (size_t j = 0; p->was_single && j <= i; j++) {
      scaled_squares += squared_modulus(AT(inverse, i, j)) * row_sizes[j];
    }
  }
  return sqrt(squares * inverse_squares) * rank_cutoff(p) < 1 &&
         sqrt(scaled_squares * (double)k) * single_rank_cutoff(k) < 1;
}

static size_t count_above(const double *values, size_t k, double cutoff) {
  size_t count = 0;
  while (count < k && values[count] > cutoff * values[0]) count++;
  return count;
}

static bool find_single_rank(tl_workspace space, tl_matrix l, size_t *rank) {
  size_t k = l.rows;
  tl_matrix scaled = take_matrix(&space, k, k);
  copy_matrix(scaled, l);
  for (size_t i = 0; i < k; i++) {
    double length = sqrt(row_squares(l, i));
    if (length) divide_vector(row_of(scaled, i), k, length);
  }
  singular_parts parts = {tl_take(&space, k, sizeof(double))};
  if (!decompose(space, scaled, parts)) return false;
  *rank = count_above(parts.values, k, single_rank_cutoff(k));
  return true;
}

/* y = L⁺ y, or the same with L's adjoint. `ridge` is in the units of L, squared. */
static bool solve_by_svd(tl_workspace space, const tl_problem *p, tl_matrix l, bool adjoint,
                         double ridge, tl_matrix y) {
  size_t k = l.rows, rank = k;
  if (p->was_single && !ridge && !find_single_rank(space, l, &rank)) return false;
  singular_parts parts = {tl_take(&space, k, sizeof(double))};
  parts.left = take_matrix(&space, k, k);
  parts.right = take_matrix(&space, k, k);
  if (!decompose(space, l, parts)) return false;
  rank = count_above(parts.values, rank, rank_cutoff(p));
  if (adjoint) SWAP(tl_matrix, parts.left, parts.right);
  tl_matrix weights = take_matrix(&space, rank, y.columns), back = dense(l.data, k, rank);
  multiply(space, TL_ASSIGN, weights, some_rows(parts.left, 0, rank), y);
  for (size_t i = 0; i < rank; i++) {
    divide_vector(row_of(weights, i), y.columns, parts.values[i] + ridge / parts.values[i]);
  }
  copy_adjoint(space.threads, back, some_rows(parts.right, 0, rank));
  multiply(space, TL_ASSIGN, y, back, weights);
  return true;
}

static bool solve_square(tl_workspace space, const tl_problem *p, tl_matrix l, bool adjoint,
                         double ridge, tl_matrix y) {
  if (ridge || !is_clearly_regular(space, p, l))
    return solve_by_svd(space, p, l, adjoint, ridge, y);
  tl_matrix t = adjoint ? take_matrix(&space, l.rows, l.rows) : l;
  if (adjoint) copy_adjoint(space.threads, t, l);
  solve_triangular(space, adjoint ? UPPER : LOWER, t, y);
  return true;
}

static uint64_t least_squares_room(const tl_problem *p) {
  size_t k = TL_MIN(p->rows, p->columns), longer = TL_MAX(p->rows, p->columns);
  return matrix_room((uint64_t)k + p->sides, longer) + lq_room(k, k + p->sides) +
         matrix_room(k, 2 * (uint64_t)k + p->sides) + decomposing_room(k, k, k);
}

static tl_outcome run_least_squares(tl_workspace space, const tl_problem *p) {
  size_t m = p->rows, n = p->columns, k = TL_MIN(m, n);
  bool is_tall = m >= n;
  tl_matrix x = dense(p->out[0], n, p->sides), b = dense(p->b, m, p->sides);
  /* A's long side lies along the rows, and B's columns are further rows. */
  tl_matrix both = take_matrix(&space, k + p->sides, TL_MAX(m, n));
  tl_matrix a = some_rows(both, 0, k), sides = corner(both, k, 0), y = some_rows(x, 0, k);
  is_tall ? copy_adjoint(space.threads, a, matrix_a(p)) : copy_matrix(a, matrix_a(p));
  is_tall ? copy_adjoint(space.threads, sides, b) : copy_matrix(y, b);
  real scale = make_safe(a), b_scale = make_safe(is_tall ? sides : y);
  if (isnan(scale) || !k) {
    fill_matrix(x, k ? NAN : 0);
    return TL_SOLVED;
  }
  tl_matrix l = take_matrix(&space, k, k), known = part(sides, 0, 0, p->sides, k);
  reflectors all = factor_lq(&space, is_tall ? both : a, l);
  if (is_tall) copy_adjoint(space.threads, y, known);
  if (!solve_square(space, p, l, is_tall, p->ridge * scale * scale, y)) return TL_UNCONVERGED;
  if (!is_tall) {
    fill_matrix(sides, 0);
    copy_adjoint(space.threads, known, y);
    undo_reflectors(space, sides, all, false);
    copy_adjoint(space.threads, x, sides);
  }
  scale_vector(x.data, n * p->sides, isnan(b_scale) ? scale : scale / b_scale);
  return TL_SOLVED;
}
