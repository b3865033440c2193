from typing import Iterator

import numpy as np
import pandas as pd
from sampling import EVERY_DTYPE, FLOATS, REALS, Case, index, shape, values
from scipy import special

Rng = np.random.Generator


def elements(rng: Rng, dtype: str) -> Iterator[Case]:
    x = values(rng, [max(size, 1) for size in shape(rng, 1, 4)], dtype)
    axis = int(rng.integers(-x.ndim, x.ndim))
    dims = list(x.shape)
    dims[axis] = int(rng.integers(5))
    picks = index(rng, rng.integers(-x.shape[axis], x.shape[axis], dims))
    yield Case("GatherElements", [x, picks], {"axis": axis}, expected=[np.take_along_axis(x, picks, axis)])
    updates, put = values(rng, dims, dtype), x.copy()
    np.put_along_axis(put, picks, updates, axis)
    yield Case("ScatterElements", [x, picks, updates], {"axis": axis}, expected=[put])
    if dtype in ("int32", "float64"):
        grid, added = list(np.indices(dims)), x.copy()
        grid[axis] = picks
        np.add.at(added, tuple(grid), updates)
        yield Case("ScatterElements", [x, picks, updates], {"axis": axis, "reduction": "add"}, expected=[added])
    if picks.size:
        yield Case("GatherElements", [x, picks + 2 * x.shape[axis]], {"axis": axis}, expected="error")


def updates(rng: Rng, dtype: str) -> Iterator[Case]:
    x = values(rng, shape(rng, 1, 3), dtype)
    begin, end = rng.integers(-5, 6, (2, x.ndim))
    strides = rng.choice([1, 1, 2, -1], x.ndim)
    where, y = tuple(map(slice, begin, end, strides)), x.copy()
    value = values(rng, [size if rng.random() < 0.7 else 1 for size in x[where].shape], dtype)
    y[where] = value
    lists = [np.int32(it) for it in (begin, end, strides)]
    yield Case("TensorStridedSliceUpdate", [x, *lists, value], expected=None if x.size and dtype == "float32" else [y])
    yield Case("TensorStridedSliceUpdate", [x, *lists, values(rng, [9], dtype)], expected="error")


def running(rng: Rng, dtype: str) -> Iterator[Case]:
    x = values(rng, [int(rng.integers(1, 12)), int(rng.choice([1, 2, 7]))], dtype, awkward=True)
    x[x == 0] = 0  # Either zero may be the larger.
    for axis in 0, 1:
        frame = pd.DataFrame(x.astype("float32") if dtype == "float16" else x)
        for op, result in ("Cummax", frame.cummax(axis=axis)), ("Cummin", frame.cummin(axis=axis)):
            yield Case(op, [x, np.int32(axis)], expected=[result.to_numpy().astype(dtype)])


def functions(rng: Rng, dtype: str) -> Iterator[Case]:
    limits = np.finfo(dtype)
    wide = np.exp(rng.uniform(np.log(float(limits.smallest_subnormal)), np.log(float(limits.max)), 150))
    for x in wide.astype(dtype), values(rng, shape(rng), dtype, awkward=True), rng.uniform(0.5, 2, 41).astype(dtype):
        for op, function in ("Log2", np.log2), ("Log10", np.log10):
            yield Case(op, [x], ulps=3, expected=[function(x.astype("float64")).astype(dtype)])
    for x in values(rng, shape(rng), dtype), rng.uniform(-30, 170, 40).astype(dtype), np.array([np.inf, np.nan, 1e-4], dtype):
        exact = x.astype("float64")
        yield Case("Lgamma", [x], ulps=4, atol=1e-14, expected=[special.gammaln(exact).astype(dtype)])
        digamma = np.where(exact == 0, np.nan, special.digamma(exact))
        yield Case("Digamma", [x], ulps=8, atol=1e-14, expected=[digamma.astype(dtype)])
    for x, y in (wide, wide[::-1]), (wide, wide * 0.7), (values(rng, [4, 9], dtype, True), values(rng, [9], dtype, True)):
        x, y = x.astype(dtype), y.astype(dtype)
        yield Case("Hypot", [x, y], ulps=2, expected=[np.hypot(x, y)])
        yield Case("LogAddExp", [x, y], ulps=2, atol=2 * float(limits.eps), expected=[np.logaddexp(x, y)])
    # Beside 0 nothing cancels, so even the smallest results have all of their digits.
    x = np.linspace(np.log(float(limits.tiny)), 0, 601).astype(dtype)
    for x in x, x / 300:
        exact = np.logaddexp(x.astype("float64"), 0).astype(dtype)
        yield Case("LogAddExp", [x, np.zeros([], dtype)], ulps=4, expected=[exact])
    for axis, period, jump in (0, 2 * np.pi, np.pi), (1, 2.0, 1.0), (1, 2.0, 3.0):
        x = values(rng, [5, 6], dtype)
        result = np.unwrap(x.astype("float64"), jump, axis, period=period).astype(dtype)
        yield Case("Unwrap", [x, np.int32(axis), period, jump], ulps=1, atol=1e-14, expected=[result])


def cases(rng: Rng) -> Iterator[Case]:
    with np.errstate(all="ignore"):
        for dtype in EVERY_DTYPE * 2:
            yield from elements(rng, dtype)
            yield from updates(rng, dtype)
        for dtype in REALS:
            yield from running(rng, dtype)
        for dtype in FLOATS * 3:
            yield from functions(rng, dtype)
    for _ in range(20):
        counts = rng.integers(0, 4, rng.integers(6))
        yield Case("RepeatedPositions", [counts], expected=[np.repeat(np.arange(counts.size, dtype="int32"), counts)])
        x, y = values(rng, [*shape(rng, 0, 1), 3], "string"), values(rng, [3], "string")
        matrices, k = values(rng, shape(rng, 2, 3), rng.choice(REALS)), np.int64(rng.integers(-5, 6))
        yield Case("Triangle", [matrices, k], expected=[np.tril(matrices, k)])
        yield Case("Triangle", [matrices, k], {"upper": True}, expected=[np.triu(matrices, k)])
        yield Case("CompareStrings", [x, y], expected=[(x > y).astype("int8") - (x < y)])
    yield Case("RepeatedPositions", [np.int64([1, -1])], expected="error")
    yield Case("Unwrap", [[1.0], np.int32(0), 0.0, 1.0], expected="error")
