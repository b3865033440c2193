// A sparse tensor is three dense ones: indices [n, rank], values [n] and a shape.

import { DTYPES } from '../../../js/base/dtypes.js';
import { knownSize } from '../../../js/functions/axes.js';
import { promote, toFloat } from '../../../js/functions/elementwise/promotion.js';
import type { Picked, Widened } from '../../../js/functions/elementwise/result-types.js';
import { widenedSum } from '../../../js/functions/elementwise/widening.js';
import type { Averaged } from '../../../js/functions/reductions/arguments.js';
import { toTensor } from '../../../js/tensor/convert.js';
import { run, runAll } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';

type Indices = Tensor<'int64'>;

const int64 = (value: TensorLike): Tensor => toTensor(value, DTYPES.int64);

/**
 * Gives each row that has no entry `defaultValue` in its first place.
 * @example
 * tl.sparse.sparseFillEmptyRows([[1, 0]], [7], [2, 2], -1).outputValues; // [-1, 7]
 */
export function sparseFillEmptyRows<X extends TensorLike, V extends TensorLike>(
  indices: TensorLike,
  values: X,
  denseShape: TensorLike,
  defaultValue: V,
): {
  outputIndices: Indices;
  outputValues: Picked<X, V>;
  emptyRowIndicator: Tensor<'bool'>;
  reverseIndexMap: Indices;
} {
  const [items, filler] = promote([values, defaultValue]);
  const [outputIndices, outputValues, emptyRowIndicator, reverseIndexMap] = runAll(
    'SparseFillEmptyRows',
    [int64(indices), items, int64(denseShape), filler],
  );
  return { outputIndices, outputValues, emptyRowIndicator, reverseIndexMap };
}

/**
 * The indices of the same entries under another shape, which may hold one -1.
 * @example
 * tl.sparse.sparseReshape([[1, 2]], [2, 3], [-1]).outputIndices.cast('int32'); // [[5]]
 */
export function sparseReshape(
  inputIndices: TensorLike,
  inputShape: TensorLike,
  newShape: TensorLike,
): { outputIndices: Indices; outputShape: Indices } {
  const inputs = [inputIndices, inputShape, newShape].map(int64);
  const [outputIndices, outputShape] = runAll('SparseReshape', inputs);
  return { outputIndices, outputShape };
}

/**
 * Sums the rows of `data` that `indices` picks, by their sorted `segmentIds`.
 * @example
 * tl.sparse.sparseSegmentSum([1, 2, 4], [0, 2, 1], [0, 0, 1]); // [5, 2]
 */
export function sparseSegmentSum<X extends TensorLike>(
  data: X,
  indices: TensorLike,
  segmentIds: TensorLike,
): Widened<X> {
  const terms = knownSize(toTensor(indices)) ?? Infinity;
  return run('SparseSegmentSum', [widenedSum(data, terms), indices, segmentIds]);
}

/**
 * As `sparseSegmentSum`, for the mean. That of integers is float64.
 * @example
 * tl.sparse.sparseSegmentMean([1, 2, 4], [0, 2, 1], [0, 0, 1]); // [2.5, 2]
 */
export function sparseSegmentMean<X extends TensorLike>(
  data: X,
  indices: TensorLike,
  segmentIds: TensorLike,
): Averaged<X> {
  return run('SparseSegmentMean', [toFloat(data, DTYPES.float64), indices, segmentIds]);
}
