/* Operators that only move elements, and take their arguments otherwise than our ops do. */
#include "tflite/translate/operator.h"

/* After a convolution over sequences, converters drop an axis by a reshape, which could not stream.
 * Gives that axis, or -1. Only the shapes of a file that marks ranks are to be trusted. */
static int dropped_axis(const tl_lite_tensor *input, const tl_tensor *shape) {
  if (!shape || !input->has_rank || input->rank != 4 || shape->rank != 1 ||
      shape->dims[0] != input->rank - 1)
    return -1;
  for (int dropped = 0; dropped < input->rank; dropped++) {
    bool fits = input->dims[dropped] == 1 && !(input->varying_axes >> dropped & 1);
    int open_sizes = 0;
    for (int i = 0; fits && i < input->rank - 1; i++) {
      int axis = i + (i >= dropped);
      tl_dim size = tl_item(shape, (size_t)i);
      fits = size == -1 ? !open_sizes++
                        : size == input->dims[axis] && !(input->varying_axes >> axis & 1);
    }
    if (fits) return dropped;
  }
  return -1;
}

/* Old files have the shape in the options, where [0] is a scalar's. */
void tl_lite_reshape(tl_lite *r, const tl_lite_operator *op) {
  enum { NEW_SHAPE };
  tl_lite_tensor *given = tl_lite_optional(op, 1);
  tl_edge shape;
  if (given && given->dtype == TL_INT32 &&
      (given->rank == 1 || (!given->rank && !given->has_rank && !given->is_constant))) {
    shape = tl_lite_stored(r, given);
  } else {
    int64_t dims[TL_MAX_RANK];
    int rank = tl_lite_axes(r, op, NEW_SHAPE, dims);
    shape = tl_lite_indices(r, rank == 1 && !dims[0] ? 0 : rank, dims);
  }
  tl_edge x = tl_lite_stored(r, op->in[0]);
  int64_t axis = tl_lite_ok(r) ? dropped_axis(op->in[0], tl_node_constant(shape.node)) : -1;
  tl_lite_give(op->out[0],
               axis < 0 ? TL_EMIT(r, "Reshape", x, shape)
                        : tl_lite_set_ints(r, TL_EMIT(r, "Squeeze", x), "squeeze_dims", 1, &axis));
}

void tl_lite_squeeze(tl_lite *r, const tl_lite_operator *op) {
  enum { SQUEEZE_DIMS };
  int64_t axes[TL_MAX_RANK];
  int count = tl_lite_axes(r, op, SQUEEZE_DIMS, axes);
  tl_edge node = TL_EMIT(r, "Squeeze", tl_lite_stored(r, op->in[0]));
  tl_lite_give(op->out[0], tl_lite_set_ints(r, node, "squeeze_dims", count, axes));
}

static tl_edge stored_like(tl_lite *r, tl_lite_tensor *tensor, tl_lite_tensor *like) {
  bool differs = tl_lite_is_quantized(tensor) && tl_lite_is_quantized(like) &&
                 tl_width(like->dtype) < 4 &&
                 (tensor->scales[0] != like->scales[0] || tensor->zero_point != like->zero_point);
  return differs ? tl_lite_quantize(r, tl_lite_real(r, tensor), like) : tl_lite_stored(r, tensor);
}

void tl_lite_concatenation(tl_lite *r, const tl_lite_operator *op) {
  enum { AXIS, ACTIVATION };
  tl_lite_tensor *output = op->out[0];
  tl_edge *inputs = tl_lite_alloc(r, op->num_inputs + 1, sizeof *inputs);
  if (!inputs) return;
  size_t count = 0;
  for (size_t i = 0; i < op->num_inputs; i++) {
    if (op->in[i]) inputs[count++] = stored_like(r, op->in[i], output);
  }
  inputs[count] = tl_lite_index(r, tl_lite_int(r, op, AXIS, 0));
  tl_edge joined = count == 1 ? inputs[0] : tl_lite_emit(r, "ConcatV2", count + 1, inputs);
  int64_t activation = tl_lite_byte(r, op, ACTIVATION);
  tl_lite_give(output, joined);
  if (activation)
    tl_lite_give_real(
        r, op,
        tl_lite_activate(r, tl_lite_real(r, output), tl_lite_real_dtype(output), activation));
}

