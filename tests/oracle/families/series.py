"""The dashboard ops that TensorFlow lacks, against pandas and NumPy."""

import warnings
from typing import Any, Callable, Iterator

import numpy as np
import pandas as pd
from sampling import REALS, Case, shape, values

HOWS = ("sum", "count", "mean", "min", "max", "last", "first", "std", "median")
# pandas's own running sums leave about 1e-15 where a variance is 0, and 1e-8 in its root.
ROLLING = {
    "Sum": lambda windows, y, ddof: windows.sum(),
    "Mean": lambda windows, y, ddof: windows.mean(),
    "Min": lambda windows, y, ddof: windows.min(),
    "Max": lambda windows, y, ddof: windows.max(),
    "Variance": lambda windows, y, ddof: windows.var(ddof=ddof),
    "Std": lambda windows, y, ddof: windows.apply(np.nanstd, raw=True, kwargs={"ddof": ddof}),
    "Cov": lambda windows, y, ddof: windows.cov(y, ddof=ddof),
    "Corr": lambda windows, y, ddof: windows.corr(y),
    "Quantile": lambda windows, q, ddof: windows.quantile(q),
}
WEIGHTED = {
    "Ewm": lambda weights, y: weights.mean(),
    "EwmVariance": lambda weights, y: weights.var(bias=True),
    "EwmStd": lambda weights, y: weights.std(bias=True),
    "EwmCov": lambda weights, y: weights.cov(y, bias=True),
    "EwmCorr": lambda weights, y: weights.corr(y),
}
FILLS = {
    "FillForward": pd.Series.ffill,
    "FillBackward": pd.Series.bfill,
    "FillLinear": lambda series: series.interpolate(limit_area="inside"),
}


def with_gaps(rng: np.random.Generator, dims: list[int], dtype: str) -> np.ndarray:
    x = values(rng, dims, dtype)
    if x.dtype.kind == "f":
        x[rng.random(dims) < rng.choice([0, 0.1, 0.5])] = np.nan
    return x


def along(compute: Callable[..., pd.Series], axis: int, *arrays: np.ndarray, index: Any = None) -> list[np.ndarray]:
    """Applies `compute` to the matching series of the arrays."""
    rows = [np.moveaxis(x, axis, -1).astype("float64") for x in arrays]
    result = np.empty_like(rows[0])
    for place in np.ndindex(result.shape[:-1]) if result.size else ():
        result[place] = compute(*(pd.Series(x[place], index) for x in rows))
    return [np.ascontiguousarray(np.moveaxis(result, -1, axis), arrays[0].dtype)]


def pairs(rng: np.random.Generator) -> Iterator[tuple[np.ndarray, np.ndarray, np.int32]]:
    """Two series and an axis. No two values are equal, since pandas misjudges flat windows."""
    for dtype in ("float32", "float64") * 3:
        for dims in (shape(rng, 1, 3), shape(rng, 1, 2), [43], [9, 5]):
            gaps = [np.isnan(with_gaps(rng, dims, dtype)) for _ in range(2)]
            x, y = (np.where(it, np.nan, rng.permutation(it.size).reshape(dims) / 16 - 1).astype(dtype) for it in gaps)
            yield x, y, np.int32(rng.integers(-x.ndim, x.ndim))


