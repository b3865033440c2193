"""The filtering ops that TensorFlow lacks, against SciPy."""

from typing import Iterator

import numpy as np
from sampling import Case, values
from scipy import signal

DTYPES = ("float32", "float64")
# One series, series in rows and in columns, and frames that fill a vector or a tile.
LAYOUTS = [([1], 0), ([7], 0), ([70], -1), ([3, 35], 1), ([21, 2], 0), ([2, 9, 3], -2), ([6, 17], 0), ([0, 9], 1)]


def close(op: str, inputs: list, attrs: dict, *expected: np.ndarray, roundings: int = 16) -> Case:
    """The first result has the signal's dtype, and is right to some roundings of the largest."""
    dtype = inputs[0].dtype
    largest = max(np.abs(it[np.isfinite(it)]).max(initial=1) for it in expected)
    results = [expected[0].astype(dtype), *expected[1:]]
    return Case(op, inputs, attrs, atol=float(roundings * np.finfo(dtype).eps * largest), expected=results)


def each_series(x: np.ndarray, axis: int, compute) -> np.ndarray:
    if x.size:
        return np.apply_along_axis(compute, axis, x.astype("float64"))
    dims = list(x.shape)
    dims[axis] = len(compute(np.zeros(dims[axis])))
    return np.zeros(dims)


