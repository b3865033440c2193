/* MatrixBandPart: zeros outside some diagonals of each matrix. */
#include "ops/moving.h"
#include "ops/timing.h"

static tl_code band_shape(tl_call *call) {
  const tl_fact *input = call->in[0];
  TL_TRY(tl_shape_like_input(call));
  TL_TRY(tl_require_rank(call, input, 2));
  for (int side = 0; tl_has_rank(input) && side < 2; side++) {
    tl_dim diagonals = tl_item(call->in[1 + side], 0);
    if (tl_dim_sub(input->dims[input->rank - 2 + side], diagonals) < 0) {
      return tl_reject(call, "%s diagonals are too many for %s", tl_dim_phrase(diagonals).text,
                       tl_shape_phrase(input).text);
    }
  }
  return TL_OK;
}

static tl_code band_eval(tl_call *call) {
  const tl_tensor *input = call->in[0];
  size_t rows = (size_t)input->dims[input->rank - 2];
  size_t columns = (size_t)input->dims[input->rank - 1];
  /* A negative count keeps every diagonal, as the large number that it wraps to does. */
  size_t lower = (size_t)TL_MAX(tl_item(call->in[1], 0), -1);
  size_t upper = (size_t)TL_MAX(tl_item(call->in[2], 0), -1);
  ptrdiff_t matrix = (ptrdiff_t)(rows * columns);
  tl_copy_axis axes[] = {{input->size / (size_t)matrix, matrix, matrix}, {0, 1, 1}};
  tl_clear_output(call, 0);
  for (size_t row = 0; row < rows; row++) {
    size_t begin = row - TL_MIN(row, lower);
    if (begin >= columns) break;
    size_t last = row < columns && upper < columns - row ? row + upper : columns - 1;
    ptrdiff_t offset = (ptrdiff_t)(row * columns + begin);
    axes[1].count = last + 1 - begin;
    tl_move(call, offset, input, offset, 2, axes);
  }
  return TL_OK;
}

const tl_op_def tl_band_part_ops[] = {
    {
        .name = "MatrixBandPart",
        .inputs = {"input|num_lower|num_upper", {TL_T, TL_U, TL_U}},
        .outputs = {"band", {TL_T}},
        .types = {{"T", TL_VALUES}, {"Tindex", TL_INDICES, TL_INT64}},
        .shape_signature = "* [] []",
        .shape = band_shape,
        .time = tl_time_not_last_two,
        .eval = band_eval,
    },
    {0},
};
