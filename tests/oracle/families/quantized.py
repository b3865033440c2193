"""The ops of quantised models, against their definitions in NumPy."""

from typing import Iterator

import numpy as np
from sampling import Case, shape

BYTES = ["int8", "uint8"]
f32 = np.float32


def integers(rng: np.random.Generator, dims: list[int], dtype: str) -> np.ndarray:
    """A few values that compress well, with both ends of the range."""
    limits = np.iinfo("int16" if dtype == "int32" else dtype)
    choices = [limits.min, limits.max, *rng.integers(limits.min, limits.max, 4)]
    return np.asarray(rng.choice(choices, dims)).astype(dtype)


def saturate(x: np.ndarray, dtype: str) -> np.ndarray:
    return np.clip(x, np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)


def over_own_range(x: np.ndarray) -> list[np.ndarray]:
    least, most = f32(x.min(initial=0)), f32(x.max(initial=0))
    scale = (most - least) / f32(255) or f32(1)
    zero = np.rint(-least / scale)
    return [saturate(np.rint(x / scale) + zero, "uint8"), scale, np.uint8(zero)]


def conversions(rng: np.random.Generator) -> Iterator[Case]:
    for dtype in [*BYTES, "int16", "uint16", "int32"] * 8:
        dims = [[37], [3, 1100]][rng.integers(2)] if rng.random() < 0.2 else shape(rng, 1, 3)
        axis = int(rng.integers(-len(dims), len(dims)))
        block = int(rng.choice([0, 0, 2, 3]))
        own = [-(-size // block) if block and i == axis % len(dims) else size for i, size in enumerate(dims)]
        own = own if block else [dims[axis]][: rng.integers(2)]
        scale = np.asarray(rng.choice([0.5, 0.1, 0.013], own), f32)
        zero = integers(rng, own if rng.random() < 0.7 else [], dtype)

        def spread(p: np.ndarray) -> np.ndarray:
            if not p.ndim:
                return p
            if block:
                return np.take(p, np.arange(dims[axis]) // block, axis)
            return p.reshape([-1 if i == axis % len(dims) else 1 for i in range(len(dims))])

        attrs = {"axis": axis, "block_size": block}
        x = (rng.integers(-12, 13, dims) * 0.75).astype(f32)
        want = saturate(np.rint(x / spread(scale)) + spread(zero), dtype)
        yield Case("QuantizeLinear", [x, scale, zero], attrs, expected=[want])
        q = integers(rng, dims, dtype)
        want = (q.astype(f32) - spread(zero).astype(f32)) * spread(scale)
        yield Case("DequantizeLinear", [q, scale, zero], attrs, expected=[want])
        x = x + f32(rng.choice([0, 20, -20]))
        yield Case("DynamicQuantizeLinear", [x], expected=over_own_range(x))
    ends = f32([np.inf, -np.inf, 1e30, -1e30, -2e7, 0.5, 1.5])
    yield Case("QuantizeLinear", [ends, f32(1), np.int8(3)], expected=[np.int8([127, -128, 127, -128, -128, 3, 5])])
    for op, x in ("QuantizeLinear", f32([[1, 2]])), ("DequantizeLinear", np.int8([[1, 2]])):
        yield Case(op, [x, f32([1, 2, 3]), np.int8(0)], expected="error")
        yield Case(op, [x, f32([1, 2]), np.int8([0, 0, 0])], expected="error")
        yield Case(op, [x, f32([1, 2]), np.int8(0)], {"axis": 2}, expected="error")
        yield Case(op, [x, f32([[1, 2]]), np.int8(0)], {"block_size": 2}, expected="error")


def product(rng: np.random.Generator, op: str, dims: list[int], filter_dims: list[int], attrs: dict, total) -> Case:
    """`total` gives the sums, of an input and a filter less their zero points."""
    channel_axis = {"IntegerConv2D": 0, "IntegerDepthwiseConv2D": 3, "IntegerMatMul": -2}[op]
    channels = filter_dims[channel_axis]
    each = lambda: [channels][: rng.integers(2)]
    source, kind = rng.choice([*BYTES, *BYTES, "float32"]), rng.choice(BYTES)
    result = "float32" if source == "float32" else rng.choice([*BYTES, *BYTES, "int32", "float32"])
    w = integers(rng, filter_dims, kind)
    w_zero = np.array(128 * (kind == "uint8"), kind) if rng.random() < 0.6 else integers(rng, each(), kind)
    centred = np.moveaxis(np.moveaxis(w.astype(int), channel_axis, -1) - w_zero, -1, channel_axis)
    bias = integers(rng, each(), "int32")
    scale = np.asarray(rng.choice([1e-3, 3e-4, 2**-10], each()), f32)
    if source == "float32":
        x, x_zero = (rng.integers(-3, 9, dims) / 4).astype(f32), f32(0)
        parts = [over_own_range(part) for part in x.reshape(-1, dims[-1] if op == "IntegerMatMul" else x[0].size)]
        sums = total(np.reshape([q.astype(int) - zero for q, _, zero in parts], dims), centred) + bias
        lead = dims[:-1] + [1] if op == "IntegerMatMul" else [-1, 1, 1, 1]
        factor = scale * np.reshape([part[1] for part in parts], lead)
    else:
        x, x_zero = integers(rng, dims, source), integers(rng, [], source)
        sums, factor = total(x.astype(int) - x_zero, centred) + bias, scale
    clamp = {"min": 5, "max": 100} if rng.random() < 0.3 and result != "int32" else {}
    if result == "int32":
        zero, want = np.int32(0), sums.astype("int32")
    elif result == "float32":
        zero = np.asarray(rng.integers(-9, 9, each()), f32)
        want = sums.astype(f32) * factor + zero
    else:
        zero = integers(rng, [], result)
        want = saturate(np.rint(sums.astype(f32) * factor) + zero, result)
    want = np.clip(want, 5, 100) if clamp else want
    return Case(op, [x, w, x_zero, w_zero, bias, scale, zero], attrs | clamp, expected=[want])


def convolve(x: np.ndarray, w: np.ndarray, strides: list[int], dilations: list[int], pads: list) -> np.ndarray:
    x = np.pad(x, [(0, 0), *pads, (0, 0)])
    spans = [(size - 1) * dilation + 1 for size, dilation in zip(w.shape[1:3], dilations)]
    windows = np.lib.stride_tricks.sliding_window_view(x, spans, (1, 2))
    windows = windows[:, :: strides[0], :: strides[1], :, :: dilations[0], :: dilations[1]]
    groups = x.shape[3] // w.shape[3]
    windows = windows.reshape(*windows.shape[:3], groups, w.shape[3], *w.shape[1:3])
    sums = np.einsum("nyxgchw,gohwc->nyxgo", windows, w.reshape(groups, -1, *w.shape[1:]))
    return sums.reshape(*sums.shape[:3], -1)


def convolutions(rng: np.random.Generator) -> Iterator[Case]:
    for depthwise in [False, True] * 60:
        pick = lambda *choices: int(rng.choice(choices))
        sizes = [pick(1, 1, 2, 3, 3, 5), pick(1, 1, 2, 3, 3, 5)]
        strides, dilations = [pick(1, 1, 2, 3), pick(1, 1, 2)], [pick(1, 1, 1, 2), pick(1, 1, 1, 2)]
        spans = [(size - 1) * dilation + 1 for size, dilation in zip(sizes, dilations)]
        lengths = [spans[0] + pick(0, 1, 3), spans[1] + pick(0, 0, 2, 5, 9)]
        padding = rng.choice(["SAME", "VALID", "EXPLICIT"])
        pads = rng.integers(0, 4 if padding == "EXPLICIT" else 1, [2, 2]).tolist()
        attrs = {"strides": [1, *strides, 1], "dilations": [1, *dilations, 1], "padding": padding}
        if padding == "EXPLICIT":
            attrs["explicit_paddings"] = [0, 0, *pads[0], *pads[1], 0, 0]
        if padding == "SAME":
            totals = [max((n - 1) // s * s + span - n, 0) for n, s, span in zip(lengths, strides, spans)]
            pads = [(total // 2, total - total // 2) for total in totals]
        channels, times = pick(1, 3, 8, 17), pick(1, 1, 1, 2)
        if depthwise:
            total = lambda x, w: convolve(x, w.transpose(3, 1, 2, 0), strides, dilations, pads)
            dims, filter_dims = [pick(1, 1, 2), *lengths, channels], [1, *sizes, channels * times]
        else:
            total = lambda x, w: convolve(x, w, strides, dilations, pads)
            dims, filter_dims = [pick(1, 1, 2), *lengths, channels * times], [pick(1, 5, 8, 18) * times, *sizes, channels]
        yield product(rng, "IntegerDepthwiseConv2D" if depthwise else "IntegerConv2D", dims, filter_dims, attrs, total)
    rest = [np.int8(0), np.int8(0), np.int32(0), f32(1), np.int8(0)]
    x, attrs = np.zeros([1, 2, 2, 4], "int8"), {"strides": [1, 1, 1, 1], "padding": "SAME"}
    for op in "IntegerConv2D", "IntegerDepthwiseConv2D":
        for dims in [1, 1, 1, 3], [1, 0, 1, 4], [1, 1, 4], [3, 1, 1, 2]:
            yield Case(op, [x, np.zeros(dims, "int8"), *rest], attrs, expected="error")
        yield Case(op, [x, x, *rest[:3], f32([1, 2]), rest[4]], attrs, expected="error")


def matrices(rng: np.random.Generator) -> Iterator[Case]:
    for _ in range(60):
        rows, depth, columns = (int(rng.choice(c)) for c in ([1, 2, 4, 7, 13], [1, 3, 16, 21, 70], [1, 4, 8, 19, 33]))
        batch, filter_batch = [([], []), ([], []), ([2], []), ([2], [2]), ([2, 1], [3]), ([], [2])][rng.integers(6)]
        dims = [*batch, rows, depth] if batch or filter_batch or rng.random() < 0.8 else [depth]
        yield product(rng, "IntegerMatMul", dims, [*filter_batch, columns, depth], {}, lambda x, w: x @ w.swapaxes(-1, -2))
    rest = [np.int8(0), np.int32(0), f32(1), np.int8(0)]
    yield Case("IntegerMatMul", [np.int8([[1, 2]]), np.int8([[1], [2]]), np.int8(0), *rest], expected="error")
    yield Case("IntegerMatMul", [f32([[1]]), np.int8([[1]]), f32(0), *rest], expected="error")


def bytewise(rng: np.random.Generator) -> Iterator[Case]:
    for _ in range(22):
        kinds = rng.choice(BYTES, 3)
        dims = [*shape(rng, 0, 2), int(rng.choice([2, 16, 21]))]
        a, b = integers(rng, dims, kinds[0]), integers(rng, dims[rng.integers(len(dims)) :], kinds[1])
        table = rng.permutation(256).astype(kinds[2])
        yield Case("_LookUpBytes", [a, table], expected=[table[a.view("uint8")]])
        zeros = [integers(rng, [], kind) for kind in kinds]
        x, y = a.astype(f32) - zeros[0], b.astype(f32) - zeros[1]
        for op, scales in ("_AddBytes", f32([0.3, -0.45])), ("_MultiplyBytes", f32([0.004, 0])):
            real = x * scales[0] + y * scales[1] if op == "_AddBytes" else x * y * scales[0]
            want = np.maximum(saturate(np.rint(real) + zeros[2], kinds[2]), 2)
            yield Case(op, [a, b, *zeros[:2], scales, zeros[2]], {"min": 2}, expected=[want])


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for family in conversions, convolutions, matrices, bytewise:
        yield from family(rng)
