/* Norms, and the rarer normalisations. */
#include <string.h>

#include "onnxextras/translators/extras.h"

static tl_onnx_value *sum_as_told(tl_onnx_node *node, tl_onnx_value *x) {
  return tl_onnx_reduce_as_told(node, "Sum", x, tl_onnx_int(node, "keepdims", 1));
}

/* The sum of the row's function of each element. */
static void sum_of(tl_onnx_node *node) {
  tl_onnx_result(node,
                 sum_as_told(node, tl_onnx_unary(node, node->op->ours, tl_onnx_input(node, 0))));
}

static tl_onnx_value *as_floats(tl_onnx_node *node, tl_onnx_value *x) {
  return tl_dtype_in(x->fact.dtype, TL_FLOATS) ? x : tl_onnx_cast(node, x, TL_FLOAT64);
}

static void reduce_l2(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_value *sum = sum_as_told(node, tl_onnx_unary(node, "Square", as_floats(node, x)));
  tl_onnx_result(node, tl_onnx_cast(node, tl_onnx_unary(node, "Sqrt", sum), x->fact.dtype));
}

static void reduce_log_sum(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_result(
      node, tl_onnx_cast(node, tl_onnx_unary(node, "Log", sum_as_told(node, as_floats(node, x))),
                         x->fact.dtype));
}

static void reduce_log_sum_exp(tl_onnx_node *node) {
  tl_dtype dtype = tl_onnx_input(node, 0)->fact.dtype;
  tl_onnx_value *x = as_floats(node, tl_onnx_input(node, 0));
  tl_onnx_value *most = tl_onnx_reduce_as_told(node, "Max", x, true);
  most =
      tl_onnx_select(node, tl_onnx_unary(node, "IsFinite", most), most, tl_onnx_number(node, x, 0));
  tl_onnx_value *sum = sum_as_told(node, tl_onnx_unary(node, "Exp", tl_onnx_sub(node, x, most)));
  tl_onnx_result(node, tl_onnx_cast(node,
                                    tl_onnx_add(node, tl_onnx_unary(node, "Log", sum),
                                                sum_as_told(node, most)),
                                    dtype));
}

static tl_onnx_value *to_the_power(tl_onnx_node *node, tl_onnx_value *x, double power) {
  if (power == 1) return x;
  if (power == 2 || power == 0.5) return tl_onnx_unary(node, power == 2 ? "Square" : "Sqrt", x);
  return tl_onnx_against(node, "Pow", x, power);
}

static tl_onnx_value *norm(tl_onnx_node *node, tl_onnx_value *x, unsigned axes) {
  double order = tl_onnx_count(node, "p", 2);
  tl_onnx_value *powers = to_the_power(node, tl_onnx_unary(node, "Abs", x), order);
  return to_the_power(node, tl_onnx_reduce(node, "Sum", powers, axes, true), 1 / order);
}

static void lp_normalization(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  unsigned axes = 1U << tl_onnx_axis(node, x, tl_onnx_int(node, "axis", -1));
  /* ONNX Runtime leaves a vector of zeros as it is, and the tests of opset 22 divide by its norm.
   */
  tl_onnx_result(node, tl_onnx_binary(node, node->opset < 22 ? "DivNoNan" : "RealDiv", x,
                                      norm(node, x, axes)));
}

static void global_lp_pool(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_result(node, norm(node, x, tl_onnx_axes_from(node, x, 2)));
}

static void lp_pool(tl_onnx_node *node) {
  double order = tl_onnx_count(node, "p", 2);
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_window window = tl_onnx_read_pool(node, &x);
  tl_onnx_value *powers = to_the_power(node, tl_onnx_unary(node, "Abs", x), order);
  tl_onnx_result(
      node,
      to_the_power(node, tl_onnx_fold_windows(node, "AddV2", &window, powers, NULL), 1 / order));
}

