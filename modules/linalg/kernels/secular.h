/* The secular equation 1 + Σ zᵢ² / (dᵢ - x) = 0, whose roots are the eigenvalues of D + z z^T. With
 * `squared` it is in dᵢ² and x², for singular values. */
#pragma once

#include "base/parallel.h"

/* A root is kept as an offset from the nearer pole, which makes its distance from every pole
 * accurate. With `squared`, the offset is a difference of squares. */
typedef struct tl_root {
  double pole, offset;
} tl_root;

typedef struct tl_secular {
  size_t count;
  bool squared;
  const double *poles; /* strictly rising, and at most about 1 in size */
  double *z;           /* none is zero */
  tl_root *roots;
} tl_secular;

/* The pole less the root, or the difference of their squares. */
static inline double tl_distance(bool squared, double pole, tl_root root) {
  return (pole - root.pole) * (squared ? pole + root.pole : 1) - root.offset;
}

/* Finds the roots. It then replaces z by the vector for which they are exact, as Gu and Eisenstat
 * do, so that the eigenvectors zᵢ / (dᵢ - x) are orthogonal however close the roots are. */
void tl_solve_secular(tl_threads *threads, tl_secular *equation);
