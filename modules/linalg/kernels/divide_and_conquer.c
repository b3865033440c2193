/* Divide and conquer for tridiagonal eigenvectors and bidiagonal singular vectors, after LAPACK's
 * stedc and bdsdc. In the bases of its two halves, a matrix is diagonal but for one vector z. A
 * merge sets aside what is already solved, finds the other values from the secular equation, and
 * gets their vectors from those of the halves by matrix products. */
#include "linalg/kernels/banded.h"
#include "linalg/kernels/secular.h"
#include "linalg/kernels/views.h"

/* Up to here QR iteration is faster. */
enum { LEAF = 24 };

/* In which of the halves' columns a vector is not zero. */
typedef enum support { FIRST_HALF, BOTH_HALVES, SECOND_HALF, SUPPORTS } support;

typedef struct merging {
  size_t n;
  size_t split; /* the columns of the first half */
  double *d, *z;
  double tolerance, least_z;
  tl_matrix right; /* or the eigenvectors */
  tl_matrix left;  /* has data only in an SVD, where row split - 1 is z, and its d is 0 */
  uint8_t *supports;
  /* Rows: those that are left to solve, by rising d, and from the end those that are set aside. */
  size_t *order;
  size_t *grouped; /* places in `order` of the first kind, by their support */
  size_t ends[SUPPORTS];
  tl_secular equation;
  tl_matrix mixing; /* the new vectors in terms of the old, whose order is that of `grouped` */
  double *lengths;
} merging;

uint64_t tl_banded_room(size_t n) {
  return n > LEAF ? matrix_room(n + 1, 2 * (uint64_t)n + 10) : 0;
}

/* Shell's sort. */
static void sort_indices(size_t *order, size_t n, const double *keys) {
  for (size_t i = 0; i < n; i++) order[i] = i;
  for (size_t gap = n; gap > 1;) {
    gap = gap < 5 ? 1 : gap * 5 / 11;
    for (size_t i = gap; i < n; i++) {
      size_t moved = order[i], j = i;
      for (; j >= gap && keys[order[j - gap]] > keys[moved]; j -= gap) order[j] = order[j - gap];
      order[j] = moved;
    }
  }
}

/* Two rows have the same d, so a rotation of them can put all of their z into the second. */
static void combine_equal(merging *it, size_t cleared, size_t kept) {
  rotation by = rotation_of(it->z[kept], it->z[cleared], &it->z[kept]);
  rotate(by, row_of(it->right, kept), row_of(it->right, cleared), it->right.columns);
  if (it->left.data) rotate(by, row_of(it->left, kept), row_of(it->left, cleared), it->n);
  if (it->supports[kept] != it->supports[cleared]) it->supports[kept] = BOTH_HALVES;
}

/* Fills in `order`, and returns how many rows are left to solve. */
static size_t deflate(tl_workspace space, merging *it) {
  size_t n = it->n, count = 0, aside = n;
  size_t *sorted = tl_take(&space, n, sizeof *sorted);
  sort_indices(sorted, n, it->d);
  size_t fixed = it->left.data ? 1 : 0; /* the row that is z always stays, as the first */
  if (fixed) it->order[count++] = it->split - 1;
  for (size_t i = 0; i < n; i++) {
    size_t row = sorted[i];
    if (fixed && row == it->split - 1) continue;
    if (fabs(it->z[row]) <= it->least_z) {
      it->order[--aside] = row;
      continue;
    }
    if (count > fixed && it->d[row] - it->d[it->order[count - 1]] <= it->tolerance) {
      combine_equal(it, it->order[--count], row);
      it->order[--aside] = it->order[count];
    }
    it->order[count++] = row;
  }
  return count;
}

static void group_by_support(merging *it, size_t count) {
  size_t filled = 0;
  for (int kind = 0; kind < SUPPORTS; kind++) {
    for (size_t i = 0; i < count; i++) {
      if (it->supports[it->order[i]] == kind) it->grouped[filled++] = i;
    }
    it->ends[kind] = filled;
  }
}

static double normalize(double *x, size_t n) {
  double length = sqrt(dot(x, x, n));
  scale_vector(x, n, 1 / length);
  return length;
}

