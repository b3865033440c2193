/* The routines of one dtype. The file that includes this names their table as ROUTINES. */
#pragma once

#include "linalg/kernels/cholesky.h"
#include "linalg/kernels/lu.h"
#include "linalg/kernels/spectra.h"
#ifndef IS_SINGLE
#include "linalg/kernels/eigen.h"
#include "linalg/kernels/exponential.h"
#include "linalg/kernels/least_squares.h"
#endif
#ifdef IS_COMPLEX
#define SMALL NULL
#define TINY NULL
#else
#include "linalg/kernels/jacobi.h"
#define SMALL run_small, TL_MOST_SIDE_BY_SIDE
#define TINY run_jacobi, TL_MOST_FIXED_ORDER
#endif

const tl_routine ROUTINES[TL_ROUTINE_COUNT] = {
    [TL_SOLVE] = {run_solve, lu_room, SMALL},
    [TL_TRIANGULAR_SOLVE] = {run_triangular_solve, triangular_solve_room},
    [TL_INVERSE] = {run_inverse, lu_room, SMALL},
    [TL_LU] = {run_lu, lu_room, SMALL},
    [TL_DETERMINANT] = {run_determinant, lu_room, SMALL},
    [TL_CHOLESKY] = {run_cholesky, NULL, SMALL},
    [TL_QR] = {run_qr, qr_room},
    [TL_SVD] = {run_svd, svd_room, TINY},
    [TL_HERMITIAN_EIGEN] = {run_hermitian_eigen, hermitian_eigen_room, TINY},
#ifndef IS_SINGLE
    [TL_LEAST_SQUARES] = {run_least_squares, least_squares_room},
    [TL_EIGEN] = {run_eigen, eigen_room},
    [TL_EXPONENTIAL] = {run_exponential, exponential_room},
#endif
};
