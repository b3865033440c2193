import warnings
from typing import Iterator

import numpy as np
from sampling import COMPLEXES, FLOATS, INTEGERS, NUMBERS, REALS, Case, index, shape, values

# Sizes that reach the vector loops, their tails, and axes that are not adjacent.
LARGER = [([131], [0]), ([5, 37], [1]), ([14, 19], [0]), ([3, 4, 5, 3], [0, 2])]


def some_axes(rng: np.random.Generator, rank: int) -> list[int]:
    chosen = rng.permutation(rank)[: rng.integers(rank + 1)]
    return [int(axis - rank * rng.integers(2)) for axis in chosen]


def gaps(rng: np.random.Generator, x: np.ndarray) -> np.ndarray:
    """Some floats become NaN or infinite; the finite ones still add up exactly in any order."""
    if x.dtype.name not in FLOATS:
        return x
    holes = rng.choice(np.array([np.nan, np.nan, np.inf, -np.inf], x.dtype), x.shape)
    return np.where(rng.random(x.shape) < 0.1, holes, x)


def reductions(rng: np.random.Generator, dtype: str, dims: list, axes: list) -> Iterator[Case]:
    rest = [index(rng, axes)]
    keep = bool(rng.integers(2))
    attrs, numpy = {"keep_dims": keep}, {"axis": tuple(axes), "keepdims": keep}
    x = values(rng, dims, dtype, awkward=dtype in INTEGERS)
    x = gaps(rng, x) if x.size < 30 else x
    # Which of two zeros an extreme gives is not defined; nor is the order of a sum.
    close = {"ulps": 1, "atol": 0.07 if dtype == "float16" else 0}
    yield Case("Sum", [x, *rest], attrs, **close)
    yield Case("Mean", [x, *rest], attrs, **close | {"ulps": 2})
    if dtype in ("float32", "float64"):
        for keeps in (False, True):
            yield Case("EuclideanNorm", [x, *rest], {"keep_dims": keeps}, ulps=2)
    signs = rng.choice([1, 1, 1, -1, 2], dims).astype(dtype)
    factors = x if dtype in INTEGERS or (x.size < 5 and dtype != "float16") else signs
    if dtype != "float16" or x.size < 30:
        yield Case("Prod", [factors, *rest], attrs, ulps=4, atol=1e-4 * (dtype in COMPLEXES))
    if dtype in REALS:
        extreme = values(rng, dims, dtype, awkward=x.size < 30 or dtype in INTEGERS)
        yield Case("Max", [extreme, *rest], attrs, ulps=0.1)
        yield Case("Min", [extreme, *rest], attrs, ulps=0.1)
    if dtype in INTEGERS:
        wide = "uint64" if dtype[0] == "u" else "int64"
        total = x.sum(dtype=wide, **numpy)
        yield Case("WideSum", [x, *rest], attrs | {"out_type": wide}, expected=[total])
        x = x if x.itemsize < 8 else values(rng, dims, dtype)
        yield Case("WideMean", [x, *rest], attrs, expected=[x.mean(**numpy)], ulps=1)
    for _ in range(2 * (dtype in FLOATS)):
        x = gaps(rng, values(rng, dims, dtype))
        total = np.nansum(x.astype("float64"), **numpy).astype(dtype)
        yield Case("NanSum", [x, *rest], attrs, expected=[total], ulps=1)
        for op, pick in (("NanMax", np.fmax), ("NanMin", np.fmin)):
            yield Case(op, [x, *rest], attrs, expected=[pick.reduce(x, initial=np.nan, **numpy)])


def searches(rng: np.random.Generator, dtype: str, dims: list, axis: int) -> Iterator[Case]:
    x = values(rng, dims, dtype, awkward=bool(rng.integers(2)))
    for op, search in (("ArgMax", np.argmax), ("ArgMin", np.argmin)):
        output_type = str(rng.choice(["int32", "int64"]))
        # TensorFlow skips NaN, and never picks the infinity on the wrong side.
        differs = dtype in FLOATS and not np.isfinite(x).all()
        expected = [search(x, axis).astype(output_type)] if differs else None
        yield Case(op, [x, index(rng, axis)], {"output_type": output_type}, expected=expected)


def cases(rng: np.random.Generator) -> Iterator[Case]:
    warnings.simplefilter("ignore")
    for dtype in NUMBERS:
        for dims in (shape(rng, 0, 3) for _ in range(4)):
            yield from reductions(rng, dtype, dims, some_axes(rng, len(dims)))
        for dims, axes in [*LARGER, ([2, 0], [1])]:
            yield from reductions(rng, dtype, dims, axes)
    for dtype in [*REALS, "bool"]:
        for dims in [shape(rng, 1, 3), shape(rng, 1, 3), [131], [5, 37], [21, 7]]:
            yield from searches(rng, dtype, dims, int(rng.integers(-len(dims), len(dims))))
    for dims in [shape(rng) for _ in range(20)] + [dims for dims, _ in LARGER] + [[0]]:
        axes = index(rng, some_axes(rng, len(dims)) or range(len(dims)))
        x = rng.random(dims) < 0.9
        yield Case("All", [x, axes])
        yield Case("Any", [~x, axes], {"keep_dims": True})
    x = values(rng, [2, 3], "float32")
    for axes in (2, -3, [0, 0], [1, -1], [0, 1, 0], [[0], [1]]):
        for op in ("Sum", "Mean", "Prod", "Max", "Min", "ArgMax", "ArgMin"):
            yield Case(op, [x, np.int32(axes)])
        yield Case("All", [x > 0, np.int32(axes)])
        yield Case("Any", [x > 0, np.int32(axes)])
    for op in ("Sum", "ArgMax"):
        yield Case(op, [np.float32(1), np.int32(0)])
        yield Case(op, [np.zeros([0, 2], "float32"), np.int32(0)])
    yield Case("ArgMax", [x, np.int32(1)], {"output_type": "uint16"})
    for op in ("NanSum", "NanMax", "NanMin"):
        yield Case(op, [x, np.int32(2)], expected="error")
    for op in ("WideSum", "WideMean"):
        yield Case(op, [x, np.int32(0)], expected="error")
