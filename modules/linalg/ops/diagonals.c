/* The diagonals of matrices. Diagonal k lies k places above the main one. A band of several is
 * packed into rows of one length, the highest first. */
#include "kernels/fill.h"
#include "linalg/matrix_shapes.h"
#include "ops/moving.h"

/* The variant is the input that holds k; 0 in the first versions, which have only the main one. */
enum { ROWS = 2, COLUMNS, DIAG_PADDING };
enum { PART_PADDING = 2 };
enum { ALIGN };
/* The first word is for the diagonals above the main one. */
enum { RIGHT_LEFT, LEFT_RIGHT, LEFT_LEFT, RIGHT_RIGHT };

typedef struct band {
  tl_dim low, high;
  bool is_known;
} band;

static tl_code read_band(const tl_call *call, band *it) {
  *it = (band){.is_known = !call->def->variant};
  if (it->is_known) return TL_OK;
  int count;
  tl_dim ends[TL_MAX_RANK];
  TL_TRY(tl_read_vector(call, call->in[call->def->variant], &count, ends));
  if (count == TL_UNKNOWN_RANK) return TL_OK;
  if (count < 1 || count > 2) return tl_reject(call, "k must be 1 or 2 numbers, not %d", count);
  *it =
      (band){ends[0], ends[count - 1], tl_is_constant(ends[0]) && tl_is_constant(ends[count - 1])};
  if (!it->is_known || it->low <= it->high) return TL_OK;
  return tl_reject(call, "k must rise, but is %s", tl_list_phrase(2, ends).text);
}

static int packed_rank(band it) { return it.low == it.high ? 1 : 2; }

/* The length of the longest diagonal of the band. */
static tl_dim longest_in(band it, const tl_fact *matrices) {
  return tl_dim_min(tl_dim_add(tl_rows_of(matrices), TL_MIN(it.high, 0)),
                    tl_dim_sub(tl_columns_of(matrices), TL_MAX(it.low, 0)));
}

/* Gives `packed` the shape of the band of `matrices`, whose rank is known. */
static tl_code unify_packed(const tl_call *call, band it, tl_fact *matrices, tl_fact *packed) {
  if ((it.low < 0 && tl_rows_of(matrices) <= -it.low) ||
      (it.high > 0 && tl_columns_of(matrices) <= it.high)) {
    return tl_reject(call, "k is outside the matrices of %s", tl_shape_phrase(matrices).text);
  }
  int batch = matrices->rank - 2;
  TL_TRY(tl_set_rank(call, packed, batch + packed_rank(it)));
  for (int axis = 0; axis < batch; axis++) TL_TRY(tl_unify_dim(call, matrices, axis, packed, axis));
  if (packed_rank(it) == 2) TL_TRY(tl_set_dim(call, packed, batch, it.high - it.low + 1));
  return tl_set_dim(call, packed, packed->rank - 1, longest_in(it, matrices));
}

/* Input 0 is the matrices. The packed band is input 1 if that is set, and else the output. */
static tl_code band_shape(tl_call *call, bool sets) {
  band it;
  TL_TRY(read_band(call, &it));
  TL_TRY(tl_require_matrices(call, call->in[0]));
  if (!it.is_known || !tl_has_rank(call->in[0])) return TL_OK;
  return unify_packed(call, it, call->in[0], sets ? call->in[1] : call->out[0]);
}

static tl_code part_shape(tl_call *call) { return band_shape(call, false); }

static tl_code set_shape(tl_call *call) {
  TL_TRY(band_shape(call, true));
  return tl_shape_like_input(call);
}

static tl_code diag_shape(tl_call *call) {
  tl_fact *packed = call->in[0], *out = call->out[0];
  band it;
  TL_TRY(read_band(call, &it));
  if (!it.is_known || !tl_has_rank(packed)) return TL_OK;
  TL_TRY(tl_require_rank(call, packed, packed_rank(it)));
  tl_dim rows = -1, columns = -1, length = packed->dims[packed->rank - 1];
  if (call->def->variant) {
    TL_TRY(tl_read_scalar(call, call->in[ROWS], &rows));
    TL_TRY(tl_read_scalar(call, call->in[COLUMNS], &columns));
  }
  tl_dim least_rows = tl_dim_sub(length, TL_MIN(it.high, 0));
  tl_dim least_columns = tl_dim_add(length, TL_MAX(it.low, 0));
  if (rows == -1 && columns == -1) rows = columns = tl_dim_max(least_rows, least_columns);
  /* A size that is not a constant may yet turn out to be -1, and the other then means more. */
  if (rows == -1) rows = tl_is_constant(columns) ? least_rows : TL_UNKNOWN;
  if (columns == -1) columns = tl_is_constant(rows) ? least_columns : TL_UNKNOWN;
  TL_TRY(tl_set_rank(call, out, packed->rank - packed_rank(it) + 2));
  TL_TRY(tl_set_dim(call, out, out->rank - 2, rows));
  TL_TRY(tl_set_dim(call, out, out->rank - 1, columns));
  return unify_packed(call, it, out, packed);
}

