import warnings
from typing import Iterator

import numpy as np
from families.reduction import gaps
from sampling import FLOATS, INDICES, REALS, Case, index, shape, values


def top_k(rng: np.random.Generator, x: np.ndarray, k: int) -> Case:
    index_type = str(rng.choice(INDICES))
    expected = None
    if x.dtype.name in FLOATS and np.isnan(x).any() and 0 <= k <= x.shape[-1]:
        # TensorFlow's order is undefined with NaN; here it is the largest.
        places = np.lexsort([np.nan_to_num(-x, posinf=np.inf, neginf=-np.inf), ~np.isnan(x)])
        places = places[..., :k]
        expected = [np.take_along_axis(x, places, -1), places.astype(index_type)]
    return Case("TopKV2", [x, np.int32(k)], {"index_type": index_type}, expected=expected)


def cases(rng: np.random.Generator) -> Iterator[Case]:
    warnings.simplefilter("ignore")
    for dtype in REALS:
        for dims in [shape(rng, 1, 3), shape(rng, 1, 3), [2, 21], [150]]:
            x = values(rng, dims, dtype, awkward=bool(rng.integers(2)))
            yield top_k(rng, x, int(rng.integers(min(dims[-1], 9) + 2)))
            yield Case("Sort", [x], expected=[np.sort(x, kind="stable")])
            yield Case("ArgSort", [x], expected=[np.argsort(x, kind="stable").astype("int32")])
        for rows, length, count in [(2, 5, 4), (1, 37, 70), rng.integers(0, 4, 3)]:
            ordered = np.sort(values(rng, [rows, length], dtype))
            sought = values(rng, [rows, count], dtype, awkward=True)
            for op in ("LowerBound", "UpperBound"):
                yield Case(op, [ordered, sought], {"out_type": str(rng.choice(INDICES))})
    for dtype in FLOATS * 3:
        for dims in [[*shape(rng, 0, 2), int(rng.integers(1, 9))], [2, 101]]:
            x = gaps(rng, values(rng, dims, dtype))
            x[np.isinf(x)] = 1
            q = rng.choice([0, 0.1, 0.25, 0.5, 0.99, 1], shape(rng, 0, 1))
            for skips, quantile in ((False, np.quantile), (True, np.nanquantile)):
                if x.size and np.size(q):
                    want = quantile(x.astype("float64"), q, axis=-1).astype(dtype)
                    yield Case("Quantile", [x, q], {"skip_nan": skips}, 1, 1e-15, [want])
    for dims in ([9], [2, 21], [0], [3, 1]):
        x = values(rng, dims, "string")
        yield Case("Sort", [x], expected=[np.sort(x, kind="stable")])
        yield Case("ArgSort", [x], expected=[np.argsort(x, kind="stable").astype("int32")])
    x = values(rng, [2, 3], "float32")
    for q in (-0.1, 1.5, np.nan):
        yield Case("Quantile", [x, np.float64(q)], expected="error")
    for op in ("Sort", "ArgSort"):
        yield Case(op, [np.float32(1)], expected="error")
    for k in (-1, 4, [1]):
        yield Case("TopKV2", [x, np.int32(k)])
    yield Case("TopKV2", [np.float32(1), np.int32(1)])
    yield Case("TopKV2", [x, index(rng, 2)], {"index_type": "int16"})
    for op in ("LowerBound", "UpperBound"):
        yield Case(op, [x, x[:1]])
        yield Case(op, [x[0], x[0]])