void tl_lite_pad(tl_lite *r, const tl_lite_operator *op) {
  tl_edge x = tl_lite_stored(r, op->in[0]);
  tl_edge amounts = tl_lite_stored(r, op->in[1]);
  tl_lite_tensor *given = tl_lite_optional(op, 2);
  if (!given && !op->out[0]->zero_point) {
    tl_lite_give(op->out[0], TL_EMIT(r, "Pad", x, amounts));
    return;
  }
  tl_edge filler =
      given ? tl_lite_as_scalar(r, tl_lite_stored(r, given)) : tl_lite_zero_point(r, op->out[0]);
  tl_lite_give(op->out[0], TL_EMIT(r, "PadV2", x, amounts, filler));
}

void tl_lite_mirror_pad(tl_lite *r, const tl_lite_operator *op) {
  enum { MODE };
  tl_edge node =
      TL_EMIT(r, "MirrorPad", tl_lite_stored(r, op->in[0]), tl_lite_stored(r, op->in[1]));
  tl_lite_give(op->out[0], tl_lite_set_text(r, node, "mode",
                                            tl_lite_byte(r, op, MODE) ? "SYMMETRIC" : "REFLECT"));
}

void tl_lite_strided_slice(tl_lite *r, const tl_lite_operator *op) {
  static const char *const MASKS[] = {"begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask",
                                      "shrink_axis_mask"};
  enum { ENDS_ARE_OFFSETS = TL_COUNT_OF(MASKS) };
  tl_edge begin = tl_lite_stored(r, op->in[1]);
  tl_edge end = tl_lite_stored(r, op->in[2]);
  if (tl_lite_byte(r, op, ENDS_ARE_OFFSETS)) end = TL_EMIT(r, "AddV2", begin, end);
  tl_edge node = TL_EMIT(r, "StridedSlice", tl_lite_stored(r, op->in[0]), begin, end,
                         tl_lite_stored(r, op->in[3]));
  for (int i = 0; i < ENDS_ARE_OFFSETS; i++)
    tl_lite_set_int(r, node, MASKS[i], tl_lite_int(r, op, i, 0));
  tl_lite_give(op->out[0], node);
}

void tl_lite_gather(tl_lite *r, const tl_lite_operator *op) {
  enum { AXIS, BATCH_DIMS };
  tl_edge indices = tl_lite_stored(r, op->in[1]);
  if (!tl_dtype_in(op->in[1]->dtype, TL_INDICES)) indices = tl_lite_cast(r, indices, TL_INT32);
  tl_edge node = TL_EMIT(r, "GatherV2", tl_lite_stored(r, op->in[0]), indices,
                         tl_lite_index(r, tl_lite_int(r, op, AXIS, 0)));
  tl_lite_give(op->out[0],
               tl_lite_set_int(r, node, "batch_dims", tl_lite_int(r, op, BATCH_DIMS, 0)));
}

/* Only the rows that are looked up are dequantised. */
void tl_lite_embedding_lookup(tl_lite *r, const tl_lite_operator *op) {
  tl_lite_tensor *table = op->in[1];
  tl_edge ids = tl_lite_stored(r, op->in[0]);
  tl_edge axis = tl_lite_index(r, 0);
  tl_edge rows = TL_EMIT(r, "GatherV2", tl_lite_stored(r, table), ids, axis);
  if (op->out[0]->dtype == table->dtype) {
    tl_lite_give(op->out[0], rows);
    return;
  }
  tl_edge scales = tl_lite_scales(r, table, 1);
  tl_edge zero_points = tl_lite_zero_point(r, table);
  if (table->num_scales > 1 && !table->axis) {
    scales = TL_EMIT(r, "GatherV2", scales, ids, axis);
    if (table->zero_points) zero_points = TL_EMIT(r, "GatherV2", zero_points, ids, axis);
  }
  tl_edge reals = TL_EMIT(r, "DequantizeLinear", tl_lite_as_signed(r, rows, table), scales,
                          tl_lite_as_signed(r, zero_points, table));
  tl_lite_give(op->out[0], tl_lite_set_int(r, reals, "axis", table->axis));
}

static tl_edge as_column(tl_lite *r, tl_edge x) {
  return TL_EMIT(r, "ExpandDims", x, tl_lite_index(r, -1));
}

