"""Pools with long windows or with indices, dilation, and local response normalization."""

from typing import Iterator

import numpy as np
from families.windows import EXACT, geometry, images, in_both_formats
from sampling import FLOATS, INDICES, REALS, Case, values

PLAIN = ("SAME", "VALID")


def long_pools(rng: np.random.Generator) -> Iterator[Case]:
    for dtype in ["float32"] * 10 + ["float64"] * 4 + ["int64", "uint8"]:
        sizes = [(int(rng.integers(37, 42)), int(rng.integers(42, 100))), (int(rng.integers(1, 3)), 2)]
        window, lengths = zip(*rng.permutation(sizes).tolist())
        x = values(rng, [1, *lengths, int(rng.choice([1, 1, 1, 2, 3, 3, 5, 17]))], dtype)
        if x.dtype.kind == "f":  # so that the windows have different maxima
            x = x + np.abs(np.arange(x.size).reshape(x.shape) * 97 // x.size % 64 - 32).astype(dtype)
        ksize = {"ksize": [1, *window, 1]}
        yield from in_both_formats(rng, Case("MaxPool", [x], geometry(rng, most_pad=window) | ksize, **EXACT))
        if dtype in FLOATS:
            yield Case("AvgPool", [x], geometry(rng, PLAIN) | ksize, ulps=4)


def indexed_pools(rng: np.random.Generator) -> Iterator[Case]:
    for dtype in REALS * 2 + ["float32"] * 12:
        attrs = geometry(rng, PLAIN) | {
            "ksize": [1, *rng.choice([1, 2, 3], 2).tolist(), 1],
            "include_batch_in_index": bool(rng.random() < 0.5),
        }
        dims = images(rng, int(rng.choice([1, 3, 4, 7])))
        x = values(rng, [2, dims[1] + 2, dims[2] + 2, dims[3]], dtype)
        yield Case("MaxPoolWithArgmax", [x], attrs, **EXACT)
    for dtype in ["float32", "float64", "int64", "uint8"] * 2:
        window, lengths = zip(*rng.permutation([(int(rng.integers(25, 30)), 41), (2, int(rng.integers(2, 4)))]).tolist())
        attrs = geometry(rng, PLAIN) | {"ksize": [1, *window, 1], "include_batch_in_index": bool(rng.random() < 0.5)}
        yield Case("MaxPoolWithArgmax", [values(rng, [2, *lengths, int(rng.choice([1, 3]))], dtype)], attrs, **EXACT)
    attrs = {"ksize": [1, 1, 3, 1], "strides": [1, 1, 3, 1], "padding": "VALID"}
    for dtype, Targmax in zip(FLOATS, INDICES * 2):
        x = np.array([1, np.nan, np.nan, -np.inf, -np.inf, -np.inf], dtype).reshape(1, 1, 6, 1)
        expected = [x[:, :, [1, 3]], np.array([1, 3], Targmax).reshape(1, 1, 2, 1)]
        yield Case("MaxPoolWithArgmax", [x], attrs | {"Targmax": Targmax}, expected=expected)
    for change in ({"ksize": [1, 1, 1, 2]}, {"strides": [1, 0, 1, 1]}, {"ksize": [1, 1]}):
        yield Case("MaxPoolWithArgmax", [x], attrs | change, expected="error")


def dilations(rng: np.random.Generator) -> Iterator[Case]:
    for dtype in [it for it in REALS if "64" not in it] * 2 + ["float32", "float32", "float64"] * 8:
        channels = int(rng.choice([1, 1, 3, 4, 19]))
        attrs = geometry(rng, PLAIN) | {"rates": [1, *rng.choice([1, 1, 2, 3], 2).tolist(), 1]}
        dims = [int(rng.choice([1, 2])), int(rng.integers(1, 8)), int(rng.choice([1, 7, 41 // channels + 2])), channels]
        kernel = values(rng, [*rng.choice([1, 2, 3], 2), channels], dtype)
        yield Case("Dilation2D", [values(rng, dims, dtype), kernel], attrs, **EXACT)
    usual = {"strides": [1, 1, 1, 1], "rates": [1, 1, 1, 1], "padding": "SAME"}
    kernel = values(rng, [2, 2, 2], "float32")
    for dims in ([0, 3, 3, 2], [1, 3, 3, 1], [3, 3, 2]):
        yield Case("Dilation2D", [values(rng, dims, "float32"), kernel], usual)
    x = np.float32([np.nan, 1, 2]).reshape(1, 1, 3, 1)
    yield Case("Dilation2D", [x, np.zeros([1, 2, 1], "float32")], usual, expected=[np.float32([np.nan, 2, 2]).reshape(x.shape)])
    yield Case("Dilation2D", [x, np.zeros([1, 2, 1], "float32")], usual | {"rates": [1, 0, 1, 1]}, expected="error")


def responses(rng: np.random.Generator) -> Iterator[Case]:
    """TensorFlow subtracts the squares that leave a window, so its own errors are the larger."""
    for dtype in ["float32"] * 24 + ["float16"] * 3:
        x = values(rng, [1, int(rng.integers(1, 3)), int(rng.choice([1, 3, 13])), int(rng.choice([1, 3, 8, 21, 50]))], dtype)
        attrs = {
            "depth_radius": int(rng.choice([0, 1, 2, 5, 60])),
            "bias": float(rng.choice([1, 2])),
            "alpha": float(rng.choice([1, 0.25, 2**-13])),
            "beta": float(rng.choice([0.5, 0.75, 1, 0.25, 2])),
        }
        yield Case("LRN", [x], attrs, ulps=16)
    for dims in ([0, 2, 2, 3], [1, 2, 2, 3], [2, 2, 3]):
        yield Case("LRN", [values(rng, dims, "float32")], ulps=8)
    yield Case("LRN", [x], {"depth_radius": -1}, expected="error")


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for part in (long_pools, indexed_pools, dilations, responses):
        yield from part(rng)
