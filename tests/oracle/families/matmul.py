from typing import Iterator

import numpy as np
from sampling import COMPLEXES, FLOATS, NUMBERS, Case, values

EQUATIONS = """ij,jk->ik ij,kj->ik ji,jk->ki bij,bjk->bik bhqd,bkhd->bhqk i,i-> i,j->ij ij,ij->ij ij,ij->
    ij,j->i ij,kl->ik ii,ij->j abc,cd->abd abc,dc->dba ij->ji ij->i ij-> ii->i ii-> iji->ji i->ii ij->ij
    ->  ,-> i,->i ij,jk->iik aA,Ab->ab""".split()
ELLIPSES = [
    ("...ij,...jk->...ik", [2, 1, 3, 4], [3, 4, 2]),
    ("i...j,j...->...i", [2, 3, 1, 4], [4, 5]),
    ("...i->...", [2, 3, 4]),
    ("...,...->...", [2, 1], [0]),
    ("a...a->...", [3, 2, 3]),
    ("ij,jk->...ik", [2, 3], [3, 2]),
    ("...i,i->", [2, 3], [3]),
    ("...i,...i->...", [2, 3], [4, 3]),
    ("ij,jk->ik", [2, 1], [3, 2]),
    ("ij,jk->ik", [2, 3, 1], [3, 2]),
    ("ij,jk", [2, 3], [3, 2]),
    ("ii->i", [2, 3]),
    ("i,i->i", [2]),
    ("i,i,i->i", [2], [2], [2]),
]


def operand(rng: np.random.Generator, dims: list[int], dtype: str, awkward: bool = False) -> np.ndarray:
    """Small whole numbers, so that sums are exact in any order."""
    x = values(rng, dims, dtype, awkward and dtype not in COMPLEXES)
    if dtype not in FLOATS + COMPLEXES:
        return x
    x = np.where(np.abs(x) == np.finfo(dtype).max, 1, x)
    return np.asarray(np.round(x / 2) if dtype in COMPLEXES else np.trunc(x / 2), dtype)


def factors(rng, dtype, sizes, flips, batches=([], []), awkward=False) -> list[np.ndarray]:
    rows, depth, columns = sizes
    a = [depth, rows] if flips[0] else [rows, depth]
    b = [columns, depth] if flips[1] else [depth, columns]
    return [operand(rng, [*batch, *dims], dtype, awkward) for batch, dims in zip(batches, (a, b))]


def cases(rng: np.random.Generator) -> Iterator[Case]:
    def flips() -> list[bool]:
        return (rng.random(2) < 0.4).tolist()

    def small() -> list[int]:
        return rng.choice([0, 1, 2, 3, 5, 9], 3, p=[0.05, 0.25, 0.2, 0.2, 0.2, 0.1]).tolist()

    # The tolerance only lets the sign of a zero differ.
    exact = {"ulps": 0.01}
    large = [[13, 21, 35], [1, 40, 45], [37, 19, 1], [7, 530, 9], [2, 9, 70], [11, 33, 3], [1, 77, 1]]
    for dtype in NUMBERS:
        sizes = [small() for _ in range(4)] + large[: 7 if dtype in ("float32", "float64", "int32") else 1]
        for i, size in enumerate(sizes):
            flip = flips()
            inputs = factors(rng, dtype, size, flip, awkward=i < 2)
            yield Case("MatMul", inputs, {"transpose_a": flip[0], "transpose_b": flip[1]}, **exact)
        for batches in (([2], [2]), ([2, 1], [3]), ([], [2]), ([2, 3], []), ([0], [1]), ([2, 1], [2, 1])):
            flip = flips()
            inputs = factors(rng, dtype, small(), flip, batches)
            attrs = {"adj_x": flip[0], "adj_y": flip[1]}
            yield Case("BatchMatMul", inputs, attrs, **exact)
            yield Case("BatchMatMulV2", inputs, attrs, **exact)
            yield Case("BatchMatMulV3", inputs, attrs | {"Tout": dtype}, **exact)
    for left in ("int8", "uint8"):
        for right in ("int8", "uint8"):
            inputs = [operand(rng, [2, 3, 9], left, True), operand(rng, [9, 5], right, True)]
            yield Case("BatchMatMulV3", inputs, {"Tout": "int32"})
    for a, b in (([2, 3], [2, 3]), ([3], [3, 2]), ([2, 2, 3], [3, 3, 2]), ([], [])):
        inputs = [operand(rng, a, "float32"), operand(rng, b, "float32")]
        for op in ("MatMul", "BatchMatMul", "BatchMatMulV2"):
            yield Case(op, inputs)
        yield Case("BatchMatMulV3", inputs, {"Tout": "float32"})

    for equation in EQUATIONS:
        for dtype in ("float32", *rng.choice(NUMBERS, 3)):
            lengths = [0, 1, 2, 3, 5]
            sizes = {label: rng.choice(lengths, p=[0.03, 0.17, 0.3, 0.3, 0.2]) for label in equation}
            terms = equation.split("->")[0].split(",")
            inputs = [operand(rng, [sizes[label] for label in term], dtype) for term in terms]
            yield Case("Einsum", inputs, {"equation": equation}, **exact)
    # TensorFlow 2.19 drops the unknown label of the first, and crashes on the second.
    for equation in ("i->ik", "......->..."):
        yield Case("Einsum", [operand(rng, [2], "float32")], {"equation": equation}, expected="error")
    for equation, *shapes in ELLIPSES:
        yield Case("Einsum", [operand(rng, dims, "float32") for dims in shapes], {"equation": equation}, **exact)
