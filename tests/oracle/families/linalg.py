"""Well-conditioned matrices. The signs of singular vectors and eigenvectors are free, so they are
recorded only for diagonal matrices; tests/js/linalg checks the rest by their residuals."""

from typing import Iterator

import mpmath
import numpy as np
from sampling import COMPLEXES, REALS, Case, values
from scipy.spatial.distance import cdist

DTYPES = ["float32", "float64", *COMPLEXES]
SQUARES = [[1, 1], [2, 2], [2, 3, 3], [4, 4], [2, 1, 5, 5], [9, 9], [0, 0], [0, 2, 2]]
OBLONGS = [[1, 1], [3, 1], [2, 4, 3], [2, 5], [10, 4], [3, 3], [0, 3, 2]]


def adjoint(a: np.ndarray) -> np.ndarray:
    return a.conj().swapaxes(-1, -2)


def exponential_of(a: np.ndarray) -> np.ndarray:
    if not a.size:
        return a
    with mpmath.workdps(40):
        each = [mpmath.expm(mpmath.matrix(it.tolist())).tolist() for it in a.reshape(-1, *a.shape[-2:])]
    return np.array(each, a.dtype).reshape(a.shape)


def regular(rng: np.random.Generator, dims: list[int], dtype: str) -> np.ndarray:
    """Large off the diagonal, so that it needs pivots."""
    heavy = np.roll(np.eye(*dims[-2:]), 1, -1) * 3
    return (values(rng, dims, dtype) / 8 + heavy).astype(dtype)


def squares(rng: np.random.Generator, dtype: str, near: dict) -> Iterator[Case]:
    for i, dims in enumerate(SQUARES):
        a = regular(rng, dims, dtype)
        b = values(rng, [*dims[:-1], 1 + i % 3], dtype)
        flip = {"adjoint": bool(i % 2)}
        yield Case("MatrixSolve", [a, b], flip, **near)
        yield Case("MatrixInverse", [a], flip, **near)
        yield Case("MatrixDeterminant", [a], **near)
        yield Case("LogMatrixDeterminant", [a], **near)
        yield Case("Lu", [a], {"output_idx_type": ["int32", "int64"][i % 2]}, **near)
        definite = a @ adjoint(a)
        yield Case("Cholesky", [np.tril(definite)], **near)
        sides = values(rng, [[], [3, 1, 1], [1]][i % 3] + [dims[-1], 2], dtype)
        yield Case("MatrixTriangularSolve", [definite, sides], flip | {"lower": i % 4 < 2}, **near)

        none = np.zeros(0, dtype)
        rising = [np.linalg.eigvalsh(definite).astype(dtype), none]
        yield Case("SelfAdjointEigV2", [np.tril(definite)], {"compute_v": False}, expected=rising, **near)
        wide = np.result_type(dtype, "complex64").name
        upper = np.triu(definite)
        diagonal = [np.diagonal(upper, 0, -2, -1).astype(wide), none.astype(wide)]
        yield Case("Eig", [upper], {"compute_v": False, "Tout": wide}, expected=diagonal, **near)
        yield Case("MatrixExponential", [a], expected=[exponential_of(a)], **near)
    steps = np.diag([1, 2, 4]).astype(dtype)
    yield Case("SelfAdjointEigV2", [steps], **near)
    yield Case("Eig", [steps], {"Tout": wide}, **near)
    yield Case("Svd", [steps], **near)


def oblongs(rng: np.random.Generator, dtype: str, near: dict) -> Iterator[Case]:
    for i, dims in enumerate(OBLONGS):
        a = regular(rng, dims, dtype)
        yield Case("Qr", [a], {"full_matrices": bool(i % 2)}, **near)
        falling = [np.linalg.svd(a, compute_uv=False).astype(dtype), *np.zeros([2, 0], dtype)]
        yield Case("Svd", [a], {"compute_uv": False}, expected=falling, **near)
        b = values(rng, [*dims[:-1], 2], dtype)
        yield Case("MatrixSolveLs", [a, b, np.float64(0.5 * (i % 3))], {"fast": i % 4 > 0}, **near)
    yield Case("MatrixSolveLs", [np.ones([3, 2], dtype), np.eye(3, dtype=dtype), 0.0], {"fast": False}, **near)


def products(rng: np.random.Generator) -> Iterator[Case]:
    for dtype in REALS:
        for dims in ([3], [2, 2, 3], [0, 3]):
            yield Case("Cross", [values(rng, dims, dtype) for _ in "ab"], atol=0.02 * (dtype == "float16"))
    yield from (Case("Cross", [np.ones(2), np.ones(2)]), Case("Cross", [np.ones(3), np.ones([2, 3])]))
    for depth in (2, 5, 37):
        for metric in ("euclidean", "sqeuclidean", "cosine"):
            for first, second, result in (("int8",) * 2 + ("float64",), ("float32",) * 3, ("float32", "float64", "float64")):
                a, b = values(rng, [5, depth], first), values(rng, [3, depth], second)
                expected = [cdist(a, b, metric).astype(result)]
                yield Case("Distances", [a, b], {"metric": metric, "Tout": result}, 4, 1e-15, expected)


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for dtype in DTYPES:
        near = {"ulps": 32, "atol": 32 * float(np.finfo(dtype).eps)}
        yield from squares(rng, dtype, near)
        yield from oblongs(rng, dtype, near)
    singular, oblong, vector = np.ones([2, 2, 2]), np.ones([2, 3]), np.ones(3)
    for op in ("MatrixInverse", "Lu", "MatrixDeterminant", "LogMatrixDeterminant"):
        yield Case(op, [singular])
    for op in ("MatrixInverse", "Lu", "MatrixDeterminant", "Cholesky", "SelfAdjointEigV2"):
        yield from (Case(op, [oblong]), Case(op, [vector]))
    yield from (Case("Qr", [vector]), Case("Svd", [vector]))
    for b in (np.ones([3, 1]), np.ones([2, 2, 1]), np.ones(2)):
        yield Case("MatrixSolve", [np.eye(2), b])
        yield Case("MatrixSolveLs", [np.eye(2), b, 0.0])
    yield Case("MatrixSolve", [singular, singular])
    # TensorFlow's CPU kernels give NaN and infinities for these.
    yield Case("Cholesky", [-np.eye(2)], expected="error")
    yield Case("MatrixTriangularSolve", [np.zeros([2, 2]), np.eye(2)], expected="error")
    yield from products(rng)
