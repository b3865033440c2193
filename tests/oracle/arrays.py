"""Records what NumPy, SciPy and pandas give for calls of the array functions, in arrays.json.gz.

A call is [function, arguments, result], where a tensor is {"tensor": ...} and an error is null.
"""

import gzip
import json
import warnings
from pathlib import Path
from typing import Any, Callable, Iterator

import numpy as np
import pandas as pd
from record import encode
from sampling import EVERY_DTYPE, shape, values
from scipy import stats

Rng = np.random.Generator
Call = tuple[str, list[Any], Callable[[], Any]]


def as_argument(value: Any) -> Any:
    if isinstance(value, (np.ndarray, np.generic)):
        return {"tensor": encode(value)}
    if isinstance(value, slice):
        bounds = [value.start, value.stop] + ([] if value.step is None else [value.step])
        return ":".join("" if bound is None else str(bound) for bound in bounds)
    if isinstance(value, (list, tuple)):
        return [as_argument(item) for item in value]
    return "..." if value is Ellipsis else value


def expression(rng: Rng, dims: tuple[int, ...]) -> tuple:
    """Mostly valid: now and then a position is outside, or arrays do not broadcast."""
    entries, axis, common = [], 0, [int(size) for size in rng.integers(1, 4, rng.integers(1, 3))]
    while axis < len(dims) + (rng.random() < 0.02) and rng.random() < 0.9:
        size = dims[axis] if axis < len(dims) else 1
        reach = max(size, 1) + (rng.random() < 0.03)
        kind = rng.choice(["position", "slice", "whole", "array", "mask", "new", "dots"], p=[0.16, 0.22, 0.1, 0.27, 0.1, 0.08, 0.07])
        if kind == "position":
            entries.append(int(rng.integers(-reach, reach)))
        elif kind == "slice":
            start, stop = (None if rng.random() < 0.35 else int(rng.integers(-7, 8)) for _ in "ab")
            entries.append(slice(start, stop, [None, None, 1, 2, -1, -2, 3][rng.integers(7)]))
        elif kind == "whole":
            entries.append(slice(None))
        elif kind == "array":
            own = [it if rng.random() < 0.8 else 1 for it in common][rng.integers(len(common) + 1) :]
            array = rng.integers(-reach, reach, own).astype(rng.choice(["int8", "int32", "int64"]))
            entries.append(array.tolist() if own and rng.random() < 0.5 else np.asarray(array))
        elif kind == "mask":
            rank = min(int(rng.choice([0, 1, 1, 1, 2])), max(len(dims) - axis, 0))
            mask = np.asarray(rng.random(dims[axis : axis + rank]) < 0.6)
            entries.append(mask.tolist() if mask.size and rng.random() < 0.3 else mask)
            axis += rank - 1
        elif kind == "dots" and not any(entry is Ellipsis for entry in entries):
            entries.append(Ellipsis)
            axis += int(rng.integers(max(len(dims) - axis, 0) + 1)) - 1
        else:
            entries.append(None)
            axis -= 1
        axis += 1
    return tuple(entries)


def assigned(x: np.ndarray, entries: tuple, value: np.ndarray) -> np.ndarray:
    y = x.copy()
    y[entries] = value[()]
    return y


def indexing(rng: Rng) -> Iterator[Call]:
    for i in range(1500):
        dtype = EVERY_DTYPE[i % len(EVERY_DTYPE)] if i % 5 == 0 else "int16"
        dims = shape(rng, int(i % 50 > 0), 4)
        x = values(rng, dims, dtype) if i % 5 == 0 else np.arange(np.prod(dims), dtype=dtype).reshape(dims)
        entries = expression(rng, x.shape)
        try:
            picked = np.shape(x[entries])
        except (IndexError, DeprecationWarning):
            # A gather whose result is empty does not look at its positions.
            if not x.size or any(isinstance(entry, slice) for entry in entries):
                continue
            picked = ()
        if len(picked) > 6:
            continue
        yield "at", [x, *entries], lambda: np.asarray(x[entries], x.dtype)
        own = [size if rng.random() < 0.8 else 1 for size in picked][rng.integers(len(picked) + 1) :]
        value = values(rng, own, dtype)
        yield "with", [x, entries, value], lambda: assigned(x, entries, value)