static void right_mixing_task(void *job, size_t begin, size_t end, int worker) {
  const merging *it = job;
  tl_secular equation = it->equation;
  for (size_t j = begin; j < end; j++) {
    double *row = row_of(it->mixing, j);
    tl_root root = equation.roots[j];
    for (size_t i = 0; i < equation.count; i++) {
      size_t at = it->grouped[i];
      row[i] = equation.z[at] / tl_distance(equation.squared, equation.poles[at], root);
    }
    it->lengths[j] = normalize(row, equation.count);
  }
}

/* A left vector is the matrix times the right one. */
static void left_mixing_task(void *job, size_t begin, size_t end, int worker) {
  const merging *it = job;
  for (size_t j = begin; j < end; j++) {
    double *row = row_of(it->mixing, j), of_z = -1 / it->lengths[j];
    for (size_t i = 0; i < it->mixing.columns; i++) {
      row[i] = it->grouped[i] ? row[i] * it->equation.poles[it->grouped[i]] : of_z;
    }
    normalize(row, it->mixing.columns);
  }
}

/* The new vectors come first, and then those that were set aside. */
static void mix_vectors(tl_workspace space, merging *it, tl_task *find_mixing, tl_matrix vectors) {
  size_t n = it->n, count = it->mixing.rows, width = vectors.columns, split = it->split;
  tl_parallel_for(space.threads, count, 1, 12 * count, find_mixing, it);
  tl_matrix old = take_matrix(&space, n, width);
  for (size_t i = 0; i < n; i++) {
    copy_vector(row_of(old, i), row_of(vectors, it->order[i < count ? it->grouped[i] : i]), width);
  }
  size_t first_end = it->ends[BOTH_HALVES], second = it->ends[FIRST_HALF];
  tl_multiply_views(space, DTYPE, TL_ASSIGN, part(vectors, 0, 0, count, split),
                    part(it->mixing, 0, 0, count, first_end), part(old, 0, 0, first_end, split));
  tl_multiply_views(space, DTYPE, TL_ASSIGN, part(vectors, 0, split, count, width - split),
                    corner(it->mixing, 0, second),
                    part(old, second, split, count - second, width - split));
  copy_matrix(some_rows(vectors, count, n - count), corner(old, count, 0));
}

/* `it` is filled in as far as `left`. */
static void merge(tl_workspace space, merging *it) {
  size_t n = it->n;
  bool is_svd = it->left.data;
  it->supports = tl_take(&space, n, 1);
  for (size_t i = 0; i < n; i++) it->supports[i] = i < it->split ? FIRST_HALF : SECOND_HALF;
  if (is_svd) it->supports[it->split - 1] = BOTH_HALVES;
  it->order = tl_take(&space, n, sizeof *it->order);
  it->grouped = tl_take(&space, n, sizeof *it->grouped);
  size_t count = deflate(space, it);
  group_by_support(it, count);

  double *poles = take_vector(&space, n), *z = take_vector(&space, n);
  for (size_t i = 0; i < n; i++) {
    poles[i] = it->d[it->order[i]];
    z[i] = it->z[it->order[i]];
  }
  if (is_svd) {
    if (fabs(z[0]) < it->least_z) z[0] = it->least_z;
    if (count > 1) poles[1] = TL_MAX(poles[1], it->tolerance / 2);
  }
  tl_root *roots = tl_take(&space, count, sizeof *roots);
  it->equation = (tl_secular){count, is_svd, poles, z, roots};
  tl_solve_secular(space.threads, &it->equation);
  copy_vector(it->d, poles, n);
  for (size_t i = 0; i < count; i++) {
    double pole = roots[i].pole, offset = roots[i].offset;
    it->d[i] = pole + (is_svd ? offset / (pole + sqrt(pole * pole + offset)) : offset);
  }
  it->lengths = take_vector(&space, count);
  it->mixing = take_matrix(&space, count, count);
  mix_vectors(space, it, right_mixing_task, it->right);
  if (is_svd) mix_vectors(space, it, left_mixing_task, it->left);
}

/* What may be neglected in a merge of values whose largest is in [1, 2). */
static const double TOLERANCE = 4 * EPSILON;

