/* Parts of matrices; copying, scaling and multiplying them. */
#pragma once

#include "kernels/strided.h"
#include "linalg/kernels/vectors.h"

#define AT(view, i, j) (((scalar *)(view).data)[(i) * (view).step + (j)])

static inline scalar *row_of(tl_matrix m, size_t i) { return &AT(m, i, 0); }

static inline tl_matrix dense(void *data, size_t rows, size_t columns) {
  return (tl_matrix){data, rows, columns, columns};
}

static inline tl_matrix part(tl_matrix m, size_t row, size_t column, size_t rows, size_t columns) {
  return (tl_matrix){&AT(m, row, column), rows, columns, m.step};
}

/* All that is at or below `row`, and at or to the right of `column`. */
static inline tl_matrix corner(tl_matrix m, size_t row, size_t column) {
  return part(m, row, column, m.rows - row, m.columns - column);
}

static inline tl_matrix some_rows(tl_matrix m, size_t first, size_t count) {
  return part(m, first, 0, count, m.columns);
}

static inline tl_matrix take_matrix(tl_workspace *space, size_t rows, size_t columns) {
  return tl_take_matrix(space, rows, columns, sizeof(scalar));
}

static inline scalar *take_vector(tl_workspace *space, size_t n) {
  return tl_take(space, n, sizeof(scalar));
}

static inline uint64_t matrix_room(uint64_t rows, uint64_t columns) {
  return rows * columns * sizeof(scalar);
}

/* Where recursion cuts `n`, which is over 8: near the middle, and between the product's tiles. */
static inline size_t first_half(size_t n) { return (n + 8) / 16 * 8; }

static inline void fill_matrix(tl_matrix m, scalar value) {
  for (size_t i = 0; i < m.rows; i++) fill_vector(row_of(m, i), m.columns, value);
}

static inline void set_identity(tl_matrix m) {
  fill_matrix(m, 0);
  for (size_t i = 0; i < TL_MIN(m.rows, m.columns); i++) AT(m, i, i) = 1;
}

static inline void clear_below_diagonal(tl_matrix m) {
  for (size_t i = 1; i < m.rows; i++) fill_vector(row_of(m, i), TL_MIN(i, m.columns), 0);
}

static inline void copy_matrix(tl_matrix to, tl_matrix from) {
  for (size_t i = 0; i < to.rows; i++) copy_vector(row_of(to, i), row_of(from, i), to.columns);
}

static inline void transpose(tl_threads *threads, tl_matrix to, tl_matrix from) {
  enum { MOST_PLAINLY_COPIED = 256 };
  if (to.rows * to.columns > MOST_PLAINLY_COPIED) {
    tl_copy_axis axes[] = {{to.rows, 1, (ptrdiff_t)to.step}, {to.columns, (ptrdiff_t)from.step, 1}};
    tl_copy_strided(threads, to.data, from.data, sizeof(scalar), 2, axes);
    return;
  }
  for (size_t i = 0; i < to.rows; i++) {
    for (size_t j = 0; j < to.columns; j++) AT(to, i, j) = AT(from, j, i);
  }
}

static inline void copy_adjoint(tl_threads *threads, tl_matrix to, tl_matrix from) {
  transpose(threads, to, from);
  for (size_t i = 0; PARTS > 1 && i < to.rows; i++) {
    for (size_t j = 0; j < to.columns; j++) AT(to, i, j) = conjugate(AT(to, i, j));
  }
}

static inline tl_matrix matrix_a(const tl_problem *p) { return dense(p->a, p->rows, p->columns); }

/* A copy of the problem's A, or of its adjoint. */
static inline tl_matrix take_copy(tl_workspace *space, const tl_problem *p, bool adjoint) {
  tl_matrix copy =
      take_matrix(space, adjoint ? p->columns : p->rows, adjoint ? p->rows : p->columns);
  if (adjoint) {
    copy_adjoint(space->threads, copy, matrix_a(p));
  } else {
    copy_vector(copy.data, p->a, p->rows * p->columns);
  }
  return copy;
}

/* Scales a dense matrix by a power of two, if its elements are too large or too small to square.
 * Returns the factor; NaN, and leaves the matrix, if an element is not finite. */
static inline real make_safe(tl_matrix m) {
  real largest = largest_part(m.data, m.rows * m.columns);
  if (isnan(largest)) return largest;
  if (!largest || (largest > 1 / SAFE_SIZE && largest < SAFE_SIZE)) return 1;
  real scale = unit_scale(largest);
  scale_vector(m.data, m.rows * m.columns, scale);
  return scale;
}

/* As tl_multiply_views, which would take longer to plan a small product than this takes. */
static inline void multiply(tl_workspace space, unsigned how, tl_matrix out, tl_matrix a,
                            tl_matrix b) {
  enum { MOST_PLAIN_PRODUCTS = 128 };
  if ((uint64_t)out.rows * out.columns * a.columns > MOST_PLAIN_PRODUCTS) {
    tl_multiply_views(space, DTYPE, how, out, a, b);
    return;
  }
  for (size_t i = 0; i < out.rows; i++) {
    for (size_t j = 0; j < out.columns; j++) {
      scalar sum = 0;
      for (size_t k = 0; k < a.columns; k++) {
        sum += AT(a, i, k) * (how & TL_ADJOINT_B ? conjugate(AT(b, j, k)) : AT(b, k, j));
      }
      AT(out, i, j) = how & TL_SUBTRACT ? AT(out, i, j) - sum : sum;
    }
  }
}

/* out -= a b, on and above the diagonal. Some of what is below it changes too. */
static inline void subtract_upper_product(tl_workspace space, tl_matrix out, tl_matrix a,
                                          tl_matrix b) {
  enum { MOST_WHOLE = 24 };
  size_t n = out.rows;
  if (n <= MOST_WHOLE) {
    multiply(space, TL_SUBTRACT, out, a, b);
    return;
  }
  size_t half = first_half(n);
  tl_matrix upper = some_rows(a, 0, half), right = corner(b, 0, half);
  subtract_upper_product(space, part(out, 0, 0, half, half), upper, part(b, 0, 0, b.rows, half));
  multiply(space, TL_SUBTRACT, part(out, 0, half, half, n - half), upper, right);
  subtract_upper_product(space, corner(out, half, half), corner(a, half, 0), right);
}