def arranging(rng: Rng, dtype: str) -> Iterator[Call]:
    x = values(rng, shape(rng, 2, 4), dtype)
    axis, other = (int(it) - x.ndim * int(rng.integers(2)) for it in rng.permutation(x.ndim)[:2])
    size, k, count = x.shape[axis], int(rng.integers(-4, 5)), int(rng.integers(4))
    counts = rng.integers(0, 3, size)
    picks = rng.integers(-size, max(size, 1), [it if rng.random() < 0.7 else 1 for it in x.shape])
    yield "takeAlongAxis", [x, picks, axis], lambda: np.take_along_axis(x, picks, axis)
    yield "repeat", [x, count, axis], lambda: np.repeat(x, count, axis)
    yield "repeat", [x, count], lambda: np.repeat(x, count)
    yield "repeat", [x, counts, axis], lambda: np.repeat(x, counts, axis)
    yield "moveAxis", [x, axis, other], lambda: np.moveaxis(x, axis, other)
    yield "moveAxis", [x, [axis, other], [0, -1]], lambda: np.moveaxis(x, [axis, other], [0, -1])
    yield "diagonal", [x], lambda: np.diagonal(x)
    yield "diagonal", [x, {"offset": k, "axis1": axis, "axis2": other}], lambda: np.diagonal(x, k, axis, other)
    if dtype != "string":
        yield "tril", [x, k], lambda: np.tril(x, k)
        yield "triu", [x, k], lambda: np.triu(x, k)
    if "complex" not in dtype:
        among = values(rng, shape(rng, 0, 2), dtype, awkward=True)
        yield "isIn", [x, among], lambda: np.isin(x, among)


def elementwise(rng: Rng, dtype: str) -> Iterator[Call]:
    a, b = values(rng, [3, 9], dtype, awkward=True), values(rng, [9], dtype, awkward=True)
    near = (a * (1 + rng.choice([0, 1e-6, 1e-4], a.shape))).astype(dtype)
    yield "hypot", [a, b], lambda: np.hypot(a, b)
    yield "logAddExp", [a, b], lambda: np.logaddexp(a, b)
    yield "nanToNum", [a], lambda: np.nan_to_num(a)
    yield "nanToNum", [a, {"nan": 1, "posInf": 2, "negInf": 3}], lambda: np.nan_to_num(a, nan=1, posinf=2, neginf=3)
    yield "isClose", [a, near], lambda: np.isclose(a, near)
    yield "isClose", [a, b, {"atol": 2, "equalNan": True}], lambda: np.isclose(a, b, atol=2, equal_nan=True)
    yield "allClose", [a, a, {"equalNan": True}], lambda: np.allclose(a, a, equal_nan=True)
    yield "allClose", [a, near], lambda: np.allclose(a, near)


def statistics(rng: Rng, dtype: str) -> Iterator[Call]:
    x = values(rng, rng.integers(1, 7, rng.integers(1, 4)), dtype)
    axis = int(rng.integers(-x.ndim, x.ndim))
    weights, row = (np.abs(values(rng, dims, dtype)) + 1 for dims in (x.shape, [x.shape[axis]]))
    yield "average", [x, None, weights], lambda: np.average(x, None, weights)
    yield "average", [x, axis, row, {"keepDims": True}], lambda: np.average(x, axis, row, keepdims=True)
    yield "trapezoid", [x], lambda: np.trapezoid(x)
    yield "trapezoid", [x, row, {"axis": axis}], lambda: np.trapezoid(x, row, axis=axis)
    yield "trapezoid", [x, None, {"dx": 0.25, "axis": axis}], lambda: np.trapezoid(x, dx=0.25, axis=axis)
    yield "unwrap", [x], lambda: np.unwrap(x)
    x = np.round(x)
    if dtype != "int32":
        x[rng.random(x.shape) < 0.25] = np.nan
    for name, function in ("nanArgMax", np.nanargmax), ("nanArgMin", np.nanargmin):
        yield name, [x], lambda: np.int32(function(x))
        yield name, [x, axis], lambda: np.int32(function(x, axis))
    yield "nanMedian", [x, axis], lambda: np.nanmedian(x, axis)
    yield "nanVariance", [x, axis, {"ddof": 1}], lambda: np.nanvar(x, axis, ddof=1)
    for method in "average", "min", "max", "dense", "ordinal":
        ranks = stats.rankdata(x, method, axis=axis, nan_policy="omit").astype("float64")
        yield "rankData", [x, axis, {"method": method}], lambda: ranks
    yield "cummax", [x.ravel()], lambda: pd.Series(x.ravel()).cummax().to_numpy()


def calls(rng: Rng) -> Iterator[Call]:
    yield from indexing(rng)
    for dtype in EVERY_DTYPE * 2:
        yield from arranging(rng, dtype)
    for dtype in ["float32", "float64"] * 4:
        yield from elementwise(rng, dtype)
    for dtype in ["float32", "float64", "int32"] * 6:
        yield from statistics(rng, dtype)


def main() -> None:
    warnings.simplefilter("ignore")
    # NumPy is about to refuse a position out of range even where the result is empty.
    warnings.filterwarnings("error", "Out of bound index")
    recorded = []
    for name, arguments, compute in calls(np.random.default_rng(14)):
        try:
            result = encode(compute())
        except (IndexError, ValueError, DeprecationWarning):
            result = None
        recorded.append([name, as_argument(arguments), result])
    text = json.dumps(recorded, separators=(",", ":"))
    (Path(__file__).parent / "arrays.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main()
