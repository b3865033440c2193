from typing import Iterator

import numpy as np
from sampling import Case, shape, values

DTYPES = ["bool", "int16", "float32", "float64", "complex128"]
ALIGNMENTS = ["RIGHT_LEFT", "LEFT_RIGHT", "LEFT_LEFT", "RIGHT_RIGHT"]


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for i in range(28):
        dtype, batch = DTYPES[i % 5], shape(rng, 0, 1)
        rows, columns = rng.integers(1, 6, 2).tolist()
        matrices = values(rng, [*batch, rows, columns], dtype)
        main = values(rng, [*batch, min(rows, columns)], dtype)
        yield from (Case("MatrixDiag", [main]), Case("MatrixDiagPart", [matrices]))
        yield Case("MatrixSetDiag", [matrices, main])

        low, high = sorted(rng.integers(1 - rows, columns, 2).tolist())
        k = np.int32(low if low == high and i % 2 else [low, high])
        longest = min(rows + min(high, 0), columns - max(low, 0))
        band = values(rng, [*batch, *[high - low + 1] * (high > low), longest], dtype)
        padding = values(rng, [], dtype)
        sizes = np.int32([-1, -1] if i % 3 == 0 and high == low else [rows, columns])
        for version, attrs in (("V2", {}), ("V3", {"align": ALIGNMENTS[i % 4]})):
            yield Case(f"MatrixDiag{version}", [band, k, *sizes, padding], attrs)
            yield Case(f"MatrixDiagPart{version}", [matrices, k, padding], attrs)
            yield Case(f"MatrixSetDiag{version}", [matrices, band, k], attrs)

    square, pair, free = np.ones([3, 3]), np.ones(2), np.int32(-1)
    for sizes in ([-1, 5], [4, -1], [1, 3], [5, 5]):
        yield Case("MatrixDiagV3", [pair, np.int32(1), *np.int32(sizes), 0.0])
    yield Case("MatrixDiagV3", [pair, np.int32([0, 1]), free, free, 0.0], expected="error")
    for k in (3, [1, 0], [0, 1, 2]):
        yield Case("MatrixDiagPartV3", [square, np.int32(k), 0.0])
    yield from (Case("MatrixSetDiag", [square, pair]), Case("MatrixDiagPart", [pair]))
