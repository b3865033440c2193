// Puts a series onto another grid.

import { DTYPES } from '../../../js/base/dtypes.js';
import { asType } from '../../../js/functions/elementwise/promotion.js';
import { apply } from '../../../js/functions/reductions/arguments.js';
import { runAll } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { Like, TensorLike } from '../../../js/tensor/types.js';

const { float64 } = DTYPES;

/**
 * The straight lines through the points (`xp`, `fp`) at each `x`, level beyond their ends. `xp`
 * must not fall.
 * @example
 * tl.interp([0, 1.5, 9], [1, 2], [10, 20]); // [10, 15, 20]
 */
export const interp = (x: TensorLike, xp: TensorLike, fp: TensorLike): Tensor<'float64'> =>
  apply('Interp', ...[x, xp, fp].map((value) => asType(value, float64)));

/**
 * A chart's envelope: the least and the greatest value in each of `buckets` nearly equal stretches
 * of an axis, skipping NaN. A shorter axis keeps its length.
 * @example
 * tl.downsampleMinMax([1, 5, 2, 8, 3, 4], 2).max; // [5, 8]
 */
export function downsampleMinMax<X extends TensorLike>(
  x: X,
  buckets: number | Tensor,
  axis = 0,
): { min: Like<X>; max: Like<X> } {
  const [least, most] = runAll('DownsampleMinMax', [x, axis, buckets]);
  return { min: least, max: most };
}

/**
 * The indices of the `count` points that largest-triangle-three-buckets keeps for a line chart, the
 * first and the last among them. A point with a NaN is kept only from a bucket that has no other.
 * @example
 * tl.lttb([0, 1, 2, 3, 4], [0, 1, 9, 1, 0], 3); // [0, 2, 4]
 */
export const lttb = (x: TensorLike, y: TensorLike, count: number | Tensor): Tensor<'int32'> =>
  apply('Lttb', asType(x, float64), asType(y, float64), asType(count, DTYPES.int64));
