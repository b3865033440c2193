"""Convolutions, pools and the fused ops. TensorFlow's CPU kernels refuse NCHW and some dilations, and
its fused ops cannot be called eagerly, so those answers are put together from the ops that it runs."""

from typing import Iterator

import numpy as np
import tensorflow as tf
from families.matmul import operand
from sampling import FLOATS, REALS, Case, values

EXACT = {"ulps": 0.01}
ACTIVATIONS = {
    "Relu": tf.nn.relu,
    "Relu6": tf.nn.relu6,
    "Elu": tf.nn.elu,
    "Sigmoid": tf.sigmoid,
    "Tanh": tf.tanh,
    "LeakyRelu": lambda x: tf.nn.leaky_relu(x, 0.25),
}


def geometry(rng: np.random.Generator, paddings=("SAME", "VALID", "EXPLICIT"), most_pad=(3, 3)) -> dict:
    attrs = {"strides": [1, *rng.choice([1, 1, 2, 3], 2).tolist(), 1], "padding": str(rng.choice(paddings))}
    if attrs["padding"] == "EXPLICIT":
        attrs["explicit_paddings"] = [0, 0, *rng.integers(np.repeat(most_pad, 2)).tolist(), 0, 0]
    return attrs


def images(rng: np.random.Generator, channels: int) -> list[int]:
    return [int(rng.choice([1, 1, 1, 2])), int(rng.integers(1, 7)), int(rng.choice([1, 3, 5, 8, 14])), channels]


def channels_first(case: Case, result: np.ndarray) -> Case:
    """The same call in NCHW."""
    order = [0, 3, 1, 2]
    attrs = {
        name: np.reshape(value, [4, -1])[order].ravel().tolist() if isinstance(value, list) else value
        for name, value in case.attrs.items()
    }
    inputs = list(case.inputs)
    if case.op == "Conv2DBackpropInput":
        inputs[0], inputs[2] = inputs[0][order], inputs[2].transpose(order)
    else:
        inputs[0] = inputs[0].transpose(order)
    return Case(case.op, inputs, attrs | {"data_format": "NCHW"}, case.ulps, case.atol, [result.transpose(order)])


def answer(op: str, inputs: list, attrs: dict) -> np.ndarray | None:
    names = {"AvgPool": ["value"], "Conv2DBackpropInput": ["input_sizes", "filter", "out_backprop"]}
    arguments = dict(zip(names.get(op, ["input", "filter"]), map(tf.constant, inputs)))
    try:
        return getattr(tf.raw_ops, op)(**arguments, **attrs).numpy()
    except tf.errors.OpError:
        return None


def in_both_formats(rng: np.random.Generator, case: Case) -> Iterator[Case]:
    yield case
    result = answer(case.op, case.inputs, case.attrs)
    if result is not None and rng.random() < 0.25:
        yield channels_first(case, result)


def spread(kernel: np.ndarray, dilations: list[int]) -> np.ndarray:
    """A dilated filter as a plain one, with zeros between its taps."""
    dims = [(size - 1) * step + 1 for size, step in zip(kernel.shape, dilations[1:3])]
    wide = np.zeros([*dims, *kernel.shape[2:]], kernel.dtype)
    wide[:: dilations[1], :: dilations[2]] = kernel
    return wide


