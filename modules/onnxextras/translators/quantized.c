/* Quantising and dequantising, and the quantised ops that are a float op between the two. A plan
 * makes tables and 8-bit kernels of those. */
#include <string.h>

#include "onnxextras/translators/extras.h"

static tl_onnx_value *scalar_if_single(tl_onnx_node *node, tl_onnx_value *x) {
  return tl_constant_size(&x->fact) == 1 ? tl_onnx_as_scalar(node, x) : x;
}

tl_onnx_quantized tl_onnx_quantized_result(tl_onnx_node *node, int scale, int zero_point,
                                           tl_dtype dtype) {
  tl_onnx_quantized it = {
      NULL, scale < 0 ? tl_onnx_scalar(node, TL_FLOAT32, 1) : tl_onnx_input(node, scale),
      tl_onnx_optional(node, zero_point)};
  it.scale = scalar_if_single(node, tl_onnx_cast(node, it.scale, TL_FLOAT32));
  it.zero_point =
      it.zero_point ? scalar_if_single(node, it.zero_point) : tl_onnx_scalar(node, dtype, 0);
  return it;
}

tl_onnx_quantized tl_onnx_quantized_inputs(tl_onnx_node *node, int levels, int scale,
                                           int zero_point) {
  tl_onnx_value *x = tl_onnx_input(node, levels);
  tl_onnx_quantized it = tl_onnx_quantized_result(node, scale, zero_point, x->fact.dtype);
  it.levels = x;
  return it;
}

/* With `how.levels` as the op's input. */
static tl_onnx_value *convert(tl_onnx_node *node, const char *type, tl_onnx_quantized how,
                              int64_t axis, int64_t block_size) {
  tl_onnx_value *x = block_size ? tl_onnx_made(node, how.levels) : how.levels;
  if (!how.scale->fact.rank) {
    axis = -1;
    block_size = 0;
  } else if (x->stored) {
    axis = x->axes[tl_onnx_axis(node, x, axis)];
  }
  tl_onnx_value *y = tl_onnx_apply(
      node, type, TL_ONNX_WITH(TL_ONNX_INT("axis", axis), TL_ONNX_INT("block_size", block_size)),
      TL_ONNX_LIST(tl_onnx_stored(x), how.scale, how.zero_point));
  return tl_onnx_viewed_as(node, y, x, 0);
}

/* Along `axis`, where there is more than one scale. */
static tl_onnx_value *dequantized(tl_onnx_node *node, tl_onnx_quantized x, int64_t axis,
                                  int64_t block_size) {
  return convert(node, "DequantizeLinear", x, axis, block_size);
}

static tl_onnx_value *quantize(tl_onnx_node *node, tl_onnx_value *x, tl_onnx_quantized how,
                               int64_t axis, int64_t block_size) {
  how.levels = tl_onnx_cast(node, x, TL_FLOAT32);
  return convert(node, "QuantizeLinear", how, axis, block_size);
}

tl_onnx_quantized tl_onnx_quantization_of(tl_onnx_node *node) {
  return tl_onnx_quantized_result(node, 1, 2, tl_onnx_dtype(node, "output_dtype", TL_UINT8));
}

static void quantize_linear(tl_onnx_node *node) {
  tl_onnx_value *y = quantize(node, tl_onnx_input(node, 0), tl_onnx_quantization_of(node),
                              tl_onnx_int(node, "axis", 1), tl_onnx_int(node, "block_size", 0));
  if (tl_onnx_has_input(node, 2) && tl_onnx_input(node, 2)->four_bits) {
    double least = y->fact.dtype == TL_INT8 ? -8 : 0;
    y = tl_onnx_clip(node, y, tl_onnx_number(node, y, least), tl_onnx_number(node, y, least + 15));
  }
  tl_onnx_result(node, y);
}

static void dequantize_linear(tl_onnx_node *node) {
  tl_onnx_value *y = dequantized(node, tl_onnx_quantized_inputs(node, 0, 1, 2),
                                 tl_onnx_int(node, "axis", 1), tl_onnx_int(node, "block_size", 0));
  tl_onnx_result(
      node, tl_onnx_cast(node, y,
                         tl_onnx_dtype(node, "output_dtype", tl_onnx_input(node, 1)->fact.dtype)));
}

