/* Unitary similarities of a Hessenberg matrix, and its diagonal blocks of order 1 and 2. In the
 * Schur form of a real matrix, a block of order 2 holds a pair of complex eigenvalues. */
#pragma once

#include "linalg/kernels/matrix_vector.h"

/* Stands for z^H h z, which no function here changes. Without data in `z` only eigenvalues are
 * wanted, and `h` need only stay right within the block that is being worked on. */
typedef struct schur {
  tl_matrix h, z;
} schur;

/* [a b; c d] */
typedef struct square {
  scalar a, b, c, d;
} square;

/* Beside a matrix whose largest element is about 1, this is as good as zero. */
#define NEGLIGIBLE 0x1p-950

static inline square square_at(tl_matrix h, size_t i) {
  return (square){AT(h, i, i), AT(h, i, i + 1), AT(h, i + 1, i), AT(h, i + 1, i + 1)};
}

/* The order of the block that ends before row `end`, and of that which starts at `first`. */
static inline size_t order_before(tl_matrix h, size_t end) {
  return end > 1 && AT(h, end - 1, end - 2) != 0 ? 2 : 1;
}
static inline size_t order_at(tl_matrix h, size_t first) {
  return first + 1 < h.rows && AT(h, first + 1, first) != 0 ? 2 : 1;
}

static complex128 complex_root(complex128 x) {
  double larger = sqrt((fabs(creal(x)) + hypotenuse(creal(x), cimag(x))) / 2);
  double smaller = larger ? cimag(x) / (2 * larger) : 0;
  if (creal(x) >= 0) return complex_of(larger, smaller);
  return complex_of(fabs(smaller), copysign(larger, cimag(x)));
}

/* The z for which d + z is the eigenvalue that is farther from d. Its eigenvector is (z, c). */
static complex128 farther_offset(square m) {
  scalar half = (m.a - m.d) / 2;
  double scale = unit_scale(size_of(half) + sqrt(size_of(m.b)) * sqrt(size_of(m.c)));
  half *= scale;
  complex128 root = complex_root(half * half + m.b * scale * (m.c * scale));
  return (creal(conjugate(half) * root) < 0 ? half - root : half + root) / scale;
}

/* The eigenvalue that is nearer to d. */
static scalar nearer_eigenvalue(square m, scalar offset) {
  return offset == 0 ? m.d : m.d - quotient(m.b, offset) * m.c;
}

static inline bool is_scalar(complex128 x) { return PARTS > 1 || !cimag(x); }

/* Rotates rows i and i + 1 from column `first` on, and those columns in the rows before `end`. */
static void rotate_similarly(schur it, size_t i, rotation by, size_t first, size_t end) {
  rotate(by, &AT(it.h, i, first), &AT(it.h, i + 1, first), it.h.columns - first);
  for (scalar *x = &AT(it.h, 0, i); end; end--, x += it.h.step) {
    scalar held = x[0];
    x[0] = conjugate(by.c) * held + conjugate(by.s) * x[1];
    x[1] = by.c * x[1] - by.s * held;
  }
  if (it.z.data) rotate(by, row_of(it.z, i), row_of(it.z, i + 1), it.z.columns);
}

/* Makes the block of order 2 at row i triangular, if its eigenvalues are of the matrix's dtype. */
static void split_block(schur it, size_t i) {
  square m = square_at(it.h, i);
  complex128 offset = farther_offset(m);
  if (!is_scalar(offset)) return;
  scalar length;
  rotate_similarly(it, i, rotation_of((scalar)offset, m.c, &length), i, i + 2);
  AT(it.h, i, i) = m.d + (scalar)offset;
  AT(it.h, i + 1, i) = 0;
  AT(it.h, i + 1, i + 1) = nearer_eigenvalue(m, (scalar)offset);
}

/* Solves n equations, whose right sides are column n and become the solution, with partial
 * pivoting. A pivot is raised to `least`. */
static void solve_few(scalar m[4][5], size_t n, double least) {
  for (size_t j = 0; j < n; j++) {
    for (size_t i = j + 1; i < n; i++) {
      if (size_of(m[i][j]) > size_of(m[j][j])) swap_vectors(m[i], m[j], n + 1);
    }
    if (size_of(m[j][j]) < least) m[j][j] = least;
    for (size_t i = j + 1; i < n; i++) add_multiple(m[i], -quotient(m[i][j], m[j][j]), m[j], n + 1);
  }
  for (size_t i = n; i--;) {
    for (size_t j = i + 1; j < n; j++) m[i][n] -= m[i][j] * m[j][n];
    m[i][n] = quotient(m[i][n], m[i][i]);
  }
}

/* For t = [A B; 0 C] with A of order `upper`: the rows of `basis` get [X; -I], where AX - XC = B.
 * Its columns span the invariant subspace of C's eigenvalues. */
static void find_subspace(tl_matrix t, size_t upper, double least, scalar basis[4][2]) {
  size_t lower = t.rows - upper, count = upper * lower;
  scalar m[4][5] = {0};
  for (size_t at = 0; at < count; at++) {
    size_t i = at / lower, j = at % lower;
    for (size_t k = 0; k < upper; k++) m[at][k * lower + j] += AT(t, i, k);
    for (size_t k = 0; k < lower; k++) m[at][i * lower + k] -= AT(t, upper + k, upper + j);
    m[at][count] = AT(t, i, upper + j);
  }
  solve_few(m, count, least);
  for (size_t at = 0; at < count; at++) basis[at / lower][at % lower] = m[at][count];
  for (size_t j = 0; j < lower; j++) basis[upper + j][j] = -1;
}

/* Exchanges two neighbouring blocks of a Schur form, as Bai and Demmel do. It is tried on a copy
 * first, and refused if the eigenvalues are too close for it to be stable. */
static bool swap_blocks(schur it, size_t first, size_t upper, size_t lower) {
  size_t n = upper + lower, count = 0, rows[5];
  scalar copy[16], basis[4][2] = {0};
  rotation rotations[5];
  tl_matrix trial = dense(copy, n, n);
  copy_matrix(trial, part(it.h, first, first, n, n));
  double least = TL_MAX(EPSILON * largest_part(copy, n * n), NEGLIGIBLE);
  find_subspace(trial, upper, least, basis);
  for (size_t j = 0; j < lower; j++) {
    for (size_t i = n - 1; i > j; i--, count++) {
      scalar length;
      rows[count] = i - 1;
      rotations[count] = rotation_of(basis[i - 1][j], basis[i][j], &length);
      rotate(rotations[count], basis[i - 1], basis[i], 2);
      rotate_similarly((schur){trial}, i - 1, rotations[count], 0, n);
    }
  }
  for (size_t i = lower; i < n; i++) {
    if (!(largest_part(row_of(trial, i), lower) <= 10 * least)) return false;
  }
  for (size_t i = 0; i < count; i++) {
    rotate_similarly(it, first + rows[i], rotations[i], first, first + n);
  }
  fill_matrix(part(it.h, first + lower, first, upper, lower), 0);
  return true;
}
