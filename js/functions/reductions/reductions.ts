// Sums, products and extremes over any axes.

import { DTYPES, isInexact } from '../../base/dtypes.js';
import { castTo, toTensor } from '../../tensor/convert.js';
import { run } from '../../tensor/dispatch.js';
import type { Tensor } from '../../tensor/tensor.js';
import type { Like, TensorLike } from '../../tensor/types.js';
import {
  type Averaged,
  type Axes,
  averageable,
  axesOf,
  reduce,
  type Summed,
  summable,
  sumType,
} from './arguments.js';

/**
 * The sum. That of bools is int32, and that of other integers 64-bit and exact.
 * @example
 * tl.sum([[1, 2], [3, 4]], 0); // [4, 6]
 */
export function sum<X extends TensorLike>(x: X, axis?: Axes, keepDims?: boolean): Summed<X> {
  const input = toTensor(x);
  const type = sumType(input);
  if (type === input.type) return reduce('Sum', input, axis, keepDims);
  return run('WideSum', [input, axesOf(input, axis)], {
    keep_dims: !!keepDims,
    out_type: type.name,
  });
}

/**
 * The mean. That of integers is float64.
 * @example
 * tl.mean(new Uint8Array([200, 255])); // 227.5
 */
export function mean<X extends TensorLike>(x: X, axis?: Axes, keepDims?: boolean): Averaged<X> {
  const input = toTensor(x);
  // A sum of 64-bit integers, such as times in nanoseconds, could overflow.
  return isInexact(input.type) || input.type.width === 8
    ? reduce('Mean', averageable(input), axis, keepDims)
    : reduce('WideMean', input, axis, keepDims);
}

/**
 * The product, in the dtype of `sum`.
 * @example
 * tl.prod([2, 3, 4]); // 24
 */
export const prod = <X extends TensorLike>(x: X, axis?: Axes, keepDims?: boolean): Summed<X> =>
  reduce('Prod', summable(x), axis, keepDims);

/**
 * The largest value, or NaN if there is one.
 * @example
 * tl.max([[1, 5], [3, 4]], 1); // [5, 4]
 */
export function max<X extends TensorLike>(x: X, axis?: Axes, keepDims?: boolean): Like<X> {
  const input = toTensor(x);
  return reduce(input.type === DTYPES.bool ? 'Any' : 'Max', input, axis, keepDims);
}

/**
 * The smallest value, or NaN if there is one.
 * @example
 * tl.min([[1, 5], [3, 4]], 1); // [1, 3]
 */
export function min<X extends TensorLike>(x: X, axis?: Axes, keepDims?: boolean): Like<X> {
  const input = toTensor(x);
  return reduce(input.type === DTYPES.bool ? 'All' : 'Min', input, axis, keepDims);
}

/**
 * Whether every value is true, or not zero.
 * @example
 * tl.all([true, false]); // false
 */
export const all = (x: TensorLike, axis?: Axes, keepDims?: boolean): Tensor<'bool'> =>
  reduce('All', castTo(toTensor(x), DTYPES.bool), axis, keepDims);

/**
 * Whether any value is true, or not zero.
 * @example
 * tl.any([true, false]); // true
 */
export const any = (x: TensorLike, axis?: Axes, keepDims?: boolean): Tensor<'bool'> =>
  reduce('Any', castTo(toTensor(x), DTYPES.bool), axis, keepDims);

const AS_INT32 = { output_type: 'int32' };

/**
 * The index of the first largest value along an axis, or of the first NaN.
 * @example
 * tl.argMax([1, 7, 3, 7]); // 1
 */
export const argMax = (x: TensorLike, axis = 0): Tensor<'int32'> =>
  run('ArgMax', [x, axis], AS_INT32);

/**
 * The index of the first smallest value along an axis, or of the first NaN.
 * @example
 * tl.argMin([[4, 2], [1, 3]], 1); // [1, 0]
 */
export const argMin = (x: TensorLike, axis = 0): Tensor<'int32'> =>
  run('ArgMin', [x, axis], AS_INT32);

/**
 * The sum of what is not NaN.
 * @example
 * tl.nanSum([1, NaN, 3]); // 4
 */
export function nanSum<X extends TensorLike>(x: X, axis?: Axes, keepDims?: boolean): Summed<X> {
  return skippingNan('NanSum', sum, x, axis, keepDims);
}

/**
 * The largest value that is not NaN; NaN where there is none.
 * @example
 * tl.nanMax([1, NaN, 3]); // 3
 */
export function nanMax<X extends TensorLike>(x: X, axis?: Axes, keepDims?: boolean): Like<X> {
  return skippingNan('NanMax', max, x, axis, keepDims);
}

/**
 * The smallest value that is not NaN; NaN where there is none.
 * @example
 * tl.nanMin([1, NaN, 3]); // 1
 */
export function nanMin<X extends TensorLike>(x: X, axis?: Axes, keepDims?: boolean): Like<X> {
  return skippingNan('NanMin', min, x, axis, keepDims);
}

function skippingNan(
  op: string,
  forIntegers: (x: Tensor, axis?: Axes, keepDims?: boolean) => Tensor,
  x: TensorLike,
  axis?: Axes,
  keepDims?: boolean,
): Tensor<never> {
  const input = toTensor(x);
  if (isInexact(input.type)) return reduce(op, input, axis, keepDims);
  return forIntegers(input, axis, keepDims) as Tensor<never>;
}

/**
 * Running sums along an axis, in the dtype of `sum`. `exclusive` leaves each value out of its own.
 * @example
 * tl.cumsum([1, 2, 3]); // [1, 3, 6]
 */
export const cumsum = <X extends TensorLike>(
  x: X,
  axis = 0,
  exclusive?: boolean,
  reverse?: boolean,
): Summed<X> => run('Cumsum', [summable(x), axis], { exclusive, reverse });

/**
 * Running products along an axis, as `cumsum`.
 * @example
 * tl.cumprod([2, 3, 4], 0, true); // [1, 2, 6]
 */
export const cumprod = <X extends TensorLike>(
  x: X,
  axis = 0,
  exclusive?: boolean,
  reverse?: boolean,
): Summed<X> => run('Cumprod', [summable(x), axis], { exclusive, reverse });