/* `vectors` starts as the identity. */
static bool conquer_tridiagonal(tl_workspace space, double *d, double *e, tl_matrix vectors) {
  size_t n = vectors.rows, half = n / 2;
  if (n <= LEAF) return tl_iterate_tridiagonal(n, d, e, vectors);
  double link = e[half - 1];
  d[half - 1] -= fabs(link);
  d[half] -= fabs(link);
  if (!conquer_tridiagonal(space, d, e, part(vectors, 0, 0, half, half)) ||
      !conquer_tridiagonal(space, d + half, e + half, corner(vectors, half, half))) {
    return false;
  }
  if (!link) return true;
  double scale = unit_scale(TL_MAX(largest_part(d, n), fabs(link)));
  double weight = sqrt(fabs(link) * scale);
  double *z = take_vector(&space, n);
  for (size_t i = 0; i < n; i++) {
    z[i] = i < half ? weight * AT(vectors, i, half - 1)
                    : copysign(weight, link) * AT(vectors, i, half);
  }
  scale_vector(d, n, scale);
  merge(space, &(merging){n, half, d, z, TOLERANCE, TOLERANCE / (2 * weight), vectors});
  divide_vector(d, n, scale);
  return true;
}

/* Rotates the extra column of a bidiagonal matrix with n rows away. */
static void make_square(size_t n, double *d, double *e, tl_matrix right) {
  double extra = e[n - 1];
  for (size_t i = n; i--;) {
    rotation by = rotation_of(d[i], extra, &d[i]);
    rotate(by, row_of(right, i), row_of(right, n), right.columns);
    if (!i) return;
    extra = -by.s * e[i - 1];
    e[i - 1] *= by.c;
  }
}

/* The vectors start as identities. The matrix may have one more column than rows; the last right
 * vector is then that of its null space. */
static bool conquer_bidiagonal(tl_workspace space, double *d, double *e, tl_matrix left,
                               tl_matrix right) {
  size_t n = left.rows, middle = n / 2, split = middle + 1;
  bool is_wide = right.rows > n;
  if (n <= LEAF) {
    if (is_wide) make_square(n, d, e, right);
    return tl_iterate_bidiagonal(n, d, e, left, right);
  }
  double own = d[middle], link = e[middle];
  if (!conquer_bidiagonal(space, d, e, part(left, 0, 0, middle, middle),
                          part(right, 0, 0, split, split)) ||
      !conquer_bidiagonal(space, d + split, e + split, corner(left, split, split),
                          corner(right, split, split))) {
    return false;
  }
  d[middle] = 0;
  double largest = TL_MAX(largest_part(d, n), TL_MAX(fabs(own), fabs(link)));
  if (!largest) return true;
  double scale = unit_scale(largest);
  double *z = take_vector(&space, right.rows);
  for (size_t i = 0; i < right.rows; i++) {
    z[i] = i < split ? own * scale * AT(right, i, middle) : link * scale * AT(right, i, split);
  }
  if (is_wide) {
    rotation by = rotation_of(z[middle], z[n], &z[middle]);
    rotate(by, row_of(right, middle), row_of(right, n), right.columns);
  }
  scale_vector(d, n, scale);
  merge(space, &(merging){n, split, d, z, TOLERANCE, TOLERANCE, right, left});
  divide_vector(d, n, scale);
  return true;
}

/* By selection, which moves each vector once. */
static void sort_values(size_t n, double *d, double direction, tl_matrix first, tl_matrix second) {
  for (size_t i = 0; i + 1 < n; i++) {
    size_t best = i;
    double least = direction * d[i];
    for (size_t j = i + 1; j < n; j++) {
      best = direction * d[j] < least ? j : best;
      least = TL_MIN(direction * d[j], least);
    }
    if (best == i) continue;
    SWAP(double, d[i], d[best]);
    if (first.data) swap_vectors(row_of(first, i), row_of(first, best), n);
    if (second.data) swap_vectors(row_of(second, i), row_of(second, best), n);
  }
}

bool tl_tridiagonal_eigen(tl_workspace space, size_t n, double *d, double *e, tl_matrix vectors) {
  if (vectors.data) set_identity(vectors);
  bool converged = vectors.data ? conquer_tridiagonal(space, d, e, vectors)
                                : tl_iterate_tridiagonal(n, d, e, vectors);
  sort_values(n, d, 1, vectors, (tl_matrix){0});
  return converged;
}

bool tl_bidiagonal_svd(tl_workspace space, size_t n, double *d, double *e, tl_matrix left,
                       tl_matrix right) {
  if (left.data) {
    set_identity(left);
    set_identity(right);
  }
  bool converged = left.data ? conquer_bidiagonal(space, d, e, left, right)
                             : tl_iterate_bidiagonal(n, d, e, left, right);
  sort_values(n, d, -1, left, right);
  return converged;
}
