/* The rarer functions of elements, products, and random numbers. */
#include <math.h>
#include <string.h>

#include "onnxextras/translators/extras.h"

static void bit_shift(tl_onnx_node *node) {
  const char *type = tl_onnx_choice(node, "direction", "LEFT|RIGHT") ? "RightShift" : "LeftShift";
  tl_onnx_result(node, tl_onnx_binary(node, type, tl_onnx_input(node, 0), tl_onnx_input(node, 1)));
}

static void is_inf(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  bool below = tl_onnx_int(node, "detect_negative", 1);
  bool above = tl_onnx_int(node, "detect_positive", 1);
  /* Nothing equals NaN. */
  double wanted = below ? -INFINITY : above ? INFINITY : NAN;
  tl_onnx_result(node, below && above ? tl_onnx_unary(node, "IsInf", x)
                                      : tl_onnx_against(node, "Equal", x, wanted));
}

static void celu(tl_onnx_node *node) {
  double alpha = tl_onnx_float(node, "alpha", 1);
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_value *curve = tl_onnx_times(
      node, tl_onnx_unary(node, "Expm1", tl_onnx_against(node, "RealDiv", x, alpha)), alpha);
  tl_onnx_result(node, tl_onnx_select(node, tl_onnx_against(node, "Greater", x, 0), x, curve));
}

static void mish(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_result(
      node, tl_onnx_mul(node, tl_onnx_unary(node, "Tanh", tl_onnx_unary(node, "Softplus", x)), x));
}

static void swish(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  double alpha = tl_onnx_float(node, "alpha", strcmp(node->type, "Swish") ? 1.702 : 1);
  tl_onnx_result(
      node, tl_onnx_mul(node, tl_onnx_unary(node, "Sigmoid", tl_onnx_times(node, x, alpha)), x));
}

static void shrink(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  double bias = tl_onnx_float(node, "bias", 0);
  double limit = tl_onnx_float(node, "lambd", 0.5);
  tl_onnx_value *y =
      tl_onnx_select(node, tl_onnx_against(node, "Greater", x, limit),
                     tl_onnx_against(node, "Sub", x, bias), tl_onnx_number(node, x, 0));
  tl_onnx_result(node, tl_onnx_select(node, tl_onnx_against(node, "Less", x, -limit),
                                      tl_onnx_plus(node, x, bias), y));
}

static void cumulative(tl_onnx_node *node) {
  const tl_onnx_setting settings[] = {TL_ONNX_BOOL("exclusive", tl_onnx_int(node, "exclusive", 0)),
                                      TL_ONNX_BOOL("reverse", tl_onnx_int(node, "reverse", 0)),
                                      {0}};
  tl_onnx_result(node,
                 tl_onnx_apply(node, node->op->ours, settings,
                               TL_ONNX_LIST(tl_onnx_input(node, 0),
                                            tl_onnx_as_scalar(node, tl_onnx_input(node, 1)))));
}

/* Ours wants no spaces and an arrow. Without one, the result has any ellipsis, and then the letters
 * that stand once, in order. */
static const char *explicit_equation(tl_onnx_node *node, const char *given) {
  enum { LETTERS = 128 };
  char *equation = tl_onnx_alloc(node, (int64_t)strlen(given) + LETTERS, 1);
  if (!equation) return "";
  int counts[LETTERS] = {0};
  char *end = equation;
  for (; *given; given++) {
    if (*given != ' ') *end++ = *given;
    counts[*given & (LETTERS - 1)]++;
  }
  if (counts['>']) return equation;
  memcpy(end, "->...", counts['.'] ? 5 : 2);
  end += strlen(end);
  for (int letter = 'A'; letter <= 'z'; letter++) {
    if (counts[letter] == 1) *end++ = (char)letter;
  }
  return equation;
}

static void einsum(tl_onnx_node *node) {
  const char *equation = explicit_equation(node, tl_onnx_text(node, "equation"));
  tl_onnx_value **inputs = tl_onnx_inputs(node, 0);
  tl_onnx_result(node,
                 tl_onnx_apply(node, "Einsum", TL_ONNX_WITH(TL_ONNX_TEXT("equation", equation)),
                               node->num_inputs, inputs));
}

