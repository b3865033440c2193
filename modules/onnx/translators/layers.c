/* Dense layers, softmax and normalisation. */
#include "onnx/translators/translators.h"

void tl_onnx_translate_matmul(tl_onnx_node *node) {
  tl_onnx_result(node, tl_onnx_matmul(node, tl_onnx_input(node, 0), tl_onnx_input(node, 1)));
}

tl_onnx_value *tl_onnx_gemm(tl_onnx_node *node) {
  tl_onnx_value *a =
      tl_onnx_permute(node, tl_onnx_input(node, 0), tl_onnx_int(node, "transA", 0) ? "10" : "01");
  tl_onnx_value *b =
      tl_onnx_permute(node, tl_onnx_input(node, 1), tl_onnx_int(node, "transB", 0) ? "10" : "01");
  tl_onnx_value *y =
      tl_onnx_times(node, tl_onnx_matmul(node, a, b), tl_onnx_float(node, "alpha", 1));
  double beta = tl_onnx_float(node, "beta", 1);
  if (!tl_onnx_has_input(node, 2) || beta == 0) return y;
  return tl_onnx_add(node, y, tl_onnx_times(node, tl_onnx_input(node, 2), beta));
}

void tl_onnx_translate_gemm(tl_onnx_node *node) { tl_onnx_result(node, tl_onnx_gemm(node)); }

tl_onnx_value *tl_onnx_softmax(tl_onnx_node *node, const char *type, tl_onnx_value *x,
                               int64_t axis) {
  if (x->stored) axis = x->axes[tl_onnx_axis(node, x, axis)];
  tl_onnx_value *y =
      tl_onnx_unary(node, type, tl_onnx_move_axis(node, tl_onnx_stored(x), axis, -1));
  return tl_onnx_viewed_as(node, tl_onnx_move_axis(node, y, -1, axis), x, 0);
}

tl_onnx_value *tl_onnx_along_softmax_axis(tl_onnx_node *node, tl_onnx_axis_function *function,
                                          const char *type, tl_onnx_value *x, int64_t old_default) {
  int64_t axis = tl_onnx_int(node, "axis", node->opset < 13 ? old_default : -1);
  int count =
      node->opset < 13 && axis != -1 ? tl_onnx_rank(node, x) - tl_onnx_axis(node, x, axis) : 1;
  if (count == 1) return function(node, type, x, axis);
  tl_onnx_value *y = function(node, type, tl_onnx_merge_axes(node, x, axis, count), -1);
  return tl_onnx_reshape(node, y, tl_onnx_shape(node, x));
}

static void softmax(tl_onnx_node *node) {
  tl_onnx_result(node, tl_onnx_along_softmax_axis(node, tl_onnx_softmax, node->type,
                                                  tl_onnx_input(node, 0), 1));
}

tl_onnx_value *tl_onnx_per_channel(tl_onnx_node *node, tl_onnx_value *vector,
                                   const tl_onnx_value *x) {
  return vector ? tl_onnx_along(node, vector, 0, tl_onnx_rank(node, x) - 1) : NULL;
}

static void batch_normalization(tl_onnx_node *node) {
  if (tl_onnx_int(node, "training_mode", 0) || !tl_onnx_int(node, "spatial", 1)) {
    tl_onnx_refuse(node, "it is in training mode, or not spatial");
  }
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_value *given[4];

  for (int i = 0; i < 4; i++)
    given[i] = tl_onnx_cast(node, tl_onnx_input(node, 1 + i), x->fact.dtype);
  tl_onnx_value *variance = tl_onnx_plus(node, given[3], tl_onnx_float(node, "epsilon", 1e-5));
  tl_onnx_value *scale = tl_onnx_div(node, given[0], tl_onnx_unary(node, "Sqrt", variance));
  tl_onnx_value *shift = tl_onnx_sub(node, given[1], tl_onnx_mul(node, given[2], scale));
  tl_onnx_value *y = tl_onnx_mul(node, x, tl_onnx_per_channel(node, scale, x));
  tl_onnx_result(node, tl_onnx_add(node, y, tl_onnx_per_channel(node, shift, x)));
}

tl_onnx_normalized tl_onnx_normalize(tl_onnx_node *node, tl_onnx_value *x, unsigned axes,
                                     bool centres, double usual_epsilon) {
  tl_onnx_normalized it;
  it.mean = centres ? tl_onnx_reduce(node, "Mean", x, axes, true) : NULL;
  x = tl_onnx_sub(node, x, it.mean);
  tl_onnx_value *variance =
      tl_onnx_reduce(node, "Mean", tl_onnx_unary(node, "Square", x), axes, true);
  it.inverse_deviation = tl_onnx_unary(
      node, "Rsqrt", tl_onnx_plus(node, variance, tl_onnx_float(node, "epsilon", usual_epsilon)));
  it.y = tl_onnx_mul(node, x, it.inverse_deviation);
  return it;
}

static void layer_normalization(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  unsigned axes = tl_onnx_axes_from(node, x, tl_onnx_int(node, "axis", -1));
  tl_onnx_normalized it = tl_onnx_normalize(node, x, axes, true, 1e-5);
  tl_onnx_result(node, tl_onnx_add(node, tl_onnx_mul(node, it.y, tl_onnx_input(node, 1)),
                                   tl_onnx_optional(node, 2)));
  tl_onnx_output(node, 1, it.mean);
  tl_onnx_output(node, 2, it.inverse_deviation);
}

static void instance_normalization(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_value *y = tl_onnx_normalize(node, x, tl_onnx_axes_from(node, x, 2), true, 1e-5).y;
  y = tl_onnx_mul(node, y, tl_onnx_per_channel(node, tl_onnx_input(node, 1), x));
  tl_onnx_result(node, tl_onnx_add(node, y, tl_onnx_per_channel(node, tl_onnx_input(node, 2), x)));
}

const tl_onnx_op tl_onnx_layer_ops[] = {
    {"MatMul", tl_onnx_translate_matmul},
    {"Gemm", tl_onnx_translate_gemm},
    {"Softmax", softmax},
    {"LogSoftmax", softmax},
    {"BatchNormalization", batch_normalization},
    {"LayerNormalization", layer_normalization},
    {"InstanceNormalization", instance_normalization},
    {0},
};
