// Sorting, and what is read off sorted values.

import { lengthOf, shapeFrom } from '../../../js/functions/axes.js';
import { promote, Use } from '../../../js/functions/elementwise/promotion.js';
import { apply, swapWithLast } from '../../../js/functions/reductions/arguments.js';
import { toTensor } from '../../../js/tensor/convert.js';
import { run, runAll } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { Like, TensorLike } from '../../../js/tensor/types.js';

/** Applies an op of the last axis to another. */
const along = (op: string, x: TensorLike, axis: number): Tensor<never> =>
  swapWithLast(apply(op, swapWithLast(toTensor(x), axis)), axis);

/**
 * The values in rising order along an axis: NaN last, and strings by code point.
 * @example
 * tl.sort(['pear', 'fig']); // ["fig", "pear"]
 * tl.sort([3, 1, 2]); // [1, 2, 3]
 */
export const sort = <X extends TensorLike>(x: X, axis = -1): Like<X> => along('Sort', x, axis);

/**
 * The indices that `sort` takes its values from. Equal values keep their order.
 * @example
 * tl.argSort([3, 1, NaN, 1]); // [1, 3, 0, 2]
 */
export const argSort = (x: TensorLike, axis = -1): Tensor<'int32'> => along('ArgSort', x, axis);

/**
 * The `k` largest values of the last axis in falling order, and their indices. NaN is the largest.
 * @example
 * tl.topk([1, 9, 4], 2).indices; // [1, 2]
 */
export function topk<X extends TensorLike>(
  x: X,
  k: number | Tensor = 1,
  sorted?: boolean,
): { values: Like<X>; indices: Tensor<'int32'> } {
  const [values, indices] = runAll('TopKV2', [x, k], { sorted });
  return { values, indices };
}

/**
 * Where values would go in a sorted vector, or in each row of a sorted tensor: before their equals,
 * or on the right side after them. NaN is the largest value, as in `sort`.
 * @example
 * tl.searchSorted([1, 3, 3, 7], [3, 8], 'right'); // [3, 4]
 */
export function searchSorted(
  sortedSequence: TensorLike,
  values: TensorLike,
  side: 'left' | 'right' = 'left',
): Tensor<'int32'> {
  const pair = promote([sortedSequence, values], Use.Joining);
  const asRows = (x: Tensor): Tensor =>
    apply('Reshape', x, pair[0].rank < 2 ? [1, -1] : shapeFrom([-1, lengthOf(x, -1)]));
  const places = run(side === 'left' ? 'LowerBound' : 'UpperBound', pair.map(asRows), {
    _nan_last: true,
  });
  return apply('Reshape', places, apply('Shape', pair[1]));
}

/**
 * `searchSorted` on the left side.
 * @example
 * tl.lowerBound([1, 3, 3, 7], [3]); // [1]
 */
export const lowerBound = (sortedSequence: TensorLike, values: TensorLike): Tensor<'int32'> =>
  searchSorted(sortedSequence, values);

/**
 * `searchSorted` on the right side.
 * @example
 * tl.upperBound([1, 3, 3, 7], [3]); // [3]
 */
export const upperBound = (sortedSequence: TensorLike, values: TensorLike): Tensor<'int32'> =>
  searchSorted(sortedSequence, values, 'right');