/* With the batch and the sequence as the first two axes, it is a gather. */
void tl_lite_reverse_sequence(tl_lite *r, const tl_lite_operator *op) {
  enum { SEQUENCE_AXIS, BATCH_AXIS };
  int rank = op->in[0]->rank;
  int64_t order[TL_MAX_RANK] = {tl_lite_int(r, op, BATCH_AXIS, 0),
                                tl_lite_int(r, op, SEQUENCE_AXIS, 0)};
  if (order[0] == order[1] || (uint64_t)order[0] >= (uint64_t)rank ||
      (uint64_t)order[1] >= (uint64_t)rank) {
    tl_lite_refuse(r, "it needs two of the axes of its input");
    return;
  }
  int64_t back[TL_MAX_RANK];
  for (int axis = 0, next = 2; axis < rank; axis++) {
    if (axis != order[0] && axis != order[1]) order[next++] = axis;
  }
  for (int axis = 0; axis < rank; axis++) back[order[axis]] = axis;
  tl_edge x =
      TL_EMIT(r, "Transpose", tl_lite_stored(r, op->in[0]), tl_lite_indices(r, rank, order));
  tl_edge one = tl_lite_index(r, 1);
  tl_edge last =
      TL_EMIT(r, "Sub", as_column(r, tl_lite_cast(r, tl_lite_stored(r, op->in[1]), TL_INT32)), one);
  tl_edge places = tl_lite_range(r, tl_lite_length(r, x, 1));
  places = TL_EMIT(r, "SelectV2", TL_EMIT(r, "LessEqual", places, last),
                   TL_EMIT(r, "Sub", last, places), places);
  x = tl_lite_set_int(r, TL_EMIT(r, "GatherV2", x, places, one), "batch_dims", 1);
  tl_lite_give(op->out[0], TL_EMIT(r, "Transpose", x, tl_lite_indices(r, rank, back)));
}

void tl_lite_matrix_diag(tl_lite *r, const tl_lite_operator *op) {
  tl_edge x = tl_lite_stored(r, op->in[0]);
  tl_edge places = tl_lite_range(r, tl_lite_length(r, x, -1));
  tl_edge diagonal = TL_EMIT(r, "Equal", as_column(r, places), places);
  tl_lite_give(op->out[0], TL_EMIT(r, "SelectV2", diagonal, as_column(r, x),
                                   tl_lite_zero_point(r, op->out[0])));
}

void tl_lite_matrix_set_diag(tl_lite *r, const tl_lite_operator *op) {
  tl_edge x = tl_lite_stored(r, op->in[0]);
  tl_edge values = tl_lite_stored(r, op->in[1]);
  tl_edge rows = tl_lite_range(r, tl_lite_length(r, x, -2));
  tl_edge diagonal =
      TL_EMIT(r, "Equal", as_column(r, rows), tl_lite_range(r, tl_lite_length(r, x, -1)));
  tl_edge last = TL_EMIT(r, "Sub", tl_lite_length(r, values, -1), tl_lite_index(r, 1));
  values = TL_EMIT(r, "GatherV2", values, TL_EMIT(r, "Minimum", rows, last), tl_lite_index(r, -1));
  tl_lite_give(op->out[0], TL_EMIT(r, "SelectV2", diagonal, as_column(r, values), x));
}

/* The start moves as far as it must for the update to fit. */
void tl_lite_update_slice(tl_lite *r, const tl_lite_operator *op) {
  tl_edge x = tl_lite_stored(r, op->in[0]);
  tl_edge update = tl_lite_stored(r, op->in[1]);
  tl_edge sizes = TL_EMIT(r, "Shape", update);
  tl_edge start = tl_lite_cast(
      r, tl_lite_clip(r, tl_lite_stored(r, op->in[2]), op->in[2]->dtype, 0, INT32_MAX), TL_INT32);
  start = TL_EMIT(r, "Minimum", start, TL_EMIT(r, "Sub", TL_EMIT(r, "Shape", x), sizes));
  tl_lite_give(op->out[0],
               TL_EMIT(r, "TensorStridedSliceUpdate", x, start, TL_EMIT(r, "AddV2", start, sizes),
                       TL_EMIT(r, "OnesLike", sizes), update));
}
