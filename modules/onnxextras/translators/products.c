/* Convolutions and matrix products of integers: the ops that say so, and float ones whose inputs
 * come straight from DequantizeLinear. */
#include <string.h>

#include "onnx/model/reader.h"
#include "onnxextras/translators/extras.h"

enum { BYTES = TL_SET(TL_INT8) | TL_SET(TL_UINT8) };

typedef struct product {
  tl_onnx_quantized x, weights;
  tl_onnx_value *bias;      /* int32, in units of the two scales; or NULL */
  tl_onnx_quantized result; /* a float32 zero point is a bias, and an int32 one gives the sums */
} product;

static tl_onnx_quantized as_sums(tl_onnx_node *node) {
  return (tl_onnx_quantized){NULL, tl_onnx_scalar(node, TL_FLOAT32, 1),
                             tl_onnx_scalar(node, TL_INT32, 0)};
}

static tl_onnx_quantized as_floats(tl_onnx_node *node, tl_onnx_value *bias) {
  return (tl_onnx_quantized){NULL, tl_onnx_scalar(node, TL_FLOAT32, 1),
                             bias ? bias : tl_onnx_scalar(node, TL_FLOAT32, 0)};
}

static tl_onnx_value *unit_of(tl_onnx_node *node, const product *it) {
  return tl_onnx_mul(node, it->x.scale, it->weights.scale);
}

/* The first two are left for the caller. */
static void list_inputs(tl_onnx_node *node, const product *it, tl_onnx_value **inputs) {
  if (it->x.zero_point->fact.rank > 0 || it->x.scale->fact.rank > 0 ||
      it->result.scale->fact.rank > 0 || it->weights.zero_point->fact.rank > 1 ||
      it->weights.scale->fact.rank > 1) {
    tl_onnx_refuse(node,
                   "only its weights may have more than one scale or zero point, one a channel");
  }
  inputs[2] = it->x.zero_point;
  inputs[3] = it->weights.zero_point;
  inputs[4] = it->bias ? it->bias : tl_onnx_scalar(node, TL_INT32, 0);
  inputs[5] = tl_onnx_div(node, unit_of(node, it), it->result.scale);
  inputs[6] = it->result.zero_point;
}

static tl_onnx_value *convolve(tl_onnx_node *node, const product *it) {
  tl_onnx_value *filter = it->weights.levels;
  tl_onnx_window window = tl_onnx_read_window(node, filter);
  if (window.rank > 2) tl_onnx_refuse(node, "it does not convolve volumes of integers");
  tl_onnx_value *x = tl_onnx_ranked(node, it->x.levels, window.rank + 2);
  tl_onnx_check_groups(node, x, filter);
  tl_onnx_settle_padding(node, &window, x);
  if (window.rank == 1) filter = tl_onnx_unsqueeze(node, filter, 2);
  bool depthwise = tl_onnx_count(node, "group", 1) > 1 && filter->fact.dims[1] == 1;
  tl_onnx_value *inputs[7] = {tl_onnx_to_images(node, &window, x),
                              tl_onnx_permute(node, filter, depthwise ? "1230" : "0231")};
  list_inputs(node, it, inputs);
  const char *type = depthwise ? "IntegerDepthwiseConv2D" : "IntegerConv2D";
  return tl_onnx_from_images(node, &window,
                             tl_onnx_apply_window(node, type, &window, false, 7, inputs));
}

static tl_onnx_value *multiply(tl_onnx_node *node, const product *it) {
  tl_onnx_value *weights = it->weights.levels;
  bool is_vector = weights->fact.rank == 1;
  tl_onnx_value *inputs[7] = {it->x.levels, is_vector ? tl_onnx_unsqueeze(node, weights, 0)
                                                      : tl_onnx_move_axis(node, weights, -1, -2)};
  list_inputs(node, it, inputs);
  tl_onnx_value *y = tl_onnx_apply(node, "IntegerMatMul", NULL, 7, inputs);
  return is_vector ? tl_onnx_squeeze(node, y, -1) : y;
}

static tl_onnx_value *convolve_or_multiply(tl_onnx_node *node, const product *it) {
  return (strstr(node->type, "Conv") ? convolve : multiply)(node, it);
}

