"""What the case families are written with."""

from dataclasses import dataclass, field
from typing import Any, Sequence

import numpy as np

SIGNED = ["int8", "int16", "int32", "int64"]
UNSIGNED = ["uint8", "uint16", "uint32", "uint64"]
INTEGERS = SIGNED + UNSIGNED
INDICES = ["int32", "int64"]
FLOATS = ["float16", "float32", "float64"]
COMPLEXES = ["complex64", "complex128"]
REALS = INTEGERS + FLOATS
NUMBERS = REALS + COMPLEXES
EVERY_DTYPE = NUMBERS + ["bool", "string"]

WORDS = [b"", b"a", b"tensor", "h\u00e9llo \U0001f30d".encode(), b"\xff\x00\xfe", b"two words"]


@dataclass
class Case:
    """One call of a raw op. Results must match exactly unless `ulps` or `atol` allows more."""

    op: str
    inputs: Sequence[Any]
    attrs: dict[str, Any] = field(default_factory=dict)
    ulps: float = 0
    atol: float = 0
    # In place of TensorFlow's answer, where we differ on purpose or the op is our own: a list of
    # arrays from NumPy or pandas, or "error".
    expected: Any = None

    def __post_init__(self) -> None:
        self.inputs = [np.asarray(x, object if isinstance(x, bytes) else None) for x in self.inputs]


def shape(rng: np.random.Generator, least_rank: int = 0, most_rank: int = 4) -> list[int]:
    """Small, now and then empty."""
    rank = rng.integers(least_rank, most_rank + 1)
    sizes, weights = [0, 1, 2, 3, 4, 5, 7], [0.04, 0.22, 0.24, 0.22, 0.12, 0.1, 0.06]
    return rng.choice(sizes, rank, p=weights).tolist()


def values(
    rng: np.random.Generator, dims: Sequence[int], dtype: str, awkward: bool = False
) -> np.ndarray:
    """Values that compress well. With `awkward`, some are NaN, infinite, -0 or at a limit."""
    size = int(np.prod(dims))
    if dtype == "string":
        flat = np.array([WORDS[i] for i in rng.integers(len(WORDS), size=size)], object)
    elif dtype == "bool":
        flat = rng.random(size) < 0.5
    elif dtype in COMPLEXES:
        part = "float32" if dtype == "complex64" else "float64"
        flat = values(rng, [2 * size], part, awkward).view(dtype)
    else:
        if dtype in FLOATS:
            flat = (rng.integers(-80, 81, size) / 16).astype(dtype)
            specials = [np.nan, np.inf, -np.inf, 0.0, -0.0, np.finfo(dtype).max]
        else:
            flat = rng.integers(0 if dtype in UNSIGNED else -9, 10, size).astype(dtype)
            limits = np.iinfo(dtype)
            specials = [limits.min, limits.max, limits.max - 1, limits.max // 2 + 2]
        chosen = rng.random(size) < (0.2 if awkward else 0)
        flat[chosen] = rng.choice(np.array(specials, dtype), chosen.sum())
    return flat.reshape(dims)


def index(rng: np.random.Generator, items: Any) -> np.ndarray:
    """The items as int32 or int64."""
    return np.array(items, rng.choice(INDICES))
