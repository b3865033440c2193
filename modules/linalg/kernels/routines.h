/* The routines of linear algebra, each on one matrix. They are written once, in the headers of this
 * folder, in terms of scalar.h; float32.c, float64.c and complex128.c compile them for a dtype.
 *
 * Matrices are row-major, so the vectors that LAPACK keeps in columns are rows here. A^H is the
 * conjugate transpose, or adjoint. */
#pragma once

#include "linalg/kernels/workspace.h"

/* Matrices are dense, and of the routine's dtype unless it says otherwise. */
typedef struct tl_problem {
  size_t rows, columns; /* of A */
  size_t sides;         /* the columns of B */
  bool adjoint;         /* A^H stands for A */
  bool lower;           /* which triangle of A is read */
  bool full;            /* unitary factors are square */
  bool wants_vectors;
  bool was_single; /* the elements were rounded to float32 */
  double ridge;    /* the weight of the solution's squared norm, in least squares */
  void *a, *b;     /* only read */
  void *out[3];    /* as the op has them */
} tl_problem;

typedef enum tl_outcome { TL_SOLVED, TL_SINGULAR, TL_INDEFINITE, TL_UNCONVERGED } tl_outcome;

typedef enum tl_routine_name {
  TL_SOLVE,
  TL_TRIANGULAR_SOLVE,
  TL_INVERSE,
  TL_LU,          /* the permutation is int32 */
  TL_DETERMINANT, /* or with two outputs, its sign and logarithm */
  TL_CHOLESKY,
  TL_QR,
  TL_SVD,
  TL_HERMITIAN_EIGEN,
  /* The rest have no float32 form: rounding would cost them more than a few digits. */
  TL_LEAST_SQUARES,
  TL_EIGEN, /* the outputs are complex128 */
  TL_EXPONENTIAL,
  TL_ROUTINE_COUNT,
} tl_routine_name;

enum { TL_MOST_FIXED_ORDER = 4, TL_MOST_SIDE_BY_SIDE = 12 };

/* Does the matrices [begin, end) of the batch that starts with `first`. Returns the first that is
 * singular or indefinite, or else `end`. */
typedef size_t tl_small_routines(tl_routine_name name, const tl_problem *first, size_t begin,
                                 size_t end);
/* For orders from 2 to TL_MOST_FIXED_ORDER. */
tl_small_routines tl_float32_fixed_orders, tl_float64_fixed_orders;

typedef struct tl_routine {
  tl_outcome (*run)(tl_workspace space, const tl_problem *problem);
  uint64_t (*room)(const tl_problem *problem); /* in bytes; it reads no pointer. NULL for none */
  tl_small_routines *run_small;                /* for squares of orders from 1 to `most_small` */
  size_t most_small;
} tl_routine;

extern const tl_routine tl_float32_routines[TL_ROUTINE_COUNT];
extern const tl_routine tl_float64_routines[TL_ROUTINE_COUNT];
extern const tl_routine tl_complex128_routines[TL_ROUTINE_COUNT];
