/* LU with partial pivoting, by recursion on the columns, and what follows from it. */
#pragma once

#include "linalg/kernels/determinant.h"
#include "linalg/kernels/triangular.h"

enum { LU_PANEL = 8 };

/* The first of the largest. A NaN wins, so that it spreads and is not taken for a zero. */
static size_t find_pivot(const scalar *x, size_t n) {
  enum { LEAST_SCANNED = 16 };
  size_t best = 0;
  real top = PARTS == 1 && n >= LEAST_SCANNED ? largest_part(x, n) : NAN;
  if (!isnan(top)) {
    while (size_of(x[best]) != top) best++;
    return best;
  }
  top = size_of(x[0]);
  for (size_t i = 1; i < n; i++) {
    real size = size_of(x[i]);
    best = size > top || isnan(size) ? i : best;
    top = size > top ? size : top;
  }
  return best;
}

/* Factors a few columns, which are copied into rows for it. */
static void factor_lu_panel(tl_workspace space, tl_matrix a, size_t first, size_t count,
                            int32_t *order) {
  size_t height = a.rows - first;
  tl_matrix panel = part(a, first, first, height, count);
  tl_matrix columns = take_matrix(&space, count, height);
  transpose(NULL, columns, panel);
  for (size_t j = 0; j < count; j++) {
    scalar *column = row_of(columns, j);
    for (size_t k = 0; k < j; k++) {
      for (size_t i = k + 1; i < j; i++) column[i] -= column[k] * AT(columns, k, i);
    }
    subtract_rows(NULL, column + j, column, part(columns, 0, j, j, height - j));
    size_t pivot = j + find_pivot(column + j, height - j);
    if (pivot != j) {
      for (size_t k = 0; k < count; k++) SWAP(scalar, AT(columns, k, j), AT(columns, k, pivot));
      swap_vectors(row_of(a, first + j), row_of(a, first + pivot), a.columns);
      SWAP(int32_t, order[first + j], order[first + pivot]);
    }
    if (column[j] != 0) divide_vector(column + j + 1, height - j - 1, column[j]);
  }
  transpose(NULL, panel, columns);
}

static void factor_lu_columns(tl_workspace space, tl_matrix a, size_t first, size_t count,
                              int32_t *order) {
  if (count <= LU_PANEL) {
    factor_lu_panel(space, a, first, count, order);
    return;
  }
  size_t half = first_half(count), middle = first + half, below = a.rows - middle;
  factor_lu_columns(space, a, first, half, order);
  tl_matrix upper = part(a, first, middle, half, count - half);
  solve_triangular(space, UNIT_LOWER, part(a, first, first, half, half), upper);
  multiply(space, TL_SUBTRACT, part(a, middle, middle, below, count - half),
           part(a, middle, first, below, half), upper);
  factor_lu_columns(space, a, middle, count - half, order);
}

/* In place. Row i of LU is row order[i] of A. A singular matrix leaves a zero on the diagonal. */
static void factor_lu(tl_workspace space, tl_matrix a, int32_t *order) {
  for (size_t i = 0; i < a.rows; i++) order[i] = (int32_t)i;
  factor_lu_columns(space, a, 0, a.rows, order);
}

/* x = a⁻¹ b, where `a` is overwritten. */
static tl_outcome solve_system(tl_workspace space, tl_matrix x, tl_matrix a, tl_matrix b) {
  int32_t *order = tl_take(&space, a.rows, sizeof *order);
  factor_lu(space, a, order);
  if (has_zero_diagonal(a)) return TL_SINGULAR;
  for (size_t i = 0; i < a.rows; i++) copy_vector(row_of(x, i), row_of(b, order[i]), x.columns);
  solve_triangular(space, UNIT_LOWER, a, x);
  solve_triangular(space, UPPER, a, x);
  return TL_SOLVED;
}

/* For each routine here: a copy of A, a panel, and the order. */
static uint64_t lu_room(const tl_problem *p) {
  return matrix_room(p->rows, p->rows + LU_PANEL + 1);
}

static tl_outcome run_solve(tl_workspace space, const tl_problem *p) {
  tl_matrix a = take_copy(&space, p, p->adjoint);
  return solve_system(space, dense(p->out[0], p->rows, p->sides), a,
                      dense(p->b, p->rows, p->sides));
}

static tl_outcome run_inverse(tl_workspace space, const tl_problem *p) {
  size_t n = p->rows;
  tl_matrix a = take_copy(&space, p, p->adjoint), x = dense(p->out[0], n, n);
  int32_t *order = tl_take(&space, n, sizeof *order);
  factor_lu(space, a, order);
  if (has_zero_diagonal(a)) return TL_SINGULAR;
  invert_lower(space, UNIT_LOWER, a, x);
  solve_triangular(space, UPPER, a, x);
  scalar *held = take_vector(&space, n);
  for (size_t i = 0; i < n; i++) {
    copy_vector(held, row_of(x, i), n);
    for (size_t j = 0; j < n; j++) AT(x, i, order[j]) = held[j];
  }
  return TL_SOLVED;
}

static tl_outcome run_lu(tl_workspace space, const tl_problem *p) {
  tl_matrix a = dense(p->out[0], p->rows, p->rows);
  copy_matrix(a, matrix_a(p));
  factor_lu(space, a, p->out[1]);
  return has_zero_diagonal(a) ? TL_SINGULAR : TL_SOLVED;
}

/* 1 or -1. It sorts `order`. */
static int sign_of_permutation(int32_t *order, size_t n) {
  int sign = 1;
  for (size_t i = 0; i < n; i++) {
    for (size_t j; (j = (size_t)order[i]) != i; sign = -sign) SWAP(int32_t, order[i], order[j]);
  }
  return sign;
}

static tl_outcome run_determinant(tl_workspace space, const tl_problem *p) {
  size_t n = p->rows;
  tl_matrix a = take_copy(&space, p, false);
  int32_t *order = tl_take(&space, n, sizeof *order);
  factor_lu(space, a, order);
  write_determinant(p->out[0], p->out[1], a.data, n + 1, n, (real)sign_of_permutation(order, n));
  return TL_SOLVED;
}
