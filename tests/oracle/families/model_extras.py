"""Ops that few models have: losses, simulated quantisation, scatters, colours and detection."""

from typing import Iterator

import numpy as np
from elementwise import EITHER_ZERO, any_shape, broadcastable, rounds, tolerance
from sampling import COMPLEXES, FLOATS, Case, index, shape, values

F = np.float32


def losses(rng: np.random.Generator) -> Iterator[Case]:
    for op in ("MulNoNan", "Xdivy", "Xlogy", "Xlog1py"):
        for dtype in rounds(FLOATS + ([] if "log" in op else COMPLEXES)):
            x, y = (values(rng, dims, dtype) for dims in broadcastable(rng))
            y = np.abs(y) + y.dtype.type(0.5) if "log" in op else y + y.dtype.type(1 / 32)
            yield Case(op, [x, y], **{"atol": EITHER_ZERO} | tolerance(dtype, 4, 8))
        for dtype in FLOATS:
            edges = np.array([0, 1, -1, np.inf, np.nan], dtype)
            yield Case(op, [edges[:, None], edges], ulps=4, atol=EITHER_ZERO)
        yield Case(op, [F([1, 2, 3]), F([1, 2])])
    for dtype in rounds(FLOATS):
        yield Case("L2Loss", [values(rng, any_shape(rng), dtype)], ulps=8)


def fake_quantization(rng: np.random.Generator) -> Iterator[Case]:
    exact = {"atol": EITHER_ZERO}
    for i in range(24):
        x = F(rng.normal(size=shape(rng, 1, 3)) * 3) if i % 2 else values(rng, shape(rng, 1, 3), "float32")
        attrs = {"num_bits": int(rng.choice([2, 4, 8, 8, 16])), "narrow_range": i % 3 == 0}
        low = F(rng.uniform(-5, 1, 8))
        high = low + F(rng.uniform(0.5, 8, 8))
        yield Case("FakeQuantWithMinMaxArgs", [x], attrs | {"min": float(low[0]), "max": float(high[0])}, **exact)
        low[1] = high[1] = 0
        yield Case("FakeQuantWithMinMaxVars", [x, low[i % 8], high[i % 8]], attrs, **exact)
        if x.size:
            yield Case("FakeQuantWithMinMaxVarsPerChannel", [x, low[: x.shape[-1]], high[: x.shape[-1]]], attrs, **exact)
    x = F([[-7, -0.1, 0.3], [1, 2.5, 9]])
    for attrs in ({}, {"num_bits": 1}, {"num_bits": 17}, {"min": 1.0, "max": 1.0}):
        yield Case("FakeQuantWithMinMaxArgs", [x], attrs, **exact)
    yield Case("FakeQuantWithMinMaxVarsPerChannel", [x, F([0, 0]), F([1, 1])])
    for version in (2, 3, 4):
        op = f"QuantizeAndDequantizeV{version}"
        for i, dtype in enumerate(rounds(["float32", "float32", "float64"])):
            y = values(rng, rng.integers(1, 6, rng.integers(1, 4)), dtype)
            # TensorFlow 2.19 takes given ranges along an axis only in V3. We take them in all.
            axis = -1 if version != 3 and i % 2 == 0 else int(rng.integers(-1, y.ndim))
            dims = [] if axis < 0 else [y.shape[axis]]
            inputs = [y, (-rng.integers(0, 9, dims) / 2).astype(dtype), (rng.integers(1, 9, dims) / 2).astype(dtype)]
            attrs = {"axis": axis, "range_given": i % 2 == 0, "signed_input": i % 5 > 0, "narrow_range": i % 4 == 0}
            bits = int(rng.choice([3, 8, 12]))
            if version == 3:
                inputs.append(np.int32(bits))
            else:
                attrs |= {"num_bits": bits, "round_mode": str(rng.choice(["HALF_UP", "HALF_TO_EVEN"]))}
            yield Case(op, inputs, attrs, **exact)
    for attrs in ({"range_given": True}, {"axis": 2}, {"num_bits": 0}):
        yield Case("QuantizeAndDequantizeV2", [x, F(2), F(1)], attrs)


