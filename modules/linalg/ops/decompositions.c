/* Factorizations, eigenvalues, singular values and the exponential. */
#include "linalg/batches.h"
#include "linalg/matrix_shapes.h"

enum { COMPUTES_VECTORS, SVD_FULL };
enum { QR_FULL };

static tl_dim lesser_side(const tl_fact *a) { return tl_dim_min(tl_rows_of(a), tl_columns_of(a)); }

/* Vectors that are not wanted have the shape [0], as in TensorFlow's shape rules. */
static tl_code set_vectors(const tl_call *call, int output, tl_dim rows, tl_dim columns) {
  if (call->attrs[COMPUTES_VECTORS].integer) return tl_set_batched(call, output, 2, rows, columns);
  return tl_set_shape(call, call->out[output], 1, &(tl_dim){0});
}

static tl_code lu_shape(tl_call *call) {
  TL_TRY(tl_shape_like_squares(call));
  return tl_has_rank(call->in[0]) ? tl_set_batched(call, 1, 1, tl_rows_of(call->in[0]), 0) : TL_OK;
}

static tl_code qr_shape(tl_call *call) {
  const tl_fact *a = call->in[0];
  TL_TRY(tl_require_matrices(call, a));
  if (!tl_has_rank(a)) return TL_OK;
  tl_dim inner = call->attrs[QR_FULL].integer ? tl_rows_of(a) : lesser_side(a);
  TL_TRY(tl_set_batched(call, 0, 2, tl_rows_of(a), inner));
  return tl_set_batched(call, 1, 2, inner, tl_columns_of(a));
}

static tl_code svd_shape(tl_call *call) {
  const tl_fact *a = call->in[0];
  TL_TRY(tl_require_matrices(call, a));
  if (!tl_has_rank(a)) return TL_OK;
  bool full = call->attrs[SVD_FULL].integer;
  tl_dim count = lesser_side(a);
  TL_TRY(tl_set_batched(call, 0, 1, count, 0));
  TL_TRY(set_vectors(call, 1, tl_rows_of(a), full ? tl_rows_of(a) : count));
  return set_vectors(call, 2, tl_columns_of(a), full ? tl_columns_of(a) : count);
}

static tl_code eigen_shape(tl_call *call) {
  const tl_fact *a = call->in[0];
  TL_TRY(tl_require_squares(call));
  if (!tl_has_rank(a)) return TL_OK;
  TL_TRY(tl_set_batched(call, 0, 1, tl_rows_of(a), 0));
  return set_vectors(call, 1, tl_rows_of(a), tl_rows_of(a));
}

static tl_code plain_eval(tl_call *call) {
  return tl_run_routine(call, call->def->variant, (tl_problem){0});
}

static tl_code qr_eval(tl_call *call) {
  return tl_run_routine(call, TL_QR, (tl_problem){.full = call->attrs[QR_FULL].integer});
}

static tl_code spectrum_eval(tl_call *call) {
  bool full = call->def->variant == TL_SVD && call->attrs[SVD_FULL].integer;
  return tl_run_routine(
      call, call->def->variant,
      (tl_problem){.full = full, .wants_vectors = call->attrs[COMPUTES_VECTORS].integer});
}

#define OF_MATRICES(op_name, routine, rule, kernel)                                                \
  .name = (op_name), .inputs = {"input", {TL_T}}, .variant = (routine), .shape = (rule),           \
  .time = tl_time_not_last_two, .eval = (kernel)

const tl_op_def tl_decompositions_ops[] = {
    {
        OF_MATRICES("Lu", TL_LU, lu_shape, plain_eval),
        .outputs = {"lu|p", {TL_T, TL_U}},
        .types = {{"T", TL_FLOATS | TL_COMPLEXES}, TL_INDEX_TYPE("output_idx_type")},
    },
    {
        OF_MATRICES("Cholesky", TL_CHOLESKY, tl_shape_like_squares, plain_eval),
        .outputs = {"output", {TL_T}},
        .types = TL_MATRIX_TYPES,
    },
    {
        OF_MATRICES("Qr", TL_QR, qr_shape, qr_eval),
        .outputs = {"q|r", {TL_T, TL_T}},
        .types = TL_MATRIX_TYPES,
        .attrs = TL_ATTRS(TL_FLAG("full_matrices")),
    },
    {
        OF_MATRICES("Svd", TL_SVD, svd_shape, spectrum_eval),
        .outputs = {"s|u|v", {TL_T, TL_T, TL_T}},
        .types = TL_MATRIX_TYPES,
        .attrs = TL_ATTRS(TL_FLAG_ON("compute_uv"), TL_FLAG("full_matrices")),
    },
    {
        OF_MATRICES("SelfAdjointEigV2", TL_HERMITIAN_EIGEN, eigen_shape, spectrum_eval),
        .outputs = {"e|v", {TL_T, TL_T}},
        .types = TL_MATRIX_TYPES,
        .attrs = TL_ATTRS(TL_FLAG_ON("compute_v")),
    },
    {
        OF_MATRICES("Eig", TL_EIGEN, eigen_shape, spectrum_eval),
        .outputs = {"e|v", {TL_U, TL_U}},
        .types = {{"T", TL_FLOATS | TL_COMPLEXES}, {"Tout", TL_COMPLEXES}},
        .attrs = TL_ATTRS(TL_FLAG_ON("compute_v")),
    },
    {
        OF_MATRICES("MatrixExponential", TL_EXPONENTIAL, tl_shape_like_squares, plain_eval),
        .outputs = {"output", {TL_T}},
        .types = TL_MATRIX_TYPES,
    },
    {0},
};
