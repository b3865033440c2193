"""The dashboard ops that TensorFlow lacks, against pandas and NumPy."""

import warnings
from typing import Callable, Iterator

import numpy as np
import pandas as pd
from sampling import REALS, Case, shape, values

ROLLING = {
    "RollingSum": lambda windows: windows.sum(),
    "RollingMean": lambda windows: windows.mean(),
    # pandas's own running variance leaves about 1e-8 where the answer is 0.
    "RollingStd": lambda windows: windows.apply(np.nanstd, raw=True),
    "RollingMin": lambda windows: windows.min(),
    "RollingMax": lambda windows: windows.max(),
}


def with_gaps(rng: np.random.Generator, dims: list[int], dtype: str) -> np.ndarray:
    x = values(rng, dims, dtype)
    if x.dtype.kind == "f":
        x[rng.random(dims) < rng.choice([0, 0.1, 0.5])] = np.nan
    return x


def along(x: np.ndarray, axis: int, compute: Callable[[pd.Series], pd.Series]) -> list[np.ndarray]:
    if not x.size:
        return [x]
    wide = x.astype("float64")
    return [np.apply_along_axis(lambda v: compute(pd.Series(v)), axis, wide).astype(x.dtype)]


def walks(rng: np.random.Generator) -> Iterator[Case]:
    for dtype in ("float32", "float64") * 3:
        for dims in (shape(rng, 1, 3), shape(rng, 1, 3), [43], [13, 6]):
            x = with_gaps(rng, dims, dtype)
            axis = np.int32(rng.integers(-x.ndim, x.ndim))
            close = {"ulps": 4, "atol": 1e-14}
            for op, compute in ROLLING.items():
                window = int(rng.integers(1, 8))
                least = int(rng.choice([window, rng.integers(window + 1)]))
                want = along(x, axis, lambda v: compute(v.rolling(window, min_periods=least)))
                yield Case(op, [x, axis, np.int64(window), np.int64(least)], expected=want, **close)
            alpha = rng.choice([0.1, 0.5, 0.9, 1])
            want = along(x, axis, lambda v: v.ewm(alpha=alpha, adjust=False, ignore_na=True).mean())
            yield Case("Ewm", [x, axis, alpha], expected=want, **close)
            yield Case("FillForward", [x, axis], expected=along(x, axis, pd.Series.ffill))
    x = np.float32([1, 2])
    for op in ROLLING:
        for axis, window, least in ((1, 2, 2), (0, 0, 0), (0, 2, 3), (0, 2, -1)):
            yield Case(op, [x, np.int32(axis), np.int64(window), np.int64(least)], expected="error")
    for alpha in (-0.5, 1.5, np.nan, [0.5]):
        yield Case("Ewm", [x, np.int32(0), np.float64(alpha)], expected="error")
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


def resamplings(rng: np.random.Generator) -> Iterator[Case]:
    for how in ("sum", "count", "mean", "min", "max", "last") * 4:
        x = with_gaps(rng, [rng.integers(1, 30), 2], "float64")
        times, interval = np.sort(rng.integers(-40, 60, len(x))), int(rng.integers(1, 30))
        frame = pd.DataFrame(x, pd.to_datetime(times, unit="ms"))
        want = frame.resample(f"{interval}ms", origin="epoch").agg(how)
        inputs = [x, times.astype("float64"), np.float64(interval)]
        expected = [np.ascontiguousarray(want, "float64")]
        yield Case("Resample", inputs, {"how": how}, ulps=1, expected=expected)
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


def cases(rng: np.random.Generator) -> Iterator[Case]:
    warnings.simplefilter("ignore")
    for family in (walks, interpolations, resamplings, envelopes):
        yield from family(rng)
