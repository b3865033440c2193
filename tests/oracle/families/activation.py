from typing import Iterator

import numpy as np
from elementwise import EITHER_ZERO, any_shape, broadcastable, rounds, sample, unary
from record import run_tensorflow
from sampling import FLOATS, NUMBERS, REALS, Case, shape, values


def batch_norms(rng: np.random.Generator, op: str, dtypes: list[str]) -> Iterator[Case]:
    for turn, dtype in enumerate(rounds(dtypes)):
        layout = str(rng.choice(["NHWC", "NCHW"] + (["NDHWC", "NCDHW"] if op[-1] == "3" else [])))
        dims = rng.integers(1, 4, len(layout)).tolist()
        channels = dims[layout.index("C")]
        vectors = [values(rng, [channels], "float32") for _ in range(4)]
        vectors[3] = np.abs(vectors[3]) + 1
        attrs = {"data_format": layout, "is_training": turn % 3 > 0, "epsilon": 0.125}
        if turn % 6 == 1:
            attrs["exponential_avg_factor"] = 0.25
        elif turn % 6 == 2:
            vectors[2:] = [np.float32([])] * 2
        atol = 0.02 if dtype == "float16" else 2e-5
        case = Case(op, [values(rng, dims, dtype), *vectors], attrs, ulps=4, atol=atol)
        # TensorFlow leaves the reserved outputs that it has no use for uninitialised.
        outputs = run_tensorflow(case)
        reserved = outputs[3:5] if attrs["is_training"] else vectors[2:]
        case.expected = [*outputs[:3], *reserved, *map(np.zeros_like, outputs[5:])]
        yield case
    ones = np.ones(3, "float32")
    yield Case(op, [np.ones([2, 3], "float32"), *[ones] * 4])
    yield Case(op, [np.ones([1, 1, 3, 2], "float32"), *[ones] * 4])
    yield Case(op, [np.ones([1, 1, 1, 3], "float32"), *[ones] * 3, ones[:2]], {"is_training": False})


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for op in ("Relu", "Relu6"):
        yield from unary(rng, op, REALS, atol=EITHER_ZERO)
    for op in ("Elu", "Selu", "Softplus", "Softsign"):
        yield from unary(rng, op, FLOATS, 8)
    for dtype in rounds(FLOATS):
        attrs = [{}, {"alpha": 0.01}, {"alpha": 2.0}][rng.integers(3)]
        yield Case("LeakyRelu", [sample(rng, any_shape(rng), dtype)], attrs)
    for dtype in rounds(FLOATS + ["int32"]):
        x, alpha = (values(rng, dims, dtype) for dims in broadcastable(rng))
        yield Case("Prelu", [x, alpha], expected=[np.where(x > 0, x, x * alpha)])
    yield Case("Prelu", [np.float32([1, 2]), np.float32([1, 2, 3])], expected="error")
    for dtype in rounds(NUMBERS):
        dims = shape(rng, 2, 4)
        layout, axis = [("NHWC", -1), ("NCHW", 1)][rng.integers(2)]
        inputs = [sample(rng, dims, dtype), sample(rng, [dims[axis]], dtype)]
        yield Case("BiasAdd", inputs, {"data_format": layout})
    for dims, bias in (([3], [3]), ([2, 3], [2]), ([2, 3], [1]), ([2, 3], [1, 3])):
        yield Case("BiasAdd", [np.ones(dims, "float32"), np.ones(bias, "float32")])
    yield from batch_norms(rng, "FusedBatchNorm", ["float32"])
    for op in ("FusedBatchNormV2", "FusedBatchNormV3"):
        yield from batch_norms(rng, op, ["float16", "float32"])
