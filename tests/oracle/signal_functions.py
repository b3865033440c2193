"""Records what SciPy and NumPy answer to calls of tl.signal and tl.spectral, in signal-functions.json.gz."""

import base64
import gzip
import json
from pathlib import Path
from typing import Any, Iterator

import numpy as np
from sampling import values
from scipy import signal

Call = tuple[str, list, Any]
rng = np.random.default_rng(15)
WINDOWS = ["boxcar", "bartlett", "hann", "hamming", "blackman", "blackmanharris", "nuttall", "flattop"]
WINDOWS += [("kaiser", 8.6), ("gaussian", 2.5), ("tukey", 0.4), ("tukey", 0), ("tukey", 1)]
BANDS = {"lowpass": [0.2, 0.001, 0.9], "highpass": [0.3, 0.002, 0.75]}
BANDS |= {band: [[0.1, 0.3], [0.01, 0.011], [0.02, 0.9], [0.6, 0.7]] for band in ("bandpass", "bandstop")}


def noise(*dims: int, dtype: str = "float64") -> np.ndarray:
    return values(rng, dims, dtype)


def designs() -> Iterator[Call]:
    for window in WINDOWS:
        for length, periodic in ((1, True), (2, False), (8, True), (8, False), (11, True), (11, False)):
            yield "getWindow", [window, length, {"periodic": periodic}], signal.get_window(window, length, periodic)
    for band, cutoffs in BANDS.items():
        for cutoff in cutoffs:
            for order in (1, 2, 3, 4, 7, 12):
                yield "butter", [order, cutoff, {"type": band}], signal.butter(order, cutoff, band, output="sos")
            yield "firwin", [15, cutoff, {"type": band}], signal.firwin(15, cutoff, pass_zero=band)
    yield "butter", [5, 50, {"fs": 1000}], signal.butter(5, 50, fs=1000, output="sos")
    yield "firwin", [8, 50, {"fs": 1000}], signal.firwin(8, 50, fs=1000)
    yield "firwin", [1, 0.5], signal.firwin(1, 0.5)
    for cutoff in ([0.2, 0.4], [0.1, 0.3, 0.6]):
        yield "firwin", [21, cutoff], signal.firwin(21, cutoff)
        options = {"window": ("kaiser", 4), "scale": False}
        yield "firwin", [21, cutoff, {"type": "bandpass"} | options], signal.firwin(21, cutoff, pass_zero=False, **options)


def convolutions() -> Iterator[Call]:
    for name in ("convolve", "correlate"):
        for mode in ("full", "same", "valid"):
            for length, taps, dtype in ((9, 4, "float32"), (9, 5, "float64"), (4, 9, "float64"), (3, 4, "float64"), (6, 3, "complex128")):
                x, kernel = noise(length, dtype=dtype), noise(taps, dtype=dtype)
                yield name, [x, kernel, mode], getattr(signal, name)(x, kernel, mode)
            x, kernel = noise(8, 3), noise(4)
            want = np.apply_along_axis(getattr(signal, name), 0, x, kernel, mode)
            yield name, [x, kernel, mode, {"axis": 0}], want
    for up, down in ((1, 3), (3, 1), (2, 3), (160, 147), (16000, 44100), (4, 4)):
        for x, axis in ((noise(1), 0), (noise(50, dtype="float32"), -1), (noise(31, 2), 0)):
            yield "resamplePoly", [x, up, down, {"axis": axis}], signal.resample_poly(x, up, down, axis)
    for window in ("hann", noise(6), noise(7)):
        yield "resamplePoly", [x, 3, 2, {"axis": 0, "window": window}], signal.resample_poly(x, 3, 2, window=window)


