/* Arithmetic, logic, casts and activations. */
#include <math.h>
#include <string.h>

#include "onnx/translators/translators.h"
#include "ops/attrs.h"

void tl_onnx_translate_directly(tl_onnx_node *node) {
  tl_onnx_value **inputs = tl_onnx_inputs(node, 0);
  tl_onnx_result(node, tl_onnx_apply(node, node->op->ours, NULL, node->num_inputs, inputs));
}

static void identity(tl_onnx_node *node) { tl_onnx_result(node, tl_onnx_input(node, 0)); }

/* Abs and Sign, which have nothing to do with a sign in what has none. */
static void signed_unary(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  if (!tl_dtype_in(x->fact.dtype, TL_UNSIGNED)) {
    tl_onnx_translate_directly(node);
    return;
  }
  tl_onnx_result(node, strcmp(node->type, "Sign") ? x : tl_onnx_against(node, "Minimum", x, 1));
}

static void variadic(tl_onnx_node *node) {
  tl_onnx_value *result = tl_onnx_input(node, 0);
  for (int i = 1; i < node->num_inputs; i++) {
    result = tl_onnx_binary(node, node->op->ours, result, tl_onnx_input(node, i));
  }
  bool averages = !strcmp(node->type, "Mean");
  tl_onnx_result(node,
                 averages ? tl_onnx_against(node, "RealDiv", result, node->num_inputs) : result);
}

static void divide(tl_onnx_node *node) {
  tl_onnx_result(node, tl_onnx_div(node, tl_onnx_input(node, 0), tl_onnx_input(node, 1)));
}

static void modulo(tl_onnx_node *node) {
  const char *type = tl_onnx_int(node, "fmod", 0) ? "Mod" : "FloorMod";
  tl_onnx_result(node, tl_onnx_binary(node, type, tl_onnx_input(node, 0), tl_onnx_input(node, 1)));
}

static void power(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_value *exponent = tl_onnx_input(node, 1);
  tl_dtype dtype = x->fact.dtype;
  bool keeps_shape = exponent->fact.rank <= TL_MAX(x->fact.rank, 0);
  double known = keeps_shape ? tl_onnx_sole_element(exponent) : NAN;
  if (known == 2 || known == 3) {
    tl_onnx_result(node,
                   tl_onnx_mul(node, tl_onnx_unary(node, "Square", x), known == 3 ? x : NULL));
    return;
  }
  if (known == 0.5 && tl_dtype_in(dtype, TL_FLOATS)) {
    tl_onnx_result(node, tl_onnx_unary(node, "Sqrt", x));
    return;
  }
  bool widens = tl_dtype_in(dtype, TL_INTEGERS) && tl_dtype_in(exponent->fact.dtype, TL_FLOATS);
  tl_dtype working = widens ? TL_FLOAT64 : dtype;
  tl_onnx_value *y = tl_onnx_binary(node, "Pow", tl_onnx_cast(node, x, working),
                                    tl_onnx_cast(node, exponent, working));
  tl_onnx_result(node, tl_onnx_cast(node, y, dtype));
}

static void cast(tl_onnx_node *node) {
  tl_dtype dtype =
      node->op->ours ? tl_onnx_dtype(node, "to", TL_NO_DTYPE) : tl_onnx_input(node, 1)->fact.dtype;
  tl_onnx_result(node, tl_onnx_cast(node, tl_onnx_input(node, 0), dtype));
}

static void clip(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_value *bounds[] = {tl_onnx_argument(node, "min", 1), tl_onnx_argument(node, "max", 2)};
  for (int i = 0; i < 2; i++) {
    if (bounds[i])
      bounds[i] = tl_onnx_as_scalar(node, tl_onnx_cast(node, bounds[i], x->fact.dtype));
  }
  tl_onnx_result(node, tl_onnx_clip(node, x, bounds[0], bounds[1]));
}

