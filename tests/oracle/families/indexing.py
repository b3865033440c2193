from typing import Iterator

import numpy as np
from sampling import EVERY_DTYPE, INDICES, Case, index, shape, values

Rng = np.random.Generator
i32 = np.int32


def picks(rng: Rng, dims: list[int], limits: list[int], stray: float = 0.1) -> np.ndarray:
    """Tuples of indices below `limits`; now and then one is outside."""
    tuples = (rng.random([*dims, len(limits)]) * limits).astype(np.int64)
    if tuples.size and rng.random() < stray:
        tuples.flat[rng.integers(tuples.size)] = rng.choice([-1, 7])
    return tuples


def gathers(rng: Rng, x: np.ndarray) -> Iterator[Case]:
    yield Case("Gather", [x, index(rng, picks(rng, shape(rng, 0, 2), [x.shape[0]])[..., 0])])
    for _ in range(2):
        axis = int(rng.integers(x.ndim))
        batch = int(rng.integers(axis + 1))
        indices = picks(rng, [*x.shape[:batch], *shape(rng, 0, 2)], [x.shape[axis]])[..., 0]
        indices = indices.astype(rng.choice(["int16", *INDICES]))
        axis -= x.ndim * int(rng.integers(2))
        batch -= indices.ndim * int(rng.random() < 0.3 and batch < indices.ndim)
        yield Case("GatherV2", [x, indices, index(rng, axis)], {"batch_dims": batch})
    tuples = picks(rng, shape(rng, 0, 2), x.shape[: rng.integers(x.ndim + 1)])
    yield Case("GatherNd", [x, index(rng, tuples)])


def scatters(rng: Rng, x: np.ndarray, dtype: str, **attrs: str) -> Iterator[Case]:
    depth = rng.integers(1, x.ndim + 1)
    outer = shape(rng, 1, 2)
    tuples = index(rng, picks(rng, outer, x.shape[:depth], 0.9 if attrs else 0.1))
    updates = values(rng, [*outer, *x.shape[depth:]], dtype)
    yield Case("ScatterNd", [tuples, updates, np.array(x.shape, tuples.dtype)], attrs)
    yield Case("TensorScatterUpdate", [x, tuples, updates], attrs)
    yield Case("TensorScatterAdd", [x, tuples, updates], attrs)
    if attrs:
        yield Case("GatherNd", [x, tuples], attrs)


def invalid() -> Iterator[Case]:
    row = np.float32([1, 2, 3])
    x = np.float32([[10, 11, 12], [20, 21, 22]])
    for axis, batch in (1, 1), (0, 1), (2, 0), (1, 3), (1, -3), ([1], 0):
        yield Case("GatherV2", [x, i32([[2], [0]]), i32(axis)], {"batch_dims": batch})
    yield Case("GatherV2", [x, i32([[0]]), i32(1)], {"batch_dims": 1})
    yield Case("GatherV2", [row, np.int64([2**32]), i32(0)])
    yield Case("Gather", [row[0], i32(0)])
    for tuples in ([[5]], [[0, 0]], 0):
        yield Case("GatherNd", [row, i32(tuples)])
    yield Case("GatherNd", [row, i32([[0]])], {"bad_indices_policy": "CLAMP"})
    for tuples, updates in ([[-1]], [1]), ([[3]], [1]), ([[0]], [1, 2]), ([[0, 0]], [1]), ([0], 1):
        tuples, updates = i32(tuples), np.float32(updates)
        yield Case("ScatterNd", [tuples, updates, i32([3])])
        yield Case("TensorScatterUpdate", [row, tuples, updates])
        yield Case("TensorScatterAdd", [row, tuples, updates])
    yield Case("TensorScatterUpdate", [x, i32([1]), row])
    yield Case("TensorScatterUpdate", [row, i32([1]), row[:1]])
    yield Case("TensorScatterUpdate", [row, i32([[]]), row[None]])
    yield Case("ScatterNd", [i32([[0]]), row[:1], i32([-1])])


def cases(rng: Rng) -> Iterator[Case]:
    for dtype in EVERY_DTYPE * 3:
        x = values(rng, shape(rng, 1, 3), dtype, awkward=True)
        yield from gathers(rng, x)
        yield from scatters(rng, x, dtype)
        flags = values(rng, shape(rng, int(rng.random() < 0.9)), dtype, awkward=True)
        refused = dtype == "float16" and flags.ndim  # though TensorFlow's definition lists it
        yield Case("Where", [flags], expected=[np.argwhere(flags)] if refused else None)
    for dtype in ("uint8", "int16", "int32", "float16", "float32", "float64", "complex64"):
        x = values(rng, [5, 19], dtype)
        yield from gathers(rng, x)
        yield from scatters(rng, x, dtype)
        yield from scatters(rng, x, dtype, bad_indices_policy="IGNORE")
        yield Case("Where", [x > 0])
    yield Case("Where", [np.complex64([0, 1j, 1])])
    yield from invalid()
