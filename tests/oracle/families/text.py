from typing import Iterator

import numpy as np
from sampling import EVERY_DTYPE, FLOATS, REALS, Case, index, shape, values


def strings(rng: np.random.Generator) -> Iterator[Case]:
    letters = np.frombuffer(b"ab ,\xc3\0", "uint8")
    for delimiter in (b" ", b", ", b"", b"\xc3", b"x"):
        for skip_empty in (True, False):
            for count in (0, 1, 4):
                rows = [rng.choice(letters, rng.integers(9)).tobytes() for _ in range(count)]
                inputs = [np.array(rows, object), delimiter]
                yield Case("StringSplit", inputs, {"skip_empty": skip_empty})
    yield Case("StringSplit", [b"a b", b" "])
    yield Case("StringSplit", [np.array([b"a b"], object), np.array([b" ", b","], object)])

    # The hash changes its method at 4, 8, 17, 33 and 65 bytes, and then every 64.
    for size in [*range(10), 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 193, 1000]:
        texts = np.array([rng.bytes(size), rng.bytes(size)], object)
        yield Case("StringToHashBucketFast", [texts], {"num_buckets": 2**53 - 111})
    for buckets in (1, 7, 5000, 0):
        texts = values(rng, shape(rng), "string")
        yield Case("StringToHashBucketFast", [texts], {"num_buckets": buckets})


def ngrams(rng: np.random.Generator) -> Iterator[Case]:
    def attrs(widths: list[int], pad_width: int = 0, preserve: bool = False) -> dict:
        return {
            "separator": str(rng.choice(["", " ", "--"])),
            "ngram_widths": widths,
            "left_pad": "<",
            "right_pad": "/>",
            "pad_width": pad_width,
            "preserve_short_sequences": preserve,
        }

    for _ in range(50):
        splits = np.cumsum([0, *rng.integers(0, 5, rng.integers(4))])
        widths = rng.integers(1, 7, rng.integers(1, 3)).tolist()
        chosen = attrs(widths, int(rng.integers(-1, 3)), bool(rng.integers(2)))
        yield Case("StringNGrams", [values(rng, [splits[-1]], "string"), index(rng, splits)], chosen)
    words = values(rng, [3], "string")
    for splits in ([1, 3], [0, 2], [0, 4], [0, 2, 1, 3]):
        yield Case("StringNGrams", [words, np.int64(splits)], attrs([2]))
    yield Case("StringNGrams", [words, np.int64([0, 3])], attrs([0]))


def sparse(rng: np.random.Generator) -> Iterator[Case]:
    def entries(dims: np.ndarray) -> np.ndarray:
        return rng.integers(dims, size=[rng.integers(7), len(dims)])

    for dtype in EVERY_DTYPE * 2:
        dims = rng.integers(1, 6, rng.integers(1, 4))
        at = entries(dims)
        inputs = [at, values(rng, [len(at)], dtype), dims, values(rng, [], dtype)]
        yield Case("SparseFillEmptyRows", inputs)
        target = rng.permutation([*dims, 1])
        if rng.integers(2):
            target = np.int64([-1, *target[2:]])
        yield Case("SparseReshape", [at, dims, target])
    one, none = np.int64([[1, 1]]), np.zeros([0, 2], "int64")
    for at, dims in ((one, [1, 2]), (-one, [2, 2]), (one, [0, 2]), (none, [0, 2]), (one, [2])):
        items = np.ones(len(at), "float32")
        yield Case("SparseFillEmptyRows", [at, items, np.int64(dims), np.float32(0)])
    for target in ([5], [-1, -1], [-1, 4], [-2, -3], [0, -1]):
        yield Case("SparseReshape", [one, np.int64([2, 3]), np.int64(target)])
    yield Case("SparseReshape", [none, np.int64([0, 3]), np.int64([-1, 2])])
    yield Case("SparseReshape", [one, np.int64([2**30, 2**30]), np.int64([-1, 2**20])])

    for op, dtypes in (("SparseSegmentSum", REALS * 2), ("SparseSegmentMean", FLOATS * 7)):
        for dtype in dtypes:
            data = values(rng, [5, *shape(rng, 0, 2)], dtype)
            count = rng.integers(9)
            rows, segments = rng.integers(5, size=count), np.sort(rng.integers(4, size=count))
            yield Case(op, [data, index(rng, rows), index(rng, segments)], ulps=1)
        data = np.float32([[np.nan, 1], [2, np.inf], [3, 4]])
        for rows, segments in (
            ([0, 1, 2], [0, 0, 2]),
            ([3], [0]),
            ([-1], [0]),
            ([0, 1], [1, 0]),
            ([0], [-1]),
            ([0, 1], [0]),
        ):
            yield Case(op, [data, np.int32(rows), np.int32(segments)])


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for family in (strings, ngrams, sparse):
        yield from family(rng)