static void dropout(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_value *trains = tl_onnx_optional(node, 2);
  if (trains && tl_onnx_sole_element(trains) != 0)
    tl_onnx_refuse(node, "it may be in training mode");
  tl_onnx_result(node, x);
  if (!tl_onnx_has_output(node, 1)) return;
  tl_onnx_value *mask = tl_onnx_unary(node, "OnesLike", x);
  tl_onnx_output(node, 1, node->opset < 10 ? mask : tl_onnx_cast(node, mask, TL_BOOL));
}

/* ---- Activations ---- */

/* Those with no parameter, with one, and with two. */
enum {
  RELU,
  TANH,
  SIGMOID,
  SOFTSIGN,
  SOFTPLUS,
  LEAKY_RELU,
  THRESHOLDED_RELU,
  ELU,
  AFFINE,
  SCALED_TANH,
  HARD_SIGMOID,
  CLIP,
};
static const char ACTIVATIONS[] = "Relu|Tanh|Sigmoid|Softsign|Softplus|LeakyRelu|ThresholdedRelu|"
                                  "Elu|Affine|ScaledTanh|HardSigmoid|Clip";

tl_onnx_activation tl_onnx_activation_named(tl_onnx_node *node, tl_bytes name) {
  int kind = tl_word_index(ACTIVATIONS, name);
  if (kind < 0) tl_onnx_refuse(node, "it has the activation '%.*s'", (int)name.size, name.data);
  tl_onnx_activation it = {TL_MAX(kind, 0), (kind >= LEAKY_RELU) + (kind >= AFFINE), {1, 0}};
  if (kind == LEAKY_RELU) it.parameters[0] = 0.01;
  if (kind == SCALED_TANH) it.parameters[1] = 1;
  if (kind == HARD_SIGMOID) memcpy(it.parameters, (double[]){0.2, 0.5}, sizeof it.parameters);
  return it;
}

/* The usual one is written as a plan looks for it in a hard swish. */
static tl_onnx_value *hard_sigmoid(tl_onnx_node *node, tl_onnx_value *x, double slope,
                                   double offset) {
  if ((float)slope == 1.0F / 6 && offset == 0.5) {
    return tl_onnx_times(node, tl_onnx_unary(node, "Relu6", tl_onnx_plus(node, x, 3)), 1.0 / 6);
  }
  tl_onnx_value *line = tl_onnx_plus(node, tl_onnx_times(node, x, slope), offset);
  return tl_onnx_against(node, "Minimum", tl_onnx_unary(node, "Relu", line), 1);
}

static tl_onnx_value *elu(tl_onnx_node *node, tl_onnx_value *x, double alpha) {
  tl_onnx_value *plain = tl_onnx_unary(node, "Elu", x);
  if (alpha == 1) return plain;
  return tl_onnx_select(node, tl_onnx_against(node, "Less", x, 0),
                        tl_onnx_times(node, plain, alpha), x);
}

tl_onnx_value *tl_onnx_activate(tl_onnx_node *node, const tl_onnx_activation *activation,
                                tl_onnx_value *x) {
  static const char *const plain[] = {"Relu", "Tanh", "Sigmoid", "Softsign", "Softplus"};
  double alpha = activation->parameters[0];
  double beta = activation->parameters[1];
  switch (activation->kind) {
  case LEAKY_RELU:
    return tl_onnx_apply(node, "LeakyRelu", TL_ONNX_WITH(TL_ONNX_FLOAT("alpha", alpha)), 1, &x);
  case THRESHOLDED_RELU:
    return tl_onnx_select(node, tl_onnx_against(node, "Greater", x, alpha), x,
                          tl_onnx_number(node, x, 0));
  case ELU: return elu(node, x, alpha);
  case AFFINE: return tl_onnx_plus(node, tl_onnx_times(node, x, alpha), beta);
  case SCALED_TANH:
    return tl_onnx_times(node, tl_onnx_unary(node, "Tanh", tl_onnx_times(node, x, beta)), alpha);
  case HARD_SIGMOID: return hard_sigmoid(node, x, alpha, beta);
  case CLIP:
    return tl_onnx_clip(node, x, tl_onnx_number(node, x, alpha), tl_onnx_number(node, x, beta));
  default: return tl_onnx_unary(node, plain[activation->kind], x);
  }
}

