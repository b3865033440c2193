// Statistics that are built from the reductions.

import { castTo } from '../../tensor/convert.js';
import type { Tensor } from '../../tensor/tensor.js';
import type { TensorLike } from '../../tensor/types.js';
import { abs } from '../elementwise/arithmetic.js';
import {
  type Axes,
  apply,
  type Centred,
  countAlong,
  dropUnless,
  type Measured,
  measurable,
  reduce,
} from './arguments.js';
import { sum } from './reductions.js';

export interface SpreadOptions {
  readonly keepDims?: boolean;
  /** The divisor is the number of values less this: 0 unless set, and 1 for a sample's. */
  readonly ddof?: number;
}

const spreadOptions = (given?: boolean | SpreadOptions): SpreadOptions =>
  typeof given === 'object' ? given : { keepDims: given };

/** Turns a mean of `count` squares into their sum over `count - ddof`. */
function corrected(mean: Tensor, count: Tensor, ddof: number): Tensor<never> {
  const values = castTo(count, mean.type);
  const freedom = apply('Maximum', apply('Sub', values, ddof), 0);
  return apply('RealDiv', apply('Mul', mean, values), freedom);
}

/**
 * The mean and the variance.
 * @example
 * tl.moments([1, 2, 3, 4]).variance; // 1.25
 */
export function moments<X extends TensorLike>(
  x: X,
  axis?: Axes,
  keepDims?: boolean,
): { mean: Centred<X>; variance: Measured<X> } {
  const input = measurable(x);
  const mean = reduce('Mean', input, axis, true);
  const squares = apply('SquaredDifference', input, mean);
  return {
    mean: dropUnless(keepDims, mean, axis),
    variance: reduce('Mean', input.type.kind === 'c' ? abs(squares) : squares, axis, keepDims),
  };
}

/**
 * The mean squared distance from the mean: it divides by n, or by n - `ddof`.
 * @example
 * tl.variance([1, 2, 3, 4]); // 1.25
 * tl.variance([1, 2, 3], null, { ddof: 1 }); // 1
 */
export function variance<X extends TensorLike>(
  x: X,
  axis?: Axes,
  options?: boolean | SpreadOptions,
): Measured<X> {
  const { keepDims, ddof } = spreadOptions(options);
  const input = measurable(x);
  const spread = moments(input, axis, keepDims).variance;
  if (!ddof) return spread as Tensor as Measured<X>;
  return corrected(spread, countAlong(input, axis), ddof);
}

/**
 * The square root of `variance`.
 * @example
 * tl.std([2, 4, 4, 4, 5, 5, 7, 9]); // 2
 */
export const std = <X extends TensorLike>(
  x: X,
  axis?: Axes,
  options?: boolean | SpreadOptions,
): Measured<X> => apply('Sqrt', variance(x, axis, options));

/**
 * The mean of what is not NaN; NaN where there is nothing else.
 * @example
 * tl.nanMean([1, NaN, 3]); // 2
 */
export function nanMean<X extends TensorLike>(x: X, axis?: Axes, keepDims?: boolean): Measured<X> {
  const input = measurable(x);
  const count = castTo(sum(apply('Equal', input, input), axis, keepDims), input.type);
  return apply('RealDiv', reduce('NanSum', input, axis, keepDims), count);
}

/**
 * The `variance` of what is not NaN.
 * @example
 * tl.nanVariance([1, NaN, 5]); // 4
 */
export function nanVariance<X extends TensorLike>(
  x: X,
  axis?: Axes,
  options?: boolean | SpreadOptions,
): Measured<X> {
  const { keepDims, ddof } = spreadOptions(options);
  const input = measurable(x);
  const present = apply('Equal', input, input);
  const count = castTo(sum(present, axis, true), input.type);
  const mean = apply('RealDiv', reduce('NanSum', input, axis, true), count);
  // Gaps go before the square, whose gradient would spread their NaN through the mean.
  const deviations = apply('SelectV2', present, apply('Sub', input, mean), 0);
  let spread = apply('RealDiv', reduce('Sum', apply('Square', deviations), axis, true), count);
  if (ddof) {
    // As in NumPy, too few values give NaN here, and not an infinity.
    const suffice = apply('Greater', count, ddof);
    spread = apply('SelectV2', suffice, corrected(spread, count, ddof), Number.NaN);
  }
  return dropUnless(keepDims, spread, axis);
}

/**
 * The `std` of what is not NaN.
 * @example
 * tl.nanStd([1, NaN, 3]); // 1
 */
export const nanStd = <X extends TensorLike>(
  x: X,
  axis?: Axes,
  options?: boolean | SpreadOptions,
): Measured<X> => apply('Sqrt', nanVariance(x, axis, options));

/**
 * log(sum(exp(x))), without overflow.
 * @example
 * tl.logSumExp([1000, 1000]); // 1000.693
 */
export function logSumExp<X extends TensorLike>(
  x: X,
  axis?: Axes,
  keepDims?: boolean,
): Measured<X> {
  const input = measurable(x);
  const largest = reduce('Max', input, axis, true);
  const shift = apply('SelectV2', apply('IsFinite', largest), largest, 0);
  const total = reduce('Sum', apply('Exp', apply('Sub', input, shift)), axis, true);
  return dropUnless(keepDims, apply('AddV2', apply('Log', total), shift), axis);
}
