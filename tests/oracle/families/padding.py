"""Borders, blocks, and tensors made from a few values."""

from typing import Iterator

import numpy as np
from sampling import EVERY_DTYPE, FLOATS, INDICES, Case, index, shape, values

Rng = np.random.Generator
i32 = np.int32


def borders(rng: Rng, dtype: str) -> Iterator[Case]:
    x = values(rng, shape(rng, 0, 3), dtype, awkward=True)
    margins = index(rng, rng.integers(3, size=(x.ndim, 2)))
    yield Case("Pad", [x, margins])
    yield Case("PadV2", [x, margins, values(rng, [], dtype, awkward=True)])
    for mode in ("REFLECT", "SYMMETRIC"):
        yield Case("MirrorPad", [x, margins], {"mode": mode})
    matrices = values(rng, shape(rng, 2, 3), dtype, awkward=True)
    yield Case("MatrixBandPart", [matrices, *index(rng, rng.integers(-1, 3, 2))])


def blocks(rng: Rng, dtype: str) -> Iterator[Case]:
    block = rng.integers(1, 4, rng.choice([0, 1, 1, 2, 2, 3]))
    space = rng.integers(1, 5, len(block))
    margins = rng.integers(3, size=(len(block), 2))
    margins[:, 1] += -(space + margins.sum(1)) % block
    batch, rest = int(rng.integers(1, 3)), shape(rng, 0, 1)
    arguments = [i32(block), i32(margins)]
    yield Case("SpaceToBatchND", [values(rng, [batch, *space, *rest], dtype), *arguments])
    dims = [batch * block.prod(), *((space + margins.sum(1)) // block), *rest]
    yield Case("BatchToSpaceND", [values(rng, dims, dtype), *arguments])

    size = int(rng.integers(2, 4))
    n, h, w, c = rng.choice([0, 1, 2, 3], 4, p=[0.04, 0.4, 0.4, 0.16])
    for op, dims in (
        ("SpaceToDepth", [n, h * size, w * size, c]),
        ("DepthToSpace", [n, h, w, c * size * size]),
    ):
        yield Case(op, [values(rng, dims, dtype)], {"block_size": size})
    image = values(rng, [n, c, h, size, w, size], dtype)
    spread = image.reshape(n, c, h * size, w * size)
    deep = image.transpose(0, 3, 5, 1, 2, 4).reshape(n, size * size * c, h, w)
    attrs = {"block_size": size, "data_format": "NCHW"}
    yield Case("SpaceToDepth", [spread], attrs, expected=[deep])
    yield Case("DepthToSpace", [deep], attrs, expected=[spread])


def made(rng: Rng, dtype: str) -> Iterator[Case]:
    x = values(rng, shape(rng), dtype, awkward=True)
    on, off = (values(rng, [], dtype, awkward=True) for _ in range(2))
    yield Case("ZerosLike", [x])
    yield Case("OnesLike", [x])
    yield Case("Fill", [index(rng, shape(rng)), on])
    levels = rng.integers(-1, 5, shape(rng, 0, 3)).astype(rng.choice(["uint8", "int8", *INDICES]))
    axis = {"axis": int(rng.integers(-1, levels.ndim + 1))}
    yield Case("OneHot", [levels, i32(rng.integers(5)), on, off], axis)


def sequence(op: str, *terms: np.ndarray) -> Case:
    """TensorFlow fuses the multiplication and addition; in float64 we round both, as NumPy does."""
    return Case(op, terms, atol=2**-48 if terms[0].dtype == "float64" else 0)


def sequences(rng: Rng) -> Iterator[Case]:
    for dtype in (FLOATS + INDICES) * 10:
        start, limit, delta = values(rng, [3], dtype)
        toward = -delta if (limit - start) * delta < 0 and rng.random() < 0.9 else delta
        yield sequence("Range", start, limit, toward)
        yield sequence("LinSpace", start, limit, index(rng, rng.integers(-1, 40)))
    for dtype in ("float32", "float64"):
        for terms in ([0, 1, 0.1], [1, 1.3, 0.1], [0.3, 25, 0.1], [0, np.inf, 1], [0, 1, 0]):
            yield sequence("Range", *np.array(terms, dtype))
        yield Case("LinSpace", [*np.array([np.nan, 1], dtype), i32(3)])
    yield Case("Range", np.int64([2**62 + 1, 2**62 + 9, 3]))
    yield Case("Range", i32([-(2**30), 2**30 - 1, 2**29]))
    yield Case("Range", [i32([0, 1]), i32(5), i32(1)])
    yield Case("Range", [i32([2]), i32([9]), i32([3])])
    yield Case("Range", [i32(2), i32([[9]]), i32(3)])


def invalid() -> Iterator[Case]:
    x = np.float32([[1, 2, 3], [4, 5, 6]])
    one = np.float32(1)
    for margins in ([[0, 0], [-1, 0]], [[1, 1]], [1, 1], [[1, 1, 1], [1, 1, 1]]):
        yield Case("Pad", [x, i32(margins)])
        yield Case("MirrorPad", [x, i32(margins)], {"mode": "REFLECT"})
    yield Case("PadV2", [x, i32([[1, 1], [1, 1]]), x[0]])
    yield Case("MirrorPad", [x, i32([[1, 1], [1, 1]])], {"mode": "WRAP"})
    yield Case("MatrixBandPart", [x[0], i32(0), i32(0)])
    yield Case("MatrixBandPart", [x, i32(3), i32(0)])
    yield Case("MatrixBandPart", [x, i32([0, 0]), i32(0)])
    for op in ("SpaceToBatchND", "BatchToSpaceND"):
        for block, margins in ([0], [0, 0]), ([4], [0, 0]), ([2], [-1, 0]), ([2], [4, 4]):
            yield Case(op, [x, i32(block), i32([margins])])
        yield Case(op, [x, i32([1, 1]), i32([[0, 0], [0, 0]])])
    for op in ("SpaceToDepth", "DepthToSpace"):
        yield Case(op, [x], {"block_size": 2})
        for size in (1, 2):
            yield Case(op, [x.reshape(1, 2, 3, 1)], {"block_size": size})
    for dims, value in ([-1], one), ([[2]], one), ([2], x), (2, one), ([2], [one]):
        yield Case("Fill", [i32(dims), value])
    for depth, on, axis in (-1, one, -1), (2, x, -1), (2, one, 2), (2, one, -2):
        yield Case("OneHot", [i32([0]), i32(depth), on, one], {"axis": axis})


def cases(rng: Rng) -> Iterator[Case]:
    for dtype in EVERY_DTYPE * 2:
        yield from borders(rng, dtype)
        yield from blocks(rng, dtype)
        yield from made(rng, dtype)
    for dtype in ("uint8", "float32"):
        image = values(rng, [9, 37, 3], dtype)
        yield Case("PadV2", [image, i32([[1, 2], [17, 3], [0, 1]]), values(rng, [], dtype)])
        yield Case("MirrorPad", [image, i32([[1, 2], [17, 33], [0, 0]])], {"mode": "REFLECT"})
        yield Case("Fill", [i32([9001]), values(rng, [], dtype)])
    yield from sequences(rng)
    yield from invalid()