/* Takes in the transposes and the factor of a Gemm. */
static void arrange_as_gemm(tl_onnx_node *node, product *it) {
  it->x.levels = tl_onnx_permute(node, it->x.levels, tl_onnx_int(node, "transA", 0) ? "10" : "01");
  it->weights.levels =
      tl_onnx_permute(node, it->weights.levels, tl_onnx_int(node, "transB", 0) ? "10" : "01");
  it->x.scale = tl_onnx_times(node, it->x.scale, tl_onnx_float(node, "alpha", 1));
}

/* ---- The ops of integers ---- */

static void integer_product(tl_onnx_node *node) {
  product it = {tl_onnx_quantized_inputs(node, 0, -1, 2), tl_onnx_quantized_inputs(node, 1, -1, 3),
                NULL, as_sums(node)};
  tl_onnx_result(node, convolve_or_multiply(node, &it));
}

static void linear_product(tl_onnx_node *node) {
  product it = {tl_onnx_quantized_inputs(node, 0, 1, 2), tl_onnx_quantized_inputs(node, 3, 4, 5),
                tl_onnx_optional(node, 8), tl_onnx_quantized_result(node, 6, 7, TL_UINT8)};
  tl_onnx_result(node, convolve_or_multiply(node, &it));
}

static void quantized_gemm(tl_onnx_node *node) {
  product it = {tl_onnx_quantized_inputs(node, 0, 1, 2), tl_onnx_quantized_inputs(node, 3, 4, 5),
                tl_onnx_optional(node, 6),
                tl_onnx_has_input(node, 7) ? tl_onnx_quantized_result(node, 7, 8, TL_UINT8)
                                           : as_floats(node, NULL)};
  if (it.bias && it.bias->fact.rank == 2 && it.bias->fact.dims[0] == 1)
    it.bias = tl_onnx_as_vector(node, it.bias);
  arrange_as_gemm(node, &it);
  tl_onnx_result(node, multiply(node, &it));
}

static void matmul_to_floats(tl_onnx_node *node) {
  product it = {tl_onnx_quantized_inputs(node, 0, 2, 4), tl_onnx_quantized_inputs(node, 1, 3, 5),
                NULL, as_floats(node, tl_onnx_optional(node, 6))};
  tl_onnx_result(node, multiply(node, &it));
}

static void dynamic_matmul(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_unary(node, "DynamicQuantizeLinear", tl_onnx_input(node, 0));
  product it = {{x, tl_onnx_nth(node, x, 1), tl_onnx_nth(node, x, 2)},
                tl_onnx_quantized_inputs(node, 1, 2, 3),
                NULL,
                as_floats(node, tl_onnx_optional(node, 4))};
  tl_onnx_result(node, multiply(node, &it));
}

static void quantized_attention(tl_onnx_node *node) {
  product it = {tl_onnx_quantized_inputs(node, 0, 3, 6), tl_onnx_quantized_inputs(node, 1, 4, 7),
                NULL, as_floats(node, tl_onnx_input(node, 2))};
  tl_onnx_attend_packed(node, multiply(node, &it), 5, 8, NULL);
}

/* ---- Float ops between DequantizeLinear and QuantizeLinear ---- */

static bool is_op(const tl_onnx_node *node, const char *type) {
  const char *own = node && node->op ? node->type : "";
  const char *bare = tl_after_prefix(own, TL_ONNX_MICROSOFT(""));
  return !strcmp(bare ? bare : own, type);
}

/* Whether an input is bytes that were dequantised to float32 by one scale or, if `channels` is an
 * axis, by one for each index along it. */
static bool find_levels(tl_onnx_node *node, int input, int64_t channels, bool per_channel,
                        tl_onnx_quantized *found) {
  tl_onnx_node *source = tl_onnx_has_input(node, input) ? node->inputs[input]->producer : NULL;
  if (!is_op(source, "DequantizeLinear") || tl_onnx_has(source, "output_dtype") ||
      tl_onnx_int(source, "block_size", 0) || tl_onnx_input(source, 1)->fact.dtype != TL_FLOAT32 ||
      !tl_dtype_in(tl_onnx_input(source, 0)->fact.dtype, BYTES)) {
    return false;
  }
  *found = tl_onnx_quantized_inputs(source, 0, 1, 2);
  const tl_onnx_value *levels = found->levels;
  if (!found->scale->fact.rank) return tl_has_rank(&levels->fact);
  return per_channel && levels->fact.rank > 1 &&
         tl_onnx_axis(node, levels, tl_onnx_int(source, "axis", 1)) ==
             tl_onnx_axis(node, levels, channels);
}

