/* Series with gaps. A value that is missing gets no gradient, and one that is NaN passes none on.
 */
#include "gradients/rule.h"

#define ROLLING(name) "Rolling" name "|Rolling" name "ByTime"
#define ONE_SERIES "x|axis|window|least|times"
#define TWO_SERIES "x|axis|window|least|other|times"

const tl_rule tl_series_rules[] = {
    {"or_zero", "v", "IsNan(v) ? 0 : v"},
    {"present", "v", "IsNan(y) ? 0 : v"},
    /* The place of each value along the axis, or NaN. */
    {"positions", "", "IsNan(x) ? 0 / 0 : float64(along(count_to(dim(x, axis)), x, axis))"},
    {"put_at", "v|at", "put_along(IsNan(at) ? 0 : v, or_zero(at), axis, x)"},
    {"backward", "v", "ReverseV2(v, [axis])"},

    {"Shift", "x|axis|n", "dx = IsNan(Self(zeros(x), axis, -n)) ? 0 : Self(g, axis, -n)"},
    {"FillForward|FillBackward", "x|axis", "dx = put_at(g, Self(positions()))"},
    {"FillLinear", "x|axis",
     "dx = put_at(present(g * (1 - part)), before) + put_at(present(g * part), after);"
     "before = FillForward(positions(), axis); after = FillBackward(positions(), axis);"
     "part = DivNoNan(Self(positions()) - before, after - before)"},
    {"Interp", "x|knots|values",
     "same = Gather(values, left) + part * (Gather(values, right) - Gather(values, left));"
     "last = size(knots) - 1;"
     "left = Minimum(int32(Self(x, knots, count_to(last + 1))), Maximum(last - 1, 0));"
     "right = Minimum(left + 1, last); start = Gather(knots, left);"
     "part = ClipByValue(DivNoNan(x - start, Gather(knots, right) - start), 0, 1)"},

    /* How many rows past its own a window of rows ends. */
    {"lead", "",
     "@center & is_integer(window) ? int32(Minimum((window - 1) // 2, dim(x, axis))) : 0"},
    {"window_sum", "v",
     "is_integer(window) ? RollingSum(v, axis, window, 0, @) : RollingSumByTime(v, axis, window, "
     "0, times, @)"},
    /* The sum over the windows that hold each row. */
    {"held_by", "v",
     "IsNan(x) ? 0 : slice_axis(backward(sums), axis, 0, dim(x, axis));"
     "turned = backward(pad_axis(present(v), axis, lead(), 0));"
     "sums = is_integer(window) ? RollingSum(turned, axis, window, 0)"
     "     : RollingSumByTime(turned, axis, window, 0, -ReverseV2(times, [0]), @)"},
    {ROLLING("Sum"), ONE_SERIES, "dx = held_by(g)"},
    {ROLLING("Mean"), ONE_SERIES, "dx = held_by(g / window_sum(like(!IsNan(x), x)))"},

    /* In float64 and about the mean of the whole series, so that few digits cancel. */
    {"centered", "v",
     "gone ? 0 / 0 : kept - StopGradient(DivNoNan(Sum(kept, axis, keep_dims = 1),"
     "                                            Sum(float64(!gone), axis, keep_dims = 1)));"
     "kept = gone ? 0 : float64(v)"},
    {"root", "v", "v > 0 ? Sqrt(v > 0 ? v : 1) : 0"},
    {"rolling_cov", "a|b",
     "DivNoNan(window_sum(a * b) - DivNoNan(window_sum(a) * window_sum(b), n), n - @ddof);"
     "n = window_sum(float64(!gone))"},
    {"rolling_variance", "a", "rolling_cov(a, a)"},
    {ROLLING("Variance"), ONE_SERIES,
     "same = present(rolling_variance(centered(x))); gone = IsNan(x)"},
    {ROLLING("Std"), ONE_SERIES,
     "same = y > 0 ? root(rolling_variance(centered(x))) : 0; gone = IsNan(x)"},
    {ROLLING("Cov"), TWO_SERIES,
     "same = present(rolling_cov(centered(x), centered(other))); gone = IsNan(x) | IsNan(other)"},
    {ROLLING("Corr"), TWO_SERIES,
     "same = present(DivNoNan(rolling_cov(p, q), root(rolling_variance(p) * rolling_variance(q))));"
     "p = centered(x); q = centered(other); gone = IsNan(x) | IsNan(other)"},

    /* Takes room for every window in full. */
    {ROLLING("Min") "|" ROLLING("Max"), ONE_SERIES, "same = rolling_order()"},
    {ROLLING("Quantile"), "x|axis|window|least||times", "same = rolling_order()"},
    {"rolling_order", "",
     "swap_axes(between(frames, swap_axes(y, axis, -1)), axis, -1);"
     "n = dim(x, axis);"
     "spans = is_integer(window) ? int32(Minimum(window, 2 * n))"
     "      : column(int32(RollingSumByTime(Fill([n], float64(1)), 0, window, 0, times, @)));"
     "last = is_integer(window) ? count_to(n) + lead()"
     "     : int32(RollingMaxByTime(float64(count_to(n)), 0, window, 0, times, @));"
     "back = count_to(Maximum(Max([spans], 0), 1)); at = column(last) - back;"
     "frames = at >= 0 & at < n & back < spans"
     "       ? GatherV2(swap_axes(x, axis, -1), ClipByValue(at, 0, n - 1), -1) : 0 / 0"},

    /* What follows a gap is owed to the last value before it. `carried` is alpha times `sums`,
       the decaying sums of what is owed; where alpha is 0, those come from their recurrence. */
    {"Ewm", "x|axis|alpha",
     "dx = IsNan(x) ? 0 : IsNan(earlier) ? sums : carried;"
     "dalpha = total(sums * or_zero(x - earlier));"
     "sums = alpha != 0 ? DivNoNan(carried, like(alpha, x))"
     "     : carried + Cumsum(or_zero(owed - carried), axis, reverse = 1);"
     "earlier = Shift(y, axis, 1);"
     "owed = IsNan(x) ? 0 / 0 : put_at(g, FillForward(positions(), axis));"
     "carried = slice_axis(backward(Self(backward(pad_axis(owed, axis, 0, 1)))), axis, 0, dim(x, "
     "axis))"},
    {"ewm_cov", "a|b",
     "Ewm(a * b, axis, alpha) - or_zero(Ewm(a, axis, alpha)) * or_zero(Ewm(b, axis, alpha))"},
    {"EwmVariance", "x|axis|alpha",
     "same = present(ewm_cov(p, p)); p = centered(x); gone = IsNan(x)"},
    {"EwmStd", "x|axis|alpha",
     "same = y > 0 ? root(ewm_cov(p, p)) : 0; p = centered(x); gone = IsNan(x)"},
    {"EwmCov", "x|axis|alpha|other",
     "same = present(ewm_cov(centered(x), centered(other))); gone = IsNan(x) | IsNan(other)"},
    {"EwmCorr", "x|axis|alpha|other",
     "same = present(DivNoNan(ewm_cov(p, q), root(ewm_cov(p, p) * ewm_cov(q, q))));"
     "p = centered(x); q = centered(other); gone = IsNan(x) | IsNan(other)"},

    {"_KeyGroups"},
    {"GroupBy", "x|keys",
     "dx = by_group(g1, y1); dkeys = has_gradient(0) ? refuse('there is no rule for its keys') : 0;"
     "group = _KeyGroups(keys).1; axis = 0; picked = Self(positions()).1"},
    {"Resample", "x|times|interval",
     "dx = by_group(g, y); group = _TimeGroups(times, interval); axis = 0;"
     "picked = Self(positions())"},
    /* `group` has that of each row, or -1, for which a row of zeros goes in front. `picked` has the
       row that each first or last comes from. */
    {"by_group", "v|result",
     "@how.count ? 0 : counted ? Gather(pad_axis(v, 0, 1, 0), ids) * share : 0;"
     "counted = !IsNan(x) & along(group >= 0, x, 0); n = group_sum(float64(counted));"
     "ids = group + 1; padded = pad_axis(result, 0, 1, 0);"
     "own = Gather(padded, ids);"
     "share = @how.sum ? 1 : @how.mean ? 1 / n"
     "      : @how.std ? DivNoNan(x - group_sum(counted ? float64(x) : 0) / n, n * own)"
     "      : @how.first | @how.last ? float64(positions() == Gather(pad_axis(picked, 0, 1, 0), "
     "ids))"
     "      : @how.median ? (among(x == greatest(x, x <= own)) + among(-x == greatest(-x, x >= "
     "own))) / 2"
     "      : among(x == own)"},
    {"among", "marked", "DivNoNan(chosen, group_sum(chosen)); chosen = float64(counted & marked)"},
    {"greatest", "of|marked",
     "Gather(UnsortedSegmentMax(marked ? of : -1 / 0, ids, dim(padded, 0)), ids)"},
    {"group_sum", "of", "Gather(put_rows(of, ids, padded), ids)"},
    {0},
};
