// Norms of vectors and matrices.
import { DTYPES } from '../../../js/base/dtypes.js';
import { invalid, show } from '../../../js/base/errors.js';
import { allAxes, knownLength } from '../../../js/functions/axes.js';
import { abs } from '../../../js/functions/elementwise/arithmetic.js';
import {
  apply,
  dropUnless,
  type Measured,
  measurable,
  reduce,
} from '../../../js/functions/reductions/arguments.js';
import { castTo } from '../../../js/tensor/convert.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';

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
