"""Both sides may be 4 ULP off; tests/js/elementwise/accuracy.test.js measures our own error."""

from typing import Iterator

import mpmath
import numpy as np
from elementwise import binary, unary
from sampling import COMPLEXES, FLOATS, Case

ON_COMPLEX_TOO = "Exp Expm1 Log Log1p Sigmoid Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh"


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for op in ON_COMPLEX_TOO.split():
        for case in unary(rng, op, FLOATS + COMPLEXES, 8):
            # Where TensorFlow is tens of ULP off, NumPy is the oracle.
            if (op, case.inputs[0].dtype.name) in (("Cos", "float64"), ("Expm1", "complex128")):
                with np.errstate(all="ignore"):
                    case.expected = [getattr(np, op.lower())(case.inputs[0])]
            yield case
    for op in ("Erf", "Erfc"):
        yield from unary(rng, op, FLOATS, 8)
    # JS has no error function to measure these against. 2 ULP at 1 are 4 just below 2.
    for op, low, high in (("Erf", -6.5, 6.5), ("Erf", 0, 1), ("Erfc", -3, 3), ("Erfc", 0, 26.5)):
        x = rng.uniform(low, high, 400).astype("float32").astype("float64")
        with mpmath.workprec(100):
            exact = np.array([float(getattr(mpmath, op.lower())(each)) for each in x])
        yield Case(op, [x], ulps=2, expected=[exact])
    yield from binary(rng, "Atan2", FLOATS, 4)
    for dtype in FLOATS[1:]:
        for op in ("Sin", "Cos", "Tan"):
            yield Case(op, [np.array([1e4, 1e6, -3e9, 1e22, 2e38], dtype)], ulps=4)
