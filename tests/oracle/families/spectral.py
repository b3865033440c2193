from typing import Iterator

import numpy as np
from sampling import Case, values

# Each radix alone and mixed, the largest direct prime, and primes that need a convolution.
LENGTHS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 16, 22, 32, 35, 49, 61, 67, 128, 134]
PAIRS = [("float32", "complex64"), ("float64", "complex128")]


def transform(op: str, x: np.ndarray, length: int | None = None, **types: str) -> Case:
    """The error allowed is a few roundings of the largest value that the input can give."""
    inputs = [x] if length is None else [x, np.int32([length])]
    points = max(length or (x.shape[-1] if x.ndim else 1), 1)
    size = np.sqrt(points) * np.abs(x).max(initial=0) / (points if op.startswith("I") else 1)
    return Case(op, inputs, types, atol=float(8 * np.finfo(x.dtype).eps * size))


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for real, complex_ in PAIRS:
        for n in LENGTHS:
            batch = [[], [2], [1, 3]][rng.integers(3)] if n < 12 else []
            spare = int(rng.integers(3))
            for op in ("FFT", "IFFT"):
                yield transform(op, values(rng, [*batch, n], complex_))
            yield transform("RFFT", values(rng, [*batch, n + spare], real), n, Tcomplex=complex_)
            bins = values(rng, [*batch, n // 2 + 1 + spare], complex_)
            yield transform("IRFFT", bins, n, Treal=real)
        for dims in ([], [0], [0, 4], [3, 0]):
            yield transform("FFT", values(rng, dims, complex_))
            yield transform("IFFT", values(rng, dims, complex_))
        for dims, n in (([], 1), ([0, 4], 4), ([4], 5), ([4], -1)):
            yield transform("RFFT", values(rng, dims, real), n, Tcomplex=complex_)
            yield transform("IRFFT", values(rng, dims, complex_), 2 * n, Treal=real)
    yield transform("RFFT", np.ones(4, "float64"), 4)
    yield Case("RFFT", [np.ones(4, "float32"), np.int32([2, 2])])
    yield Case("RFFT", [np.ones(4, "float32"), np.int32(4)])
    yield Case("FFT", [np.ones(4, "float32")], expected="error")
