/* Eigenvalues of real symmetric tridiagonal matrices, and singular values of bidiagonal ones, in
 * float64. `d` is the diagonal and gets the values; `e` lies above it and is destroyed. All must be
 * finite. Vectors are rows, and are not wanted if their view has no data. Each function returns
 * false if it did not converge. */
#pragma once

#include "linalg/kernels/workspace.h"

/* T = vectors^T diag(d) vectors, with d rising. */
bool tl_tridiagonal_eigen(tl_workspace space, size_t n, double *d, double *e, tl_matrix vectors);
/* B = left^T diag(d) right, with d falling. */
bool tl_bidiagonal_svd(tl_workspace space, size_t n, double *d, double *e, tl_matrix left,
                       tl_matrix right);
/* For either, with vectors. */
uint64_t tl_banded_room(size_t n);

/* The same by QR iteration, in no order. The rotations are applied to the vectors as they are. */
bool tl_iterate_tridiagonal(size_t n, double *d, double *e, tl_matrix vectors);
bool tl_iterate_bidiagonal(size_t n, double *d, double *e, tl_matrix left, tl_matrix right);
