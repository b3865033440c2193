/* Operators that are a few elementwise ops and reductions. */
#include <math.h>
#include <string.h>

#include "tflite/translate/operator.h"

/* Leaves the work for when the constant is loaded, so that only its result is ever kept. */
static bool defer(const tl_lite_operator *op) {
  tl_lite_tensor *input = op->in[0];
  tl_lite_tensor *output = op->out[0];
  /* DEQUANTIZE of DENSIFY is the longest chain, and a fresh output cannot close a circle. */
  const tl_lite_tensor *source = input->parts[0];
  bool fresh = !output->is_constant && !output->edge.node && !output->parts[0];
  bool alike =
      input->rank == output->rank && !memcmp(input->dims, output->dims, sizeof input->dims);
  if (!input->is_constant || !fresh || !alike || (source && source->parts[0])) return false;
  output->is_constant = true;
  output->parts[0] = input;
  return true;
}

void tl_lite_densify_constant(tl_lite *r, const tl_lite_operator *op) {
  if (!defer(op)) tl_lite_refuse(r, "its input must be a constant");
}

/* QUANTIZE and DEQUANTIZE, which also widens float16. */
void tl_lite_convert(tl_lite *r, const tl_lite_operator *op) {
  tl_lite_tensor *input = op->in[0];
  tl_lite_tensor *output = op->out[0];
  if (!tl_lite_is_quantized(input) && !tl_lite_is_quantized(output) && defer(op)) return;
  tl_edge real = tl_lite_real(r, input);
  tl_dtype dtype = tl_lite_real_dtype(output);
  tl_lite_give_real(r, op,
                    tl_lite_real_dtype(input) == dtype ? real : tl_lite_cast(r, real, dtype));
}

static tl_edge number(tl_lite *r, const tl_lite_operator *op, double value) {
  return tl_lite_scalar(r, tl_lite_real_dtype(op->in[0]), value);
}

/* The range is nudged so that 0 is one of its steps. */
void tl_lite_fake_quant(tl_lite *r, const tl_lite_operator *op) {
  enum { LEAST, MOST, BITS, NARROW };
  int64_t bits = tl_lite_int(r, op, BITS, 0);
  float least = tl_flat_float(&r->file, op->options, LEAST);
  float first = (float)!!tl_lite_byte(r, op, NARROW);
  float last = (float)((1 << (bits & 31) % 17) - 1);
  float scale = (tl_flat_float(&r->file, op->options, MOST) - least) / (last - first);
  if (bits < 2 || bits > 16 || !(scale > 0))
    tl_lite_refuse(r, "it needs a range, and 2 to 16 bits");
  float zero = roundf(first - least / scale);
  zero = TL_MIN(TL_MAX(zero, first), last);
  float start = (first - zero) * scale;
  tl_edge x = tl_lite_clip(r, tl_lite_real(r, op->in[0]), TL_FLOAT32, start, (last - zero) * scale);
  tl_edge steps =
      TL_EMIT(r, "Mul", TL_EMIT(r, "Sub", x, number(r, op, start)), number(r, op, 1 / scale));
  steps = TL_EMIT(r, "Floor", TL_EMIT(r, "AddV2", steps, number(r, op, 0.5)));
  tl_lite_give_real(
      r, op,
      TL_EMIT(r, "AddV2", TL_EMIT(r, "Mul", steps, number(r, op, scale)), number(r, op, start)));
}

/* To [-1, 1] or [0, 1]. */
void tl_lite_clamp(tl_lite *r, const tl_lite_operator *op) {
  double least = strcmp(op->kind->name, "RELU_0_TO_1") ? -1 : 0;
  tl_lite_give_real(
      r, op, tl_lite_clip(r, tl_lite_real(r, op->in[0]), tl_lite_real_dtype(op->in[0]), least, 1));
}

void tl_lite_hard_swish(tl_lite *r, const tl_lite_operator *op) {
  tl_edge x = tl_lite_real(r, op->in[0]);
  tl_edge gate = TL_EMIT(r, "Relu6", TL_EMIT(r, "AddV2", x, number(r, op, 3)));
  tl_lite_give_real(r, op, TL_EMIT(r, "Mul", TL_EMIT(r, "Mul", x, gate), number(r, op, 1.0 / 6)));
}

