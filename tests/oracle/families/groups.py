from typing import Iterator

import numpy as np
from sampling import FLOATS, INDICES, INTEGERS, NUMBERS, REALS, Case, index, shape, values


def counting(rng: np.random.Generator) -> Iterator[Case]:
    for dtype in [*REALS, "bool", "string"]:
        for size in (rng.integers(4), 9, 70):
            x = values(rng, [size], dtype, awkward=dtype != "float16")
            attrs = {"out_idx": str(rng.choice(INDICES))}
            yield Case("Unique", [x], attrs)
            yield Case("UniqueWithCounts", [x], attrs)
    for op in ("Unique", "UniqueWithCounts"):
        yield Case(op, [np.float32([[1]])])
    for dtype in REALS:
        for dims in (shape(rng), shape(rng), shape(rng), [90]):
            x, bins = values(rng, dims, dtype), np.int32(rng.integers(1, 9))
            attrs = {"dtype": str(rng.choice(INDICES))}
            yield Case("HistogramFixedWidth", [x, np.array([1, 7], dtype), bins], attrs)
            edges = np.sort(rng.integers(-16, 17, bins + 1) / 2)
            counts = np.histogram(x.astype("float64"), edges)[0].astype("int32")
            yield Case("Histogram", [x, edges], expected=[counts])
    for x, limits, bins in [
        ([np.nan], [0, 1], 2),
        ([np.inf, -np.inf], [0, 1], 2),
        ([1], [1, 1], 2),
        ([1], [2, 1], 2),
        ([1], [0, 1, 2], 2),
        ([1], [0, 1], 0),
    ]:
        yield Case("HistogramFixedWidth", [np.float32(x), np.float32(limits), np.int32(bins)])
    for edges in ([1], [2, 1], [0, np.nan]):
        yield Case("Histogram", [np.float32([1]), np.float64(edges)], expected="error")


def segments(rng: np.random.Generator) -> Iterator[Case]:
    for dtype in NUMBERS:
        close = {"ulps": 2, "atol": 0.07 if dtype == "float16" else 0}
        for dims in (shape(rng, 1, 3), [9], [6, 5], [60]):
            x = values(rng, dims, dtype, awkward=dtype in INTEGERS)
            ids = np.sort(index(rng, rng.choice([0, 1, 3] if dims[0] < 60 else [1, 2], dims[0])))
            loose = index(rng, rng.integers(-1, 4, dims[: rng.integers(1, len(dims) + 1)]))
            yield Case("SegmentSum", [x, ids], **close)
            yield Case("SegmentMean", [x, ids], **close)
            yield Case("UnsortedSegmentSum", [x, loose, index(rng, 5)], **close)
            for name in ("Min", "Max") * (dtype in REALS):
                yield Case(f"Segment{name}", [x, ids])
                yield Case(f"UnsortedSegment{name}", [x, loose, index(rng, 5)])
            bins = rng.integers(6, size=dims).astype("int32")
            weights = x if rng.integers(2) else np.zeros(0, dtype)
            yield Case("Bincount", [bins, np.int32(rng.integers(7)), weights], **close)
    for dtype in FLOATS:
        x, ids = np.array([1, np.nan, 3, 4], dtype), np.int32([0, 0, 0, 1])
        for name in ("Min", "Max"):
            spreads = [np.array([np.nan, 4], dtype)]
            yield Case(f"Segment{name}", [x, ids], expected=spreads)
            yield Case(f"UnsortedSegment{name}", [x, ids, np.int32(2)], expected=spreads)
    x = np.float32([1, 2, 3])
    for name in ("Sum", "Mean", "Min", "Max"):
        for ids in ([0, 2, 1], [-1, 0, 0], [-3, -2, -2], [0, 1], [[0, 1, 2]]):
            yield Case(f"Segment{name}", [x, np.int32(ids)])
        for ids, count in (([0, 1, 2], 2), ([0, 1], 2), ([0, 0, 0], -1), (1, 2), ([0, 1, 2**32], 3)):
            if name != "Mean":
                yield Case(f"UnsortedSegment{name}", [x, np.int64(ids), np.int32(count)])
    for ids, size, weights in (([-1], 2, []), ([1], -2, []), ([1], [2], []), ([1, 1], 2, [1])):
        yield Case("Bincount", [np.int32(ids), np.int32(size), np.float32(weights)])


def cases(rng: np.random.Generator) -> Iterator[Case]:
    yield from counting(rng)
    yield from segments(rng)
