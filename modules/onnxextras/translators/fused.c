/* The ops that ONNX Runtime's optimiser joins others into. */
#include <math.h>
#include <string.h>

#include "onnxextras/translators/extras.h"

static void give_activated(tl_onnx_node *node, tl_onnx_value *y) {
  const char *name = tl_onnx_text(node, "activation");
  if (!*name) {
    tl_onnx_result(node, y);
    return;
  }
  tl_onnx_activation it = tl_onnx_activation_named(node, (tl_bytes){name, strlen(name)});
  const tl_onnx_value *listed = tl_onnx_attribute_value(node, "activation_params");
  for (size_t i = 0; i < 2; i++) {
    double given = listed ? tl_onnx_element(listed, i)
                          : tl_onnx_float(node, i ? "activation_beta" : "activation_alpha", NAN);
    if (!isnan(given)) it.parameters[i] = given;
  }
  tl_onnx_result(node, tl_onnx_activate(node, &it, y));
}

static void fused_conv(tl_onnx_node *node) {
  tl_onnx_value *y = tl_onnx_convolve(node, tl_onnx_input(node, 0), tl_onnx_input(node, 1),
                                      tl_onnx_optional(node, 2));
  give_activated(node, tl_onnx_add(node, y, tl_onnx_optional(node, 3)));
}

static void fused_gemm(tl_onnx_node *node) { give_activated(node, tl_onnx_gemm(node)); }

static void fused_matmul(tl_onnx_node *node) {
  tl_onnx_value *factors[2];
  for (int i = 0; i < 2; i++) {
    tl_onnx_value *x = tl_onnx_input(node, i);
    if (tl_onnx_int(node, i ? "transBatchB" : "transBatchA", 0))
      x = tl_onnx_move_axis(node, x, 0, -2);
    bool flips = tl_onnx_int(node, i ? "transB" : "transA", 0) && x->fact.rank != 1;
    factors[i] = flips ? tl_onnx_move_axis(node, x, -1, -2) : x;
  }
  tl_onnx_result(node, tl_onnx_times(node, tl_onnx_matmul(node, factors[0], factors[1]),
                                     tl_onnx_float(node, "alpha", 1)));
}

static tl_onnx_value *biased(tl_onnx_node *node) {
  return tl_onnx_add(node, tl_onnx_input(node, 0), tl_onnx_optional(node, 1));
}

static void gelu(tl_onnx_node *node) {
  tl_onnx_result(node, tl_onnx_gelu(node, biased(node), false));
}
static void fast_gelu(tl_onnx_node *node) {
  tl_onnx_result(node, tl_onnx_gelu(node, biased(node), true));
}

static void bias_split_gelu(tl_onnx_node *node) {
  tl_onnx_value *x = biased(node);
  tl_onnx_value *halves = tl_onnx_split(node, x, -1, 2);
  tl_onnx_result(node, tl_onnx_mul(node, tl_onnx_part(node, halves, x, 0),
                                   tl_onnx_gelu(node, tl_onnx_part(node, halves, x, 1), false)));
}

static void bias_add(tl_onnx_node *node) {
  tl_onnx_result(node, tl_onnx_add(node, biased(node), tl_onnx_input(node, 2)));
}

/* Along the last axis, by the input `scale` and, if it `centres`, the next. */
static tl_onnx_normalized give_normalized(tl_onnx_node *node, tl_onnx_value *x, int scale,
                                          bool centres) {
  tl_onnx_normalized it =
      tl_onnx_normalize(node, x, tl_onnx_axes_from(node, x, -1), centres, 1e-12);
  tl_onnx_value *y = tl_onnx_mul(node, it.y, tl_onnx_input(node, scale));
  tl_onnx_result(node, tl_onnx_add(node, y, centres ? tl_onnx_optional(node, scale + 1) : NULL));
  return it;
}

static void normalize_sum(tl_onnx_node *node, bool centres) {
  tl_onnx_value *sum =
      tl_onnx_add(node, tl_onnx_input(node, 0), tl_onnx_optional(node, 3 + centres));
  sum = tl_onnx_add(node, sum, tl_onnx_input(node, 1));
  tl_onnx_normalized it = give_normalized(node, sum, 2, centres);
  if (centres) tl_onnx_output(node, 1, it.mean);
  tl_onnx_output(node, 2, it.inverse_deviation);
  tl_onnx_output(node, 3, sum);
}

static void skip_layer_normalization(tl_onnx_node *node) { normalize_sum(node, true); }
static void skip_rms_normalization(tl_onnx_node *node) { normalize_sum(node, false); }

static void embed_layer_normalization(tl_onnx_node *node) {
  enum { IDS, SEGMENT_IDS, WORDS, POSITIONS, SEGMENTS, SCALE, MASK = SCALE + 2, POSITION_IDS };
  tl_onnx_value *ids = tl_onnx_ranked(node, tl_onnx_input(node, IDS), 2);
  tl_onnx_value *places = tl_onnx_has_input(node, POSITION_IDS) ? tl_onnx_input(node, POSITION_IDS)
                                                                : tl_onnx_positions(node, ids, 1);
  tl_onnx_value *sum = tl_onnx_add(node, tl_onnx_gather(node, tl_onnx_input(node, WORDS), ids, 0),
                                   tl_onnx_gather(node, tl_onnx_input(node, POSITIONS), places, 0));
  if (tl_onnx_has_input(node, SEGMENT_IDS)) {
    sum = tl_onnx_add(
        node, sum,
        tl_onnx_gather(node, tl_onnx_input(node, SEGMENTS), tl_onnx_input(node, SEGMENT_IDS), 0));
  }
  give_normalized(node, sum, SCALE, true);
  tl_onnx_value *mask = tl_onnx_has_input(node, MASK) ? tl_onnx_input(node, MASK)
                                                      : tl_onnx_unary(node, "ZerosLike", ids);
  tl_onnx_value *ones = tl_onnx_cast(node, tl_onnx_against(node, "Equal", mask, 1), TL_INT32);
  tl_onnx_output(node, 1, tl_onnx_reduce(node, "Sum", ones, 1U << 1, false));
  tl_onnx_output(node, 2, sum);
}

const tl_onnx_op tl_onnx_fused_ops[] = {
    {TL_ONNX_MICROSOFT("FusedConv"), fused_conv},
    {TL_ONNX_MICROSOFT("FusedGemm"), fused_gemm},
    {TL_ONNX_MICROSOFT("FusedMatMul"), fused_matmul},
    {TL_ONNX_MICROSOFT("TransposeMatMul"), fused_matmul},
    {TL_ONNX_MICROSOFT("Gelu"), gelu},
    {TL_ONNX_MICROSOFT("BiasGelu"), gelu},
    {TL_ONNX_MICROSOFT("FastGelu"), fast_gelu},
    {TL_ONNX_MICROSOFT("BiasSplitGelu"), bias_split_gelu},
    {TL_ONNX_MICROSOFT("BiasAdd"), bias_add},
    {TL_ONNX_MICROSOFT("SkipLayerNormalization"), skip_layer_normalization},
    {TL_ONNX_MICROSOFT("SkipSimplifiedLayerNormalization"), skip_rms_normalization},
    {TL_ONNX_MICROSOFT("EmbedLayerNormalization"), embed_layer_normalization},
    {0},
};
