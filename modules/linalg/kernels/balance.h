/* Balancing, as LAPACK's gebal does it: a similarity that rounds nothing, and that makes the
 * eigenvalues of a matrix with mixed scales much less sensitive to what follows. */
#pragma once

#include "linalg/kernels/bulges.h"

/* Element i of an eigenvector, times scales[i], is element places[i] of the original's. */
typedef struct balance {
  size_t *places;
  double *scales;
} balance;

static void swap_similarly(tl_matrix a, balance it, size_t i, size_t j) {
  if (i == j) return;
  swap_vectors(row_of(a, i), row_of(a, j), a.rows);
  for (size_t k = 0; k < a.rows; k++) SWAP(scalar, AT(a, k, i), AT(a, k, j));
  SWAP(size_t, it.places[i], it.places[j]);
}

/* Whether a row or a column, whose elements are `step` apart, is zero off the diagonal in `inner`.
 */
static bool is_isolated(const scalar *line, size_t step, size_t own, span inner) {
  for (size_t i = inner.first; i < inner.end; i++) {
    if (i != own && line[i * step] != 0) return false;
  }
  return true;
}

/* Moves the eigenvalues that can be read off the diagonal to its ends. Returns the other rows. */
static span isolate_eigenvalues(tl_matrix a, balance it) {
  span inner = {0, a.rows};
  for (size_t before = 0; before != inner.end - inner.first;) {
    before = inner.end - inner.first;
    for (size_t i = inner.end; i-- > inner.first;) {
      if (is_isolated(row_of(a, i), 1, i, inner)) swap_similarly(a, it, i, --inner.end);
    }
    for (size_t j = inner.first; j < inner.end; j++) {
      if (is_isolated(&AT(a, 0, j), a.step, j, inner)) swap_similarly(a, it, j, inner.first++);
    }
  }
  return inner;
}

/* Scales column i by a power of two and row i by its inverse, if that evens out their norms. */
static bool even_out(tl_matrix a, balance it, size_t i, span inner) {
  double column = 0, row = 0, by = 1;
  for (size_t k = inner.first; k < inner.end; k++) {
    column += squared_modulus(AT(a, k, i));
    row += squared_modulus(AT(a, i, k));
  }
  if (!column || !row) return false;
  column = sqrt(column);
  row = sqrt(row);
  while (column * by < row / by / 2) by *= 2;
  while (column * by / 2 >= row / by) by /= 2;
  double scale = it.scales[i] * by;
  if (column * by + row / by >= 0.95 * (column + row) || scale > SAFE_SIZE ||
      scale < 1 / SAFE_SIZE) {
    return false;
  }
  it.scales[i] = scale;
  scalar diagonal = AT(a, i, i);
  scale_vector(row_of(a, i), a.rows, 1 / by);
  for (size_t k = 0; k < a.rows; k++) AT(a, k, i) *= by;
  AT(a, i, i) = diagonal;
  return true;
}

static balance balance_matrix(tl_workspace *space, tl_matrix a) {
  balance it = {tl_take(space, a.rows, sizeof *it.places)};
  it.scales = tl_take(space, a.rows, sizeof *it.scales);
  for (size_t i = 0; i < a.rows; i++) {
    it.places[i] = i;
    it.scales[i] = 1;
  }
  span inner = isolate_eigenvalues(a, it);
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t i = inner.first; i < inner.end; i++) changed |= even_out(a, it, i, inner);
  }
  return it;
}
