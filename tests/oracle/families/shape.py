from typing import Iterator

import numpy as np
from sampling import EVERY_DTYPE, INDICES, NUMBERS, Case, index, shape, values


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for dtype in EVERY_DTYPE * 2:
        x = values(rng, shape(rng), dtype, awkward=True)
        other = values(rng, shape(rng), dtype)
        out_type = {"out_type": str(rng.choice(INDICES))}
        for op in ("Identity", "StopGradient", "Snapshot", "Rank"):
            yield Case(op, [x])
        yield Case("IdentityN", [x, values(rng, shape(rng), rng.choice(EVERY_DTYPE))])
        yield Case("Shape", [x], out_type)
        yield Case("Size", [x], out_type)
        yield Case("ShapeN", [x, other], out_type)
        yield Case("ExpandDims", [x, index(rng, rng.integers(-x.ndim - 2, x.ndim + 2))])
        ones = [axis - x.ndim * int(rng.integers(2)) for axis, n in enumerate(x.shape) if n == 1]
        yield Case("Squeeze", [x], {"squeeze_dims": ones[: rng.integers(3)]})
        yield Case("Squeeze", [x], {"squeeze_dims": [int(rng.integers(-5, 5))]})
        dims = rng.permutation([*x.shape, 1]).tolist()
        yield Case("Reshape", [x, index(rng, dims)])
        yield Case("Reshape", [x, index(rng, [-1, *dims[1:]])])
        yield Case("Reshape", [x, index(rng, rng.integers(-2, 5, rng.integers(3)))])
    for dtype in NUMBERS * 3:
        target = str(rng.choice(NUMBERS))
        ratio = np.dtype(target).itemsize // np.dtype(dtype).itemsize
        dims = shape(rng, 0, 2) + [ratio] * (ratio > 1 and rng.random() < 0.8)
        yield Case("Bitcast", [values(rng, dims, dtype)], {"type": target})
        first, second = (rng.choice([1, 1, 1, 3, 3, 0], rng.integers(5)) for _ in range(2))
        index_type = rng.choice(INDICES)
        yield Case("BroadcastArgs", [first.astype(index_type), second.astype(index_type)])
    yield Case("BroadcastArgs", [np.int32(1), np.int32([1])])
    yield Case("ShapeN", [np.float32(1), np.int32(1)])
    yield Case("ExpandDims", [np.float32(1), np.int32([0, 0])])