/* The QuantizeLinear to bytes, by constants, that alone reads the node's result; or NULL. */
static tl_onnx_node *find_quantizer(tl_onnx_node *node, tl_onnx_quantized *how) {
  const tl_onnx_name *result = tl_onnx_has_output(node, 0) ? node->outputs[0] : NULL;
  tl_onnx_node *reader = result && result->uses == 1 ? result->reader : NULL;
  if (!reader || !is_op(reader, "QuantizeLinear") || !tl_onnx_has_input(reader, 2) ||
      !tl_onnx_has_input(reader, 1) || reader->inputs[0] != result ||
      !reader->inputs[1]->constant || !reader->inputs[2]->constant) {
    return NULL;
  }
  *how = tl_onnx_quantization_of(reader);
  bool plain = !how->scale->fact.rank && !tl_onnx_input(reader, 2)->four_bits;
  return plain && tl_dtype_in(how->zero_point->fact.dtype, BYTES) ? reader : NULL;
}

/* `bias` is float32, with a value for each channel; or NULL. */
static void give_product(tl_onnx_node *node, product *it, tl_onnx_value *bias) {
  tl_onnx_node *quantizer = find_quantizer(node, &it->result);
  if (!quantizer) {
    it->result = as_floats(node, bias);
    tl_onnx_result(node, convolve_or_multiply(node, it));
    return;
  }
  if (bias)
    it->bias = tl_onnx_cast(
        node, tl_onnx_unary(node, "Round", tl_onnx_div(node, bias, unit_of(node, it))), TL_INT32);
  tl_onnx_result(quantizer, convolve_or_multiply(node, it));
  if (tl_onnx_failed(node)) return;
  quantizer->begun = true;
  node->outputs[0]->uses = 0;
}

static void conv(tl_onnx_node *node) {
  product it = {0};
  if (find_levels(node, 0, 0, false, &it.x) && find_levels(node, 1, 0, true, &it.weights) &&
      it.x.levels->fact.rank < 5) {
    give_product(node, &it, tl_onnx_optional(node, 2));
  } else {
    tl_onnx_translate_conv(node);
  }
}

static void matmul(tl_onnx_node *node) {
  product it = {0};
  if (find_levels(node, 0, 0, false, &it.x) && find_levels(node, 1, -1, true, &it.weights)) {
    give_product(node, &it, NULL);
  } else {
    tl_onnx_translate_matmul(node);
  }
}

static void gemm(tl_onnx_node *node) {
  product it = {0};
  tl_onnx_value *bias = tl_onnx_optional(node, 2);
  if ((bias && bias->fact.rank != 1) || tl_onnx_float(node, "alpha", 1) <= 0 ||
      !find_levels(node, 0, 0, false, &it.x) ||
      !find_levels(node, 1, !tl_onnx_int(node, "transB", 0), true, &it.weights)) {
    tl_onnx_translate_gemm(node);
    return;
  }
  arrange_as_gemm(node, &it);
  give_product(node, &it, bias ? tl_onnx_times(node, bias, tl_onnx_float(node, "beta", 1)) : NULL);
}

const tl_onnx_op tl_onnx_product_ops[] = {
    {"Conv", conv},
    {"MatMul", matmul},
    {"Gemm", gemm},
    {"ConvInteger", integer_product},
    {"MatMulInteger", integer_product},
    {"QLinearConv", linear_product},
    {"QLinearMatMul", linear_product},
    {TL_ONNX_MICROSOFT("QGemm"), quantized_gemm},
    {TL_ONNX_MICROSOFT("MatMulIntegerToFloat"), matmul_to_floats},
    {TL_ONNX_MICROSOFT("DynamicQuantizeMatMul"), dynamic_matmul},
    {TL_ONNX_MICROSOFT("QAttention"), quantized_attention},
    {0},
};
