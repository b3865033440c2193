"""Bicubic resizing and projective transforms."""

from typing import Iterator

import numpy as np
from sampling import Case, values

DTYPES = ["uint8", "int32", "float16", "float32", "float32", "float64"]


def image(rng: np.random.Generator, dtype: str) -> np.ndarray:
    dims = [int(rng.choice([1, 1, 2])), *rng.choice([1, 2, 5, 9], 2), int(rng.choice([1, 2, 3, 4, 6]))]
    return values(rng, dims, dtype)


def resizes(rng: np.random.Generator) -> Iterator[Case]:
    for dtype in DTYPES * 3:
        for attrs in ({}, {"align_corners": True}, {"half_pixel_centers": True}):
            size = np.int32(rng.choice([1, 2, 3, 5, 11], 2))
            yield Case("ResizeBicubic", [image(rng, dtype), size], attrs, atol=4e-6)
    x = image(rng, "float32")
    for size in ([0, 2], [2, -1], [2], [1, 2, 3]):
        yield Case("ResizeBicubic", [x, np.int32(size)])
    yield Case("ResizeBicubic", [x[:0], np.int32([2, 2])])
    yield Case("ResizeBicubic", [x, np.int32([2, 2])], {"align_corners": True, "half_pixel_centers": True}, expected="error")


def transforms(rng: np.random.Generator) -> Iterator[Case]:
    for mode in ["CONSTANT", "CONSTANT", "REFLECT", "WRAP", "NEAREST"]:
        for dtype in DTYPES:
            for interpolation in ("NEAREST", "BILINEAR"):
                x = image(rng, dtype)
                count = int(rng.choice([1, len(x)]))
                matrix = rng.normal(size=[count, 8]) * [1, 1, 3, 1, 1, 3, 0.1, 0.1] + [1, 0, 0, 0, 1, 0, 0, 0]
                # Whether TensorFlow fuses multiplies and adds depends on its build. Halves and no
                # perspective round nowhere, and give ties.
                exact = dtype not in ("float32", "float64") or rng.random() < 0.3
                if exact:
                    matrix = np.round(matrix * 2) / 2 * ([1] * 6 + [0] * 2)
                near = {"ulps": 0.01} if exact or interpolation == "NEAREST" else {"atol": 2e-5}
                inputs = [x, np.float32(matrix), np.int32(rng.choice([1, 3, 6], 2))]
                attrs = {"interpolation": interpolation, "fill_mode": mode}
                if rng.random() < 0.5:
                    yield Case("ImageProjectiveTransformV2", inputs, attrs, **near)
                else:
                    yield Case("ImageProjectiveTransformV3", [*inputs, np.float32(7.5)], attrs, **near)
    x = values(rng, [2, 3, 3, 1], "float32")
    horizon = np.float32([[1, 0, 0, 0, 1, 0, -1, 0]])
    for matrix, size in ((horizon, [2, 3]), (horizon[[0, 0, 0]], [2, 2]), (horizon[:, :7], [2, 2]), (horizon, [0, 2])):
        for mode in ("CONSTANT", "WRAP"):
            attrs = {"interpolation": "BILINEAR", "fill_mode": mode}
            yield Case("ImageProjectiveTransformV3", [x, matrix, np.int32(size), np.float32(3)], attrs, ulps=0.01)


def cases(rng: np.random.Generator) -> Iterator[Case]:
    yield from resizes(rng)
    yield from transforms(rng)