static void dynamic_quantize_linear(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_value *outputs = tl_onnx_unary(node, "DynamicQuantizeLinear", tl_onnx_stored(x));
  tl_onnx_result(node, tl_onnx_viewed_as(node, outputs, x, 0));
  for (int i = 1; i < 3; i++) tl_onnx_output(node, i, tl_onnx_nth(node, outputs, i));
}

/* ---- ONNX Runtime's QLinear ops ---- */

/* Of the three inputs from `first` on. */
static tl_onnx_value *real_input(tl_onnx_node *node, int first) {
  return dequantized(node, tl_onnx_quantized_inputs(node, first, first + 1, first + 2), 1, 0);
}

/* By the two inputs from `scale` on, to the dtype of input `like`. */
static void give_quantized(tl_onnx_node *node, tl_onnx_value *y, int scale, int like) {
  tl_dtype dtype = tl_onnx_input(node, like)->fact.dtype;
  tl_onnx_result(node,
                 quantize(node, y, tl_onnx_quantized_result(node, scale, scale + 1, dtype), 1, 0));
}

static void binary(tl_onnx_node *node) {
  give_quantized(
      node, tl_onnx_binary(node, node->op->ours, real_input(node, 0), real_input(node, 3)), 6, 0);
}

static void activation(tl_onnx_node *node) {
  tl_onnx_activation it =
      tl_onnx_activation_named(node, (tl_bytes){node->op->ours, strlen(node->op->ours)});
  it.parameters[0] = tl_onnx_float(node, "alpha", it.parameters[0]);
  give_quantized(node, tl_onnx_activate(node, &it, real_input(node, 0)), 3, 0);
}

static void softmax(tl_onnx_node *node) {
  node->opset = (int)TL_MIN(tl_onnx_int(node, "opset", 13), 13);
  give_quantized(
      node, tl_onnx_along_softmax_axis(node, tl_onnx_softmax, "Softmax", real_input(node, 0), -1),
      3, 0);
}

static void pool(tl_onnx_node *node) {
  int64_t channels = tl_onnx_int(node, "channels_last", 0) ? -1 : 1;
  tl_onnx_value *x = tl_onnx_move_axis(node, real_input(node, 0), channels, 1);
  x = node->op->ours ? tl_onnx_reduce(node, node->op->ours, x, tl_onnx_axes_from(node, x, 2), true)
                     : tl_onnx_average_pool(node, x);
  give_quantized(node, tl_onnx_move_axis(node, x, 1, channels), 3, 0);
}

static void concat(tl_onnx_node *node) {
  int count = TL_MAX(node->num_inputs / 3, 1);
  tl_onnx_value **parts = tl_onnx_alloc(node, count, sizeof(tl_onnx_value *));
  for (int i = 0; parts && i < count; i++) {
    tl_onnx_value *part = real_input(node, 2 + 3 * i);
    parts[i] = quantize(node, part, tl_onnx_quantized_result(node, 0, 1, TL_UINT8), 1, 0);
  }
  tl_onnx_result(node, tl_onnx_concat(node, count, parts, tl_onnx_int(node, "axis", 0)));
}

static void where(tl_onnx_node *node) {
  give_quantized(
      node, tl_onnx_select(node, tl_onnx_input(node, 0), real_input(node, 1), real_input(node, 4)),
      7, 1);
}

/* ---- Weights that are only stored as integers ---- */

/* W and R are [directions, inputs, gates], with a scale for each direction, or for each gate too.
 */
static void dynamic_lstm(tl_onnx_node *node) {
  tl_onnx_value *matrices[2];
  for (int i = 0; i < 2; i++) {
    tl_onnx_value *parts[] = {tl_onnx_input(node, 1 + i), tl_onnx_input(node, 9 + 2 * i),
                              tl_onnx_input(node, 8 + 2 * i)};
    for (int k = 0; k < 3; k++) {
      parts[k] = tl_onnx_cast(node, parts[k], TL_FLOAT32);
      for (int rank = tl_onnx_rank(node, parts[k]); rank < 3; rank++)
        parts[k] = tl_onnx_unsqueeze(node, parts[k], 1);
    }
    matrices[i] = tl_onnx_permute(
        node, tl_onnx_mul(node, tl_onnx_sub(node, parts[0], parts[1]), parts[2]), "021");
  }
  tl_onnx_translate_lstm_with(node, matrices[0], matrices[1]);
}

