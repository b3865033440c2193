// Functions that follow a series along an axis. All that look only backwards stream.

import { DTYPES, isInexact } from '../../../js/base/dtypes.js';
import { checkWhole } from '../../../js/base/errors.js';
import { axisOf, cutAxis, isEmpty, knownLength } from '../../../js/functions/axes.js';
import type { Joined, Widened } from '../../../js/functions/elementwise/result-types.js';
import { widenedSum } from '../../../js/functions/elementwise/widening.js';
import { slice } from '../../../js/functions/movement/slicing.js';
import {
  type Averaged,
  apply,
  averageable,
  type Measured,
  measurable,
} from '../../../js/functions/reductions/arguments.js';
import { toTensor } from '../../../js/tensor/convert.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { Like, TensorLike } from '../../../js/tensor/types.js';
import { asFraction, pairOf } from './arguments.js';

export type Weighted = <X extends TensorLike>(
  x: X,
  alpha: number | Tensor,
  axis?: number,
) => Measured<X>;

export type WeightedOfTwo = <X extends TensorLike, Y extends TensorLike>(
  x: X,
  y: Y,
  alpha: number | Tensor,
  axis?: number,
) => Measured<Joined<[X, Y]>>;

const weighted =
  (op: string): Weighted =>
  (x, alpha, axis = 0) =>
    apply(op, measurable(x), axis, asFraction(alpha));

const weightedOfTwo =
  (op: string): WeightedOfTwo =>
  (x, y, alpha, axis = 0) => {
    const [first, second] = pairOf(x, y);
    return apply(op, first, axis, asFraction(alpha), second);
  };

/**
 * Exponential smoothing: the first value, then `alpha * x + (1 - alpha) * previous`. A NaN repeats
 * the previous result.
 * @example
 * tl.ewm([4, 8, NaN, 0], 0.5); // [4, 6, 6, 3]
 */
export const ewm: Weighted = weighted('Ewm');

/**
 * The variance about `ewm`, with the same weights. NaN and infinities repeat the previous result.
 * @example
 * tl.ewmVariance([4, 8, NaN, 0], 0.5); // [0, 4, 4, 11]
 */
export const ewmVariance: Weighted = weighted('EwmVariance');

/**
 * The square root of `ewmVariance`.
 * @example
 * tl.ewmStd([4, 8], 0.5); // [0, 2]
 */
export const ewmStd: Weighted = weighted('EwmStd');

/**
 * As `ewmVariance`, for the covariance over the rows where both are present.
 * @example
 * tl.ewmCov([4, 8], [3, 1], 0.5); // [0, -2]
 */
export const ewmCov: WeightedOfTwo = weightedOfTwo('EwmCov');

/**
 * As `ewmCov`, for Pearson's correlation. It is NaN until both series have changed.
 * @example
 * tl.ewmCorr([4, 8], [3, 1], 0.5); // [NaN, -1]
 */
export const ewmCorr: WeightedOfTwo = weightedOfTwo('EwmCorr');

function filled(op: string, x: TensorLike, axis: number): Tensor<never> {
  const input = toTensor(x);
  axisOf(input, axis);
  return isInexact(input.type) ? apply(op, input, axis) : (input as Tensor<never>);
}

/**
 * Replaces each NaN with the last value before it, if there is one.
 * @example
 * tl.fillForward([1, NaN, NaN, 4]); // [1, 1, 1, 4]
 */
export const fillForward = <X extends TensorLike>(x: X, axis = 0): Like<X> =>
  filled('FillForward', x, axis);

/**
 * Replaces each NaN with the next value after it, if there is one.
 * @example
 * tl.fillBackward([1, NaN, NaN, 4]); // [1, 4, 4, 4]
 */
export const fillBackward = <X extends TensorLike>(x: X, axis = 0): Like<X> =>
  filled('FillBackward', x, axis);

/**
 * Draws a straight line across each gap that has a value on both sides.
 * @example
 * tl.fillLinear([NaN, 1, NaN, NaN, 4]); // [NaN, 1, 2, 3, 4]
 */
export const fillLinear = <X extends TensorLike>(x: X, axis = 0): Like<X> =>
  filled('FillLinear', x, axis);

/**
 * Moves the values `n` places later along an axis, or earlier if it is negative. NaN comes in.
 * @example
 * tl.shift([1, 2, 3]); // [NaN, 1, 2]
 * tl.shift([1, 2, 3], -2); // [3, NaN, NaN]
 */
export const shift = <X extends TensorLike>(x: X, n: number | Tensor = 1, axis = 0): Averaged<X> =>
  apply('Shift', averageable(x), axis, typeof n === 'number' ? n : toTensor(n, DTYPES.int64));

/**
 * Each value less the one before it along an axis, `n` times over. For bools, whether they differ.
 * @example
 * tl.diff([1, 4, 9, 16]); // [3, 5, 7]
 */
export function diff<X extends TensorLike>(x: X, n = 1, axis = -1): Widened<X> {
  checkWhole('n', n, 0);
  let result = n ? widenedSum(x, 2 ** n) : toTensor(x);
  const length = knownLength(result, axis);
  const along = axisOf(result, axis);
  // Nothing is left after as many differences as there are values.
  const order = Math.min(n, length ?? n);
  if (isEmpty(result)) return slice(result, [...Array(along).fill(0), order]) as Widened<X>;
  for (let left = order; left; left--) {
    const [later, earlier] = [cutAxis(result, along, 1, null), cutAxis(result, along, 0, -1)];
    result = apply(result.type === DTYPES.bool ? 'NotEqual' : 'Sub', later, earlier);
  }
  return result as Widened<X>;
}
