"""The numbers are not TensorFlow's, so only empty draws, certain ones and errors can be recorded."""

from typing import Iterator

import numpy as np
from sampling import EVERY_DTYPE, FLOATS, INDICES, Case, index, values


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for op in ("RandomUniform", "RandomStandardNormal", "TruncatedNormal"):
        for dtype in FLOATS:
            for dims in ([0], [2, 0], [0, 1, 3], [1, 2, 3, 0], [-1], [2, -3], [[2]]):
                yield Case(op, [index(rng, dims)], {"dtype": dtype, "seed": 1, "seed2": 2})
        yield Case(op, [np.int32([2])], {"dtype": "int32"}, expected="error")
    seeds = {"seed": 1, "seed2": 2}
    for dtype in FLOATS:
        for dims, parameters in (([0], []), ([2, 0], [3]), ([2], [0]), ([], [0, 2]), ([-1], []), ([[2]], [])):
            yield Case("RandomGamma", [index(rng, dims), np.ones(parameters, dtype)], seeds)
        for alpha in (0, -1, np.nan, np.inf):
            yield Case("RandomGamma", [np.int32([2]), np.array(alpha, dtype)], seeds, expected="error")
        for classes in (1, 2, 5, 8, 17):
            logits = np.where(np.eye(classes)[rng.integers(classes, size=3)], 3, -np.inf).astype(dtype)
            yield Case("Multinomial", [logits, np.int32(4)], seeds | {"output_dtype": str(rng.choice(INDICES))})
        for dims, count in (([0, 2], 3), ([2, 2], 0), ([2, 0], 1), ([2], 1), ([2, 2], -1)):
            yield Case("Multinomial", [np.zeros(dims, dtype), np.int32(count)], seeds)
        for row in ([0, np.nan], [0, np.inf], [-np.inf, -np.inf]):
            yield Case("Multinomial", [np.array([row], dtype), np.int32(1)], seeds, expected="error")
    for dtype in EVERY_DTYPE:
        yield Case("RandomShuffle", [np.repeat(values(rng, [1, 3], dtype), rng.integers(4), 0)], seeds)
        yield Case("RandomShuffle", [values(rng, [], dtype)], seeds)
