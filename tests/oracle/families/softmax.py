from typing import Iterator

import numpy as np
from sampling import FLOATS, Case, shape, values


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for dtype in FLOATS:
        rounding = float(np.finfo(dtype).eps)
        inputs = [values(rng, shape(rng), dtype) for _ in range(6)]
        inputs += [values(rng, dims, dtype) for dims in ([9, 3], [5, 10], [2, 67], [3, 0])]
        inputs += [values(rng, [6, 5], dtype) * 200]
        inputs += [np.array([[np.nan, 1], [np.inf, 1], [-np.inf, 1], [-np.inf, -np.inf]], dtype)]
        for x in inputs:
            yield Case("Softmax", [x], ulps=8, atol=float(np.finfo(dtype).tiny))
            yield Case("LogSoftmax", [x], ulps=4, atol=4 * rounding)
    for op in ("Softmax", "LogSoftmax"):
        yield Case(op, [np.float32(1)])
