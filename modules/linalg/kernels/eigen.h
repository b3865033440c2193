/* The eigenvalues and eigenvectors of any square matrix, by way of its Schur form.
 *
 * Until the end, a vector is the conjugate of a row. The complex vector of a real matrix is two
 * rows, with its real and its imaginary parts, at the rows of its block. */
#pragma once

#include "linalg/kernels/balance.h"
#include "linalg/kernels/condense.h"
#include "linalg/kernels/schur.h"

/* `im` is NULL unless it takes two rows. */
typedef struct eigenvector {
  scalar *re, *im;
} eigenvector;

static inline eigenvector eigenvector_at(tl_matrix t, tl_matrix vectors, size_t first) {
  return (eigenvector){row_of(vectors, first),
                       order_at(t, first) == 2 ? row_of(vectors, first + 1) : NULL};
}

static inline complex128 element_of(eigenvector x, size_t i) {
  return x.im ? complex_of(real_part(x.re[i]), real_part(x.im[i])) : conjugate(x.re[i]);
}

static inline void set_element(eigenvector x, size_t i, complex128 value) {
  x.re[i] = conjugate((scalar)value);
  if (x.im) x.im[i] = cimag(value);
}

/* Minus row i of t times the elements [first, end) of x. */
static complex128 remainder_of(tl_matrix t, size_t i, eigenvector x, size_t first, size_t end) {
  scalar sum = dot(&AT(t, i, first), x.re + first, end - first);
  if (!x.im) return -sum;
  return -complex_of(real_part(sum), real_part(dot(&AT(t, i, first), x.im + first, end - first)));
}

/* Two equations, each two coefficients and a right side. For one, the second is (0, 1, 0). This
 * brings them to triangular form, with no pivot under `least`. */
static void eliminate(complex128 m[2][3], double least) {
  if (complex_size(m[1][0]) > complex_size(m[0][0])) {
    for (int j = 0; j < 3; j++) SWAP(complex128, m[0][j], m[1][j]);
  }
  if (complex_size(m[0][0]) < least) m[0][0] = least;
  if (m[1][0] != 0) {
    complex128 ratio = complex_quotient(m[1][0], m[0][0]);
    for (int j = 1; j < 3; j++) m[1][j] -= ratio * m[0][j];
  }
  if (complex_size(m[1][1]) < least) m[1][1] = least;
}

/* Sets element i of x to m[row][2] / pivot, and returns it. If that would be huge, all that is
 * known, up to `end`, is scaled down first. */
static complex128 divide_safely(eigenvector x, size_t i, size_t end, complex128 m[2][3], int row) {
  double size = complex_size(m[row][2]), pivot = complex_size(m[row][row]);
  /* In two steps, as their product may underflow. */
  for (int step = 0; size > pivot * SAFE_SIZE && step < 2; step++) {
    double scale = step ? 1 / unit_scale(pivot) : unit_scale(size);
    scale_vector(x.re, end, scale);
    if (x.im) scale_vector(x.im, end, scale);
    m[0][2] *= scale;
    m[1][2] *= scale;
  }
  complex128 value = complex_quotient(m[row][2], m[row][row]);
  set_element(x, i, value);
  return value;
}

/* The eigenvector of the block at row `first` of the Schur form t, by back substitution. */
static void find_eigenvector(tl_matrix t, size_t first, eigenvector x) {
  size_t end = first + (x.im ? 2 : 1);
  complex128 value = AT(t, first, first);
  set_element(x, first, 1);
  if (x.im) {
    square block = square_at(t, first);
    complex128 offset = farther_offset(block);
    double scale = unit_scale(complex_size(offset) + size_of(block.c));
    value = block.d + offset;
    set_element(x, first, offset * scale);
    set_element(x, first + 1, block.c * scale);
  }
  double least = TL_MAX(EPSILON * complex_size(value), NEGLIGIBLE);
  for (size_t known = first, i; known; known = i) {
    i = known - order_before(t, known);
    complex128 m[2][3] = {{AT(t, i, i) - value, 0, remainder_of(t, i, x, known, end)}, {0, 1, 0}};
    if (known - i == 2) {
      m[0][1] = AT(t, i, i + 1);
      m[1][0] = AT(t, i + 1, i);
      m[1][1] = AT(t, i + 1, i + 1) - value;
      m[1][2] = remainder_of(t, i + 1, x, known, end);
    }
    eliminate(m, least);
    if (known - i == 2) {
      complex128 second = divide_safely(x, i + 1, end, m, 1);
      m[0][2] -= m[0][1] * second;
    }
    divide_safely(x, i, end, m, 0);
  }
}

typedef struct eigenvector_job {
  tl_matrix t, vectors;
} eigenvector_job;

static void eigenvector_task(void *job, size_t begin, size_t end, int worker) {
  const eigenvector_job *it = job;
  for (size_t i = begin; i < end; i++) {
    if (order_before(it->t, i + 1) == 2) continue;
    find_eigenvector(it->t, i, eigenvector_at(it->t, it->vectors, i));
  }
}

