/* Every routine of linear algebra in shapes on both sides of each change of method, for the
 * sanitizers: in that build, a routine that takes more room than it asked for traps. */
#include <math.h>

#include "check.h"

static const int64_t SHAPES[][3] = {
    /* rows, columns and right sides */
    {1, 1, 1},     {4, 4, 9},     {7, 7, 2},   {13, 13, 1},   {26, 26, 70},
    {70, 70, 3},   {140, 140, 1}, {700, 2, 1}, {300, 9, 40},  {75, 50, 20},
    {100, 66, 17}, {2, 300, 5},   {40, 55, 1}, {33, 200, 90},
};

typedef struct routine {
  const char *op;
  int inputs;
  bool needs_square;
  const char *flag; /* is tried both ways */
} routine;

static const routine ROUTINES[] = {
    {"MatrixSolve", 2, true, "adjoint"},
    {"MatrixTriangularSolve", 2, true, "adjoint"},
    {"MatrixSolveLs", 3, false, "fast"},
    {"MatrixInverse", 1, true},
    {"LogMatrixDeterminant", 1, true},
    {"Lu", 1, true},
    {"Cholesky", 1, true},
    {"Qr", 1, false, "full_matrices"},
    {"Svd", 1, false, "full_matrices"},
    {"Svd", 1, false, "compute_uv"},
    {"SelfAdjointEigV2", 1, true, "compute_v"},
    {"Eig", 1, true, "compute_v"},
    {"MatrixExponential", 1, true},
};

/* With a heavy diagonal, so that it is regular and definite. */
static tl_handle new_matrix(tl_context *context, tl_dtype dtype, int64_t rows, int64_t columns) {
  static uint32_t state = 1;
  size_t parts = dtype == TL_COMPLEX128 ? 2 : 1, count = (size_t)(rows * columns) * parts;
  size_t bytes = count * (dtype == TL_FLOAT32 ? 4 : 8);
  void *values = malloc(bytes);
  CHECK(values);
  for (size_t i = 0; i < count; i++) {
    state = state * 1664525 + 1013904223;
    bool is_diagonal = i / parts / columns == i / parts % columns;
    double value = (state >> 8) * 0x1p-23 - 1 + (is_diagonal ? 3 * sqrt((double)rows) : 0);
    if (dtype == TL_FLOAT32) ((float *)values)[i] = (float)value;
    if (dtype != TL_FLOAT32) ((double *)values)[i] = value;
  }
  tl_handle matrix;
  CHECK_OK(
      tl_tensor_new(context, dtype, 2, (int64_t[]){rows, columns}, values, count / parts, &matrix));
  free(values);
  return matrix;
}

static void run_routine(tl_context *context, tl_op *op, const routine *it, const tl_handle *inputs,
                        bool flag) {
  CHECK_OK(tl_op_reset(op, it->op));
  for (int i = 0; i < it->inputs; i++) CHECK_OK(tl_op_add_input(op, inputs[i]));
  if (it->flag) CHECK_OK(tl_op_set_attr(op, it->flag, (tl_attr){TL_ATTR_BOOL, .integer = flag}));
  if (strcmp(it->op, "Eig") == 0) {
    CHECK_OK(tl_op_set_attr(op, "Tout", (tl_attr){TL_ATTR_TYPE, .integer = TL_COMPLEX128}));
  }
  tl_handle outputs[3];
  int count = 3;
  CHECK_OK(tl_op_execute(op, outputs, &count));
  while (count--) CHECK_OK(tl_release(context, outputs[count]));
}

static void run_in(tl_context *context, tl_op *op, const int64_t *shape, tl_dtype dtype) {
  tl_handle inputs[3] = {new_matrix(context, dtype, shape[0], shape[1]),
                         new_matrix(context, dtype, shape[0], shape[2])};
  /* A ridge sends least squares by way of the singular values. */
  CHECK_OK(tl_tensor_new(context, TL_FLOAT64, 0, NULL, &(double){1}, 1, &inputs[2]));
  for (const routine *it = ROUTINES; it < ROUTINES + sizeof ROUTINES / sizeof *it; it++) {
    if (it->needs_square && shape[0] != shape[1]) continue;
    run_routine(context, op, it, inputs, false);
    if (it->flag) run_routine(context, op, it, inputs, true);
  }
  for (int i = 0; i < 3; i++) CHECK_OK(tl_release(context, inputs[i]));
}

static void routines_stay_within_their_room(tl_context *context) {
  tl_op *op;
  CHECK_OK(tl_op_new(context, &op));
  for (size_t i = 0; i < sizeof SHAPES / sizeof *SHAPES; i++) {
    run_in(context, op, SHAPES[i], TL_FLOAT32);
    run_in(context, op, SHAPES[i], TL_FLOAT64);
    run_in(context, op, SHAPES[i], TL_COMPLEX128);
  }
  tl_op_delete(op);
}

RUN_TESTS(TEST(routines_stay_within_their_room))
