/* Implicit QR iteration on tridiagonal and bidiagonal matrices, after LAPACK's steqr and bdsqr. */
#include "linalg/kernels/banded.h"
#include "linalg/kernels/views.h"

/* A value takes about two. Sweeps with no shift can take many more, once. */
enum { SWEEPS_PER_VALUE = 30, SPARE_SWEEPS = 1000 };

/* An unreduced block. A tridiagonal one has only `left` vectors. */
typedef struct band {
  double *d, *e;
  tl_matrix left, right;
} band;

/* One sweep down the rows [first, last]. */
typedef void sweeper(const band *it, size_t first, size_t last);

TL_INLINE void rotate_rows(tl_matrix vectors, size_t i, rotation by) {
  if (vectors.data) rotate(by, row_of(vectors, i), row_of(vectors, i + 1), vectors.columns);
}

/* With Wilkinson's shift. */
static void sweep_tridiagonal(const band *it, size_t first, size_t last) {
  double *d = it->d, *e = it->e;
  tl_matrix vectors = it->left;
  double half = (d[last - 1] - d[last]) / 2, beside = e[last - 1];
  double shift = d[last] - beside * (beside / (half + copysign(hypotenuse(half, beside), half)));
  double x = d[first] - shift, bulge = e[first], own = d[first], off = e[first];
  for (size_t i = first; i < last; i++) {
    double length;
    rotation by = rotation_of(x, bulge, &length);
    if (i > first) e[i - 1] = length;
    double t = (d[i + 1] - own) * by.s + 2 * by.c * off;
    d[i] = own + by.s * t;
    own = d[i + 1] - by.s * t;
    x = by.c * t - off;
    if (i + 1 < last) {
      bulge = by.s * e[i + 1];
      off = by.c * e[i + 1];
    }
    rotate_rows(vectors, i, by);
  }
  d[last] = own;
  e[last - 1] = x;
}

/* Demmel and Kahan's sweep subtracts nothing, so it keeps the digits of tiny values. */
static void sweep_without_shift(const band *it, size_t first, size_t last) {
  double *d = it->d, *e = it->e;
  rotation right = {1, 0}, left = {1, 0};
  for (size_t i = first; i < last; i++) {
    double length;
    right = rotation_of(d[i] * right.c, e[i], &length);
    if (i > first) e[i - 1] = left.s * length;
    left = rotation_of(left.c * length, d[i + 1] * right.s, &d[i]);
    rotate_rows(it->right, i, right);
    rotate_rows(it->left, i, left);
  }
  e[last - 1] = d[last] * right.c * left.s;
  d[last] *= right.c * left.c;
}

/* The lesser singular value of [f g; 0 h]. */
static double lesser_singular_value(double f, double g, double h) {
  f = fabs(f);
  h = fabs(h);
  return 2 * f / (hypotenuse(f + h, g) + hypotenuse(f - h, g)) * h;
}

static void sweep_bidiagonal(const band *it, size_t first, size_t last) {
  double *d = it->d, *e = it->e;
  double least = fabs(d[last]), most = least;
  for (size_t i = first; i < last; i++) {
    least = TL_MIN(least, fabs(d[i]));
    most = TL_MAX(most, fabs(d[i]) + fabs(e[i]));
  }
  if (least <= 0x1p-26 * most) {
    sweep_without_shift(it, first, last);
    return;
  }
  double shift = lesser_singular_value(d[last - 1], e[last - 1], d[last]);
  double f = (fabs(d[first]) - shift) * (copysign(1, d[first]) + shift / d[first]);
  double g = e[first], own = d[first], off = e[first];
  for (size_t i = first; i < last; i++) {
    double length;
    rotation right = rotation_of(f, g, &length);
    if (i > first) e[i - 1] = length;
    rotation left = rotation_of(right.c * own + right.s * off, right.s * d[i + 1], &d[i]);
    double above = right.c * off - right.s * own, next = right.c * d[i + 1];
    f = left.c * above + left.s * next;
    own = left.c * next - left.s * above;
    if (i + 1 < last) {
      g = left.s * e[i + 1];
      off = left.c * e[i + 1];
    }
    rotate_rows(it->right, i, right);
    rotate_rows(it->left, i, left);
  }
  d[last] = own;
  e[last - 1] = f;
}

/* The first row of the unreduced block that ends at `last`. The matrix is normalized. */
static size_t block_start(const band *it, size_t last, double tolerance) {
  const double *d = it->d;
  for (; last; last--) {
    double negligible = tolerance * (fabs(d[last - 1]) + fabs(d[last])) + 0x1p-500;
    if (fabs(it->e[last - 1]) <= negligible) {
      it->e[last - 1] = 0;
      break;
    }
  }
  return last;
}

static void reverse_rows(tl_matrix m, size_t n) {
  for (size_t i = 0; m.data && i < n / 2; i++) {
    swap_vectors(row_of(m, i), row_of(m, n - 1 - i), m.columns);
  }
}

/* Sweeps converge best from large elements towards small ones. Reversed, a bidiagonal block is its
 * own transpose, whose left and right vectors are each other's. */
static void put_large_end_first(band *it, size_t n) {
  if (fabs(it->d[0]) >= fabs(it->d[n - 1])) return;
  reverse_rows(dense(it->d, n, 1), n);
  reverse_rows(dense(it->e, n - 1, 1), n - 1);
  reverse_rows(it->left, n);
  reverse_rows(it->right, n);
  if (it->right.data) SWAP(tl_matrix, it->left, it->right);
}

static tl_matrix from_row(tl_matrix m, size_t first) { return m.data ? corner(m, first, 0) : m; }

/* Scales by a power of two, so that the largest element is near 1. Returns the factor. */
static double normalize(size_t n, double *d, double *e) {
  double largest = fabs(d[n - 1]);
  for (size_t i = 0; i + 1 < n; i++) largest = TL_MAX(largest, TL_MAX(fabs(d[i]), fabs(e[i])));
  double scale = unit_scale(largest);
  scale_vector(d, n, scale);
  scale_vector(e, n - 1, scale);
  return scale;
}

static bool iterate(band whole, size_t n, sweeper *sweep, double tolerance) {
  double scale = normalize(n, whole.d, whole.e);
  size_t sweeps_left = SWEEPS_PER_VALUE * n + SPARE_SWEEPS;
  for (size_t end = n, start; end; end = start) {
    start = block_start(&whole, end - 1, tolerance);
    band it = {whole.d + start, whole.e + start, from_row(whole.left, start),
               from_row(whole.right, start)};
    put_large_end_first(&it, end - start);
    for (size_t last = end - start - 1; last;) {
      size_t first = block_start(&it, last, tolerance);
      if (first == last) {
        last--;
      } else {
        if (!sweeps_left--) return false;
        sweep(&it, first, last);
      }
    }
  }
  divide_vector(whole.d, n, scale);
  return true;
}

bool tl_iterate_tridiagonal(size_t n, double *d, double *e, tl_matrix vectors) {
  return iterate((band){d, e, vectors}, n, sweep_tridiagonal, EPSILON / 2);
}

/* The tolerance is above the rounding error of the shift, which could not part closer values. */
bool tl_iterate_bidiagonal(size_t n, double *d, double *e, tl_matrix left, tl_matrix right) {
  if (!iterate((band){d, e, left, right}, n, sweep_bidiagonal, 2 * EPSILON)) return false;
  for (size_t i = 0; i < n; i++) {
    if (d[i] < 0 && right.data) scale_vector(row_of(right, i), right.columns, -1);
    d[i] = fabs(d[i]);
  }
  return true;
}