/* With the balancing undone, a length of 1, and a largest element that is real, as in LAPACK. */
static void write_eigenvector(complex128 *out, size_t n, eigenvector x, balance by) {
  double largest = 0, squares = 0, top = 0;
  for (size_t i = 0; i < n; i++) {
    largest = TL_MAX(largest, complex_size(element_of(x, i)) * by.scales[i]);
  }
  double scale = unit_scale(largest);
  size_t peak = 0;
  for (size_t i = 0; i < n; i++) {
    complex128 value = out[by.places[i]] = element_of(x, i) * by.scales[i] * scale;
    double own = creal(value * conj(value));
    squares += own;
    peak = own > top ? by.places[i] : peak;
    top = TL_MAX(top, own);
  }
  bool is_real = PARTS == 1 && !x.im;
  complex128 turn = (is_real ? 1 : conj(out[peak]) / sqrt(top)) / sqrt(squares);
  for (size_t i = 0; i < n; i++) out[i] = is_real ? creal(out[i]) * creal(turn) : out[i] * turn;
  out[peak] = creal(out[peak]);
}

/* `spare` is a square that is overwritten. */
static void write_eigenvectors(tl_workspace space, complex128 *out, schur form, tl_matrix spare,
                               balance by) {
  size_t n = spare.rows;
  fill_matrix(spare, 0);
  tl_parallel_for(space.threads, n, 1, cost_of(n * n / 4) + 100 * n, eigenvector_task,
                  &(eigenvector_job){form.h, spare});
  tl_matrix vectors = take_matrix(&space, n, n);
  for (size_t first = 0, height = TL_MAX(128, n / 8); first < n; first += height) {
    size_t count = TL_MIN(height, n - first), depth = TL_MIN(first + count + 1, n);
    multiply(space, TL_ASSIGN, some_rows(vectors, first, count),
             part(spare, first, 0, count, depth), some_rows(form.z, 0, depth));
  }
  complex128 *column = tl_take(&space, n, sizeof *column);
  for (size_t j = 0; j < n; j += order_at(form.h, j)) {
    eigenvector x = eigenvector_at(form.h, vectors, j);
    write_eigenvector(column, n, x, by);
    for (size_t i = 0; i < n; i++) {
      out[i * n + j] = column[i];
      if (x.im) out[i * n + j + 1] = conj(column[i]);
    }
  }
}

/* Of a conjugate pair, the one with the positive imaginary part comes first. */
static void write_eigenvalues(complex128 *out, tl_matrix t, double scale) {
  for (size_t i = 0; i < t.rows; i += order_at(t, i)) {
    out[i] = AT(t, i, i) / scale;
    if (order_at(t, i) == 1) continue;
    square block = square_at(t, i);
    out[i] = (block.d + farther_offset(block)) / scale;
    out[i + 1] = conj(out[i]);
  }
}

/* Scales a dense matrix so that its largest element is about 1. Returns as make_safe does. */
static double make_unit(tl_matrix a) {
  double largest = largest_part(a.data, a.rows * a.columns);
  if (isnan(largest)) return largest;
  double scale = largest ? unit_scale(largest) : 1;
  scale_vector(a.data, a.rows * a.columns, scale);
  return scale;
}

static uint64_t eigen_room(const tl_problem *p) {
  size_t n = p->rows;
  return matrix_room(n, (p->wants_vectors ? 4 : 2) * (uint64_t)n + 6) + condensing_room(n, n) +
         reflecting_room(n, n) + schur_room(n);
}

static tl_outcome run_eigen(tl_workspace space, const tl_problem *p) {
  size_t n = p->rows;
  schur form = {take_copy(&space, p, false)};
  double scale = make_safe(form.h);
  if (isnan(scale)) {
    fill_vector(p->out[0], n * 2 / PARTS, NAN);
    if (p->wants_vectors) fill_vector(p->out[1], n * n * 2 / PARTS, NAN);
    return TL_SOLVED;
  }
  balance by = balance_matrix(&space, form.h);
  double unit = make_unit(form.h);
  tl_matrix adjoint = take_matrix(&space, n, n);
  scalar *taus = take_vector(&space, n);
  copy_adjoint(space.threads, adjoint, form.h);
  make_hessenberg(space, adjoint, taus, form.h);
  if (p->wants_vectors) {
    form.z = take_matrix(&space, n, n);
    set_identity(form.z);
    undo_reflectors(space, corner(form.z, 1, 1), inner_reflectors(adjoint, taus), true);
  }
  if (!find_schur_form(space, form)) return TL_UNCONVERGED;
  write_eigenvalues(p->out[0], form.h, unit);
  divide_vector(p->out[0], n * 2 / PARTS, scale);
  if (p->wants_vectors) write_eigenvectors(space, p->out[1], form, adjoint, by);
  return TL_SOLVED;
}
