"""The ragged, sparse, table and seeded ops of saved models."""

import itertools
from typing import Iterator

import numpy as np
import tensorflow as tf
from sampling import EVERY_DTYPE, Case, index, shape, values

SOME_DTYPES = ["int32", "float32", "string", "bool", "int64", "float64"]


def nested_splits(rng: np.random.Generator, depth: int) -> list[np.ndarray]:
    levels, count = [], rng.integers(1, 4)
    for _ in range(depth):
        levels.append(np.cumsum([0, *rng.integers(0, 4, count)]))
        count = levels[-1][-1]
    return levels


def ragged(rng: np.random.Generator) -> Iterator[Case]:
    for dtype in SOME_DTYPES * 6:
        splits = nested_splits(rng, rng.integers(1, 3))
        inner = rng.integers(1, 3, rng.integers(2)).tolist()
        items = values(rng, [splits[-1][-1], *inner], dtype)
        yield Case("RaggedTensorToSparse", [*splits, items])
        rows = index(rng, rng.integers(len(splits[0]) - 1, size=rng.integers(1, 4, rng.integers(3))))
        yield Case("RaggedGather", [*splits, items, rows], {"OUTPUT_RAGGED_RANK": len(splits) + rows.ndim - 1})
        asked = [-1, [*rng.choice([-1, 1, 2, 5], len(splits) + 1), *inner]][rng.integers(2)]
        first = [np.int64(asked), items, values(rng, inner * int(rng.integers(2)), dtype)]
        yield Case("RaggedTensorToTensor", first + splits, {"row_partition_types": ["ROW_SPLITS"] * len(splits)})
        ids = [np.repeat(np.arange(len(it) - 1), np.diff(it)) for it in splits]
        kinds = {"row_partition_types": ["FIRST_DIM_SIZE"] + ["VALUE_ROWIDS"] * len(ids)}
        yield Case("RaggedTensorToTensor", [*first, np.int64(len(splits[0]) - 1), *ids], kinds)
    three = np.float32([1, 2, 3])
    yield Case("RaggedGather", [np.int64([0, 1, 3]), three, np.int32([2])], {"OUTPUT_RAGGED_RANK": 1})
    for splits in np.int64([0, 4]), np.int64([0, 2, 1, 3]):
        yield Case("RaggedTensorToSparse", [splits, three], expected="error")
        yield Case("RaggedTensorToTensor", [np.int64(-1), three, three[0], splits], {"row_partition_types": ["ROW_SPLITS"]}, expected="error")
    for dtype in ["int32", "int64", "float32", "float64"] * 7:
        yield Case("RaggedRange", [values(rng, [3] * rng.integers(2), dtype) for _ in range(3)])
        splits = nested_splits(rng, 1)[0]
        numbers, size = rng.integers(6, size=splits[-1]), np.int64(rng.integers(1, 6))
        weights, attrs = values(rng, [len(numbers) * rng.integers(2)], dtype), {"binary_output": bool(rng.integers(2))}
        yield Case("RaggedBincount", [splits, numbers, size, weights], attrs)
        places = np.argwhere(np.arange(4) < np.diff(splits)[:, None])
        yield Case("SparseBincount", [places, numbers, np.int64([len(splits) - 1, 4]), size, weights], attrs)
    yield Case("RaggedBincount", [np.int64([0, 1]), np.int64([-1]), np.int64(2), three[:0]])


def sparse(rng: np.random.Generator) -> Iterator[Case]:
    for dtype in ["float32", "float64"] * 12:
        places = rng.permutation(np.argwhere(rng.random([3, 4]) < 0.5))
        items, flips = values(rng, [len(places)], dtype), rng.random(2) < 0.5
        yield Case("SparseReorder", [places, items, np.int64([3, 4])])
        other = values(rng, [3 if flips[0] else 4, 5][:: -1 if flips[1] else 1], dtype)
        attrs = {"adjoint_a": bool(flips[0]), "adjoint_b": bool(flips[1])}
        yield Case("SparseTensorDenseMatMul", [index(rng, places), items, np.int64([3, 4]), other], attrs, atol=1e-12)
        rows, segments = rng.integers(5, size=6), np.sort(rng.integers(4, size=6))
        yield Case("SparseSegmentSqrtN", [values(rng, [5, 3], dtype), index(rng, rows), index(rng, segments)], atol=2e-6)
    yield Case("SparseTensorDenseMatMul", [np.int64([[0, 4]]), np.float32([1]), np.int64([3, 4]), np.ones([4, 2], "float32")])
    yield Case("SparseSegmentSqrtN", [np.ones([2, 2], "float32"), np.int32([0, 1]), np.int32([1, 0])])


