// Distinct values, counts, and reductions of groups of rows.

import { DTYPES } from '../../../js/base/dtypes.js';
import { isEmpty, lengthOf, shapeFrom } from '../../../js/functions/axes.js';
import { typed } from '../../../js/functions/elementwise/promotion.js';
import { zeros } from '../../../js/functions/movement/creating.js';
import { unstack } from '../../../js/functions/movement/joining.js';
import {
  type Averaged,
  apply,
  averageable,
  type Summed,
  summable,
  swapWithLast,
} from '../../../js/functions/reductions/arguments.js';
import { castTo, toTensor } from '../../../js/tensor/convert.js';
import { run, runAll } from '../../../js/tensor/dispatch.js';
import { Tensor } from '../../../js/tensor/tensor.js';
import type { Like, TensorLike } from '../../../js/tensor/types.js';
import { indicesOf } from './indices.js';

function grouped(
  op: string,
  x: unknown,
  ids: unknown,
  ...count: (number | Tensor)[]
): Tensor<never> {
  const given = typed(ids);
  const wide = given instanceof Tensor && given.type === DTYPES.int64;
  return apply(op, x, wide ? given : indicesOf(given), ...count);
}

/**
 * The distinct values of a vector in the order that they first appear, the index among them of each
 * element, and how often each appears. NaN is one value, as in NumPy. Of more axes, the distinct slices along `axis`.
 * @example
 * tl.unique([5, 2, 5, 7]).values; // [5, 2, 7]
 * tl.unique([5, 2, 5, 7]).indices; // [0, 1, 0, 2]
 * tl.unique([[1, 2], [3, 4], [1, 2]]).counts; // [2, 1]
 */
export function unique<X extends TensorLike>(
  x: X,
  axis = 0,
): { values: Like<X>; indices: Tensor<'int32'>; counts: Tensor<'int32'> } {
  const input = toTensor(x);
  const length = lengthOf(input, axis);
  const keys = input.rank > 1 ? sliceKeys(input, axis) : input;
  const [values, indices, counts] = runAll('UniqueWithCounts', [keys], { _equal_nan: true });
  if (input.rank < 2) return { values, indices, counts };
  const firsts = apply(
    'UnsortedSegmentMin',
    run('Range', [0, length, 1], { Tidx: 'int32' }),
    indices,
    apply('Size', counts),
  );
  return { values: apply('GatherV2', input, castTo(firsts, DTYPES.int32), axis), indices, counts };
}

/** A number for each slice along an axis, the same for equal slices. */
function sliceKeys(x: Tensor, axis: number): Tensor {
  const length = toTensor(lengthOf(x, axis), DTYPES.int64);
  const numbered = (values: Tensor): Tensor =>
    runAll('Unique', [values], { out_idx: 'int64', _equal_nan: true })[1];
  const join = (keys: Tensor, part: Tensor): Tensor =>
    part.rank > 1
      ? unstack(part).reduce(join, keys)
      : numbered(apply('AddV2', apply('Mul', keys, length), numbered(part)));
  const same = zeros(shapeFrom([lengthOf(x, axis)]), 'int64');
  return isEmpty(x) ? same : join(same, swapWithLast(x, axis));
}

/**
 * How often each whole number below `size` appears in `x`, or the sum of its `weights`.
 * @example
 * tl.bincount([1, 1, 3], null, 4); // [0, 2, 0, 1]
 * tl.bincount([1, 1, 3], [0.5, 2, 1], 4); // [0, 2.5, 0, 1]
 */
export const bincount = <W extends TensorLike | null>(
  x: TensorLike,
  weights: W,
  size: number | Tensor,
): Tensor<W extends null ? 'int32' : Summed<W>['dtype']> =>
  apply('Bincount', indicesOf(x), size, weights == null ? indicesOf([]) : summable(weights));

/**
 * Sums the rows that have the same id. The ids are sorted, and one that is missing gives 0.
 * @example
 * tl.segmentSum([1, 2, 3], [0, 0, 2]); // [3, 0, 3]
 */
export const segmentSum = <X extends TensorLike>(x: X, segmentIds: TensorLike): Summed<X> =>
  grouped('SegmentSum', summable(x), segmentIds);

/**
 * As `segmentSum`, for means.
 * @example
 * tl.segmentMean([1, 2, 3], [0, 0, 1]); // [1.5, 3]
 */
export const segmentMean = <X extends TensorLike>(x: X, segmentIds: TensorLike): Averaged<X> =>
  grouped('SegmentMean', averageable(x), segmentIds);

/**
 * As `segmentSum`, for the smallest values.
 * @example
 * tl.segmentMin([1, 2, 3], [0, 0, 1]); // [1, 3]
 */
export const segmentMin = <X extends TensorLike>(x: X, segmentIds: TensorLike): Like<X> =>
  grouped('SegmentMin', x, segmentIds);

/**
 * As `segmentSum`, for the largest values.
 * @example
 * tl.segmentMax([1, 2, 3], [0, 0, 1]); // [2, 3]
 */
export const segmentMax = <X extends TensorLike>(x: X, segmentIds: TensorLike): Like<X> =>
  grouped('SegmentMax', x, segmentIds);

/**
 * Sums the rows that have the same id, in any order. A row with a negative id is left out.
 * @example
 * tl.unsortedSegmentSum([1, 2, 3], [1, 0, 1], 2); // [2, 4]
 */
export const unsortedSegmentSum = <X extends TensorLike>(
  x: X,
  segmentIds: TensorLike,
  numSegments: number | Tensor,
): Summed<X> => grouped('UnsortedSegmentSum', summable(x), segmentIds, numSegments);

/**
 * As `unsortedSegmentSum`, for the smallest values. No rows give the dtype's largest finite value.
 * @example
 * tl.unsortedSegmentMin([1, 2, 3], [1, 0, 1], 2); // [2, 1]
 */
export const unsortedSegmentMin = <X extends TensorLike>(
  x: X,
  segmentIds: TensorLike,
  numSegments: number | Tensor,
): Like<X> => grouped('UnsortedSegmentMin', x, segmentIds, numSegments);

/**
 * As `unsortedSegmentSum`, for the largest values. No rows give the dtype's lowest finite value.
 * @example
 * tl.unsortedSegmentMax([1, 2, 3], [1, 0, 1], 2); // [2, 3]
 */
export const unsortedSegmentMax = <X extends TensorLike>(
  x: X,
  segmentIds: TensorLike,
  numSegments: number | Tensor,
): Like<X> => grouped('UnsortedSegmentMax', x, segmentIds, numSegments);
