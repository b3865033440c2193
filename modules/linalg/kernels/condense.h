/* Reductions by reflectors to tridiagonal, bidiagonal and Hessenberg form. Each leaves its
 * reflectors in the matrix that it was given.
 *
 * As in LAPACK, the updates of a panel of steps are put off, and then made by one matrix product.
 * Until then the matrix stands for A - P^H Q, to which each reflector adds a row of P and of Q. */
#pragma once

#include "linalg/kernels/householder.h"

/* The depth of that product, which may be more than the order of the matrix. */
enum { MOST_DEFERRED = TL_ROOMY_SIDE };

typedef struct deferred {
  tl_matrix a, p, q;
  size_t count;
  scalar weights[MOST_DEFERRED];
} deferred;

static uint64_t condensing_room(size_t rows, size_t columns) {
  size_t depth = TL_MIN(2 * rows, MOST_DEFERRED);
  return matrix_room(depth, 2 * (uint64_t)rows + columns) + matrix_room(HERMITIAN_SHARES, rows);
}

static void start_deferring(tl_workspace *space, deferred *it, tl_matrix a) {
  size_t depth = TL_MIN(2 * a.rows, MOST_DEFERRED);
  it->a = a;
  it->p = take_matrix(space, depth, a.rows);
  it->q = take_matrix(space, depth, a.columns);
  it->count = 0;
}

/* The rows that are in use of P or Q, from column `first` on. */
static inline tl_matrix pending(const deferred *it, tl_matrix of, size_t first) {
  return part(of, 0, first, it->count, of.columns - first);
}

/* out -= (column `index` of `left`)^H right, from `first` on. */
static void correct_line(deferred *it, scalar *out, tl_matrix left, size_t index, tl_matrix right,
                         size_t first) {
  for (size_t r = 0; r < it->count; r++) it->weights[r] = conjugate(AT(left, r, index));
  subtract_rows(NULL, out + first, it->weights, pending(it, right, first));
}

/* out -= x left^H right. The views are from `pending`. */
static void correct_product(deferred *it, scalar *out, const scalar *x, tl_matrix left,
                            tl_matrix right) {
  if (!it->count) return;
  dot_rows(NULL, it->weights, x, left);
  subtract_rows(NULL, out, it->weights, right);
}

/* A = A H, in the rows from `row` on. The reflector's v starts at `column`. */
static void defer_right(tl_threads *threads, deferred *it, const scalar *v, scalar tau, size_t row,
                        size_t column) {
  scalar *p = &AT(it->p, it->count, row), *q = row_of(it->q, it->count);
  dot_rows(threads, p, v, corner(it->a, row, column));
  correct_product(it, p, v, pending(it, it->q, column), pending(it, it->p, row));
  scale_vector(p, it->a.rows - row, conjugate(tau));
  fill_vector(q, column, 0);
  copy_vector(q + column, v, it->a.columns - column);
  it->count++;
}

/* A = H^H A, in the columns from `column` on. The reflector's v starts at `row`. */
static void defer_left(tl_threads *threads, deferred *it, const scalar *v, scalar tau, size_t row,
                       size_t column) {
  scalar *q = &AT(it->q, it->count, column);
  size_t length = it->a.columns - column;
  fill_vector(q, length, 0);
  subtract_rows(threads, q, v, corner(it->a, row, column));
  scale_vector(q, length, -1);
  correct_product(it, q, v, pending(it, it->p, row), pending(it, it->q, column));
  scale_vector(q, length, conjugate(tau));
  copy_vector(&AT(it->p, it->count, row), v, it->a.rows - row);
  it->count++;
}

/* Once P and Q are full, makes the updates, from (`row`, `column`) on. */
static void catch_up(tl_workspace space, deferred *it, size_t row, size_t column, bool upper_only) {
  if (it->count < MOST_DEFERRED) return;
  tl_matrix rest = corner(it->a, row, column), left = take_matrix(&space, rest.rows, it->count);
  copy_adjoint(space.threads, left, pending(it, it->p, row));
  if (upper_only) {
    subtract_upper_product(space, rest, left, pending(it, it->q, column));
  } else {
    multiply(space, TL_SUBTRACT, rest, left, pending(it, it->q, column));
  }
  it->count = 0;
}

