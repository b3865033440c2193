/* Exponentials, logarithms, and circular, hyperbolic and error functions. */
#include "ops/elementwise.h"

const tl_op_def tl_transcendental_ops[] = {
    TL_UNARY_OP("Exp", EXP, TL_INEXACT),
    TL_UNARY_OP("Expm1", EXPM1, TL_INEXACT),
    TL_UNARY_OP("Log", LOG, TL_INEXACT),
    TL_UNARY_OP("Log1p", LOG1P, TL_INEXACT),
    TL_UNARY_OP("Sigmoid", SIGMOID, TL_INEXACT),
    TL_UNARY_OP("Sin", SIN, TL_INEXACT),
    TL_UNARY_OP("Cos", COS, TL_INEXACT),
    TL_UNARY_OP("Tan", TAN, TL_INEXACT),
    TL_UNARY_OP("Asin", ASIN, TL_INEXACT),
    TL_UNARY_OP("Atan", ATAN, TL_INEXACT),
    TL_UNARY_OP("Sinh", SINH, TL_INEXACT),
    TL_UNARY_OP("Cosh", COSH, TL_INEXACT),
    TL_UNARY_OP("Tanh", TANH, TL_INEXACT),
    TL_UNARY_OP("Asinh", ASINH, TL_INEXACT),
    TL_UNARY_OP("Acosh", ACOSH, TL_INEXACT),
    TL_UNARY_OP("Atanh", ATANH, TL_INEXACT),
    TL_UNARY_OP("Acos", ACOS, TL_SIGNED | TL_INEXACT),
    TL_UNARY_OP("Erf", ERF, TL_FLOATS),
    TL_UNARY_OP("Erfc", ERFC, TL_FLOATS),
    {
        TL_ELEMENTWISE("Atan2", ATAN2, TL_FLOATS),
        .inputs = {"y|x", {TL_T, TL_T}},
        .outputs = {"z", {TL_T}},
        .shape = tl_broadcast_shape,
        .eval = tl_elementwise_eval,
    },
    {0},
};