def convolved(series: np.ndarray, kernel: np.ndarray, mode: str, up: int, down: int) -> np.ndarray:
    """Term by term, so that the zeros between samples and beyond them meet no weight."""
    length, reach = len(series) * up, len(kernel) - 1
    full = np.zeros(length + reach)
    for i, sample in enumerate(series):
        full[i * up : i * up + reach + 1] += sample * kernel
    first = {"same": reach // 2, "valid": reach}.get(mode, 0)
    return full[first : {"full": None, "same": first + length}.get(mode, length) : down]


def convolutions(rng: np.random.Generator) -> Iterator[Case]:
    rates = [(1, 1), (1, 1), (1, 3), (2, 1), (3, 2), (7, 9)]
    for dtype in DTYPES:
        for dims, axis in LAYOUTS:
            for turn, (up, down) in enumerate(rates):
                x, kernel = values(rng, dims, dtype), values(rng, [rng.choice([1, 2, 5, 12, 41])], dtype)
                for spoilt in (x, kernel):
                    if spoilt.size and rng.random() < 0.25:
                        spoilt.flat[rng.integers(spoilt.size)] = rng.choice([np.nan, np.inf, -np.inf])
                mode = str(rng.choice(["full", "same", "valid", "causal"]))
                attrs = {"mode": mode, "up": up, "down": down, "method": "fft" if turn == 1 else "auto"}
                inputs = [x, np.int32(axis), kernel]
                if mode == "valid" and dims[axis] * up < len(kernel):
                    yield Case("Convolve", inputs, attrs, expected="error")
                    continue
                want = each_series(x, axis, lambda v: convolved(v, kernel, mode, up, down))
                yield close("Convolve", inputs, attrs, want)
    # The spikes swamp the first transform, so that smaller ones follow. Every sum is exact.
    x, kernel = rng.integers(-1, 2, 2500), rng.integers(-1, 2, 1900)
    x[1300], kernel[200] = 2**26, 2**26
    inputs = [x.astype("float64"), np.int32(0), kernel.astype("float64")]
    yield Case("Convolve", inputs, {"method": "fft"}, expected=[np.convolve(x, kernel).astype("float64")])
    x = np.float32([1, 2])
    for axis, kernel, attrs in ((1, x, {}), (0, x[:0], {}), (0, x[None], {}), (0, x, {"up": 0}), (0, x, {"down": -1})):
        yield Case("Convolve", [x, np.int32(axis), kernel], attrs, expected="error")


def recursions(rng: np.random.Generator) -> Iterator[Case]:
    for dtype in DTYPES:
        for dims, axis in LAYOUTS[:-1] + [([300], 0)]:
            for count, order in ((1, 1), (1, 2), (3, 2), (1, 3), (2, 5)):
                x = values(rng, dims, dtype)
                parts = [signal.butter(order, rng.uniform(0.3, 0.7)) for _ in range(count)]
                sections = np.array([np.concatenate(it) * rng.choice([1, 2]) for it in parts])
                state = list(dims)
                state[axis] = order
                given, reverse, steady = (bool(it) for it in rng.random(3) < 0.4)
                initial = values(rng, [count, *state], "float64") * given
                y, finals = np.flip(x, axis) if reverse else x, []
                for (b, a), zi in zip(parts, initial):
                    y, zf = signal.lfilter(b, a, y.astype("float64"), axis, zi + steady * settled(b, a, x, axis, reverse))
                    finals.append(zf)
                inputs = [x, np.int32(axis), sections, initial if given else np.zeros(0)]
                results = np.flip(y, axis) if reverse else y, np.array(finals) if given else np.zeros(0)
                yield close("RecursiveFilter", inputs, {"reverse": reverse, "steady": steady}, *results, roundings=64)
    x, none = np.float32([1, 2]), np.zeros(0)
    for sections, initial in (([[1, 0, 1]], none), ([[1, 0]], none), ([1, 1], none), ([[1, 0, 1, 0]], np.zeros((1, 2)))):
        yield Case("RecursiveFilter", [x, np.int32(0), np.float64(sections), initial], expected="error")
    yield Case("RecursiveFilter", [x, np.int32(0), np.float64([[1, 0, 1, -1]]), none], {"steady": True}, expected="error")


def settled(b: np.ndarray, a: np.ndarray, x: np.ndarray, axis: int, reverse: bool) -> np.ndarray:
    """Every section passes a constant as it is, so each settles to the signal's first sample."""
    dims = [1] * x.ndim
    dims[axis] = -1
    return signal.lfilter_zi(b, a).reshape(dims) * np.take(x, [-reverse], axis)


def fits(rng: np.random.Generator) -> Iterator[Case]:
    for dtype in DTYPES:
        for dims, axis in LAYOUTS:
            for kind in ("linear", "constant"):
                x = values(rng, dims, dtype)
                want = each_series(x, axis, lambda v: signal.detrend(v, type=kind))
                yield close("Detrend", [x, np.int32(axis)], {"type": kind}, want, roundings=32)
                length = int(rng.choice([1, 3, 5, 9]))
                order = min(length - 1, 2)
                basis = np.linalg.qr(np.vander(np.arange(length) - length // 2, order + 1).astype("float64"))[0]
                kernel = signal.savgol_coeffs(length, order).astype(dtype)
                inputs = [x, np.int32(axis), kernel, basis.T, basis]
                if length > dims[axis]:
                    yield Case("ConvolveFitted", inputs, expected="error")
                    continue
                want = each_series(x, axis, lambda v: signal.savgol_filter(v, length, order))
                yield close("ConvolveFitted", inputs, {}, want, roundings=64)
    yield Case("Detrend", [np.float32([1]), np.int32(1)], expected="error")


def joins(rng: np.random.Generator) -> Iterator[Case]:
    for dtype in DTYPES:
        for dims in ([1, 1], [0, 4], [5, 7], [2, 3, 8], [3, 260]):
            for step in (1, 3, dims[-1] + 2):
                frames, window = values(rng, dims, dtype), values(rng, dims[-1:], dtype)
                length = max((dims[-2] - 1) * step + dims[-1], 0)
                sums, covers = np.zeros([*dims[:-2], length]), np.zeros(length)
                for f in range(dims[-2]):
                    sums[..., f * step : f * step + dims[-1]] += frames[..., f, :] * window
                    covers[f * step : f * step + dims[-1]] += window**2
                yield close("OverlapAdd", [frames, window], {"step": step}, np.where(covers > 0, sums / covers, 0))
    x = np.ones((2, 3), "float32")
    for frames, window, step in ((x, x[0], 0), (x[0], x[0], 1), (x, x[:, 0], 1)):
        yield Case("OverlapAdd", [frames, window], {"step": step}, expected="error")


def peaks(rng: np.random.Generator) -> Iterator[Case]:
    limits = {"height": 1, "threshold": 0.5, "prominence": 2, "width": 1.6, "plateau_size": 2}
    for turn in range(60):
        length = turn if turn < 5 else int(rng.integers(20, 120))
        distance = float(rng.choice([1, 3, 7.5, 20])) if turn % 2 else 1.0
        # With a distance no two peaks are equally high, since SciPy leaves their order open.
        x = rng.permutation(length) / 16 if turn % 2 else rng.integers(-2, 4, length)
        x = x.astype(DTYPES[turn // 2 % 2])
        x[rng.random(length) < (0.05 if turn % 5 == 0 else 0)] = np.nan
        chosen = {name: (least, rng.choice([np.inf, 2 * least])) for name, least in limits.items() if rng.random() < 0.3}
        bounds = np.float64([chosen.get(name, (-np.inf, np.inf)) for name in limits])
        depth = float(rng.choice([0.5, 0.75, 1]))
        want = signal.find_peaks(x, distance=distance, rel_height=depth, **chosen)[0]
        yield Case("FindPeaks", [x, bounds, distance, depth], expected=[want.astype("int32")])
    free = np.float64([[-np.inf, np.inf]] * 5)
    for inputs in ([x[None], free, 1.0, 0.5], [x, free, 0.0, 0.5], [x, free, 1.0, 2.0], [x, free * np.nan, 1.0, 0.5]):
        yield Case("FindPeaks", inputs, expected="error")


def cases(rng: np.random.Generator) -> Iterator[Case]:
    np.seterr(all="ignore")
    for family in (convolutions, recursions, fits, joins, peaks):
        yield from family(rng)