def convolutions(rng: np.random.Generator) -> Iterator[Case]:
    for dtype in [*FLOATS, "int32", "float32", "float32"] * 10:
        window = rng.choice([1, 2, 3, 3, 5], 2).tolist()
        taken, made = int(rng.choice([1, 2, 3, 9])), int(rng.choice([1, 2, 5, 8, 11]))
        groups = int(rng.choice([1, 1, 1, 2]))
        attrs = geometry(rng) | {"dilations": [1, *rng.choice([1, 1, 1, 2], 2).tolist(), 1]}
        x = operand(rng, images(rng, taken * groups), dtype, awkward=rng.random() < 0.1)
        kernel = operand(rng, [*window, taken, made * groups], dtype)
        yield from in_both_formats(rng, Case("Conv2D", [x, kernel], attrs, **EXACT))

        plain = attrs | {"dilations": [1, 1, 1, 1]}
        x = operand(rng, images(rng, taken), dtype)
        kernel = kernel[..., :made]
        y = answer("Conv2D", [x, spread(kernel, attrs["dilations"])], plain)
        if y is not None and y.size:
            inputs = [np.int32(x.shape), kernel, operand(rng, y.shape, dtype)]
            result = answer("Conv2DBackpropInput", [inputs[0], spread(kernel, attrs["dilations"]), inputs[2]], plain)
            if result is not None:
                case = Case("Conv2DBackpropInput", inputs, attrs, expected=[result], **EXACT)
                yield channels_first(case, result) if rng.random() < 0.2 else case

        channels = int(rng.choice([1, 3, 4, 8, 13]))
        attrs = geometry(rng)
        attrs["strides"][1] = attrs["strides"][2]
        x = operand(rng, images(rng, channels), dtype, awkward=rng.random() < 0.1)
        kernel = operand(rng, [*window, channels, int(rng.choice([1, 1, 2]))], dtype)
        yield from in_both_formats(rng, Case("DepthwiseConv2dNative", [x, kernel], attrs, **EXACT))


def pools(rng: np.random.Generator) -> Iterator[Case]:
    for dtype in REALS * 3 + ["float32", "float64"] * 7:
        window = rng.choice([1, 2, 3, 4], 2).tolist()
        ksize = {"ksize": [1, *window, 1]}
        x = values(rng, images(rng, int(rng.choice([1, 3, 8, 19]))), dtype, awkward=dtype not in FLOATS)
        yield from in_both_formats(rng, Case("MaxPool", [x], geometry(rng, most_pad=window) | ksize, **EXACT))
        if dtype in FLOATS:
            attrs = geometry(rng, ("SAME", "VALID")) | ksize
            yield from in_both_formats(rng, Case("AvgPool", [x], attrs, ulps=2, atol=1e-3 * (dtype == "float16")))
    x = values(rng, [2, 2, 3, 6], "float32")
    for group, stride in ((2, 2), (3, 3), (4, 4), (2, 1)):
        for op in ("MaxPool", "AvgPool"):
            yield Case(op, [x], {"ksize": [1, 1, 1, group], "strides": [1, 1, 1, stride], "padding": "VALID"}, **EXACT)
    nine = np.arange(1, 10, dtype="float32").reshape(1, 3, 3, 1)
    yield Case("AvgPool", [nine], {"ksize": [1, 1, 1, 1], "strides": [1, 2, 2, 1], "padding": "VALID"})
    for dtype in FLOATS:
        row = np.array([np.nan, 1, -np.inf, -np.inf, 2, np.nan], dtype).reshape(1, 1, 6, 1)
        attrs = {"ksize": [1, 1, 2, 1], "strides": [1, 1, 2, 1], "padding": "VALID"}
        yield Case("MaxPool", [row], attrs, expected=[row.reshape(1, 1, 3, 2).max(3, keepdims=True)])
        yield Case("AvgPool", [row], attrs)


def edges(rng: np.random.Generator) -> Iterator[Case]:
    """Empty tensors and invalid arguments."""
    usual = {"strides": [1, 1, 1, 1], "padding": "SAME"}
    explicit = {"padding": "EXPLICIT"}
    changes = [
        {"strides": [1, 0, 0, 1]},
        {"strides": [2, 1, 1, 1]},
        {"strides": [1, 1, 1]},
        {"padding": "FULL"},
        {"explicit_paddings": [0] * 8},
        explicit | {"explicit_paddings": [0] * 6},
        explicit | {"explicit_paddings": [0, 0, -1, 0, 0, 0, 0, 0]},
        explicit | {"explicit_paddings": [0, 0, 3, 0, 0, 0, 0, 0]},
    ]
    shapes = [[0, 3, 3, 2], [1, 0, 3, 2], [1, 3, 3, 0], [3, 3, 2], [1, 3, 3, 3]]
    for dims, attrs in [([1, 3, 3, 2], usual | change) for change in changes] + [(dims, usual) for dims in shapes]:
        x, kernel = operand(rng, dims, "float32"), operand(rng, [2, 2, 2, 2], "float32")
        yield Case("Conv2D", [x, kernel], attrs, **EXACT)
        yield Case("DepthwiseConv2dNative", [x, kernel], attrs, **EXACT)
        yield Case("Conv2DBackpropInput", [np.int32(dims), kernel, x], attrs, **EXACT)
        yield Case("MaxPool", [x], attrs | {"ksize": [1, 2, 2, 1]}, **EXACT)
        if "explicit_paddings" not in attrs:
            yield Case("AvgPool", [x], attrs | {"ksize": [1, 2, 2, 1]}, ulps=2)
    x = operand(rng, [1, 3, 3, 2], "float32")
    for dims in ([0, 2, 2, 2], [2, 2, 2, 0], [2, 2, 0, 2], [2, 2, 1, 3], [2, 2, 2]):
        yield Case("Conv2D", [x, operand(rng, dims, "float32")], usual, **EXACT)
    for sizes in ([3, 3], [4, 3], [1, 3, 3, -2]):
        yield Case("Conv2DBackpropInput", [np.int32(sizes), kernel, x], usual, **EXACT)


