from typing import Iterator

import numpy as np
from families.reduction import gaps
from sampling import INTEGERS, NUMBERS, Case, index, shape, values


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for dtype in NUMBERS:
        for dims in [shape(rng, 0, 3), shape(rng, 1, 3), shape(rng, 1, 3), [2, 23], [11, 7], [5, 9]]:
            axis = index(rng, rng.integers(-len(dims), len(dims) + (rng.random() < 0.3 or not dims)))
            attrs = {"exclusive": bool(rng.integers(2)), "reverse": bool(rng.integers(2))}
            x = gaps(rng, values(rng, dims, dtype, awkward=dtype in INTEGERS))
            yield Case("Cumsum", [x, axis], attrs)
            yield Case("Cumsum", [x, index(rng, -1)])
            factors = x if dtype in INTEGERS else (np.round(x / 2) + 0.5).astype(dtype) / 2
            yield Case("Cumprod", [factors, axis], attrs, ulps=8, atol=1e-4 * (x.dtype.kind == "c"))
    for op in ("Cumsum", "Cumprod"):
        yield Case(op, [np.float32([1, 2]), np.int32([0])])
