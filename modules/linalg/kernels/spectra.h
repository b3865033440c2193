/* The eigenvalues of Hermitian matrices, and the singular value decomposition: a reduction to a
 * real band, the decomposition of that, and the reflectors undone on its vectors. */
#pragma once

#include "linalg/kernels/banded.h"
#include "linalg/kernels/condense.h"

/* Room for the vectors of a band, if they are wanted. */
static tl_matrix take_band_vectors(tl_workspace *space, size_t n, bool wanted) {
  return wanted ? tl_take_matrix(space, n, n, sizeof(double)) : (tl_matrix){0};
}

static void copy_band_vectors(tl_matrix to, tl_matrix from) {
  const double *next = from.data;
  for (size_t i = 0; i < from.rows; i++) {
    for (size_t j = 0; j < from.columns; j++) AT(to, i, j) = (real)*next++;
  }
}

static void write_values(scalar *out, const double *values, size_t n, real scale) {
  for (size_t i = 0; i < n; i++) out[i] = (real)(values[i] / scale);
}

/* For d, e and the taus; and for `sets` of vectors, in float64, and finding them. */
static uint64_t band_room(size_t n, int sets) {
  uint64_t vectors = sets ? (uint64_t)sets * n * n * sizeof(double) + tl_banded_room(n) : 0;
  return 2 * n * (sizeof(double) + sizeof(scalar)) + vectors;
}

static uint64_t hermitian_eigen_room(const tl_problem *p) {
  size_t n = p->rows;
  return matrix_room(n, n) * (1 + p->wants_vectors) + band_room(n, p->wants_vectors) +
         condensing_room(n, n) + reflecting_room(n, n);
}

static tl_outcome run_hermitian_eigen(tl_workspace space, const tl_problem *p) {
  size_t n = p->rows;
  tl_matrix a = take_copy(&space, p, true);
  clear_below_diagonal(a);
  real scale = make_safe(a);
  if (isnan(scale)) {
    fill_vector(p->out[0], n, NAN);
    if (p->wants_vectors) fill_vector(p->out[1], n * n, NAN);
    return TL_SOLVED;
  }
  double *d = tl_take(&space, 2 * n, sizeof *d), *e = d + n;
  scalar *taus = take_vector(&space, n);
  tridiagonalize(space, a, taus, d, e);
  tl_matrix band = take_band_vectors(&space, n, p->wants_vectors);
  if (!tl_tridiagonal_eigen(space, n, d, e, band)) return TL_UNCONVERGED;
  write_values(p->out[0], d, n, scale);
  if (!p->wants_vectors) return TL_SOLVED;
  tl_matrix vectors = take_matrix(&space, n, n);
  copy_band_vectors(vectors, band);
  undo_reflectors(space, corner(vectors, 0, 1), inner_reflectors(a, taus), false);
  copy_adjoint(space.threads, dense(p->out[1], n, n), vectors);
  return TL_SOLVED;
}

/* A = left^H diag(values) right. `left` is square, and `right` may have more rows than there are
 * values. Without data in them, only the values are found. */
typedef struct singular_parts {
  double *values;
  tl_matrix left, right;
} singular_parts;

/* From this width on, an LQ factorization first saves work. */
static inline bool is_very_wide(size_t rows, size_t columns) { return columns / 3 > rows / 2; }

static uint64_t decomposing_room(size_t k, size_t columns, size_t right_rows) {
  bool shortens = is_very_wide(k, columns);
  return (shortens ? lq_room(k, k) : 0) + matrix_room(k, k) + band_room(k, right_rows ? 2 : 0) +
         condensing_room(k, shortens ? k : columns) + reflecting_room(k, right_rows);
}

/* `a` is safe, has from one row to as many as it has columns, and is overwritten. `right` must
 * start as the identity. */
static bool decompose(tl_workspace space, tl_matrix a, singular_parts out) {
  size_t k = a.rows;
  bool wants_vectors = out.left.data;
  if (is_very_wide(k, a.columns)) {
    tl_matrix l = take_matrix(&space, k, k);
    reflectors all = factor_lq(&space, a, l);
    singular_parts square = {out.values, out.left, {out.right.data, k, k, out.right.step}};
    if (!decompose(space, l, square)) return false;
    if (wants_vectors) undo_reflectors(space, out.right, all, false);
    return true;
  }
  double *e = tl_take(&space, k, sizeof *e);
  reflectors of_rows = {a, take_vector(&space, k)};
  reflectors of_columns = {take_matrix(&space, k, k), take_vector(&space, k)};
  bidiagonalize(space, of_rows, of_columns, out.values, e);
  tl_matrix left = take_band_vectors(&space, k, wants_vectors);
  tl_matrix right = take_band_vectors(&space, k, wants_vectors);
  /* The band is the transpose of the upper one that this takes. */
  if (!tl_bidiagonal_svd(space, k, out.values, e, right, left)) return false;
  if (!wants_vectors) return true;
  copy_band_vectors(out.left, left);
  copy_band_vectors(out.right, right);
  undo_reflectors(space, corner(out.left, 0, 1),
                  inner_reflectors(of_columns.vectors, of_columns.taus), false);
  undo_reflectors(space, out.right, of_rows, false);
  return true;
}

static uint64_t svd_room(const tl_problem *p) {
  size_t k = TL_MIN(p->rows, p->columns), longer = TL_MAX(p->rows, p->columns);
  size_t right_rows = p->wants_vectors ? unitary_columns(p, longer) : 0;
  return matrix_room((uint64_t)k + right_rows, longer) + matrix_room(k, k) +
         decomposing_room(k, longer, right_rows);
}

static tl_outcome run_svd(tl_workspace space, const tl_problem *p) {
  bool is_tall = p->rows >= p->columns;
  tl_matrix a = take_copy(&space, p, is_tall);
  size_t k = a.rows;
  singular_parts parts = {tl_take(&space, k, sizeof(double))};
  if (p->wants_vectors) {
    parts.left = take_matrix(&space, k, k);
    parts.right = take_matrix(&space, unitary_columns(p, a.columns), a.columns);
    set_identity(parts.right);
  }
  real scale = make_safe(a);
  if (isnan(scale)) {
    fill_vector(p->out[0], k, NAN);
    fill_matrix(parts.left, NAN);
    fill_matrix(parts.right, NAN);
  } else if (k) {
    if (!decompose(space, a, parts)) return TL_UNCONVERGED;
    write_values(p->out[0], parts.values, k, scale);
  }
  if (!p->wants_vectors) return TL_SOLVED;
  copy_adjoint(space.threads, dense(p->out[is_tall ? 2 : 1], k, k), parts.left);
  copy_adjoint(space.threads, dense(p->out[is_tall ? 1 : 2], a.columns, parts.right.rows),
               parts.right);
  return TL_SOLVED;
}
