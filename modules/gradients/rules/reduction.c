/* Reductions and running totals. */
#include "gradients/rule.h"

const tl_rule tl_reduction_rules[] = {
    /* A result, with the axes that were reduced in their places again. */
    {"with_axes", "v",
     "@keep_dims | rank(v) == 0 ? v : Reshape(v, shape(x) * (1 - gone) + gone);"
     "gone = marks(x, axes)"},
    {"Sum", "x|axes", "dx = BroadcastTo(with_axes(g), shape(x))"},
    {"NanSum", "x|axes", "dx = IsNan(x) ? 0 : with_axes(g)"},
    {"Mean", "x|axes",
     "dx = BroadcastTo(with_axes(like(g / float64(count), g)), shape(x));"
     "count = size(x) // Maximum(size(y), 1)"},
    /* Ties share the gradient. */
    {"Max|Min|NanMax|NanMin", "x|axes",
     "dx = chosen * (with_axes(g) / Sum(chosen, axes, keep_dims = 1));"
     "chosen = like(x == with_axes(y), x)"},
    {"L2Loss", "x", "dx = g * x"},
    {"EuclideanNorm", "x|axes", "dx = x * with_axes(g / y)"},
    /* The product of the others, with no division, which a zero would spoil. */
    {"Prod", "x|axes",
     "dx = with_axes(g) * Transpose(Reshape(others, shape(moved)), inverse_order(order));"
     "gone = marks(x, axes); order = [Where(gone == 0), Where(gone == 1)];"
     "moved = Transpose(x, order);"
     "rows = Reshape(moved, [size(y), size(x) // Maximum(size(y), 1)]);"
     "others = Cumprod(rows, 1, exclusive = 1) * Cumprod(rows, 1, exclusive = 1, reverse = 1)"},

    {"Cumsum", "x", "dx = Self(g, reverse = !@reverse)"},
    /* A zero gets the products that there would be without it. For the second zero those are 0, but
       their own derivatives are not. */
    {"Cumprod", "x|axis",
     "dx = zero == 1 ? without_zero(1) : zero == 2 ? without_zero(2) : DivNoNan(onward(y), x);"
     "zero = x == 0 ? Cumsum(int32(x == 0), axis, reverse = @reverse) : 0"},
    {"without_zero", "n", "onward(Self(zero == n ? 1 : x))"},
    {"onward", "v", "Cumsum(g * v, axis, @, reverse = !@reverse)"},
    /* The latest of equal values gets the gradient. */
    {"Cummax|Cummin", "x|axis",
     "dx = put_along(g, Cummax(x == y ? along(count_to(dim(x, axis)), x, axis) : 0, axis), axis, "
     "x)"},
    {"Unwrap", "x|axis|period|jump", "dx = g; dperiod = total(g * (y - x)) / period; djump = 0"},
    {0},
};