def tables(rng: np.random.Generator) -> Iterator[Case]:
    for dtype in ["int32", "int64", "float32", "float64"] * 6:
        boundaries = np.sort(rng.integers(-8, 8, rng.integers(5)) / 2).tolist()
        yield Case("Bucketize", [values(rng, shape(rng), dtype, True)], {"boundaries": boundaries})
        yield Case("InvertPermutation", [index(rng, rng.permutation(rng.integers(7)))])
    yield Case("Bucketize", [np.float32([1])], {"boundaries": [2.0, 1.0]})
    yield Case("InvertPermutation", [np.int32([1, 1])])
    for dtype in ["int32", "int64", "string"] * 7:
        yield Case("ListDiff", [values(rng, [rng.integers(9)], dtype), values(rng, [rng.integers(5)], dtype)])
    for dtype in SOME_DTYPES * 4:
        dims, cell = shape(rng, 0, 2), shape(rng, 0, 1)
        yield Case("DynamicPartition", [values(rng, dims + cell, dtype), np.int32(rng.integers(3, size=dims))], {"num_partitions": 3})
        places = np.split(np.int32(rng.permutation(7)), [2, 3])
        parts = [values(rng, [len(it), *cell], dtype) for it in places]
        answer = tf.dynamic_stitch(places, list(map(tf.constant, parts))).numpy()
        for op in "DynamicStitch", "ParallelDynamicStitch":
            yield Case(op, places + parts, {"N": 3}, expected=[answer])
    yield Case("DynamicPartition", [np.float32([1]), np.int32([3])], {"num_partitions": 3})
    yield Case("DynamicStitch", [np.int32([-1]), np.float32([1])], {"N": 1}, expected="error")


def seeded(rng: np.random.Generator) -> Iterator[Case]:
    for i in range(22):
        yield Case("StatelessRandomGetKeyCounter", [index(rng, rng.integers(-99, 99, 2))])
        counter = np.uint64([2**64 - 1, 5]) if i < 2 else rng.integers(2**64, size=2, dtype="uint64")
        given = [index(rng, shape(rng, 0, 2)), rng.integers(2**64, size=1, dtype="uint64"), counter, np.int32(1 + 2 * (i % 2))]
        dtype = {"dtype": ["float32", "float64"][i % 2]}
        yield Case("StatelessRandomUniformV2", given, dtype)
        yield Case("StatelessRandomNormalV2", given, dtype, ulps=4, atol=1e-15)
        yield Case("StatelessRandomUniformIntV2", [*given, *index(rng, [-5, 1000])])


def arranging(rng: np.random.Generator) -> Iterator[Case]:
    for dtype in [it for it in EVERY_DTYPE if it != "string"] * 3:
        batch, (rows, columns), k = shape(rng, 0, 2), rng.integers(1, 5, 2), np.int32(rng.integers(-2, 3))
        matrices = values(rng, [*batch, rows, columns], dtype)
        diagonals = values(rng, np.diagonal(matrices, k, -2, -1).shape, dtype)
        zero = np.zeros([], dtype)
        yield Case("MatrixDiagPartV3", [matrices, k, zero])
        yield Case("MatrixSetDiagV3", [matrices, diagonals, np.int32([k, k])])
        if diagonals.shape[-1]:
            sizes = np.int32([rows, columns] if rng.integers(2) else [-1, -1])
            yield Case("MatrixDiagV3", [diagonals, k, *sizes, values(rng, [], dtype)])
        dims, axes = rng.integers(1, 5, 3), rng.permutation(3).tolist()
        lengths = index(rng, rng.integers(dims[axes[0]] + 1, size=dims[axes[1]]))
        yield Case("ReverseSequence", [values(rng, dims, dtype), lengths], {"seq_dim": axes[0], "batch_dim": axes[1]})
    yield Case("ReverseSequence", [np.ones([1, 2], "float32"), np.int32([3])], {"seq_dim": 1})
    filters = "lanczos1 lanczos3 lanczos5 gaussian box triangle keyscubic mitchellcubic".split()
    for name, antialias, size in itertools.product(filters, (True, False), ([3, 11], [4, 2])):
        given = [values(rng, [2, 7, 5, 2], "float32"), np.int32(size), np.float32(size) / np.float32([7, 5]), np.float32([0, rng.integers(2) * 1.25])]
        yield Case("ScaleAndTranslate", given, {"kernel_type": name, "antialias": antialias}, atol=2e-5)


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for family in (ragged, sparse, tables, seeded, arranging):
        yield from family(rng)