/* Makes a reflector of a row from `first` on, and clears what is before. Returns its beta. */
static real reflect_row(scalar *row, size_t first, size_t n, scalar *tau) {
  real beta;
  *tau = make_reflector(row + first, n - first, &beta);
  fill_vector(row, first, 0);
  return beta;
}

/* Those of a square matrix that leave its first column alone. */
static inline reflectors inner_reflectors(tl_matrix a, scalar *taus) {
  return (reflectors){part(a, 0, 1, a.rows - 1, a.rows - 1), taus};
}

/* G^H A G is real, with diagonal d and e beside it; G is the product of the inner reflectors. A is
 * Hermitian, and its upper triangle is read. */
static void tridiagonalize(tl_workspace space, tl_matrix a, scalar *taus, double *d, double *e) {
  size_t n = a.rows;
  deferred it;
  start_deferring(&space, &it, a);
  scalar *w = take_vector(&space, HERMITIAN_SHARES * n);
  for (size_t j = 0;; j++) {
    scalar *row = row_of(a, j);
    correct_line(&it, row, it.p, j, it.q, j);
    d[j] = real_part(row[j]);
    size_t next = j + 1, length = n - next;
    if (!length) return;
    e[j] = reflect_row(row, next, n, &taus[j]);
    /* H^H A H = A - v^H w - w^H v */
    const scalar *v = row + next;
    multiply_hermitian(space.threads, w, v, corner(a, next, next));
    correct_product(&it, w, v, pending(&it, it.p, next), pending(&it, it.q, next));
    scale_vector(w, length, conjugate(taus[j]));
    add_multiple(w, -real_part(taus[j] * dot(w, v, length)) / 2, v, length);
    for (int turn = 0; turn < 2; turn++, it.count++) {
      copy_vector(&AT(it.p, it.count, next), turn ? w : v, length);
      copy_vector(&AT(it.q, it.count, next), turn ? v : w, length);
    }
    catch_up(space, &it, next, next, true);
  }
}

/* K^H A G is real, with diagonal d and e below it. A has no more rows than columns. G is the
 * product of the reflectors left in `a`, and K that of the inner reflectors of the square `left`.
 */
static void bidiagonalize(tl_workspace space, reflectors a, reflectors left, double *d, double *e) {
  size_t k = a.vectors.rows;
  deferred it;
  start_deferring(&space, &it, a.vectors);
  for (size_t j = 0;; j++) {
    scalar *row = row_of(it.a, j), *column = row_of(left.vectors, j);
    correct_line(&it, row, it.p, j, it.q, j);
    d[j] = reflect_row(row, j, it.a.columns, &a.taus[j]);
    size_t next = j + 1;
    if (next == k) return;
    defer_right(space.threads, &it, row + j, a.taus[j], next, j);
    for (size_t i = next; i < k; i++) column[i] = conjugate(AT(it.a, i, j));
    correct_line(&it, column, it.q, j, it.p, next);
    e[j] = reflect_row(column, next, k, &left.taus[j]);
    defer_left(space.threads, &it, column + next, left.taus[j], next, next);
    catch_up(space, &it, next, next, false);
  }
}

/* G^H A^H G = h, which is zero below its subdiagonal; G is the product of the inner reflectors. */
static inline void make_hessenberg(tl_workspace space, tl_matrix a, scalar *taus, tl_matrix h) {
  size_t n = a.rows;
  deferred it;
  start_deferring(&space, &it, a);
  fill_matrix(h, 0);
  for (size_t j = 0;; j++) {
    scalar *row = row_of(a, j);
    correct_line(&it, row, it.p, j, it.q, 0);
    for (size_t i = 0; i <= j; i++) AT(h, i, j) = conjugate(row[i]);
    size_t next = j + 1;
    if (next == n) return;
    AT(h, next, j) = reflect_row(row, next, n, &taus[j]);
    defer_right(space.threads, &it, row + next, taus[j], next, next);
    defer_left(space.threads, &it, row + next, taus[j], next, 0);
    catch_up(space, &it, next, 0, false);
  }
}
