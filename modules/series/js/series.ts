// Functions that follow a series along an axis. All of them stream.

import { DTYPES, isInexact } from '../../../js/base/dtypes.js';
import { checkWhole, invalid } from '../../../js/base/errors.js';
import { axisOf, isEmpty, knownLength } from '../../../js/functions/axes.js';
import { asType } from '../../../js/functions/elementwise/promotion.js';
import type { Widened } from '../../../js/functions/elementwise/result-types.js';
import { widenedSum } from '../../../js/functions/elementwise/widening.js';
import { slice } from '../../../js/functions/movement/slicing.js';
import { apply, type Measured, measurable } from '../../../js/functions/reductions/arguments.js';
import { toTensor } from '../../../js/tensor/convert.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { Like, TensorLike } from '../../../js/tensor/types.js';

export interface RollingOptions {
  /** Skips NaN, and gives a result once a window holds this many values. */
  readonly minPeriods?: number;
}

export type Rolling = <X extends TensorLike>(
  x: X,
  window: number | Tensor,
  axis?: number | RollingOptions,
  options?: RollingOptions,
) => Measured<X>;

const rolling =
  (op: string): Rolling =>
  (x, window, axis = 0, options = undefined): Tensor<never> => {
    if (typeof axis === 'object' && options) invalid('the options are given twice');
    const { minPeriods } = (typeof axis === 'object' ? axis : options) ?? {};
    const size = typeof window === 'number' ? window : toTensor(window, DTYPES.int64);
    return apply(op, measurable(x), typeof axis === 'object' ? 0 : axis, size, minPeriods ?? size);
  };

/**
 * The sum of each value and the `window - 1` before it: NaN until the window is full, and while it
 * holds a NaN.
 * @example
 * tl.rollingSum([1, 2, 3, 4], 2).slice(1); // [3, 5, 7]
 * tl.rollingSum([1, NaN, 3, 4], 2, { minPeriods: 1 }); // [1, 1, 3, 7]
 */
export const rollingSum: Rolling = rolling('RollingSum');

/**
 * As `rollingSum`, for means.
 * @example
 * tl.rollingMean([1, 2, 3, 4], 2, { minPeriods: 1 }); // [1, 1.5, 2.5, 3.5]
 */
export const rollingMean: Rolling = rolling('RollingMean');

/**
 * As `rollingSum`, for `std`, which divides by n.
 * @example
 * tl.rollingStd([1, 3, 7], 2, { minPeriods: 1 }); // [0, 1, 2]
 */
export const rollingStd: Rolling = rolling('RollingStd');

/**
 * As `rollingSum`, for the smallest values.
 * @example
 * tl.rollingMin([1, 3, 2, 5], 2, { minPeriods: 1 }); // [1, 1, 2, 2]
 */
export const rollingMin: Rolling = rolling('RollingMin');

/**
 * As `rollingSum`, for the largest values.
 * @example
 * tl.rollingMax([1, 3, 2, 5], 2, { minPeriods: 1 }); // [1, 3, 3, 5]
 */
export const rollingMax: Rolling = rolling('RollingMax');

/**
 * Exponential smoothing: the first value, then `alpha * x + (1 - alpha) * previous`. A NaN repeats
 * the previous result.
 * @example
 * tl.ewm([4, 8, NaN, 0], 0.5); // [4, 6, 6, 3]
 */
export const ewm = <X extends TensorLike>(x: X, alpha: number | Tensor, axis = 0): Measured<X> =>
  apply('Ewm', measurable(x), axis, asType(alpha, DTYPES.float64));

/**
 * Replaces each NaN with the last value before it, if there is one.
 * @example
 * tl.fillForward([1, NaN, NaN, 4]); // [1, 1, 1, 4]
 */
export function fillForward<X extends TensorLike>(x: X, axis = 0): Like<X> {
  const input = toTensor(x);
  axisOf(input, axis);
  if (!isInexact(input.type)) return input as Like<X>;
  return apply('FillForward', input, axis);
}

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
  const list = (others: number, own: number): number[] => [...Array(along).fill(others), own];
  const cut = (begin: number, end: number): Tensor =>
    run('StridedSlice', [result, list(0, begin), list(0, end), list(1, 1)], {
      end_mask: 2 ** (along + begin) - 1,
    });
  // Nothing is left after as many differences as there are values.
  const order = Math.min(n, length ?? n);
  if (isEmpty(result)) return slice(result, list(0, order)) as Widened<X>;
  for (let left = order; left; left--) {
    result = apply(result.type === DTYPES.bool ? 'NotEqual' : 'Sub', cut(1, 0), cut(0, -1));
  }
  return result as Widened<X>;
}
