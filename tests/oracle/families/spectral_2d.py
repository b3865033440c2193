from typing import Iterator

import numpy as np
from sampling import Case, values

SIZES = [(1, 1), (1, 8), (4, 1), (2, 2), (3, 5), (4, 6), (8, 9), (5, 20), (67, 2)]
PAIRS = [("float32", "complex64"), ("float64", "complex128")]


def transform(op: str, x: np.ndarray, size: tuple | None = None, **types: str) -> Case:
    """The error allowed is a few roundings of the largest value that the input can give."""
    inputs = [x] if size is None else [x, np.int32(size)]
    points = max(np.prod(size or x.shape[-2:]), 1)
    largest = np.sqrt(points) * np.abs(x).max(initial=0) / (points if op.startswith("I") else 1)
    return Case(op, inputs, types, atol=float(8 * np.finfo(x.dtype).eps * largest))


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for real, complex_ in PAIRS:
        for height, width in SIZES:
            batch = [[], [2], [1, 3]][rng.integers(3)] if height * width < 30 else []
            rows, spare = height + int(rng.integers(2)), int(rng.integers(3))
            for op in ("FFT2D", "IFFT2D"):
                yield transform(op, values(rng, [*batch, height, width], complex_))
            x = values(rng, [*batch, rows, width + spare], real)
            yield transform("RFFT2D", x, (height, width), Tcomplex=complex_)
            bins = values(rng, [*batch, rows, width // 2 + 1 + spare], complex_)
            yield transform("IRFFT2D", bins, (height, width), Treal=real)
        for dims in ([4], [0, 2, 4], [3, 0]):
            yield transform("FFT2D", values(rng, dims, complex_))
            yield transform("IFFT2D", values(rng, dims, complex_))
        for dims, size in (([4], (1, 4)), ([0, 2, 4], (2, 4)), ([2, 4], (3, 4)), ([2, 4], (2, 9)), ([2, 4], (-1, 4))):
            yield transform("RFFT2D", values(rng, dims, real), size, Tcomplex=complex_)
            yield transform("IRFFT2D", values(rng, dims, complex_), size, Treal=real)
    yield Case("RFFT2D", [np.ones((2, 4), "float32"), np.int32([4])])
