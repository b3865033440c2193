// Counting and comparing class labels.

import { DTYPES } from '../../../js/base/dtypes.js';
import { invalid } from '../../../js/base/errors.js';
import { describe, lengthOf, sizesDiffer } from '../../../js/functions/axes.js';
import { promote } from '../../../js/functions/elementwise/promotion.js';
import type { Picked } from '../../../js/functions/elementwise/result-types.js';
import { type Promised, promised } from '../../../js/functions/promised.js';
import { checkRank } from '../../../js/functions/ranks.js';
import { type Summed, summable } from '../../../js/functions/reductions/arguments.js';
import { castTo, toTensor } from '../../../js/tensor/convert.js';
import { run, runAll } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';
import { indicesOf } from './indices.js';

/**
 * `bincount` of a vector, or of each row of a matrix. With `binaryOutput`, 1 for each value that
 * appears at all.
 * @example
 * tl.denseBincount([[1, 1], [0, 2]], null, 3); // [[0, 2, 0], [1, 0, 1]]
 */
export function denseBincount<W extends TensorLike | null>(
  x: TensorLike,
  weights: W,
  size: number | Tensor,
  binaryOutput = false,
): Tensor<W extends null ? 'int32' : Summed<W>['dtype']> {
  const terms = weights == null ? indicesOf([]) : summable(weights);
  return run('DenseBincount', [indicesOf(x), size, terms], { binary_output: binaryOutput });
}

/**
 * How often each label, a row, met each prediction, a column.
 * @example
 * tl.confusionMatrix([0, 1, 1], [0, 0, 1], 2); // [[1, 0], [1, 1]]
 */
export function confusionMatrix(
  labels: TensorLike,
  predictions: TensorLike,
  numClasses: number,
): Tensor<'int32'> {
  if (!(Number.isInteger(numClasses) && numClasses > 0)) {
    invalid(`numClasses must be a positive integer, not ${numClasses}`);
  }
  const [rows, columns] = [labels, predictions].map(indicesOf);
  checkRank('labels', rows, [1], 'a vector');
  const pairs = run('Pack', [rows, columns], { axis: 1 });
  return run('ScatterNd', [pairs, run('OnesLike', [rows]), [numClasses, numClasses]]);
}

/**
 * Whether each target is among the `k` classes with the largest predictions, which lie along the
 * last axis. Of equals, the first counts as the larger.
 * @example
 * tl.inTopK([[1, 3, 2], [1, 3, 2]], [2, 0], 2); // [true, false]
 */
export function inTopK(predictions: TensorLike, targets: TensorLike, k = 1): Tensor<'bool'> {
  const [scores, wanted] = [toTensor(predictions), indicesOf(targets)];
  const differs = (size: unknown, axis: number): boolean =>
    sizesDiffer(size, scores.staticShape[axis]);
  if (scores.rank !== wanted.rank + 1 || wanted.staticShape.some(differs)) {
    invalid(`${describe(wanted)} is not one target for each row of ${describe(scores)}`);
  }
  if (!(k >= 1)) invalid(`k must be at least 1, not ${k}`);
  const best = runAll('TopKV2', [scores, k], { sorted: false })[1];
  return run('Any', [run('Equal', [best, run('ExpandDims', [wanted, -1])]), -1]);
}

/**
 * `inTopK` as a promise, for code from TF.js.
 * @example
 * tl.inTopKAsync([[1, 3, 2]], [1]);
 */
export const inTopKAsync: Promised<typeof inTopK> = promised(inTopK);

/**
 * The elements of the vector `x` that are not in `y`, in their order, and their indices.
 * @example
 * tl.setdiff1d([5, 2, 7, 2], [5, 9])[0]; // [2, 7, 2]
 */
export function setdiff1d<X extends TensorLike, Y extends TensorLike>(
  x: X,
  y: Y,
): [values: Picked<X, Y>, indices: Tensor<'int32'>] {
  const [all, others] = promote([x, y]);
  checkRank('x', all, [1], 'a vector');
  checkRank('y', others, [1], 'a vector');
  // Values are numbered as they first appear, so those of `y` get the lowest numbers.
  const numbers = runAll('Unique', [run('ConcatV2', [others, all, 0])], { _equal_nan: true })[1];
  const sizes = run('Pack', [lengthOf(others, 0), -1], { T: 'int32' });
  const [theirs, ours] = runAll('SplitV', [numbers, sizes, 0], { num_split: 2 });
  const places = run('Where', [run('Greater', [ours, run('Max', [theirs, 0])])]);
  const indices = castTo(run('Reshape', [places, [-1]]), DTYPES.int32) as Tensor<'int32'>;
  return [run('GatherV2', [all, indices, 0]), indices];
}

/**
 * `setdiff1d` as a promise, for code from TF.js.
 * @example
 * tl.setdiff1dAsync([5, 2], [5]);
 */
export const setdiff1dAsync: Promised<typeof setdiff1d> = promised(setdiff1d);
