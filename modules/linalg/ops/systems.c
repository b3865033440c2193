/* Linear systems, inverses and determinants. */
#include "linalg/batches.h"
#include "linalg/matrix_shapes.h"

enum { ADJOINT, LOWER };
enum { FAST };
enum { MATRIX, SIDES, RIDGE };

static tl_code reject_pair(const tl_call *call, const char *why) {
  return tl_reject(call, "the matrix is %s and the right side %s: %s",
                   tl_shape_phrase(call->in[MATRIX]).text, tl_shape_phrase(call->in[SIDES]).text,
                   why);
}

/* As in TensorFlow, only a triangular system broadcasts. */
static tl_code system_shape(tl_call *call) {
  tl_fact *a = call->in[MATRIX], *b = call->in[SIDES];
  bool is_square = call->def->variant != TL_LEAST_SQUARES;
  TL_TRY(is_square ? tl_require_squares(call) : tl_require_matrices(call, a));
  TL_TRY(tl_require_matrices(call, b));
  bool broadcasts = call->def->variant == TL_TRIANGULAR_SOLVE;
  bool fits = broadcasts || tl_unify_rank(call, a, b) == TL_OK;
  if (!tl_has_rank(a) || !tl_has_rank(b)) return TL_OK;
  for (int axis = 0; fits && !broadcasts && axis < a->rank - 2; axis++) {
    fits = tl_unify_dim(call, a, axis, b, axis) == TL_OK;
  }
  tl_dim dims[TL_MAX_RANK];
  if (!fits || !tl_broadcast_dims(a->rank - 2, a->dims, b->rank - 2, b->dims, dims)) {
    return reject_pair(call, "their batches differ");
  }
  if (tl_unify_dim(call, a, a->rank - 2, b, b->rank - 2) != TL_OK) {
    return reject_pair(call, "their numbers of rows differ");
  }
  int rank = TL_MAX(a->rank, b->rank);
  dims[rank - 2] = is_square ? tl_rows_of(a) : tl_columns_of(a);
  dims[rank - 1] = tl_columns_of(b);
  return tl_set_shape(call, call->out[0], rank, dims);
}

static tl_code system_time(tl_call *call, tl_timing *timing) {
  return timing->input == RIDGE ? tl_time_not_local(call, timing)
                                : tl_time_not_last_two(call, timing);
}

static tl_code solve_eval(tl_call *call) {
  bool lower = call->def->variant == TL_TRIANGULAR_SOLVE && call->attrs[LOWER].integer;
  return tl_run_routine(call, call->def->variant,
                        (tl_problem){.adjoint = call->attrs[ADJOINT].integer, .lower = lower});
}

/* Where TensorFlow's `fast` means the normal equations, here it only means that the ridge counts.
 */
static tl_code least_squares_eval(tl_call *call) {
  double ridge = *(const double *)call->in[RIDGE]->data;
  if (!(ridge >= 0)) return tl_reject(call, "l2_regularizer must be at least 0, not %g", ridge);
  return tl_run_routine(call, TL_LEAST_SQUARES,
                        (tl_problem){.ridge = call->attrs[FAST].integer ? ridge : 0});
}

static tl_code determinant_shape(tl_call *call) {
  TL_TRY(tl_require_squares(call));
  for (int i = 0; tl_has_rank(call->in[0]) && i < call->num_outputs; i++) {
    TL_TRY(tl_set_batched(call, i, 0, 0, 0));
  }
  return TL_OK;
}

static tl_code determinant_eval(tl_call *call) {
  return tl_run_routine(call, TL_DETERMINANT, (tl_problem){0});
}

#define SYSTEM(op_name, routine)                                                                   \
  .name = (op_name), .outputs = {"output", {TL_T}}, .types = TL_MATRIX_TYPES,                      \
  .variant = (routine), .time = system_time
#define DETERMINANT(op_name)                                                                       \
  .name = (op_name), .inputs = {"input", {TL_T}}, .types = TL_MATRIX_TYPES,                        \
  .shape = determinant_shape, .time = tl_time_not_last_two, .eval = determinant_eval

const tl_op_def tl_systems_ops[] = {
    {
        SYSTEM("MatrixSolve", TL_SOLVE),
        .inputs = {"matrix|rhs", {TL_T, TL_T}},
        .attrs = TL_ATTRS(TL_FLAG("adjoint")),
        .shape = system_shape,
        .eval = solve_eval,
    },
    {
        SYSTEM("MatrixTriangularSolve", TL_TRIANGULAR_SOLVE),
        .inputs = {"matrix|rhs", {TL_T, TL_T}},
        .attrs = TL_ATTRS(TL_FLAG("adjoint"), TL_FLAG_ON("lower")),
        .shape = system_shape,
        .eval = solve_eval,
    },
    {
        SYSTEM("MatrixSolveLs", TL_LEAST_SQUARES),
        .inputs = {"matrix|rhs|l2_regularizer", {TL_T, TL_T, TL_FLOAT64}},
        .attrs = TL_ATTRS(TL_FLAG_ON("fast")),
        .shape_signature = "* * []",
        .shape = system_shape,
        .eval = least_squares_eval,
    },
    {
        SYSTEM("MatrixInverse", TL_INVERSE),
        .inputs = {"input", {TL_T}},
        .attrs = TL_ATTRS(TL_FLAG("adjoint")),
        .shape = tl_shape_like_squares,
        .eval = solve_eval,
    },
    {DETERMINANT("MatrixDeterminant"), .outputs = {"output", {TL_T}}},
    {DETERMINANT("LogMatrixDeterminant"), .outputs = {"sign|log_abs_determinant", {TL_T, TL_T}}},
    {0},
};
