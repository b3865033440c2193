"""The numbers are not TensorFlow's, so only empty draws and errors can be recorded."""

from typing import Iterator

import numpy as np
from sampling import FLOATS, Case, index


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for op in ("RandomUniform", "RandomStandardNormal"):
        for dtype in FLOATS:
            for dims in ([0], [2, 0], [0, 1, 3], [1, 2, 3, 0], [-1], [2, -3], [[2]]):
                yield Case(op, [index(rng, dims)], {"dtype": dtype, "seed": 1, "seed2": 2})
        yield Case(op, [np.int32([2])], {"dtype": "int32"}, expected="error")
