"""Slicing, joining and rearranging."""

from typing import Iterator

import numpy as np
from sampling import EVERY_DTYPE, Case, index, shape, values

Rng = np.random.Generator


def strided_slice(rng: Rng, x: np.ndarray) -> Case:
    entries = rng.integers(x.ndim + 2)
    dtype = rng.choice(["int16", "int32", "int64"])
    begin, end = rng.integers(-6, 7, (2, entries)).astype(dtype)
    strides = rng.choice([1, 1, 1, 1, 1, 2, 2, 3, -1, -1, -1, -2, -2, 0], entries).astype(dtype)
    chances = {"begin": 0.5, "end": 0.5, "ellipsis": 0.15, "new_axis": 0.15, "shrink_axis": 0.15}
    masks = {
        f"{name}_mask": sum(1 << i for i in range(entries) if rng.random() < chance)
        for name, chance in chances.items()
    }
    return Case("StridedSlice", [x, begin, end, strides], masks)


def slices(rng: Rng, x: np.ndarray) -> Iterator[Case]:
    begin = [rng.integers(n // 2 + 1) for n in x.shape]
    size = [rng.choice([-1, rng.integers(n - b + 1), n - b]) for n, b in zip(x.shape, begin)]
    yield Case("Slice", [x, *index(rng, [begin, size])])
    yield Case("Slice", [x, *rng.integers(-1, 4, (2, x.ndim + (rng.random() < 0.1)))])
    for _ in range(4):
        yield strided_slice(rng, x)


def joins(rng: Rng, x: np.ndarray, dtype: str) -> Iterator[Case]:
    axis = int(rng.integers(-x.ndim, x.ndim)) if x.ndim else 0
    parts = [x]
    for _ in range(rng.integers(1, 4)):
        dims = [rng.integers(4) if i == axis % x.ndim else n for i, n in enumerate(x.shape)]
        parts.append(values(rng, dims, dtype))
    yield Case("ConcatV2", [*parts, index(rng, axis)])
    alike = [values(rng, x.shape, dtype) for _ in range(rng.integers(3))]
    yield Case("Pack", [x, *alike], {"axis": int(rng.integers(-x.ndim - 2, x.ndim + 2))})
    length = x.shape[axis] if x.ndim else 1
    yield Case("Unpack", [x], {"axis": axis, "num": length + int(rng.random() < 0.1)})
    count = int(rng.choice([1, 2, max(length, 1)]))
    yield Case("Split", [np.int32(axis), x], {"num_split": count})
    sizes = np.diff([0, *sorted(rng.integers(length + 1, size=2)), length])
    sizes[rng.random(3) < 0.2] = -1
    sizes = sizes.astype(rng.choice(["int8", "int32", "int64"]))
    yield Case("SplitV", [x, sizes, np.int32(axis)], {"num_split": 3})


def arrangements(rng: Rng, x: np.ndarray) -> Iterator[Case]:
    axes = rng.permutation(x.ndim) - x.ndim * (rng.random(x.ndim) < 0.3)
    # A negative axis can abort TensorFlow's eager Transpose, though its graphs take one.
    yield Case("Transpose", [x, index(rng, axes)], expected=[x.transpose(axes)] if any(axes < 0) else None)
    some = axes[: rng.integers(1, 4)]
    yield Case("ReverseV2", [x, index(rng, some)])
    rolled = rng.integers(-x.ndim, max(x.ndim, 1), rng.integers(1, 4))
    yield Case("Roll", [x, index(rng, rng.integers(-9, 10, len(rolled))), index(rng, rolled)])
    times = index(rng, rng.choice([0, 1, 1, 1, 1, 2, 2, 2, 3], x.ndim))
    refused = x.dtype == "uint16"  # TensorFlow's kernel leaves this one dtype out
    yield Case("Tile", [x, times], expected=[np.tile(x, times)] if refused else None)
    wider = shape(rng, 0, 1) + [rng.integers(4) if n == 1 else n for n in x.shape]
    yield Case("BroadcastTo", [x, index(rng, wider)])


def vectors(rng: Rng) -> Iterator[Case]:
    """Sizes that reach the vector loops and their tails."""
    for dtype in ("uint8", "int16", "float32", "float64"):
        yield Case("Transpose", [values(rng, [19, 21], dtype), np.int32([1, 0])])
        image = values(rng, [5, 13, 3], dtype)
        yield Case("Transpose", [image, np.int32([2, 0, 1])])
        yield Case("Transpose", [image.reshape(3, 5, 13), np.int32([1, 2, 0])])
        yield Case("ReverseV2", [image, np.int32([2])])
        yield Case("Tile", [image[..., :1], np.int32([1, 1, 3])])


def invalid() -> Iterator[Case]:
    x = np.float32([[1, 2, 3], [4, 5, 6]])
    i32 = np.int32
    yield Case("Slice", [x[0], i32([2]), i32([5])])
    yield Case("Slice", [x[0], np.int64([1]), np.int64([2**62])])
    yield Case("StridedSlice", [i32([10, 20, 30, 40]), i32([-3]), i32([-5]), i32([-1])])
    for begin, end, stride in [(0, 2**63 - 1, 2**62), (2**63 - 1, -(2**63), -(2**40))]:
        yield Case("StridedSlice", [x, *np.int64([[begin], [end], [stride]])])
    yield Case("StridedSlice", [x, i32([0]), i32([1, 1]), i32([1])])
    yield Case("StridedSlice", [x, i32(0), i32(1), i32(1)])
    for others in ([x[0], i32(0)], [x.T, i32(0)], [x, i32(2)], [x, i32([0, 0])], [x, i32([1])]):
        yield Case("ConcatV2", [x, *others])
    yield Case("ConcatV2", [x, i32(0)])
    yield Case("Pack", [x, x.T])
    yield Case("Unpack", [x], {"axis": 2, "num": 2})
    yield Case("Split", [i32(1), x], {"num_split": 2})
    yield Case("Split", [i32(2), x], {"num_split": 1})
    yield Case("Split", [i32(0), x], {"num_split": 0})
    for sizes in ([1, 1], [4, -1], [5, -2], [1, 1, 1]):
        yield Case("SplitV", [x, i32(sizes), i32(1)], {"num_split": 2})
    for axes in ([0, 0], [0, 2], [0], [1, -1], [[0, 1]], [0, -3], 0):
        yield Case("Transpose", [x, i32(axes)], expected="error" if np.min(axes) < 0 else None)
        yield Case("ReverseV2", [x, i32(axes)])
        yield Case("Roll", [x, i32([1, 1]), i32(axes)])
        yield Case("Tile", [x, i32(axes)])
    yield Case("Roll", [x, i32(-1), i32(1)])
    for dims in ([3], [2, 4], [1, 3], [-1, 3], [[2, 3]]):
        yield Case("BroadcastTo", [x, i32(dims)])


def cases(rng: Rng) -> Iterator[Case]:
    for dtype in EVERY_DTYPE * 2:
        x = values(rng, shape(rng, int(rng.random() < 0.9), 3), dtype, awkward=True)
        yield from slices(rng, x)
        yield from joins(rng, x, dtype)
        yield from arrangements(rng, x)
    yield from vectors(rng)
    yield from invalid()
