/* Ops that read and write one diagonal of each matrix. Diagonal k starts at column k or, if k is
 * negative, at row -k. TensorFlow also takes a band of several, as [first, last]. */
#include <string.h>

#include "kernels/fill.h"
#include "ops/axes.h"
#include "ops/eval.h"

static tl_code read_offset(const tl_call *call, int input, tl_dim *k) {
  const tl_fact *given = call->in[input];
  tl_dim count = tl_fact_size(given);
  *k = TL_UNKNOWN;
  if (!tl_is_constant(count)) return TL_OK;
  if (count == 1 || count == 2) {
    *k = tl_item(given, 0);
    if (tl_dim_compare(*k, tl_item(given, (size_t)count - 1)) != TL_DIFFERENT) return TL_OK;
  }
  return tl_reject(call, "'k' must name one diagonal: bands are not supported");
}

/* Unifies the shape of some matrices with that of their diagonals. */
static tl_code unify_diagonals(const tl_call *call, tl_fact *matrices, tl_dim k,
                               tl_fact *diagonals) {
  TL_TRY(tl_require_rank(call, matrices, 2));
  if (!tl_has_rank(matrices) || !tl_is_constant(k)) return TL_OK;
  int last = matrices->rank - 2;
  TL_TRY(tl_set_rank(call, diagonals, last + 1));
  TL_TRY(tl_unify_run(call, matrices, 0, diagonals, 0, last));
  tl_dim length = tl_dim_min(tl_dim_add(matrices->dims[last], TL_MIN(k, 0)),
                             tl_dim_sub(matrices->dims[last + 1], TL_MAX(k, 0)));
  if (k && length <= 0)
    return tl_reject(call, "%s has no diagonal %" PRId64, tl_shape_phrase(matrices).text, k);
  return tl_set_dim(call, diagonals, last, length);
}

/* Copies into the diagonals, or out of them. */
static void copy_diagonals(const tl_tensor *matrices, tl_dim k, const tl_tensor *diagonals,
                           bool reads) {
  size_t width = tl_width(matrices->dtype);
  size_t length = (size_t)diagonals->dims[diagonals->rank - 1];
  size_t columns = (size_t)matrices->dims[matrices->rank - 1];
  size_t matrix_size = tl_extent(matrices, matrices->rank - 2, matrices->rank);
  size_t first = k < 0 ? (size_t)-k * columns : (size_t)k;
  for (size_t i = 0; i < diagonals->size; i++) {
    char *entry = (char *)matrices->data +
                  (i / length * matrix_size + first + i % length * (columns + 1)) * width;
    char *item = (char *)diagonals->data + i * width;
    memcpy(reads ? item : entry, reads ? entry : item, width);
  }
}

static tl_code part_shape(tl_call *call) {
  tl_dim k;
  TL_TRY(read_offset(call, 1, &k));
  return unify_diagonals(call, call->in[0], k, call->out[0]);
}

static tl_code part_eval(tl_call *call) {
  copy_diagonals(call->in[0], tl_item(call->in[1], 0), call->out[0], true);
  return TL_OK;
}

static tl_code set_shape(tl_call *call) {
  tl_dim k;
  TL_TRY(read_offset(call, 2, &k));
  TL_TRY(unify_diagonals(call, call->in[0], k, call->in[1]));
  return tl_shape_like_input(call);
}

static tl_code set_eval(tl_call *call) {
  memcpy(call->out[0]->data, call->in[0]->data, tl_tensor_bytes(call->in[0]));
  copy_diagonals(call->out[0], tl_item(call->in[2], 0), call->in[1], false);
  return TL_OK;
}

/* A size of -1 is the least that holds the diagonal; with both, the matrices are square. */
static tl_code make_shape(tl_call *call) {
  tl_fact *diagonals = call->in[0];
  tl_fact *out = call->out[0];
  tl_dim k;
  tl_dim sizes[] = {tl_item(call->in[2], 0), tl_item(call->in[3], 0)};
  TL_TRY(read_offset(call, 1, &k));
  TL_TRY(tl_require_rank(call, diagonals, 1));
  if (!tl_has_rank(diagonals) || !tl_is_constant(k) || sizes[0] == TL_UNKNOWN ||
      sizes[1] == TL_UNKNOWN)
    return TL_OK;
  int last = diagonals->rank - 1;
  TL_TRY(tl_set_rank(call, out, last + 2));
  for (int i = 0; i < 2; i++) {
    tl_dim spare = sizes[!i] == -1 ? TL_MAX(k, -k) : TL_MAX(i ? k : -k, 0);
    TL_TRY(tl_set_dim(call, out, last + i,
                      sizes[i] == -1 ? tl_dim_add(diagonals->dims[last], spare) : sizes[i]));
  }
  return unify_diagonals(call, out, k, diagonals);
}

static tl_code make_eval(tl_call *call) {
  tl_tensor *out = call->out[0];
  tl_fill(out->data, out->size, tl_width(out->dtype), call->in[4]->data);
  copy_diagonals(out, tl_item(call->in[1], 0), call->in[0], false);
  return TL_OK;
}

const tl_op_def tl_diagonals_ops[] = {
    {
        .name = "MatrixDiagPartV3",
        .inputs = {"input|k|padding_value", {TL_T, TL_INT32, TL_T}},
        .outputs = {"diagonal", {TL_T}},
        .types = {{"T", TL_PLAIN}},
        .shape = part_shape,
        .eval = part_eval,
    },
    {
        .name = "MatrixSetDiagV3",
        .inputs = {"input|diagonal|k", {TL_T, TL_T, TL_INT32}},
        .outputs = {"output", {TL_T}},
        .types = {{"T", TL_PLAIN}},
        .shape = set_shape,
        .eval = set_eval,
    },
    {
        .name = "MatrixDiagV3",
        .inputs = {"diagonal|k|num_rows|num_cols|padding_value",
                   {TL_T, TL_INT32, TL_INT32, TL_INT32, TL_T}},
        .outputs = {"output", {TL_T}},
        .types = {{"T", TL_PLAIN}},
        .shape_signature = "* * [] [] []",
        .shape = make_shape,
        .eval = make_eval,
    },
    {0},
};