def scatters(rng: np.random.Generator) -> Iterator[Case]:
    for op in ("TensorScatterSub", "TensorScatterMax", "TensorScatterMin"):
        for dtype in rounds(FLOATS + ["int8", "uint8", "int32", "int64"] + COMPLEXES * op.endswith("Sub"), 30):
            dims = rng.integers(1, 5, rng.integers(1, 4)).tolist()
            depth, count = rng.integers(1, len(dims) + 1), rng.integers(0, 7)
            tuples = index(rng, rng.integers(0, dims[:depth], [count, depth]))
            yield Case(op, [values(rng, dims, dtype), tuples, values(rng, [count, *dims[depth:]], dtype)])
        yield Case(op, [F([1, 2]), np.int32([[2]]), F([5])])
        yield Case(op, [F([1, 2]), np.int32([[1]]), F([5, 6])])


def colours(rng: np.random.Generator) -> Iterator[Case]:
    for i in range(21):
        dims = [*rng.integers(1, 5, rng.integers(2, 4)), 3] if i else [17, 17, 3]
        x = F(rng.integers(0, 9, dims) / 8)
        for op in ("RGBToHSV", "HSVToRGB"):
            yield Case(op, [x], atol=1e-6) if i % 3 else Case(op, [np.float64(x[0])], atol=1e-14)
        scale = 255 if i % 2 else 1
        for op, low, high in (("AdjustHue", -1, 1), ("AdjustSaturation", 0, 3), ("AdjustContrastv2", -1, 3)):
            yield Case(op, [x * scale, F(rng.uniform(low, high))], atol=3e-6 * scale)
    yield Case("RGBToHSV", [F([1, 2])])
    for op in ("AdjustHue", "AdjustSaturation", "AdjustContrastv2"):
        yield Case(op, [F([[1, 2, 3]]), F(0.5)])


def areas(rng: np.random.Generator) -> Iterator[Case]:
    for i, dtype in enumerate(rounds(["uint8", "int32", "float32", "float64"])):
        x = values(rng, [rng.integers(1, 3), *rng.choice([2, 5, 9, 12], 2), rng.integers(1, 6)], dtype)
        yield Case("ResizeArea", [x, np.int32(rng.choice([1, 2, 3, 7, 13], 2))], {"align_corners": i % 3 == 0}, atol=2e-5)
    yield Case("ResizeArea", [x, np.int32([0, 2])])


def detections(rng: np.random.Generator) -> Iterator[Case]:
    op = "CombinedNonMaxSuppression"
    for i in range(24):
        batch, count, classes = rng.integers(1, 3), rng.choice([1, 6, 20]), rng.integers(1, 4)
        corners = rng.integers(-2, 10, [batch, count, classes if i % 2 else 1, 2])
        boxes = F(np.concatenate([corners, corners + rng.integers(3, 10, corners.shape)], -1) / 16)
        scores = F(rng.permutation(batch * count * classes).reshape(batch, count, classes) / (batch * count * classes))
        limits = [np.int32(rng.integers(1, 6)), np.int32(rng.integers(1, 12)), F(rng.choice([0.1, 0.25, 0.5])), F(rng.choice([-1, 0, 0.5]))]
        yield Case(op, [boxes, scores, *limits], {"pad_per_class": i % 3 == 0, "clip_boxes": i % 4 > 0})
        yield Case("NonMaxSuppressionV2", [boxes[0, :, 0], scores[0, :, 0] - F(0.5), *limits[1:3]])
    yield Case(op, [boxes, scores, limits[0], np.int32(0), *limits[2:]])
    yield Case(op, [boxes, scores, *limits[:2], F(2), F(0)])
    yield Case(op, [np.zeros([1, 2, 2, 4], F), np.zeros([1, 2, 3], F), *limits])


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for group in (losses, fake_quantization, scatters, colours, areas, detections):
        yield from group(rng)
