import { DTYPES } from '../../../js/base/dtypes.js';
import { allAxes, axisOf } from '../../../js/functions/axes.js';
import { asType } from '../../../js/functions/elementwise/promotion.js';
import {
  type Averaged,
  apply,
  averageable,
  isLast,
} from '../../../js/functions/reductions/arguments.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';

type Axis = number | readonly number[] | null;

function quantiles(value: TensorLike, q: TensorLike, axis?: Axis, skip?: boolean): Tensor<never> {
  let x = averageable(value);
  if (axis == null) {
    x = apply('Reshape', x, [-1]);
  } else if (typeof axis !== 'number' || !isLast(x, axis)) {
    const last = [axis].flat().map((each) => axisOf(x, each));
    const kept = allAxes(x).filter((index) => !last.includes(index));
    x = apply('Transpose', x, [...kept, ...last]);
    if (last.length !== 1) {
      const leading = apply('Slice', apply('Shape', x), [0], [kept.length]);
      x = apply('Reshape', x, apply('ConcatV2', leading, [-1], 0));
    }
  }
  return run('Quantile', [x, asType(q, DTYPES.float64)], { skip_nan: skip });
}

/**
 * The values below which the fractions `q` of the data lie, interpolated linearly. The axes of `q`
 * come first in the result.
 * @example
 * tl.quantile([1, 2, 3, 4, 5], [0.25, 0.9]); // [2, 4.6]
 */
export const quantile = <X extends TensorLike>(x: X, q: TensorLike, axis?: Axis): Averaged<X> =>
  quantiles(x, q, axis);

/**
 * The `quantile` of what is not NaN.
 * @example
 * tl.nanQuantile([1, NaN, 3], 0.5); // 2
 */
export const nanQuantile = <X extends TensorLike>(x: X, q: TensorLike, axis?: Axis): Averaged<X> =>
  quantiles(x, q, axis, true);

/**
 * The middle value, or the mean of the middle two.
 * @example
 * tl.median([4, 1, 3, 2]); // 2.5
 */
export const median = <X extends TensorLike>(x: X, axis?: Axis): Averaged<X> =>
  quantiles(x, 0.5, axis);
