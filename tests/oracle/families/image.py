from typing import Iterator

import numpy as np
from sampling import NUMBERS, REALS, Case, values

MODES = [{}, {"align_corners": True}, {"half_pixel_centers": True}]
# Three roundings of the largest value, 9.
ATOL = 3e-6


def resizes(rng: np.random.Generator) -> Iterator[Case]:
    for op, atol in (("ResizeBilinear", ATOL), ("ResizeNearestNeighbor", 0)):
        for dtype in REALS + ["float32", "uint8"] * 2:
            for channels in (1, 3, int(rng.choice([2, 4, 5, 9, 17]))):
                dims = [rng.integers(1, 3), rng.integers(1, 5), rng.integers(1, 12), channels]
                size = np.int32([rng.integers(1, 6), rng.integers(1, 20 if channels < 5 else 5)])
                yield Case(op, [values(rng, dims, dtype), size], MODES[rng.integers(3)], atol=atol)
        for mode in MODES:
            for channels in (1, 3):
                x = values(rng, [1, 3, 4, channels], "float32")
                x[0, 1, 1], x[0, 2, 3] = np.nan, np.inf
                for size in ([3, 4], [6, 8], [5, 7]):
                    yield Case(op, [x, np.int32(size)], mode, atol=atol)
        for dims, size in (
            ([0, 2, 2, 1], [3, 3]),
            ([1, 0, 2, 1], [3, 3]),
            ([1, 2, 2, 0], [3, 3]),
            ([2, 2, 1], [3, 3]),
            ([1, 2, 2, 1], [0, 3]),
            ([1, 2, 2, 1], [3, -1]),
            ([1, 2, 2, 1], [3]),
        ):
            yield Case(op, [np.ones(dims, "float32"), np.int32(size)])
        yield Case(op, [np.ones([1, 2, 2, 1], "float32"), np.int32([3, 3])], MODES[1] | MODES[2])


def crops(rng: np.random.Generator) -> Iterator[Case]:
    """Positions are exact, since builds of TensorFlow with and without FMA round them apart."""
    for dtype in REALS + ["float32", "uint8"] * 3:
        for method in ("bilinear", "nearest"):
            image = values(rng, [2, *rng.integers(1, 8, 2), rng.choice([1, 3, 4, 6])], dtype)
            count = rng.integers(1, 4)
            boxes = (rng.integers(-4, 21, [count, 4]) / 16).astype("float32")
            owners = rng.integers(2, size=count).astype("int32")
            attrs = {"method": method, "extrapolation_value": float(rng.integers(-2, 3))}
            size = rng.choice([1, 2, 3, 5, 9], 2).astype("int32")
            yield Case("CropAndResize", [image, boxes, owners, size], attrs, atol=ATOL)
    image, whole = np.ones([1, 2, 2, 1], "float32"), [[0, 0, 1, 1]]
    for boxes, owners, size in (
        (np.zeros([0, 4]), [], [2, 2]),
        ([], [], [2, 2]),
        (whole, [1], [2, 2]),
        (whole, [-1], [2, 2]),
        (whole, [0, 0], [2, 2]),
        (whole, [0], [0, 2]),
        ([[0, 0, 1]], [0], [2, 2]),
        ([[0, 0, np.nan, 1]], [0], [2, 2]),
    ):
        yield Case("CropAndResize", [image, np.float32(boxes), np.int32(owners), np.int32(size)])


def suppressions(rng: np.random.Generator) -> Iterator[Case]:
    for trial in range(28):
        real = np.float16 if trial % 7 == 6 else np.float32
        count = trial if trial < 3 else rng.integers(3, 30)
        boxes = real(rng.integers(0, 8, [count, 4]))
        scores = real(rng.integers(-4, 16, count) / 16)
        if trial % 5 == 4:
            scores[0] = np.nan
        limits = [rng.choice([0, 0.21, 0.5, 1]), rng.choice([-np.inf, 0, 0.3])]
        inputs = [boxes, scores, np.int32(rng.integers(0, 24)), *map(real, limits)]
        padding = {"pad_to_max_output_size": bool(rng.integers(2))}
        sigma = real(0 if real is np.float16 else rng.choice([0, 0.1, 0.5]))
        yield Case("NonMaxSuppressionV3", inputs)
        yield Case("NonMaxSuppressionV4", inputs, padding)
        yield Case("NonMaxSuppressionV5", [*inputs, sigma], padding, ulps=16)
    good = [np.ones([2, 4], "float32"), np.float32([1, 2]), np.int32(2), *np.float32([0.5, 0, 0])]
    for place, bad in (
        (0, np.ones([2, 3], "float32")),
        (1, np.float32([1])),
        (2, np.int32(-1)),
        (2, np.int32([1, 2])),
        (3, np.float32(1.5)),
        (5, np.float32(-1)),
    ):
        inputs = [*good[:place], bad, *good[place + 1 :]]
        yield Case("NonMaxSuppressionV3", inputs[:5])
        yield Case("NonMaxSuppressionV4", inputs[:5])
        yield Case("NonMaxSuppressionV5", inputs)


def patches(rng: np.random.Generator) -> Iterator[Case]:
    def spatial(most: int) -> list[int]:
        return [1, *rng.integers(1, most + 1, 2).tolist(), 1]

    for dtype in NUMBERS + ["bool"]:
        for padding in ("SAME", "VALID"):
            x = values(rng, [rng.integers(1, 3), *rng.integers(3, 7, 2), rng.integers(1, 3)], dtype)
            attrs = {"ksizes": spatial(3), "strides": spatial(3), "rates": spatial(2)}
            yield Case("ExtractImagePatches", [x], attrs | {"padding": padding})
    plain = {"ksizes": [1] * 4, "strides": [1] * 4, "rates": [1] * 4, "padding": "VALID"}
    for change in ({"ksizes": [2, 1, 1, 1]}, {"strides": [1, 0, 1, 1]}, {"ksizes": [1, 9, 1, 1]}):
        yield Case("ExtractImagePatches", [np.ones([1, 2, 2, 1], "float32")], plain | change)
    yield Case("ExtractImagePatches", [np.ones([0, 2, 2, 1], "float32")], plain)
    yield Case("ExtractImagePatches", [np.ones([2, 2, 1], "float32")], plain)


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for family in (resizes, crops, suppressions, patches):
        yield from family(rng)