/* Rows of `count` numbers, from rows of bytes that hold them with the low bits first. */
static tl_onnx_value *unpack(tl_onnx_node *node, tl_onnx_value *bytes, int64_t rows, int bits,
                             int64_t count) {
  bytes = tl_onnx_reshape_to(node, bytes, 3, (int64_t[]){rows, -1, 1});
  tl_onnx_value *shifts = tl_onnx_cast(
      node, tl_onnx_times(node, tl_onnx_range(node, tl_onnx_index(node, 8 / bits)), bits),
      TL_UINT8);
  tl_onnx_value *numbers = tl_onnx_against(
      node, "BitwiseAnd", tl_onnx_binary(node, "RightShift", bytes, shifts), (1 << bits) - 1);
  return tl_onnx_slice(node, tl_onnx_merge_axes(node, numbers, 1, 2), 1, 0, count);
}

static void matmul_by_bits(tl_onnx_node *node) {
  enum { A, B, SCALES, ZERO_POINTS, GROUPS, BIAS };
  int bits = tl_onnx_count(node, "bits", 4);
  int64_t depth = tl_onnx_count(node, "K", 0);
  int64_t columns = tl_onnx_count(node, "N", 0);
  int64_t block = tl_onnx_count(node, "block_size", 0);
  int64_t blocks = (depth + block - 1) / block;
  tl_onnx_value *zero_points = tl_onnx_optional(node, ZERO_POINTS);
  if (8 % bits || tl_onnx_has_input(node, GROUPS) ||
      (zero_points && zero_points->fact.dtype != TL_UINT8)) {
    tl_onnx_refuse(node, "it takes 2, 4 or 8 bits, packed zero points, and no g_idx");
    return;
  }
  tl_onnx_value *scales =
      tl_onnx_reshape_to(node, tl_onnx_input(node, SCALES), 2, (int64_t[]){columns, blocks});
  zero_points = zero_points ? unpack(node, zero_points, columns, bits, blocks)
                            : tl_onnx_binary(node, "Fill", tl_onnx_shape(node, scales),
                                             tl_onnx_scalar(node, TL_UINT8, 1 << (bits - 1)));
  tl_onnx_quantized weights = {unpack(node, tl_onnx_input(node, B), columns, bits, depth),
                               tl_onnx_cast(node, scales, TL_FLOAT32), zero_points};
  tl_onnx_value *a = tl_onnx_input(node, A);
  tl_onnx_value *b = tl_onnx_cast(node, dequantized(node, weights, 1, block), a->fact.dtype);
  tl_onnx_result(node, tl_onnx_add(node, tl_onnx_matmul(node, a, tl_onnx_permute(node, b, "10")),
                                   tl_onnx_optional(node, BIAS)));
}

const tl_onnx_op tl_onnx_quantized_ops[] = {
    {"QuantizeLinear", quantize_linear},
    {"DequantizeLinear", dequantize_linear},
    {"DynamicQuantizeLinear", dynamic_quantize_linear},
    {TL_ONNX_MICROSOFT("QuantizeLinear"), quantize_linear},
    {TL_ONNX_MICROSOFT("DequantizeLinear"), dequantize_linear},
    {TL_ONNX_MICROSOFT("QLinearAdd"), binary, "AddV2"},
    {TL_ONNX_MICROSOFT("QLinearMul"), binary, "Mul"},
    {TL_ONNX_MICROSOFT("QLinearSigmoid"), activation, "Sigmoid"},
    {TL_ONNX_MICROSOFT("QLinearLeakyRelu"), activation, "LeakyRelu"},
    {TL_ONNX_MICROSOFT("QLinearSoftmax"), softmax},
    {TL_ONNX_MICROSOFT("QLinearAveragePool"), pool},
    {TL_ONNX_MICROSOFT("QLinearGlobalAveragePool"), pool, "Mean"},
    {TL_ONNX_MICROSOFT("QLinearConcat"), concat},
    {TL_ONNX_MICROSOFT("QLinearWhere"), where},
    {TL_ONNX_MICROSOFT("DynamicQuantizeLSTM"), dynamic_lstm},
    {TL_ONNX_MICROSOFT("MatMulNBits"), matmul_by_bits},
    {0},
};
