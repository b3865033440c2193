/* The matrix exponential, by Al-Mohy and Higham's scaling and squaring of a Padé approximant. */
#pragma once

#include "kernels/elementwise/elementwise_op.h"
#include "linalg/kernels/lu.h"

enum { HIGHEST_DEGREE = 13 };

/* The approximant of a degree is exact to rounding while powers of A grow no faster than those of
 * `reach`. The first term of its error is x^(2 degree + 1) / `divisor`. */
static const struct approximant {
  int degree;
  double reach, divisor;
} APPROXIMANTS[] = {
    {3, 1.495585217958292e-2, 100800},
    {5, 2.539398330063230e-1, 10059033600},
    {7, 9.504178996162932e-1, 4487938430976000},
    {HIGHEST_DEGREE, 4.25, 1.1325077560602111e35},
};

/* A and its 2nd, 4th and 6th powers. */
typedef struct powers {
  tl_matrix a, even[3];
} powers;

/* The greatest sum of sizes along a row. */
static double norm_of(tl_matrix m) {
  double norm = 0;
  for (size_t i = 0; i < m.rows; i++) {
    double sum = 0;
    for (size_t j = 0; j < m.columns; j++) sum += modulus(AT(m, i, j));
    norm = TL_MAX(norm, sum);
  }
  return norm;
}

/* How many more times `scale` A must be halved before the first term of the error is below rounding
 * even with no cancellation. Only a matrix that is far from normal needs any. */
static int halvings_for_rounding(tl_workspace space, tl_matrix a, double scale,
                                 const struct approximant *by) {
  size_t n = a.rows;
  double norm = norm_of(a) * scale, error = 2 / (EPSILON * by->divisor), bound = error;
  for (int i = 0; i < by->degree; i++) bound *= norm * norm;
  if (bound <= 1) return 0;
  /* The norm of |A|^(2 degree + 1) is the largest element of that times a vector of ones. */
  double *x = tl_take(&space, 2 * n, sizeof *x), *y = x + n;
  for (size_t i = 0; i < n; i++) x[i] = 1;
  double exponent = log(error / norm);
  for (int power = 0; power <= 2 * by->degree; power++) {
    double largest = 0;
    for (size_t i = 0; i < n; i++) {
      double sum = 0;
      for (size_t j = 0; j < n; j++) sum += size_of(AT(a, i, j)) * x[j];
      y[i] = sum;
      largest = TL_MAX(largest, sum);
    }
    if (!largest) return 0;
    for (size_t i = 0; i < n; i++) x[i] = y[i] / largest;
    exponent += log(largest * scale);
  }
  return exponent > 0 ? (int)ceil(exponent / (2 * by->degree * LOG_OF_2)) : 0;
}

/* Returns the degree, and sets how many times A is to be halved. */
static int choose_approximant(tl_workspace space, const powers *it, int *halvings) {
  double fourth = norm_of(it->even[1]), sixth = norm_of(it->even[2]);
  *halvings = 0;
  for (const struct approximant *by = APPROXIMANTS;;) {
    double scale = ldexp(1, -*halvings), square = by->reach * by->reach / (scale * scale);
    bool reaches = fourth <= square * square && sixth <= square * square * square;
    int more = reaches ? halvings_for_rounding(space, it->a, scale, by) : 1;
    if (by->degree == HIGHEST_DEGREE) *halvings += more;
    if (reaches && (!more || by->degree == HIGHEST_DEGREE)) return by->degree;
    if (by->degree < HIGHEST_DEGREE) by++;
  }
}

/* out = c[0] I + c[2] A² + … + c[12] A¹². `spare` is overwritten. */
static void sum_even_powers(tl_workspace space, tl_matrix out, const powers *it, const double *c,
                            tl_matrix spare) {
  size_t size = out.rows * out.rows;
  fill_vector(out.data, size, 0);
  if (c[8]) {
    fill_vector(spare.data, size, 0);
    for (int i = 0; i < 3; i++) add_multiple(spare.data, c[8 + 2 * i], it->even[i].data, size);
    multiply(space, TL_ASSIGN, out, it->even[2], spare);
  }
  for (int i = 3; i--;) add_multiple(out.data, c[2 + 2 * i], it->even[i].data, size);
  for (size_t i = 0; i < out.rows; i++) AT(out, i, i) += c[0];
}

