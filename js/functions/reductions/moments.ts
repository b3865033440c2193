// Statistics that are built from the reductions.

import { DTYPES } from '../../base/dtypes.js';
import { invalid, show } from '../../base/errors.js';
import { castTo, toTensor } from '../../tensor/convert.js';
import { Tensor } from '../../tensor/tensor.js';
import type { TensorLike } from '../../tensor/types.js';
import { allAxes, knownLength, lengthOf, shapeFrom } from '../axes.js';
import { abs } from '../elementwise/arithmetic.js';
import { toFloat } from '../elementwise/promotion.js';
import type { FloatLike } from '../elementwise/result-types.js';
import {
  type Axes,
  apply,
  type Centred,
  isLast,
  type Measured,
  measurable,
  reduce,
} from './arguments.js';
import { sum } from './reductions.js';

/** Drops the size-1 axes that a reduction kept. */
const dropUnless = (
  keepDims: boolean | undefined,
  kept: Tensor<never>,
  axis?: Axes,
): Tensor<never> => (keepDims ? kept : reduce('Sum', kept, axis));

export interface SpreadOptions {
  readonly keepDims?: boolean;
  /** The divisor is the number of values less this: 0 unless set, and 1 for a sample's. */
  readonly ddof?: number;
}

const spreadOptions = (given?: boolean | SpreadOptions): SpreadOptions =>
  typeof given === 'object' ? given : { keepDims: given };

/** How many values each result of a reduction covers. */
function countAlong(x: Tensor, axis?: Axes): Tensor {
  const sizes =
    axis instanceof Tensor
      ? apply('GatherV2', apply('Shape', x), apply('FloorMod', axis, x.rank), 0)
      : shapeFrom(
          Array.from(typeof axis === 'number' ? [axis] : (axis ?? allAxes(x)), (it) =>
            lengthOf(x, it),
          ),
        );
  return reduce('Prod', toTensor(sizes, DTYPES.float64));
}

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
export const nanMean = <X extends TensorLike>(x: X, axis?: Axes, keepDims?: boolean): Measured<X> =>
  meanOfPresent(measurable(x), axis, keepDims);

function meanOfPresent(x: Tensor, axis?: Axes, keepDims?: boolean): Tensor<never> {
  const count = castTo(sum(apply('Equal', x, x), axis, keepDims), x.type);
  return apply('RealDiv', reduce('NanSum', x, axis, keepDims), count);
}

/**
 * The `std` of what is not NaN.
 * @example
 * tl.nanStd([1, NaN, 3]); // 1
 */
export function nanStd<X extends TensorLike>(
  x: X,
  axis?: Axes,
  options?: boolean | SpreadOptions,
): Measured<X> {
  const { keepDims, ddof } = spreadOptions(options);
  const input = measurable(x);
  const mean = meanOfPresent(input, axis, true);
  let spread = meanOfPresent(apply('SquaredDifference', input, mean), axis, true);
  if (ddof) {
    const count = sum(apply('Equal', input, input), axis, true);
    // As in NumPy, too few values give NaN here, and not an infinity.
    spread = apply(
      'SelectV2',
      apply('Greater', castTo(count, spread.type), ddof),
      corrected(spread, count, ddof),
      Number.NaN,
    );
  }
  // Zero, but NaN beside an infinity, whose own square would pass for a gap.
  const undefinedness = apply('Sub', mean, mean);
  return dropUnless(keepDims, apply('Sqrt', apply('AddV2', spread, undefinedness)), axis);
}

/**
 * The p-norm of vectors, or for two axes the 1, Infinity, -Infinity or Frobenius norm of matrices.
 * @example
 * tl.norm([3, 4]); // 5
 * tl.norm([[1, -2], [3, 4]], 1, [0, 1]); // 6
 */
export function norm<X extends TensorLike>(
  x: X,
  ord: number | 'euclidean' | 'fro' = 'euclidean',
  axis?: number | readonly number[] | null,
  keepDims?: boolean,
): Measured<X> {
  const input = measurable(x);
  const p = ord === 'euclidean' || ord === 'fro' ? 2 : ord;
  const ofMatrices = Array.isArray(axis) && axis.length === 2 && typeof ord === 'number';
  const infinite = p === Infinity || p === -Infinity;
  if (!infinite && (ofMatrices ? p !== 1 : !(p > 0))) {
    const remedy =
      ofMatrices && p === 2 ? ": it needs an SVD. For the Frobenius norm, use 'fro'" : '';
    invalid(`there is no ${ofMatrices ? 'matrix' : 'vector'} norm of order ${show(ord)}${remedy}`);
  }
  const sizes = p === 2 && input.type.kind === 'f' ? input : abs(input);
  if (ofMatrices || infinite) {
    const lines = ofMatrices ? reduce('Sum', sizes, axis[+infinite], true) : sizes;
    return reduce(p < 0 ? 'Min' : 'Max', lines, axis, keepDims);
  }
  if (p === 1 || p === 2) return reduce(p === 1 ? 'Sum' : 'EuclideanNorm', sizes, axis, keepDims);
  const powerNorm = (values: Tensor): Tensor =>
    apply('Pow', reduce('Sum', apply('Pow', values, p), axis, true), 1 / p);
  if ([axis ?? allAxes(sizes)].flat().some((it) => knownLength(sizes, it) === undefined)) {
    // The axis may be the time of a stream, whose largest value comes too late to scale by.
    return dropUnless(
      keepDims,
      castTo(powerNorm(castTo(sizes, DTYPES.float64)), sizes.type) as never,
      axis,
    );
  }
  // Divided by the largest, the powers neither overflow nor all vanish.
  const largest = reduce('Max', sizes, axis, true);
  const usable = apply('LogicalAnd', apply('IsFinite', largest), apply('Greater', largest, 0));
  const scale = apply('SelectV2', usable, largest, 1);
  return dropUnless(keepDims, apply('Mul', powerNorm(apply('RealDiv', sizes, scale)), scale), axis);
}

/**
 * The square root of the sum of squares.
 * @example
 * tl.euclideanNorm([3, 4]); // 5
 */
export const euclideanNorm = <X extends TensorLike>(
  x: X,
  axis?: number | readonly number[] | null,
  keepDims?: boolean,
): Measured<X> => norm(x, 'euclidean', axis, keepDims);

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

function normalise(logs: boolean, logits: TensorLike, axis: number): Tensor<never> {
  const x = toFloat(logits);
  if (isLast(x, axis)) return apply(logs ? 'LogSoftmax' : 'Softmax', x);
  const shifted = apply('Sub', x, reduce('Max', x, axis, true));
  const weights = apply('Exp', shifted);
  const total = reduce('Sum', weights, axis, true);
  return logs ? apply('Sub', shifted, apply('Log', total)) : apply('RealDiv', weights, total);
}

/**
 * exp(x), scaled to add up to 1 along an axis.
 * @example
 * tl.softmax([0, Math.log(3)]); // [0.25, 0.75]
 */
export const softmax = <X extends TensorLike>(logits: X, axis = -1): FloatLike<X> =>
  normalise(false, logits, axis);

/**
 * The logarithm of `softmax`, accurate where that would be 0.
 * @example
 * tl.logSoftmax([0, 1000]); // [-1000, 0]
 */
export const logSoftmax = <X extends TensorLike>(logits: X, axis = -1): FloatLike<X> =>
  normalise(true, logits, axis);