static void activation(tl_onnx_node *node) {
  tl_onnx_activation it =
      tl_onnx_activation_named(node, (tl_bytes){node->type, strlen(node->type)});
  it.parameters[0] = tl_onnx_float(node, "alpha", it.parameters[0]);
  it.parameters[1] = tl_onnx_float(node, "beta", it.parameters[1]);
  tl_onnx_result(node, tl_onnx_activate(node, &it, tl_onnx_input(node, 0)));
}

static void hard_swish(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_result(node, tl_onnx_mul(node, x, hard_sigmoid(node, x, 1.0 / 6, 0.5)));
}

static void selu(tl_onnx_node *node) {
  tl_onnx_value *y =
      elu(node, tl_onnx_input(node, 0), tl_onnx_float(node, "alpha", 1.6732632423543772));
  tl_onnx_result(node, tl_onnx_times(node, y, tl_onnx_float(node, "gamma", 1.0507009873554805)));
}

tl_onnx_value *tl_onnx_gelu(tl_onnx_node *node, tl_onnx_value *x, bool by_tanh) {
  if (by_tanh) {
    /* (1 + tanh(u)) / 2 is sigmoid(2u), for u = sqrt(2 / pi) * (x + 0.044715 x^3). */
    const double slope = 1.5957691216057308;
    tl_onnx_value *square = tl_onnx_times(node, tl_onnx_unary(node, "Square", x), 0.044715 * slope);
    return tl_onnx_mul(
        node,
        tl_onnx_unary(node, "Sigmoid", tl_onnx_mul(node, tl_onnx_plus(node, square, slope), x)), x);
  }
  tl_onnx_value *erf = tl_onnx_unary(node, "Erf", tl_onnx_times(node, x, sqrt(0.5)));
  return tl_onnx_times(node, tl_onnx_mul(node, tl_onnx_plus(node, erf, 1), x), 0.5);
}

static void gelu(tl_onnx_node *node) {
  bool by_tanh = tl_onnx_choice(node, "approximate", "none|tanh");
  tl_onnx_result(node, tl_onnx_gelu(node, tl_onnx_input(node, 0), by_tanh));
}

#define AS(name, ours) {name, tl_onnx_translate_directly, ours}
#define SAME(name) AS(name, name)

const tl_onnx_op tl_onnx_elementwise_ops[] = {
    AS("Add", "AddV2"),
    SAME("Sub"),
    SAME("Mul"),
    {"Div", divide},
    {"Mod", modulo},
    {"Pow", power},
    {"Sum", variadic, "AddV2"},
    {"Mean", variadic, "AddV2"},
    {"Max", variadic, "Maximum"},
    {"Min", variadic, "Minimum"},
    {"Abs", signed_unary, "Abs"},
    {"Sign", signed_unary, "Sign"},
    SAME("Neg"),
    SAME("Reciprocal"),
    SAME("Sqrt"),
    SAME("Exp"),
    SAME("Log"),
    SAME("Erf"),
    SAME("Floor"),
    SAME("Ceil"),
    SAME("Round"),
    SAME("Sin"),
    SAME("Cos"),
    SAME("Equal"),
    SAME("Less"),
    SAME("Greater"),
    AS("LessOrEqual", "LessEqual"),
    AS("GreaterOrEqual", "GreaterEqual"),
    AS("And", "LogicalAnd"),
    AS("Or", "LogicalOr"),
    AS("Xor", "NotEqual"),
    AS("Not", "LogicalNot"),
    AS("IsNaN", "IsNan"),
    AS("Where", "SelectV2"),
    {"Identity", identity},
    {"Cast", cast, "Cast"},
    {"CastLike", cast},
    {"Clip", clip},
    {"Dropout", dropout},
    SAME("Relu"),
    SAME("Tanh"),
    SAME("Sigmoid"),
    SAME("Softsign"),
    SAME("Softplus"),
    AS("PRelu", "Prelu"),
    {"LeakyRelu", activation},
    {"ThresholdedRelu", activation},
    {"Elu", activation},
    {"HardSigmoid", activation},
    {"HardSwish", hard_swish},
    {"Selu", selu},
    {"Gelu", gelu},
    {0},
};
