/* LU with partial pivoting, by recursion on the columns, and what follows from it. */
#pragma once

#include "linalg/kernels/determinant.h"
#include "linalg/kernels/triangular.h"

/* A panel is two strips, and a strip's rows are short enough to be worked on in registers. */
enum { LU_STRIP = 4, LU_PANEL = 2 * LU_STRIP };

/* The best pivot so far. Sizes are compared by their bits, which needs no branch and puts NaN above
 * all, so that it spreads and is not taken for a zero. */
typedef struct candidate {
  uint64_t bits;
  size_t row;
} candidate;

TL_INLINE void consider(candidate *best, scalar value, size_t row) {
  real size = size_of(value);
  uint64_t bits = 0;
  memcpy(&bits, &size, sizeof size);
  best->row = bits > best->bits ? row : best->row;
  best->bits = TL_MAX(bits, best->bits);
}

/* Eliminates below (j, j), in that column and `width` more. Returns the next column's pivot row. */
TL_INLINE size_t eliminate_column(size_t width, tl_matrix a, size_t j) {
  scalar *row = &AT(a, j, j), pivot = *row == 0 ? 1 : *row, upper[LU_STRIP];
  EACH(k, width) upper[k] = row[1 + k];
  candidate best = {0, j + 1};
  for (size_t i = j + 1; i < a.rows; i++) {
    row += a.step;
    scalar ratio = *row = quotient(*row, pivot);
    EACH(k, width) {
      scalar rest = row[1 + k] -= ratio * upper[k];
      if (!k) consider(&best, rest, i);
    }
  }
  return best.row;
}

static void factor_lu_strip(tl_matrix a, size_t first, size_t count, int32_t *order) {
  candidate best = {0, first};
  for (size_t i = first; i < a.rows; i++) consider(&best, AT(a, i, first), i);
  for (size_t j = first, pivot = best.row; count--; j++) {
    if (pivot != j) swap_vectors(row_of(a, j), row_of(a, pivot), a.columns);
    SWAP(int32_t, order[j], order[pivot]);
    pivot = count == 3   ? eliminate_column(3, a, j)
            : count == 2 ? eliminate_column(2, a, j)
            : count      ? eliminate_column(1, a, j)
                         : eliminate_column(0, a, j);
  }
}

static void factor_lu_panel(tl_matrix a, size_t first, size_t count, int32_t *order) {
  factor_lu_strip(a, first, TL_MIN(count, LU_STRIP), order);
  if (count <= LU_STRIP) return;
  size_t middle = first + LU_STRIP, width = count - LU_STRIP;
  const scalar *upper = &AT(a, first, middle);
  for (size_t i = first + 1; i < middle; i++) {
    for (size_t k = first; k < i; k++)
      add_multiple(&AT(a, i, middle), -AT(a, i, k), &AT(a, k, middle), width);
  }
  for (size_t i = middle; i < a.rows; i++) {
    subtract_some(LU_STRIP, &AT(a, i, middle), &AT(a, i, first), upper, a.step, width);
  }
  factor_lu_strip(a, middle, width, order);
}

static void factor_lu_columns(tl_workspace space, tl_matrix a, size_t first, size_t count,
                              int32_t *order) {
  if (count <= LU_PANEL) {
    factor_lu_panel(a, first, count, order);
    return;
  }
  size_t half = first_half(count), middle = first + half, below = a.rows - middle;
  size_t width = first + count == a.rows ? a.columns - middle : count - half;
  factor_lu_columns(space, a, first, half, order);
  tl_matrix upper = part(a, first, middle, half, width);
  solve_triangular(space, UNIT_LOWER, part(a, first, first, half, half), upper);
  multiply(space, TL_SUBTRACT, part(a, middle, middle, below, width),
           part(a, middle, first, below, half), upper);
  factor_lu_columns(space, a, middle, count - half, order);
}

/* In place. Row i of LU is row order[i] of A. A singular matrix leaves a zero on the diagonal. The
 * square may be followed by columns of padding. */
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

/* A copy of A with columns of zeros that fill the last tile of each product. Its rows are never a
 * large power of two apart, which would put a whole column into a few sets of the cache. */
static tl_matrix take_padded_copy(tl_workspace *space, const tl_problem *p) {
  size_t n = p->rows, width = (n + LU_PANEL - 1) / LU_PANEL * LU_PANEL;
  tl_matrix a = take_matrix(space, n, width % 64 ? width : width + LU_PANEL);
  a.columns = width;
  for (size_t i = 0; i < n; i++) {
    scalar *padding = &AT(a, i, width - LU_PANEL);
    EACH(v, LU_PANEL / LANES) wasm_v128_store(padding + v * LANES, SIMD(splat)(0));
  }
  tl_matrix square = part(a, 0, 0, n, n);
  p->adjoint ? copy_adjoint(space->threads, square, matrix_a(p)) : copy_matrix(square, matrix_a(p));
  return a;
}

/* For each routine here: that copy, a row, and the order. */
static uint64_t lu_room(const tl_problem *p) {
  return matrix_room(p->rows, (uint64_t)p->rows + 2 * LU_PANEL + 2);
}

static tl_outcome run_solve(tl_workspace space, const tl_problem *p) {
  tl_matrix a = take_padded_copy(&space, p);
  return solve_system(space, dense(p->out[0], p->rows, p->sides), a,
                      dense(p->b, p->rows, p->sides));
}

static tl_outcome run_inverse(tl_workspace space, const tl_problem *p) {
  size_t n = p->rows;
  tl_matrix a = take_padded_copy(&space, p), x = dense(p->out[0], n, n);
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
  tl_matrix a = take_padded_copy(&space, p);
  int32_t *order = tl_take(&space, n, sizeof *order);
  factor_lu(space, a, order);
  write_determinant(p->out[0], p->out[1], a.data, a.step + 1, n,
                    (real)sign_of_permutation(order, n));
  return TL_SOLVED;
}