/* ---- Random numbers ---- */

static tl_onnx_setting seed_of(tl_onnx_node *node) {
  /* 0 would stand for no seed. */
  float seed = (float)tl_onnx_float(node, "seed", 0);
  uint32_t bits;
  memcpy(&bits, &seed, sizeof bits);
  return (tl_onnx_setting)TL_ONNX_INT("seed", tl_onnx_has(node, "seed") ? (int64_t)bits + 1 : 0);
}

static tl_onnx_value *draw(tl_onnx_node *node, const char *type, tl_onnx_value *shape,
                           tl_dtype dtype) {
  if (!shape) tl_onnx_refuse(node, "it has no shape");
  return tl_onnx_apply(node, type, TL_ONNX_WITH(TL_ONNX_TYPE("dtype", dtype), seed_of(node)), 1,
                       &shape);
}

static void random_numbers(tl_onnx_node *node) {
  tl_onnx_value *like = tl_onnx_optional(node, 0);
  tl_onnx_value *y = draw(node, node->op->ours,
                          like ? tl_onnx_shape(node, like) : tl_onnx_attribute_value(node, "shape"),
                          tl_onnx_dtype(node, "dtype", like ? like->fact.dtype : TL_FLOAT32));
  double low = tl_onnx_float(node, "low", tl_onnx_float(node, "mean", 0));
  bool uniform = !strcmp(node->op->ours, "RandomUniform");
  double scale = uniform ? tl_onnx_float(node, "high", 1) - low : tl_onnx_float(node, "scale", 1);
  tl_onnx_result(node, tl_onnx_plus(node, tl_onnx_times(node, y, scale), low));
}

static void multinomial(tl_onnx_node *node) {
  const tl_onnx_setting settings[] = {
      TL_ONNX_TYPE("output_dtype", tl_onnx_dtype(node, "dtype", TL_INT32)), seed_of(node), {0}};
  tl_onnx_value *count = tl_onnx_scalar(node, TL_INT32, tl_onnx_count(node, "sample_size", 1));
  tl_onnx_result(node, tl_onnx_apply(node, "Multinomial", settings,
                                     TL_ONNX_LIST(tl_onnx_input(node, 0), count)));
}

static void bernoulli(tl_onnx_node *node) {
  tl_onnx_value *chance = tl_onnx_input(node, 0);
  tl_onnx_value *drawn =
      draw(node, "RandomUniform", tl_onnx_shape(node, chance), chance->fact.dtype);
  tl_onnx_result(node, tl_onnx_cast(node, tl_onnx_binary(node, "Less", drawn, chance),
                                    tl_onnx_dtype(node, "dtype", chance->fact.dtype)));
}

#define AS(name, ours) {name, tl_onnx_translate_directly, ours}
#define SAME(name) AS(name, name)

const tl_onnx_op tl_onnx_function_ops[] = {
    SAME("Tan"),
    SAME("Asin"),
    SAME("Acos"),
    SAME("Atan"),
    SAME("Sinh"),
    SAME("Cosh"),
    SAME("Asinh"),
    SAME("Acosh"),
    SAME("Atanh"),
    SAME("BitwiseAnd"),
    SAME("BitwiseOr"),
    SAME("BitwiseXor"),
    AS("BitwiseNot", "Invert"),
    AS("StringConcat", "Add"),
    AS("Det", "MatrixDeterminant"),
    {"BitShift", bit_shift},
    {"IsInf", is_inf},
    {"Celu", celu},
    {"Mish", mish},
    {"Swish", swish},
    {TL_ONNX_MICROSOFT("QuickGelu"), swish},
    {"Shrink", shrink},
    {"CumSum", cumulative, "Cumsum"},
    {"CumProd", cumulative, "Cumprod"},
    {"Einsum", einsum},
    {"RandomUniform", random_numbers, "RandomUniform"},
    {"RandomUniformLike", random_numbers, "RandomUniform"},
    {"RandomNormal", random_numbers, "RandomStandardNormal"},
    {"RandomNormalLike", random_numbers, "RandomStandardNormal"},
    {"Multinomial", multinomial},
    {"Bernoulli", bernoulli},
    {0},
};
