from typing import Iterator

import numpy as np
from elementwise import any_shape, binary, broadcastable, rounds, sample, unary
from sampling import EVERY_DTYPE, FLOATS, INTEGERS, REALS, Case, values


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for op in ("IsNan", "IsInf", "IsFinite"):
        yield from unary(rng, op, FLOATS)
    for op in ("Less", "LessEqual", "Greater", "GreaterEqual"):
        yield from binary(rng, op, REALS)
    for op in ("Equal", "NotEqual"):
        yield from binary(rng, op, EVERY_DTYPE)
        for dtype in EVERY_DTYPE:
            x = sample(rng, [19], dtype)
            yield Case(op, [x, np.where(rng.random(19) < 0.5, x, sample(rng, [19], dtype))])
        for other in ([2], [3], []):
            inputs = [values(rng, dims, "int32") for dims in ([2, 3], other)]
            yield Case(op, inputs, {"incompatible_shape_error": False})
    for op in ("LogicalAnd", "LogicalOr"):
        yield from binary(rng, op, ["bool"])
    yield from unary(rng, "LogicalNot", ["bool"])
    for op in ("BitwiseAnd", "BitwiseOr", "BitwiseXor", "LeftShift", "RightShift"):
        yield from binary(rng, op, INTEGERS)
    yield from unary(rng, "Invert", INTEGERS)

    for dtype in rounds(EVERY_DTYPE, 30):
        where, *dims = broadcastable(rng, 3)
        choices = [sample(rng, each, dtype) for each in dims]
        yield Case("SelectV2", [values(rng, where, "bool"), *choices])
        whole = any_shape(rng)
        where = [whole, whole[:1], [], whole[-1:]][rng.integers(4)]
        choices = [sample(rng, whole, dtype) for _ in range(2)]
        yield Case("Select", [values(rng, where, "bool"), *choices])
    for op in ("Select", "SelectV2"):
        yield Case(op, [[True, False], np.float32([1, 2]), np.float32([1, 2, 3])])
        yield Case(op, [[True, False], np.float32(1), np.float32(2)])
