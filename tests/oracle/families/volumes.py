"""Convolutions and pools in three dimensions. TensorFlow's CPU kernels refuse NCDHW, dilations and
groups, so those answers are put together from the calls that they take."""

from typing import Iterator

import numpy as np
import tensorflow as tf
from families.matmul import operand
from sampling import FLOATS, Case, index, values

EXACT = {"ulps": 0.01}
ORDER = [0, 4, 1, 2, 3]


def per_axis(rng: np.random.Generator, choices: list[int]) -> list[int]:
    return [1, *rng.choice(choices, 3).tolist(), 1]


def geometry(rng: np.random.Generator) -> dict:
    return {"strides": per_axis(rng, [1, 1, 2, 3]), "padding": str(rng.choice(["SAME", "VALID"]))}


def volumes(rng: np.random.Generator, least: list[int], channels: int) -> list[int]:
    return [int(rng.choice([1, 1, 2])), *(least + rng.choice([0, 0, 1, 3], 3)).tolist(), channels]


def spread(kernel: np.ndarray, dilations: list[int]) -> np.ndarray:
    """A dilated filter as a plain one, with zeros between its taps."""
    steps = dilations[1:4]
    wide = np.zeros([(n - 1) * step + 1 for n, step in zip(kernel.shape, steps)] + [*kernel.shape[3:]], kernel.dtype)
    wide[:: steps[0], :: steps[1], :: steps[2]] = kernel
    return wide


def in_either_format(rng: np.random.Generator, case: Case, result: np.ndarray) -> Case:
    if rng.random() < 0.75:
        return Case(case.op, case.inputs, case.attrs, case.ulps, case.atol, [result])
    attrs = {name: np.take(it, ORDER).tolist() if isinstance(it, list) else it for name, it in case.attrs.items()}
    inputs = list(case.inputs)
    if case.op == "Conv3DBackpropInputV2":
        inputs[0], inputs[2] = inputs[0][ORDER], inputs[2].transpose(ORDER)
    else:
        inputs[0] = inputs[0].transpose(ORDER)
    return Case(case.op, inputs, attrs | {"data_format": "NCDHW"}, case.ulps, case.atol, [result.transpose(ORDER)])


def convolutions(rng: np.random.Generator) -> Iterator[Case]:
    for dtype in [*FLOATS, "float32"] * 11:
        taken, made, groups = (int(rng.choice(it)) for it in ([1, 1, 2, 5], [1, 1, 2, 9], [1, 1, 1, 2, 5]))
        plain = geometry(rng)
        attrs = plain | {"dilations": per_axis(rng, [1, 1, 1, 1, 2])}
        kernel = operand(rng, [*rng.choice([1, 2, 3], 3), taken, made * groups], dtype)
        wide = spread(kernel, attrs["dilations"]).astype("float64")
        x = operand(rng, volumes(rng, wide.shape[:3], taken * groups), dtype)
        parts = zip(np.split(x.astype("float64"), groups, -1), np.split(wide, groups, -1))
        y = np.concatenate([tf.raw_ops.Conv3D(input=a, filter=b, **plain) for a, b in parts], -1)
        yield in_either_format(rng, Case("Conv3D", [x, kernel], attrs, **EXACT), y.astype(dtype))

        sizes = index(rng, [*x.shape[:4], taken])
        given = operand(rng, [*y.shape[:4], made], dtype)
        result = tf.raw_ops.Conv3DBackpropInputV2(
            input_sizes=sizes, filter=wide[..., :made], out_backprop=given.astype("float64"), **plain
        )
        case = Case("Conv3DBackpropInputV2", [sizes, kernel[..., :made], given], attrs, **EXACT)
        yield in_either_format(rng, case, result.numpy().astype(dtype))


def pools(rng: np.random.Generator) -> Iterator[Case]:
    for turn in range(36):
        ksize = per_axis(rng, [1, 2, 2, 3])
        if turn % 4 == 0:  # long enough to be pooled by walks
            ksize[rng.integers(1, 4)] = 50
        attrs = geometry(rng) | {"ksize": ksize}
        x = values(rng, volumes(rng, ksize[1:4], int(rng.choice([1, 2, 5]))), "float32")
        for op, near in (("MaxPool3D", EXACT), ("AvgPool3D", {"ulps": 4, "atol": 4e-7})):
            yield in_either_format(rng, Case(op, [x], attrs, **near), getattr(tf.raw_ops, op)(input=x, **attrs).numpy())


def edges(rng: np.random.Generator) -> Iterator[Case]:
    usual = {"strides": [1] * 5, "padding": "SAME"}
    kernel = operand(rng, [2, 2, 2, 2, 2], "float32")
    changes = [{}, {"strides": [1, 1, 0, 1, 1]}, {"strides": [2, 1, 1, 1, 1]}, {"strides": [1] * 4}, {"padding": "EXPLICIT"}]
    for dims, attrs in [([1, 2, 3, 3, 2], usual | it) for it in changes] + [([0, 2, 3, 3, 2], usual), ([2, 3, 3, 2], usual)]:
        x = operand(rng, dims, "float32")
        refused = "error" if 0 in attrs["strides"] or attrs["strides"][0] > 1 else None
        yield Case("Conv3D", [x, kernel], attrs, expected=refused, **EXACT)
        yield Case("Conv3DBackpropInputV2", [np.int32(dims), kernel, x], attrs, expected=refused, **EXACT)
        for op in ("MaxPool3D", "AvgPool3D"):
            yield Case(op, [x], attrs | {"ksize": [1, 2, 2, 2, 1]}, ulps=4, expected=refused)
    x = operand(rng, [1, 2, 3, 3, 3], "float32")
    yield Case("Conv3D", [x, kernel], usual)
    yield Case("Conv3DBackpropInputV2", [np.int32([1, 2, 3, 3, 2]), kernel, x], usual)
    yield Case("MaxPool3D", [x], usual | {"ksize": [1, 1, 1, 1, 3]})


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for part in (convolutions, pools, edges):
        yield from part(rng)
