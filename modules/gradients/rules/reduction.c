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
    /* A zero cannot be divided out: it gets the product of the factors before it, times the sums of
       those after it. Elsewhere that could overflow where the quotient does not. */
    {"Cumprod", "x|axis",
     "dx = DivNoNan(Cumsum(g * y, axis, @, reverse = !@reverse), x) + scaled_by(after, before);"
     "before = x == 0 ? Self(x, exclusive = 1) : 0;"
     "after = @exclusive ? carried_back(g) : g + carried_back(g * x)"},
    {"_CarriedSums", "x|axis|terms", "dterms = carried_back(g); dx = scaled_by(y, dterms)"},
    {"carried_back", "v", "_CarriedSums(x, axis, v, reverse = !@reverse)"},
    /* A factor of 0 gives 0 even if v has overflowed, and keeps its derivative if v has not. */
    {"scaled_by", "v|factor", "factor * (factor == 0 & !(v * 0 == 0) ? 0 : v)"},
    /* The latest of equal values gets the gradient. */
    {"Cummax|Cummin", "x|axis",
     "dx = put_along(g, Cummax(x == y ? along(count_to(dim(x, axis)), x, axis) : 0, axis), axis, "
     "x)"},
    {"Unwrap", "x|axis|period|jump", "dx = g; dperiod = total(g * (y - x)) / period; djump = 0"},
    {0},
};
