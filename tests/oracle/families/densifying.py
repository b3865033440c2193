"""Dense tensors from sparse entries, and from values counted into bins."""

from typing import Iterator

import numpy as np
from sampling import EVERY_DTYPE, INDICES, Case, shape, values


def entries(rng: np.random.Generator) -> Iterator[Case]:
    for dtype in EVERY_DTYPE * 2:
        dims, kind = shape(rng, 1, 3), rng.choice(INDICES)
        indices = np.argwhere(rng.random(dims) < 0.4).astype(kind)
        validates = bool(rng.random() < 0.6)
        if rng.random() < 0.3 and len(indices):
            indices = indices[rng.integers(len(indices), size=4)]
        given = values(rng, [len(indices)] if rng.random() < 0.7 else [], dtype)
        if len(dims) == 1 and rng.random() < 0.5:
            indices = indices[:, 0]
        inputs = [indices, np.array(dims, kind), given, values(rng, [], dtype)]
        yield Case("SparseToDense", inputs, {"validate_indices": validates})
    for indices, dims, given in ((1, [3], 5), ([3], [3], 5), ([-1], [3], 5), ([[0, 1]], [3], 5), ([0, 1], [3], [5]), ([0], [-1], 5)):
        yield Case("SparseToDense", [np.int32(it) for it in (indices, dims, given, 0)])


def bins(rng: np.random.Generator) -> Iterator[Case]:
    for dtype in ["int32", "int64", "float32", "float64"] * 8:
        dims, kind = shape(rng, 1, 2), rng.choice(INDICES)
        binary = bool(rng.random() < 0.25)
        weights = values(rng, dims if rng.random() < 0.5 and not binary else [0], dtype)
        inputs = [rng.integers(6, size=dims).astype(kind), np.array(rng.integers(1, 8), kind), weights]
        yield Case("DenseBincount", inputs, {"binary_output": binary}, ulps=0.01)
    for ids, size, weights in (([1, -1], 3, []), ([[1, -1]], 3, []), ([1], -1, []), ([[[1]]], 2, []), ([1, 0], 2, [1])):
        yield Case("DenseBincount", [np.int32(ids), np.int32(size), np.float32(weights)])
    yield Case("DenseBincount", [np.int32([1]), np.int32(0), np.float32([])])


def cases(rng: np.random.Generator) -> Iterator[Case]:
    yield from entries(rng)
    yield from bins(rng)
