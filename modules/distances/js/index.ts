// Distances between points.
import { type DefaultFloat, DTYPES } from '../../../js/base/dtypes.js';
import { invalid } from '../../../js/base/errors.js';
import { describe } from '../../../js/functions/axes.js';
import {
  asType,
  commonType,
  isTensor,
  typed,
  Use,
} from '../../../js/functions/elementwise/promotion.js';
import type { Quotient } from '../../../js/functions/elementwise/result-types.js';
import type { Measured } from '../../../js/functions/reductions/arguments.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';

/** float32 where `A` and `B` meet in that or in float16, and else float64. */
export type Distance<A, B, F extends DefaultFloat = DefaultFloat> = Tensor<
  Measured<Quotient<A, B, F>, F>['dtype']
>;

/**
 * The distance of each row of `a` from each row of `b`. A vector is one point, and the result loses
 * its axis.
 * @example
 * tl.cdist([[0, 0], [3, 0]], [[3, 4]]); // [[5], [4]]
 */
export function cdist<A extends TensorLike, B extends TensorLike>(
  a: A,
  b: B,
  metric: 'euclidean' | 'sqeuclidean' | 'cosine' = 'euclidean',
): Distance<A, B> {
  const given = [a, b].map(typed);
  const common = commonType(given, Use.Arithmetic);
  const result = common.kind === 'f' && common.width < 8 ? DTYPES.float32 : DTYPES.float64;
  // A tensor is left in its own dtype, so that a large table is not copied.
  const sides = given.map((it) => (isTensor(it) ? it : asType(it, result)));
  const matrices = sides.map((it, i) => {
    if (it.rank === 1) return run('ExpandDims', [it, 0]);
    return it.rank === 2
      ? it
      : invalid(`${'ab'[i]} must be a point or rows of them, not ${describe(it)}`);
  });
  const distances = run('Distances', matrices, { metric, Tout: result.name });
  const squeeze_dims = [0, 1].filter((axis) => sides[axis].rank === 1);
  return squeeze_dims.length ? run('Squeeze', [distances], { squeeze_dims }) : distances;
}