/* out = (V - U)⁻¹ (V + U), for the odd and even parts U and V of the numerator at `scale` A. */
static tl_outcome approximate(tl_workspace space, tl_matrix out, const powers *it, int degree,
                              double scale) {
  size_t n = out.rows;
  double c[HIGHEST_DEGREE + 1] = {1};
  for (int j = 1; j <= degree; j++) c[j] = c[j - 1] * (degree + 1 - j) / (j * (2 * degree + 1 - j));
  scale_vector(it->a.data, n * n, scale);
  double power = 1;
  for (int i = 0; i < 3; i++) scale_vector(it->even[i].data, n * n, power *= scale * scale);
  tl_matrix u = take_matrix(&space, n, n), v = take_matrix(&space, n, n);
  sum_even_powers(space, v, it, c + 1, out);
  multiply(space, TL_ASSIGN, u, it->a, v);
  sum_even_powers(space, v, it, c, out);
  /* That is I + 2 (V - U)⁻¹ U, which keeps the digits of a small A. */
  add_multiple(v.data, -1, u.data, n * n);
  scale_vector(u.data, n * n, 2);
  tl_outcome outcome = solve_system(space, out, v, u);
  for (size_t i = 0; i < n; i++) AT(out, i, i) += 1;
  return outcome;
}

static bool is_triangular(tl_matrix a) {
  bool has_lower = false, has_upper = false;
  for (size_t i = 1; i < a.rows && !(has_lower && has_upper); i++) {
    for (size_t j = 0; j < i; j++) {
      has_lower |= AT(a, i, j) != 0;
      has_upper |= AT(a, j, i) != 0;
    }
  }
  return !(has_lower && has_upper);
}

/* Gives x the exact diagonal of the exponential of a triangle that is halved so many times. */
static void restore_diagonal(tl_workspace space, tl_matrix x, tl_matrix a, int halvings) {
  scalar *diagonal = take_vector(&space, a.rows);
  for (size_t i = 0; i < a.rows; i++) diagonal[i] = AT(a, i, i) * ldexp(1, -halvings);
  tl_elementwise_unary(TL_PRIMITIVE_EXP, DTYPE, diagonal, diagonal, a.rows);
  for (size_t i = 0; i < a.rows; i++) AT(x, i, i) = diagonal[i];
}

static uint64_t exponential_room(const tl_problem *p) {
  return matrix_room(p->rows, 6 * (uint64_t)p->rows) + lu_room(p);
}

static tl_outcome run_exponential(tl_workspace space, const tl_problem *p) {
  size_t n = p->rows;
  tl_matrix out = dense(p->out[0], n, n);
  powers it = {take_copy(&space, p, false)};
  double largest = largest_part(it.a.data, n * n);
  if (isnan(largest)) {
    fill_matrix(out, NAN);
    return TL_SOLVED;
  }
  /* The sixth power must not overflow. */
  int early = 0, halvings;
  if (largest > 0x1p100) frexp(largest * 0x1p-100, &early);
  if (early) scale_vector(it.a.data, n * n, ldexp(1, -early));
  for (int i = 0; i < 3; i++) {
    it.even[i] = take_matrix(&space, n, n);
    multiply(space, TL_ASSIGN, it.even[i], i ? it.even[i - 1] : it.a, i ? it.even[0] : it.a);
  }
  int degree = choose_approximant(space, &it, &halvings);
  halvings += early;
  /* Each squaring goes from one to the other, and the last into `out`. */
  tl_matrix turns[] = {out, take_matrix(&space, n, n)};
  if (approximate(space, turns[halvings % 2], &it, degree, ldexp(1, early - halvings))) {
    return TL_UNCONVERGED;
  }
  bool knows_diagonal = is_triangular(matrix_a(p));
  for (;; halvings--) {
    tl_matrix x = turns[halvings % 2];
    if (knows_diagonal) restore_diagonal(space, x, matrix_a(p), halvings);
    if (!halvings) return TL_SOLVED;
    multiply(space, TL_ASSIGN, turns[(halvings - 1) % 2], x, x);
  }
}
