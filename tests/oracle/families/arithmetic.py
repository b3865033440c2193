from typing import Iterator

import numpy as np
from elementwise import EITHER_ZERO, any_shape, binary, broadcastable, rounds, sample, tolerance, unary
from sampling import COMPLEXES, FLOATS, INDICES, INTEGERS, NUMBERS, REALS, SIGNED, Case, values

INEXACT = FLOATS + COMPLEXES


def divisions(rng: np.random.Generator, op: str, dtypes: list[str]) -> Iterator[Case]:
    for dtype in rounds(dtypes):
        x, y = (sample(rng, dims, dtype) for dims in broadcastable(rng))
        if dtype in INTEGERS + COMPLEXES:
            y = np.where((y == 0) | (y == -1), np.array(3, dtype), y)
        if dtype in FLOATS:  # a subnormal quotient, which TensorFlow flushes, would floor to 0
            y = np.where(y == np.finfo(dtype).max, np.array(3, dtype), y)
        yield Case(op, [x, y], **tolerance(dtype, 4 if dtype in COMPLEXES else 0, 8))
    for dtype in (each for each in INDICES if each in dtypes):
        yield Case(op, [np.array([1, 2], dtype), np.array([1, 0], dtype)])
        yield Case(op, [np.array([7, -7], dtype), np.array(-1, dtype)])
    yield Case(op, [np.float32([1, 2]), np.float32([1, 2, 3])])


def cases(rng: np.random.Generator) -> Iterator[Case]:
    yield from binary(rng, "Add", NUMBERS * 2 + ["string"] * 4)
    for op in ("AddV2", "Sub", "Mul"):
        yield from binary(rng, op, NUMBERS)
    yield from binary(rng, "SquaredDifference", INDICES + INEXACT)
    for op in ("Maximum", "Minimum"):
        yield from binary(rng, op, REALS, atol=EITHER_ZERO)
    for op, dtypes in (
        ("RealDiv", INEXACT),
        ("Div", NUMBERS),
        ("FloorDiv", REALS),
        ("FloorMod", REALS),
        ("Mod", INDICES + FLOATS[1:]),
    ):
        yield from divisions(rng, op, dtypes)
    yield from binary(rng, "DivNoNan", INEXACT, 4)

    yield from binary(rng, "Pow", FLOATS, 4)
    for dtype in SIGNED * 2:
        x, y = (values(rng, dims, dtype) for dims in broadcastable(rng))
        yield Case("Pow", [x, np.abs(y)])
    for dtype in COMPLEXES * 2:
        x, y = (values(rng, [5], dtype) for _ in range(2))
        yield Case("Pow", [x, y / 8], **tolerance(dtype, 8, 8))
    yield Case("Pow", [np.int32([2, 2]), np.int32([1, -1])])

    yield from unary(rng, "Neg", SIGNED + INEXACT)
    yield from unary(rng, "Abs", SIGNED + FLOATS)
    yield from unary(rng, "Sign", SIGNED + INEXACT, 1)
    yield from unary(rng, "Square", NUMBERS)
    for op in ("Sqrt", "Rsqrt", "Reciprocal"):
        yield from unary(rng, op, INEXACT, 3)
    for op, dtypes in (("Floor", FLOATS), ("Ceil", FLOATS), ("Rint", FLOATS[1:])):
        yield from unary(rng, op, dtypes)
    yield from unary(rng, "Round", FLOATS, atol=EITHER_ZERO)
    for dtype in INDICES:  # TensorFlow's raw op gives zeros here, and tf.round never calls it
        x = sample(rng, [9], dtype)
        yield Case("Round", [x], expected=[x])

    for dtype in rounds(NUMBERS, 39):
        dims = any_shape(rng)
        bounds = [values(rng, dims if rng.random() < 0.4 else [], dtype) for _ in range(2)]
        ordered = [bounds[0] // 2, bounds[1] // 2 + 5] if dtype in REALS else bounds
        yield Case("ClipByValue", [sample(rng, dims, dtype), *ordered], atol=EITHER_ZERO)
    yield Case("ClipByValue", [np.float32([0, 5, 9]), np.float32(7), np.float32(2)])
    yield Case("ClipByValue", [np.ones([2, 3], "float32"), np.float32([0, 0, 0]), np.float32(2)])
    for dtype in rounds(NUMBERS):
        count = rng.choice([1, 2, 3, 9, 10, 19])
        dims = any_shape(rng) if count < 4 else [3]
        yield Case("AddN", [values(rng, dims, dtype) for _ in range(count)])
    yield Case("AddN", [np.float32([1, 2]), np.float32(1)])
    for turn, dtype in enumerate(rounds(FLOATS)):
        x = values(rng, any_shape(rng), dtype, awkward=turn % 2 == 0)
        yield Case("CheckNumerics", [x], {"message": "checked"})