/* Copies the band into output 0, which is one of the two. */
static tl_code copy_band(const tl_call *call, const tl_tensor *matrices, const tl_tensor *packed) {
  band it;
  TL_TRY(read_band(call, &it));
  if (!packed->size) return TL_OK;
  int align = call->def->attrs ? (int)call->attrs[ALIGN].integer : LEFT_LEFT;
  tl_dim columns = tl_columns_of(matrices), longest = longest_in(it, matrices);
  size_t count = tl_extent(matrices, 0, matrices->rank - 2);
  for (tl_dim k = it.low; k <= it.high; k++) {
    tl_dim length = longest_in((band){k, k}, matrices);
    bool is_right = align == RIGHT_RIGHT || align == (k > 0 ? RIGHT_LEFT : LEFT_RIGHT);
    ptrdiff_t in_matrix = (ptrdiff_t)(k < 0 ? -k * columns : k);
    ptrdiff_t in_band = (ptrdiff_t)((it.high - k) * longest + (is_right ? longest - length : 0));
    ptrdiff_t steps[2][2] = {{(ptrdiff_t)(matrices->size / count), (ptrdiff_t)(columns + 1)},
                             {(ptrdiff_t)(packed->size / count), 1}};
    bool unpacks = call->out[0] == matrices;
    tl_copy_axis axes[] = {{count, steps[unpacks][0], steps[!unpacks][0]},
                           {(size_t)length, steps[unpacks][1], steps[!unpacks][1]}};
    tl_move(call, unpacks ? in_matrix : in_band, unpacks ? packed : matrices,
            unpacks ? in_band : in_matrix, 2, axes);
  }
  return TL_OK;
}

static void pad_output(const tl_call *call, int padding) {
  tl_tensor *out = call->out[0];
  if (call->def->variant) {
    tl_fill(out->data, out->size, tl_width(out->dtype), call->in[padding]->data);
  } else {
    tl_clear_output(call, 0);
  }
}

static tl_code diag_eval(tl_call *call) {
  pad_output(call, DIAG_PADDING);
  return copy_band(call, call->out[0], call->in[0]);
}

static tl_code part_eval(tl_call *call) {
  pad_output(call, PART_PADDING);
  return copy_band(call, call->in[0], call->out[0]);
}

static tl_code set_eval(tl_call *call) {
  tl_copy(call->out[0]->data, call->in[0]->data, tl_tensor_bytes(call->out[0]));
  return copy_band(call, call->out[0], call->in[1]);
}

/* Only the batch of the matrices, or of the packed band, streams. */
static tl_code band_time(tl_call *call, tl_timing *timing) {
  bool has_batch = !call->def->variant || timing->input < call->def->variant;
  const tl_fact *matrices = call->def->eval == diag_eval ? call->out[0] : call->in[0];
  return has_batch && timing->axis < matrices->rank - 2 ? TL_OK : tl_time_not_local(call, timing);
}

#define COMMON(op_name, kind)                                                                      \
  .name = (op_name), .types = {{"T", TL_PLAIN}}, .shape = kind##_shape, .time = band_time,         \
  .eval = kind##_eval
#define DIAG(op_name)                                                                              \
  COMMON(op_name, diag), TL_MOVED_OUTPUT, .variant = 1, .shape_signature = "* * [] [] []",         \
      .inputs = {"diagonal|k|num_rows|num_cols|padding_value",                                     \
                 {TL_T, TL_INT32, TL_INT32, TL_INT32, TL_T}}
#define PART(op_name)                                                                              \
  COMMON(op_name, part), .inputs = {"input|k|padding_value", {TL_T, TL_INT32, TL_T}},              \
      .outputs = {"diagonal", {TL_T}}, .variant = 1, .shape_signature = "* * []"
#define SET(op_name)                                                                               \
  COMMON(op_name, set), TL_MOVED_OUTPUT, .variant = 2,                                             \
      .inputs = {"input|diagonal|k", {TL_T, TL_T, TL_INT32}}

static const tl_attr_def ALIGNED[] = {
    {"align", TL_ATTR_STRING, .optional = true,
     .choices = "RIGHT_LEFT|LEFT_RIGHT|LEFT_LEFT|RIGHT_RIGHT"},
    {0},
};

const tl_op_def tl_diagonals_ops[] = {
    {COMMON("MatrixDiag", diag), TL_MOVED_OUTPUT, .inputs = {"diagonal", {TL_T}}},
    {DIAG("MatrixDiagV2")},
    {DIAG("MatrixDiagV3"), .attrs = ALIGNED},
    {COMMON("MatrixDiagPart", part), .inputs = {"input", {TL_T}}, .outputs = {"diagonal", {TL_T}}},
    {PART("MatrixDiagPartV2")},
    {PART("MatrixDiagPartV3"), .attrs = ALIGNED},
    {COMMON("MatrixSetDiag", set), TL_MOVED_OUTPUT, .inputs = {"input|diagonal", {TL_T, TL_T}}},
    {SET("MatrixSetDiagV2")},
    {SET("MatrixSetDiagV3"), .attrs = ALIGNED},
    {0},
};