static void mean_variance_normalization(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_value *given = tl_onnx_attribute_value(node, "axes");
  int64_t listed[TL_MAX_RANK] = {0, 2, 3};
  int count = given ? tl_onnx_items(node, given, TL_MAX_RANK, listed) : 3;
  unsigned axes = 0;
  for (int i = 0; i < count; i++) axes |= 1U << tl_onnx_axis(node, x, listed[i]);
  x = tl_onnx_sub(node, x, tl_onnx_reduce(node, "Mean", x, axes, true));
  tl_onnx_value *variance =
      tl_onnx_reduce(node, "Mean", tl_onnx_unary(node, "Square", x), axes, true);
  tl_onnx_result(
      node, tl_onnx_div(node, x, tl_onnx_plus(node, tl_onnx_unary(node, "Sqrt", variance), 1e-9)));
}

static void rms_normalization(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_value *scale = tl_onnx_input(node, 1);
  tl_onnx_normalized it = tl_onnx_normalize(
      node, x, tl_onnx_axes_from(node, x, tl_onnx_int(node, "axis", -1)), false, 1e-5);
  tl_onnx_result(node, tl_onnx_mul(node, tl_onnx_cast(node, it.y, scale->fact.dtype), scale));
  tl_onnx_output(node, 1, it.inverse_deviation);
}

/* Before opset 21 there is a scale and a bias for each group. */
static void group_normalization(tl_onnx_node *node) {
  int groups = tl_onnx_count(node, "num_groups", 0);
  tl_onnx_value *x = tl_onnx_split_axis(node, tl_onnx_input(node, 0), 1, groups, -1);
  tl_onnx_value *y = tl_onnx_normalize(node, x, tl_onnx_axes_from(node, x, 2), true, 1e-5).y;
  for (int i = 1; i <= 2; i++) {
    tl_onnx_value *term = tl_onnx_split_axis(node, tl_onnx_input(node, i), 0, groups, -1);
    for (int axis = 3; axis < x->fact.rank; axis++) term = tl_onnx_unsqueeze(node, term, -1);
    y = (i == 1 ? tl_onnx_mul : tl_onnx_add)(node, y, term);
  }
  tl_onnx_result(node, tl_onnx_merge_axes(node, y, 1, 2));
}

static void local_response_normalization(tl_onnx_node *node) {
  int size = tl_onnx_count(node, "size", 0);
  tl_onnx_value *x = tl_onnx_input(node, 0);
  double alpha = tl_onnx_float(node, "alpha", 1e-4) / size;
  double beta = tl_onnx_float(node, "beta", 0.75);
  double bias = tl_onnx_float(node, "bias", 1);
  if (size % 2 && x->fact.rank == 4) {
    const tl_onnx_setting settings[] = {TL_ONNX_INT("depth_radius", size / 2),
                                        TL_ONNX_FLOAT("alpha", alpha),
                                        TL_ONNX_FLOAT("beta", beta),
                                        TL_ONNX_FLOAT("bias", bias),
                                        {0}};
    tl_onnx_value *y =
        tl_onnx_apply(node, "LRN", settings, TL_ONNX_LIST(tl_onnx_move_axis(node, x, 1, -1)));
    tl_onnx_result(node, tl_onnx_move_axis(node, y, -1, 1));
    return;
  }
  tl_onnx_window window = {1, {size}, {1}, {1}, {(size - 1) / 2}, {size / 2}};
  tl_onnx_value *squares = tl_onnx_unsqueeze(node, tl_onnx_unary(node, "Square", x), 0);
  tl_onnx_value *sums =
      tl_onnx_squeeze(node, tl_onnx_fold_windows(node, "AddV2", &window, squares, NULL), 0);
  tl_onnx_result(
      node,
      tl_onnx_div(
          node, x,
          to_the_power(node, tl_onnx_plus(node, tl_onnx_times(node, sums, alpha), bias), beta)));
}

const tl_onnx_op tl_onnx_statistic_ops[] = {
    {"ReduceL1", sum_of, "Abs"},
    {"ReduceSumSquare", sum_of, "Square"},
    {"ReduceL2", reduce_l2},
    {"ReduceLogSum", reduce_log_sum},
    {"ReduceLogSumExp", reduce_log_sum_exp},
    {"LpNormalization", lp_normalization},
    {"GlobalLpPool", global_lp_pool},
    {"LpPool", lp_pool},
    {"MeanVarianceNormalization", mean_variance_normalization},
    {"RMSNormalization", rms_normalization},
    {"SimplifiedLayerNormalization", rms_normalization},
    {"GroupNormalization", group_normalization},
    {"LRN", local_response_normalization},
    {0},
};