void tl_lite_gelu(tl_lite *r, const tl_lite_operator *op) {
  enum { APPROXIMATE };
  const double root_of_half = 0.7071067811865476;
  const double root_of_two_over_pi = 0.7978845608028654;
  const double cubic_weight = 0.044715;
  tl_edge x = tl_lite_real(r, op->in[0]);
  tl_edge gate;
  if (tl_lite_byte(r, op, APPROXIMATE)) {
    tl_edge bend = TL_EMIT(r, "Mul", TL_EMIT(r, "Square", x),
                           number(r, op, cubic_weight * root_of_two_over_pi));
    tl_edge slope = TL_EMIT(r, "AddV2", bend, number(r, op, root_of_two_over_pi));
    gate = TL_EMIT(r, "AddV2", TL_EMIT(r, "Tanh", TL_EMIT(r, "Mul", x, slope)), number(r, op, 1));
  } else {
    gate = TL_EMIT(r, "Erfc", TL_EMIT(r, "Mul", x, number(r, op, -root_of_half)));
  }
  tl_lite_give_real(r, op, TL_EMIT(r, "Mul", TL_EMIT(r, "Mul", x, number(r, op, 0.5)), gate));
}

/* Quantised values go through float64, whose last bits differ among machines too little to show. */
void tl_lite_softmax(tl_lite *r, const tl_lite_operator *op) {
  enum { BETA };
  float beta = strcmp(op->kind->op, "Softmax") ? 1 : tl_flat_float(&r->file, op->options, BETA);
  bool quantized = tl_lite_is_quantized(op->out[0]);
  tl_edge x = tl_lite_real(r, op->in[0]);
  if (beta != 1) x = TL_EMIT(r, "Mul", x, number(r, op, beta));
  x = TL_EMIT(r, op->kind->op, quantized ? tl_lite_cast(r, x, TL_FLOAT64) : x);
  tl_lite_give_real(r, op, quantized ? tl_lite_cast(r, x, TL_FLOAT32) : x);
}

void tl_lite_l2_normalization(tl_lite *r, const tl_lite_operator *op) {
  const double least_norm = 1e-6;
  tl_edge x = tl_lite_real(r, op->in[0]);
  tl_edge total = TL_EMIT(r, "Sum", TL_EMIT(r, "Square", x), tl_lite_index(r, -1));
  tl_edge norm = TL_EMIT(r, "Sqrt", tl_lite_set_flag(r, total, "keep_dims", true));
  tl_lite_give_real(
      r, op, TL_EMIT(r, "RealDiv", x, TL_EMIT(r, "Maximum", norm, number(r, op, least_norm))));
}

void tl_lite_bucketize(tl_lite *r, const tl_lite_operator *op) {
  enum { BOUNDARIES };
  tl_vector stored = tl_flat_vector(&r->file, op->options, BOUNDARIES, sizeof(float));
  tl_tensor *edges = tl_lite_new_tensor(r, TL_FLOAT32, 2, (tl_dim[]){1, (tl_dim)stored.count});
  if (edges) tl_flat_copy(&r->file, stored.at, edges->data, tl_tensor_bytes(edges));
  tl_edge boundaries = tl_lite_cast(r, tl_lite_constant(r, edges), TL_FLOAT64);
  tl_edge x = tl_lite_cast(r, tl_lite_stored(r, op->in[0]), TL_FLOAT64);
  tl_edge places =
      TL_EMIT(r, "UpperBound", boundaries, TL_EMIT(r, "Reshape", x, TL_INDICES_OF(r, 1, -1)));
  tl_lite_give(op->out[0], TL_EMIT(r, "Reshape", places, TL_EMIT(r, "Shape", x)));
}

/* For each segment, the product of the data with ones in place of the other segments. */
void tl_lite_segment_product(tl_lite *r, const tl_lite_operator *op) {
  enum { DATA, IDS, COUNT };
  int id_rank = op->in[IDS]->rank;
  tl_edge segments = tl_lite_range(r, tl_lite_as_scalar(r, tl_lite_stored(r, op->in[COUNT])));
  tl_edge ids = tl_lite_stored(r, op->in[IDS]);
  for (int axis = 0; axis < op->in[DATA]->rank; axis++) {
    segments = TL_EMIT(r, "ExpandDims", segments, tl_lite_index(r, -1));
    if (axis >= id_rank) ids = TL_EMIT(r, "ExpandDims", ids, tl_lite_index(r, -1));
  }
  tl_edge factors = TL_EMIT(r, "SelectV2", TL_EMIT(r, "Equal", segments, ids),
                            tl_lite_real(r, op->in[DATA]), number(r, op, 1));
  int64_t axes[TL_MAX_RANK];
  for (int i = 0; i < id_rank; i++) axes[i] = i + 1;
  tl_lite_give_real(r, op, TL_EMIT(r, "Prod", factors, tl_lite_indices(r, id_rank, axes)));
}