def rolling_case(rng: np.random.Generator, name: str, by_time: bool, x: np.ndarray, y: np.ndarray, axis: np.int32) -> Case:
    window, center = int(rng.integers(1, 8)), bool(rng.integers(2))
    least = int(rng.choice([window // 2 if by_time else window, rng.integers(window + 1)]))
    ddof = int(rng.integers(2)) if name in ("Variance", "Std", "Cov") else 0
    q = rng.choice([0, 0.3, 0.5, 1])
    times = np.cumsum(rng.integers(0, 3, x.shape[axis]))

    def compute(series: pd.Series, other: pd.Series) -> pd.Series:
        windows = series.rolling(f"{window}s" if by_time else window, min_periods=least, center=center)
        return ROLLING[name](windows, q if name == "Quantile" else other, ddof)

    index = pd.to_datetime(times, unit="s").as_unit("ns") if by_time else None
    want = along(compute, axis, x, y, index=index)
    if name in ("Cov", "Corr"):
        want[0][np.isinf(want[0])] = np.nan  # pandas divides its rounding by zero
    inputs = [x, axis, np.float64(window) if by_time else np.int64(window), np.int64(least)]
    inputs += {"Cov": [y], "Corr": [y], "Quantile": [q]}.get(name, [])
    inputs += [times.astype(rng.choice(["float64", "int64"]))] * by_time
    attrs = {"center": center} | ({"ddof": ddof} if ddof else {})
    op = f"Rolling{name}{'ByTime' * by_time}"
    return Case(op, inputs, attrs, 4, 1e-11 if name in ("Variance", "Cov", "Corr") else 1e-14, want)


def walks(rng: np.random.Generator) -> Iterator[Case]:
    for x, y, axis in pairs(rng):
        for name in ROLLING:
            for by_time in (False, True):
                yield rolling_case(rng, name, by_time, x, y, axis)
        alpha = rng.choice([0.1, 0.5, 0.9, 1])
        for op, compute in WEIGHTED.items():
            want = along(lambda v, w: compute(v.ewm(alpha=alpha, adjust=False, ignore_na=True), w), axis, x, y)
            yield Case(op, [x, axis, alpha] + [y] * ("Co" in op), {}, 4, 1e-14, want)
        for op, fill in FILLS.items():
            yield Case(op, [x, axis], {}, 0, 1e-6 * (op == "FillLinear"), along(fill, axis, x))
        n = rng.integers(-6, 7)
        yield Case("Shift", [x, axis, n], expected=along(lambda v: v.shift(n), axis, x))
    x, axis, two = np.float32([1, 2]), np.int32(0), np.int64(2)
    for name in ("Sum", "Mean", "Min", "Max", "Variance", "Std"):
        for at, window, least in ((1, 2, 2), (0, 0, 0), (0, 2, 3), (0, 2, -1)):
            yield Case(f"Rolling{name}", [x, np.int32(at), np.int64(window), np.int64(least)], expected="error")
        for window, times in ((0, [1, 2]), (np.nan, [1, 2]), (1, [2, 1]), (1, [1, np.nan]), (1, [1])):
            yield Case(f"Rolling{name}ByTime", [x, axis, np.float64(window), two, np.float64(times)], expected="error")
    yield Case("RollingStd", [x, axis, two, two], {"ddof": -1}, expected="error")
    yield Case("RollingCov", [x, axis, two, two, x[:1]], expected="error")
    yield Case("EwmCov", [x, axis, 0.5, x[:1]], expected="error")
    for fraction in (-0.5, 1.5, np.nan, [0.5]):
        yield Case("Ewm", [x, axis, np.float64(fraction)], expected="error")
        yield Case("RollingQuantile", [x, axis, two, two, np.float64(fraction)], expected="error")
    yield Case("FillForward", [x, np.int32(-2)], expected="error")


def interpolations(rng: np.random.Generator) -> Iterator[Case]:
    for turn in range(20):
        xp = np.sort(values(rng, [rng.choice([1, 2, 5, 30])], "float64"))
        fp = values(rng, xp.shape, "float64", awkward=turn % 4 == 0)
        x = values(rng, shape(rng, 0, 2) if turn % 5 else [150], "float64", awkward=turn % 2 == 1)
        x = np.sort(x) if turn % 10 == 0 else x
        want = np.where(np.isnan(x), np.nan, np.interp(x, xp, fp))
        yield Case("Interp", [x, xp, fp], expected=[want], ulps=2, atol=1e-14)
    for xp, fp in (([], []), ([1, 2], [1]), ([2, 1], [1, 1]), ([np.nan], [1])):
        yield Case("Interp", [np.float64(1), np.float64(xp), np.float64(fp)], expected="error")


def summary(groups: Any, how: str) -> np.ndarray:
    return np.ascontiguousarray(groups.std(ddof=0) if how == "std" else groups.agg(how), "float64")


def groupings(rng: np.random.Generator) -> Iterator[Case]:
    for how, dtype in zip(HOWS * 4, (REALS + ["bool", "string"]) * 3):
        x = with_gaps(rng, [rng.integers(0, 40), rng.integers(1, 4)], rng.choice(["float32", "float64"]))
        keys = with_gaps(rng, [len(x)], dtype)
        groups = pd.DataFrame(x.astype("float64")).groupby(keys.astype("float64") if dtype == "float16" else keys)
        want = [np.array(groups.size().index, keys.dtype), summary(groups, how)]
        yield Case("GroupBy", [x, keys], {"how": how}, 2, 1e-14, want)
    for x, keys in ((1.0, [1]), ([1.0], 1), ([1.0, 2.0], [1])):
        yield Case("GroupBy", [x, keys], expected="error")


def resamplings(rng: np.random.Generator) -> Iterator[Case]:
    for how in HOWS * 3:
        x = with_gaps(rng, [rng.integers(1, 30), 2], rng.choice(["float32", "float64"]))
        times, interval = np.sort(rng.integers(-40, 60, len(x))), rng.integers(1, 30)
        clock = rng.choice(["float64", "int64"])
        frame = pd.DataFrame(x.astype("float64"), pd.to_datetime(times, unit="ms"))
        buckets = frame.resample(f"{interval}ms", origin="epoch")
        grid = [times.astype(clock), interval.astype(clock)]
        yield Case("Resample", [x, *grid], {"how": how}, 2, 1e-14, [summary(buckets, how)])
        yield Case("ResampleTimes", grid, expected=[buckets.size().index.as_unit("ms").asi8.astype(clock)])
        edges = np.unique(np.append(rng.integers(-50, 70, 4), [-7, 9]))
        between = frame.groupby(pd.cut(times, edges, right=False), observed=False)
        grid = [times.astype(clock), edges.astype(clock)]
        yield Case("Resample", [x, *grid], {"how": how}, 2, 1e-14, [summary(between, how)])
    for edges in ([], [2, 1], [1, np.nan], [[1, 2]]):
        yield Case("ResampleTimes", [np.float64([1]), np.float64(edges)], expected="error")
    for times, interval in (([1, 2], 0), ([1, 2], -1), ([1], 1), ([1, np.inf], 1), ([0, 1e18], 1)):
        inputs = [np.float64([1, 2]), np.float64(times), np.float64(interval)]
        yield Case("Resample", inputs, expected="error")


def envelopes(rng: np.random.Generator) -> Iterator[Case]:
    for dtype in REALS:
        for dims in ([int(rng.integers(1, 9)), 3], [2, 83]):
            x, axis, asked = with_gaps(rng, dims, dtype), int(rng.integers(2)), rng.integers(1, 6)
            buckets = min(asked, dims[axis])
            starts = np.arange(buckets) * dims[axis] // buckets
            want = [pick.reduceat(x, starts, axis) for pick in (np.fmin, np.fmax)]
            yield Case("DownsampleMinMax", [x, np.int32(axis), np.int64(asked)], expected=want)
    yield Case("DownsampleMinMax", [np.float32([1]), np.int32(0), np.int64(0)], expected="error")


def largest_triangles(x: np.ndarray, y: np.ndarray, count: int) -> list[int]:
    """Steinarsson's largest-triangle-three-buckets."""
    if count >= len(x):
        return list(range(len(x)))
    inner = [int(i * ((len(x) - 2) / (count - 2))) + 1 for i in range(count - 2)]
    bounds, kept = [*inner, len(x) - 1, len(x)], [0]
    for begin, end, after in zip(bounds, bounds[1:], bounds[2:]):
        dx, dy = x - x[kept[-1]], y - y[kept[-1]]
        areas = np.abs(dx[end:after].mean() * dy[begin:end] - dy[end:after].mean() * dx[begin:end])
        kept.append(begin + int(areas.argmax()))
    return [*kept, len(x) - 1]


def charts(rng: np.random.Generator) -> Iterator[Case]:
    for turn in range(22):
        length, count = int(rng.integers(0, 60)), int(rng.integers(2, 14))
        x, y = np.cumsum(rng.integers(1, 9, length)).astype("float64"), values(rng, [length], "float64")
        yield Case("Lttb", [x, y, np.int64(count)], expected=[np.int32(largest_triangles(x, y, count))])
        table = with_gaps(rng, [rng.integers(1, 5), rng.integers(0, 25)], ("float32", "float64")[turn % 2])
        want = np.ascontiguousarray(pd.DataFrame(table.T.astype("float64")).corr(), table.dtype)
        yield Case("NanCorrcoef", [table], {}, 2, 1e-14, [want])
        x, y = (with_gaps(rng, [length], rng.choice(REALS)) for _ in range(2))
        edges = [np.unique(np.append(values(rng, [3], "float64"), [-2, 3])) for _ in range(2)]
        counts = np.histogram2d(x.astype("float64"), y.astype("float64"), edges)[0]
        yield Case("Histogram2D", [x, y, *edges], expected=[counts.astype("int32")])
    two = np.float64([1, 2])
    yield Case("Lttb", [two, two, np.int64(1)], expected="error")
    yield Case("Lttb", [two, two[:1], np.int64(2)], expected="error")
    yield Case("NanCorrcoef", [two], expected="error")
    for y, edges in ((two[:1], two), (two, two[:1]), (two, two[::-1])):
        yield Case("Histogram2D", [two, y, two, edges], expected="error")


def cases(rng: np.random.Generator) -> Iterator[Case]:
    warnings.simplefilter("ignore")
    for family in (walks, interpolations, groupings, resamplings, envelopes, charts):
        yield from family(rng)
