"""What the families of elementwise ops share."""

from typing import Iterator, Sequence

import numpy as np
from sampling import COMPLEXES, FLOATS, Case, shape, values

# Lengths that reach the unrolled loops of every width, and their tails.
LONG = [17, 33, 70]
# As `atol`, it only lets zeros differ in sign: TensorFlow's own differ between vectors and tails.
EITHER_ZERO = 5e-324


def rounds(dtypes: Sequence[str], least: int = 24) -> list[str]:
    """The dtypes, repeated to at least so many."""
    return list(dtypes) * -(-least // len(dtypes))


def any_shape(rng: np.random.Generator) -> list[int]:
    return [int(rng.choice(LONG))] if rng.random() < 0.3 else shape(rng, most_rank=3)


def broadcastable(rng: np.random.Generator, count: int = 2) -> list[list[int]]:
    """Shapes that broadcast together."""
    whole = any_shape(rng)

    def part() -> list[int]:
        if rng.random() < 0.5:
            return whole
        return [n if rng.random() < 0.6 else 1 for n in whole[rng.integers(len(whole) + 1) :]]

    return [part() for _ in range(count)]


def sample(rng: np.random.Generator, dims: Sequence[int], dtype: str) -> np.ndarray:
    """Awkward values, but finite complex ones: TensorFlow's vectors and tails differ on the rest."""
    return values(rng, dims, dtype, awkward=dtype not in COMPLEXES)


def tolerance(dtype: str, ulps: float, scale: float = 0) -> dict:
    """`ulps` of the result, and for complex dtypes also of `scale`, since their parts cancel.
    TensorFlow flushes subnormal results to zero."""
    if not ulps or dtype not in FLOATS + COMPLEXES:
        return {}
    limits = np.finfo(dtype)
    slack = ulps * scale * float(limits.eps) if dtype in COMPLEXES else 0
    return {"ulps": ulps, "atol": slack or (float(limits.tiny) if dtype != "float16" else 0)}


def unary(rng: np.random.Generator, op: str, dtypes: Sequence[str], ulps: float = 0, **more) -> Iterator[Case]:
    for dtype in rounds(dtypes):
        yield Case(op, [sample(rng, any_shape(rng), dtype)], **tolerance(dtype, ulps, 1) | more)
    yield Case(op, [np.array([b"text"], object)], expected="error")


def binary(rng: np.random.Generator, op: str, dtypes: Sequence[str], ulps: float = 0, **more) -> Iterator[Case]:
    for dtype in rounds(dtypes):
        inputs = [sample(rng, dims, dtype) for dims in broadcastable(rng)]
        yield Case(op, inputs, **tolerance(dtype, ulps, 8) | more)
    yield Case(op, [values(rng, [2, 3], dtypes[0]), values(rng, [2], dtypes[0])])
    yield Case(op, [values(rng, [2], dtypes[0]), np.complex64([1, 2])], expected="error")