def fused(rng: np.random.Generator, op: str, inputs: list, attrs: dict, y: np.ndarray, activation: str) -> Case:
    steps = [step for step, chance in (("BiasAdd", 0.8), ("Add", 0.4)) if rng.random() < chance]
    for step in steps:
        inputs.append(operand(rng, y.shape if step == "Add" else y.shape[-1:], "float32"))
        y = y + inputs[-1]
    if activation == "Prelu":
        shapes = [y.shape[-1:], [1, y.shape[-1]], [], y.shape[1:], [y.shape[-2], 1]]
        inputs.append(values(rng, shapes[rng.integers(len(shapes))], "float32"))
        y = np.where(y < 0, y * inputs[-1], y)
    elif activation:
        y = ACTIVATIONS[activation](y).numpy()
    attrs = attrs | {"fused_ops": steps + [activation] * bool(activation), "leakyrelu_alpha": 0.25}
    return Case(op, inputs, attrs, ulps=4, atol=1e-6, expected=[y])


def fusions(rng: np.random.Generator) -> Iterator[Case]:
    for activation in [*ACTIVATIONS, "", "Prelu", "Prelu"] * 3:
        made = int(rng.choice([1, 3, 8, 11, 34]))
        attrs = geometry(rng, ["SAME"]) | {"strides": [1, 1, 1, 1]}
        x = operand(rng, [1, 2, 5, 3], "float32") / 4
        inputs = [x, operand(rng, [2, 3, 3, made], "float32")]
        yield fused(rng, "_FusedConv2D", inputs, attrs, answer("Conv2D", inputs, attrs), activation)
        inputs = [operand(rng, [1, 2, 5, made], "float32") / 4, operand(rng, [3, 3, made, 1], "float32")]
        y = answer("DepthwiseConv2dNative", inputs, attrs)
        yield fused(rng, "FusedDepthwiseConv2dNative", inputs, attrs, y, activation)
        a = operand(rng, [rng.choice([1, 2, 7]), 9], "float32") / 4
        b = operand(rng, [9, made], "float32")
        flip = bool(rng.random() < 0.4)
        yield fused(rng, "_FusedMatMul", [a, b.T if flip else b], {"transpose_b": flip}, a @ b, activation)
    for op, dims, attrs in (
        ("_FusedMatMul", [2, 2], {}),
        ("_FusedConv2D", [1, 1, 2, 2], {"strides": [1, 1, 1, 1], "padding": "SAME"}),
        ("FusedDepthwiseConv2dNative", [1, 1, 2, 2], {"strides": [1, 1, 1, 1], "padding": "SAME"}),
    ):
        x, three = operand(rng, dims, "float32"), operand(rng, [3], "float32")
        for steps in (["BiasAdd"], ["Add"], ["Prelu"], ["Relu"], ["Relu", "BiasAdd"], ["Add", "Prelu"], ["Gelu"]):
            yield Case(op, [x, x, three], attrs | {"fused_ops": steps}, expected="error")


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for part in (convolutions, pools, edges, fusions):
        yield from part(rng)