def recursions() -> Iterator[Call]:
    for x, axis in ((noise(60), -1), (noise(45, 3), 0), (noise(2, 40, dtype="complex128"), 1)):
        along = {"axis": axis}
        for b, a in (signal.butter(3, 0.3), ([1, 2, 3], [2]), ([1], [2, -1]), ([1, 2, 3, 4, 5], [1, 0.5]), ([2], [4])):
            b, a = np.float64(b), np.float64(a)
            yield "lfilter", [b, a, x, along], signal.lfilter(b, a, x, axis)
            if len(a) > 1:
                yield "filtfilt", [b, a, x, along], signal.filtfilt(b, a, x, axis)
        for design in ((3, 0.2), (4, 0.4, "highpass"), (3, [0.2, 0.5], "bandpass")):
            sos = signal.butter(*design, output="sos")
            yield "sosfilt", [sos, x, along], signal.sosfilt(sos, x, axis)
            yield "sosfiltfilt", [sos, x, along], signal.sosfiltfilt(sos, x, axis)
        for options in ({"padtype": "even"}, {"padtype": "constant", "padlen": 7}, {"padlen": 0}):
            yield "sosfiltfilt", [sos, x, along | options], signal.sosfiltfilt(sos, x, axis, **options)
    x, zi = noise(2, 9), noise(3, 2, 2)
    yield "sosfilt", [sos, x, {"zi": zi}], dict(zip(("y", "zf"), signal.sosfilt(sos, x, zi=zi)))
    b, a = sos[0, :3], sos[0, 3:]
    yield "lfilter", [b, a, x, {"zi": zi[0]}], dict(zip(("y", "zf"), signal.lfilter(b, a, x, zi=zi[0])))
    steady = signal.sosfilt(sos, x[0], zi=signal.sosfilt_zi(sos) * x[0, 0])[0]
    yield "sosfilt", [sos, x[0], {"initial": "steady"}], steady


def fits() -> Iterator[Call]:
    for x, axis in ((noise(23, dtype="float32"), -1), (noise(14, 2), 0)):
        for options in ({}, {"type": "constant"}, {"bp": [4, 9]}):
            yield "detrend", [x, {"axis": axis} | options], signal.detrend(x, axis, **options)
        for length, order in ((5, 2), (6, 3), (11, 4), (3, 0)):
            for options in ({}, {"deriv": 1, "delta": 0.5}, {"deriv": 2}):
                # SciPy fits the ends of float32 in float32, which loses a few digits.
                want = signal.savgol_filter(x.astype("float64"), length, order, axis=axis, **options).astype(x.dtype)
                yield "savgolFilter", [x, length, order, {"axis": axis} | options], want
        for mode in ("mirror", "nearest", "wrap", "constant"):
            for length in (4, 7, 41):
                options = {"axis": axis, "mode": mode, "cval": 3}
                yield "savgolFilter", [x, length, 2, options], signal.savgol_filter(x, length, 2, **options)
    x = np.cumsum(rng.permutation(200) - 99.5) + rng.random(200).round(3)
    for options in ({}, {"height": 0}, {"height": [None, 0]}, {"distance": 9}, {"prominence": 60, "width": 3}):
        yield "findPeaks", [x, options], signal.find_peaks(x, **options)[0].astype("int32")


def spectra() -> Iterator[Call]:
    def welch(x: np.ndarray, **options: Any) -> Call:
        return "welch", [x, options], dict(zip(("frequencies", "power"), signal.welch(x, **options)))

    yield welch(noise(600, dtype="float32"))
    yield welch(noise(21), nperseg=21)
    yield welch(noise(50, 2), fs=100, nperseg=15, axis=0)
    yield welch(noise(2, 50), nperseg=16, noverlap=3, nfft=33, detrend="linear", scaling="spectrum")
    yield welch(noise(50), window=noise(12), detrend=False)
    yield welch(noise(50), window=("tukey", 0.25), nperseg=10, noverlap=0)
    for x, axis in ((noise(1), 0), (noise(12, dtype="float32"), 0), (noise(9, 2), 0), (noise(2, 3, 8), 1)):
        yield "hilbert", [x, {"axis": axis}], signal.hilbert(x, axis=axis)
        for n in (6, 15):
            yield "hilbert", [x, {"axis": axis, "n": n}], signal.hilbert(x, n, axis)
    x = noise(3, 4, 5)
    for name in ("fft2", "ifft2", "fftshift", "ifftshift"):
        yield name, [x], getattr(np.fft, name)(x)
        yield name, [x, {"axes": [2, 0]}], getattr(np.fft, name)(x, axes=(2, 0))
    for name in ("fftfreq", "rfftfreq"):
        for args in ([1], [6], [7, 0.01]):
            yield name, args, getattr(np.fft, name)(*args)


def encode(array: np.ndarray) -> dict:
    return {"tensor": [array.dtype.name, array.shape, base64.b64encode(array.tobytes()).decode()]}


if __name__ == "__main__":
    calls = [call for family in (designs, convolutions, recursions, fits, spectra) for call in family()]
    text = json.dumps(calls, separators=(",", ":"), default=encode)
    Path(__file__).with_name("signal-functions.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
