/* Where an op has a kink, its rule takes the side that TensorFlow takes. */
#include "gradients/rule.h"

const tl_rule tl_elementwise_rules[] = {
    {"Add|AddV2", "a|b", "da = g; db = g"},
    {"Sub", "a|b", "da = g; db = -g"},
    {"Mul", "a|b", "da = g * b; db = g * a"},
    {"Div|RealDiv", "a|b", "da = g / b; db = -da * y"},
    {"DivNoNan", "a|b", "da = DivNoNan(g, b); db = -da * y"},
    {"MulNoNan", "a|b", "da = MulNoNan(g, b); db = MulNoNan(a, g)"},
    {"Xdivy", "a|b", "da = a == 0 ? 0 : g / b; db = -da * y"},
    {"Xlogy", "a|b", "da = a == 0 ? 0 : g * Log(b); db = g * Xdivy(a, b)"},
    {"Xlog1py", "a|b", "da = a == 0 ? 0 : g * Log1p(b); db = g * Xdivy(a, 1 + b)"},
    {"FloorMod", "a|b", "da = g; db = -g * (a // b)"},
    {"Mod", "a|b", "da = g; db = -g * Round((a - y) / b)"},
    {"Pow", "a|b",
     "da = g * b * Pow(b == 0 & a == 0 ? 1 : a, b - 1);"
     "db = g * y * Log((is_complex(a) ? a != 0 : a > 0) ? a : 1)"},
    {"SquaredDifference", "a|b",
     "da = (is_complex(g) ? g + Conj(g) : 2 * g) * conj(a - b); db = -da"},
    {"Maximum", "a|b", "da = a >= b ? g : 0; db = a >= b ? 0 : g"},
    {"Minimum", "a|b", "da = a <= b ? g : 0; db = a <= b ? 0 : g"},
    {"ClipByValue", "x|low|high",
     "dx = x < low | x > high ? 0 : g; dlow = x < low ? g : 0; dhigh = x > high ? g : 0"},
    {"SelectV2", "c|a|b", "da = c ? g : 0; db = c ? 0 : g"},
    {"Atan2", "a|b", "da = scaled * b; db = -scaled * a; scaled = g / (a * a + b * b)"},
    {"Hypot", "a|b", "da = g * DivNoNan(a, y); db = g * DivNoNan(b, y)"},
    {"LogAddExp", "a|b",
     "da = g * Sigmoid(gap); db = g * Sigmoid(-gap); gap = a == b & IsInf(a) ? 0 : a - b"},

    /* No formula: the derivative is zero. */
    {"StopGradient|Floor|Ceil|Round|Rint|FloorDiv|ZerosLike|OnesLike"},

    {"Neg", "x", "dx = -g"},
    {"Abs", "x", "dx = g * Sign(x)"},
    {"Sign", "x", "dx = is_complex(x) ? DivNoNan(g - Conj(g * y * y), 2 * x * Conj(y)) : 0"},
    {"Square", "x", "dx = g * (2 * x)"},
    {"Sqrt", "x", "dx = 0.5 * g / y"},
    {"Rsqrt", "x", "dx = -0.5 * g * y * y * y"},
    {"Reciprocal", "x", "dx = -g * y * y"},
    {"Exp", "x", "dx = g * y"},
    {"Expm1", "x", "dx = g * Exp(x)"},
    {"Log", "x", "dx = g / x"},
    {"Log1p", "x", "dx = g / (1 + x)"},
    {"Log2", "x", "dx = g / x * 1.4426950408889634"},   /* 1 / ln 2 */
    {"Log10", "x", "dx = g / x * 0.43429448190325182"}, /* 1 / ln 10 */
    {"Sin", "x", "dx = g * Cos(x)"},
    {"Cos", "x", "dx = -g * Sin(x)"},
    {"Tan", "x", "dx = g * (1 + y * y)"},
    {"Asin", "x", "dx = g / Sqrt(1 - x * x)"},
    {"Acos", "x", "dx = -g / Sqrt(1 - x * x)"},
    {"Atan", "x", "dx = g / (1 + x * x)"},
    {"Sinh", "x", "dx = g * Cosh(x)"},
    {"Cosh", "x", "dx = g * Sinh(x)"},
    {"Tanh", "x", "dx = g * (1 - y * y)"},
    {"Asinh", "x", "dx = g / Cosh(y)"},
    {"Acosh", "x", "dx = g / Sinh(y)"},
    {"Atanh", "x", "dx = g / (1 - x * x)"},
    {"Erf", "x", "dx = g * bell(x)"},
    {"Erfc", "x", "dx = -g * bell(x)"},
    {"bell", "x", "1.1283791670955126 * Exp(-x * x)"}, /* 2 / sqrt(pi) */
    {"Lgamma", "x", "dx = g * Digamma(x)"},
    /* Below a half, by reflection. */
    {"Digamma", "x",
     "dx = g * like(low ? Square(pi / Sin(pi * (low ? v : 0.5))) - above : above, x);"
     "v = float64(x); low = v < 0.5; above = trigamma(low ? 1 - v : v); pi = 3.141592653589793"},
    /* Sixteen steps of the recurrence, and then the asymptotic series. */
    {"trigamma", "v",
     "Sum(1 / Square(ExpandDims(v, -1) + count_to(16)), -1) + r + s / 2 +"
     "  r * s * (1 / 6 - s * (1 / 30 - s * (1 / 42 - s * (1 / 30 - s * 5 / 66))));"
     "r = 1 / (v + 16); s = r * r"},

    {"Sigmoid", "x", "dx = g * y * (1 - y)"},
    {"Relu", "x", "dx = y > 0 ? g : 0"},
    {"Relu6", "x", "dx = y > 0 & y < 6 ? g : 0"},
    {"LeakyRelu", "x", "dx = x > 0 ? g : g * @alpha"},
    {"Prelu", "x|alpha", "dx = x > 0 ? g : g * alpha; dalpha = x > 0 ? 0 : g * x"},
    {"Elu", "x", "dx = y < 0 ? g * (y + 1) : g"},
    /* Its scale times its alpha, and its scale. */
    {"Selu", "x", "dx = g * (y < 0 ? y + 1.7580993408473768 : 1.0507009873554805)"},
    {"Softplus", "x", "dx = g * Sigmoid(x)"},
    {"Softsign", "x", "dx = g / Square(1 + Abs(x))"},

    {"Cast", "x", "dx = g"},
    {"Complex", "re|imag", "dre = Real(g, Tout = re); dimag = -Imag(g, Tout = imag)"},
    {"Real", "x", "dx = g"},
    {"Imag", "x", "dx = Complex(ZerosLike(g), -g, Tout = x)"},
    {"Conj", "x", "dx = Conj(g)"},
    {"ComplexAbs", "x", "dx = DivNoNan(g, y) * Conj(x)"},
    {"Angle", "x", "dx = Complex(ZerosLike(g), -g, Tout = x) / x"},
    {0},
};
