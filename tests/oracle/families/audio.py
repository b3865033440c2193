import struct
from typing import Iterator

import numpy as np
from sampling import Case, values


def chunk(name: bytes, body: bytes) -> bytes:
    return name + struct.pack("<I", len(body)) + body


def header(channels: int, bits: int = 16, encoding: int = 1, extension: bytes = b"") -> bytes:
    frame = channels * bits // 8
    fields = struct.pack("<HHIIHH", encoding, channels, 8000, 8000 * frame, frame, bits)
    return chunk(b"fmt ", fields + extension)


def wav(*chunks: bytes) -> bytes:
    return chunk(b"RIFF", b"WAVE" + b"".join(chunks))


def decoding(rng: np.random.Generator) -> Iterator[Case]:
    def samples(count: int) -> bytes:
        return chunk(b"data", rng.integers(-32768, 32768, count).astype("<i2").tobytes())

    for channels in (1, 2, 3):
        for desired in ((-1, -1), (1, 4), (4, 12), (-1, 0)):
            attrs = dict(zip(("desired_channels", "desired_samples"), desired))
            yield Case("DecodeWav", [wav(header(channels), samples(7 * channels))], attrs)
    # TensorFlow aborts on this one.
    yield Case("DecodeWav", [wav(header(1), samples(3))], {"desired_samples": -2}, expected="error")
    notes = chunk(b"LIST", b"INFOnote")
    for file in (
        wav(header(1), notes, samples(5), notes),
        wav(chunk(b"JUNK", bytes(28)), header(2), samples(6)),
        wav(header(1, extension=bytes(2)), samples(3)),
        wav(header(1), chunk(b"LIST", b"odd"), samples(3)),
        wav(header(1), samples(0)),
        wav(header(1), samples(9))[:-5],
        wav(header(1), samples(9))[:30],
        wav(header(1)),
        wav(samples(4)),
        wav(header(0), samples(4)),
        wav(header(1, bits=8), samples(4)),
        wav(header(1, bits=32, encoding=3), samples(4)),
        b"<!doctype html><html></html>",
        b"",
    ):
        yield Case("DecodeWav", [file])
    # TensorFlow stumbles over the zero that the format puts after an odd chunk.
    padded = wav(header(1), chunk(b"LIST", b"odd") + b"\0", chunk(b"data", b"\0\x40"))
    yield Case("DecodeWav", [padded], expected=[np.float32([[0.5]]), np.int32(8000)])


def spectrograms(rng: np.random.Generator) -> Iterator[Case]:
    for window in (2, 3, 4, 7, 8, 16, 25, 32, 100, 480):
        for squared in (False, True):
            stride = int(rng.integers(1, window + 3))
            length = max(0, window + int(rng.integers(-1, 3)) * stride + 1)
            x = values(rng, [length, rng.integers(1, 3) if window < 50 else 1], "float32")
            attrs = {"window_size": window, "stride": stride, "magnitude_squared": squared}
            yield Case("AudioSpectrogram", [x], attrs, ulps=2, atol=1e-12)
    for dims, window, stride in (([8], 4, 1), ([8, 1], 1, 1), ([8, 1], 4, 0), ([0, 1], 4, 1)):
        attrs = {"window_size": window, "stride": stride}
        yield Case("AudioSpectrogram", [np.ones(dims, "float32")], attrs)


def cepstra(rng: np.random.Generator) -> Iterator[Case]:
    for bins in (2, 9, 33, 129, 257):
        for rate in (8000, 16000, 22050, 44100):
            bands = int(rng.integers(1, 45))
            attrs = {
                "upper_frequency_limit": float(rng.choice([2000, 4000, 7600])),
                "lower_frequency_limit": float(rng.choice([0, 20, 125])),
                "filterbank_channel_count": bands,
                "dct_coefficient_count": int(rng.integers(1, bands + 1)),
            }
            powers = values(rng, [rng.integers(1, 3), 2, bins], "float32") ** 2
            yield Case("Mfcc", [powers, np.int32(rate)], attrs, ulps=2, atol=1e-9)
    ones = np.ones([1, 1, 65], "float32")
    for powers in (ones, ones * 0, ones[:, :0], ones[0], ones[..., :1]):
        yield Case("Mfcc", [powers, np.int32(16000)], ulps=2, atol=1e-9)
    yield Case("Mfcc", [ones, np.int32(0)])
    for attrs in (
        {"dct_coefficient_count": 41},
        {"lower_frequency_limit": -1.0},
        {"upper_frequency_limit": 10.0},
    ):
        yield Case("Mfcc", [ones, np.int32(16000)], attrs)


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for family in (decoding, spectrograms, cepstra):
        yield from family(rng)
