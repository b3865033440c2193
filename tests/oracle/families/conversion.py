from typing import Iterator

import numpy as np
from elementwise import any_shape, broadcastable, rounds, tolerance, unary
from sampling import COMPLEXES, FLOATS, INTEGERS, NUMBERS, Case, values

PART = {"complex64": "float32", "complex128": "float64"}


def saturated(x: np.ndarray, dtype: str) -> np.ndarray:
    """Where TensorFlow gives whatever the processor does, we saturate, and NaN is 0."""
    limits = np.iinfo(dtype)
    clipped = [0 if v != v else int(min(max(v, limits.min), limits.max)) for v in x.real.ravel().tolist()]
    return np.array(clipped, dtype).reshape(x.shape)


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for source in NUMBERS + ["bool"]:
        for target in NUMBERS + ["bool"]:
            x = values(rng, [19] if rng.random() < 0.7 else any_shape(rng), source, awkward=True)
            if source in FLOATS + COMPLEXES and target in INTEGERS:
                with np.errstate(all="ignore"):
                    x = np.asarray(x * np.array(rng.choice([1, 50, 1e4]), source))
                yield Case("Cast", [x], {"DstT": target}, expected=[saturated(x, target)])
            else:
                yield Case("Cast", [x], {"DstT": target})
    halves = np.float32([1 + 2**-11, 1 + 3 * 2**-11, 65519, 65520, 2**-24, 2**-25, 3 * 2**-25, 2047.9])
    yield Case("Cast", [halves], {"DstT": "float16"})
    for source, target in (("float32", "float16"), ("float64", "float32"), ("float32", "float64")):
        yield Case("Cast", [rng.normal(size=9).astype(source)], {"DstT": target, "Truncate": True})
    yield Case("Cast", [np.array([b"1"], object)], {"DstT": "float32"})
    yield Case("Cast", [np.float32(1)], {"DstT": "string"})

    for dtype in rounds(COMPLEXES):
        part = PART[dtype]
        parts = [values(rng, dims, part, awkward=True) for dims in broadcastable(rng)]
        yield Case("Complex", parts, {"Tout": dtype})
        z = values(rng, any_shape(rng), dtype, awkward=True)
        for op, ulps in (("Real", 0), ("Imag", 0), ("Angle", 4)):
            yield Case(op, [z], {"Tout": part}, **tolerance(part, ulps))
        yield Case("ComplexAbs", [values(rng, any_shape(rng), dtype)], {"Tout": part}, ulps=2)
    yield Case("Complex", [np.float64(1), np.float64(2)], expected="error")
    for op in ("Real", "Imag", "Angle", "ComplexAbs"):
        yield Case(op, [np.complex128(1)], expected="error")
    yield from unary(rng, "Conj", COMPLEXES)
