// Norms of vectors and matrices.
import { DTYPES } from '../../../js/base/dtypes.js';
import { invalid, show } from '../../../js/base/errors.js';
import { refuseMissing } from '../../../js/base/missing.js';
import { allAxes, axisOf, knownLength } from '../../../js/functions/axes.js';
import { abs } from '../../../js/functions/elementwise/arithmetic.js';
import {
  type Axes,
  apply,
  dropUnless,
  type Measured,
  measurable,
  reduce,
} from '../../../js/functions/reductions/arguments.js';
import { current } from '../../../js/lifetimes/runtime.js';
import { castTo } from '../../../js/tensor/convert.js';
import { runAll } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';
import { realPart } from './complex.js';

/** The matrix norms that come from singular values, by order. Their op is in the linalg module. */
const OF_SINGULAR_VALUES = new Map<number | string, string>([
  ['nuc', 'Sum'],
  [2, 'Max'],
  [-2, 'Min'],
]);

function matrixNorm(
  x: Tensor,
  ord: number | 'nuc',
  axes: readonly number[],
  keepDims?: boolean,
): Tensor<never> {
  const [rows, columns] = axes.map((axis) => axisOf(x, axis));
  if (rows === columns) invalid(`the axes ${show(axes)} are the same`);
  // The greatest of no sizes is 0.
  const extreme = (op: string, sizes: Tensor, axis: Axes, keeps?: boolean): Tensor<never> =>
    apply('Maximum', reduce(op, sizes, axis, keeps), 0);
  const reduction = OF_SINGULAR_VALUES.get(ord);
  if (reduction) {
    if (!current.linker.has('linalg')) refuseMissing(`the order ${show(ord)}`, 'linalg');
    const others = allAxes(x).filter((axis) => axis !== rows && axis !== columns);
    const matrices = apply('Transpose', x, [...others, rows, columns]);
    const [values] = runAll('Svd', [matrices], { compute_uv: false });
    const result = extreme(reduction, realPart(values), -1);
    const restored = keepDims ? [Math.min(rows, columns), Math.max(rows, columns)] : [];
    return restored.reduce((kept, axis) => apply('ExpandDims', kept, axis), result);
  }
  const size = Math.abs(ord as number);
  if (size !== 1 && size !== Infinity) invalid(`there is no matrix norm of order ${show(ord)}`);
  const lines = reduce('Sum', abs(x), size === 1 ? rows : columns, true);
  return extreme(size === ord ? 'Max' : 'Min', lines, axes, keepDims);
}

/**
 * The p-norm of vectors. For two axes it is a norm of matrices: `'fro'`, `'nuc'`, or that of order
 * ±1, ±2 or ±Infinity. With no axis, all the elements are one vector, if vectors have that norm.
 * @example
 * tl.norm([3, 4]); // 5
 * tl.norm([[1, -2], [3, 4]], 1, [0, 1]); // 6
 */
export function norm<X extends TensorLike>(
  x: X,
  ord: number | 'euclidean' | 'fro' | 'nuc' = 'euclidean',
  axis?: number | readonly number[] | null,
  keepDims?: boolean,
): Measured<X> {
  const input = measurable(x);
  const p = ord === 'euclidean' || ord === 'fro' ? 2 : ord;
  if (Array.isArray(axis) && axis.length === 2 && p === ord) {
    return matrixNorm(input, p, axis, keepDims);
  }
  const infinite = p === Infinity || p === -Infinity;
  if (p === 'nuc' || !(infinite || p > 0)) {
    if (axis == null && input.rank === 2) return matrixNorm(input, p, [0, 1], keepDims);
    invalid(`there is no vector norm of order ${show(ord)}`);
  }
  const sizes = p === 2 && input.type.kind === 'f' ? input : abs(input);
  if (infinite) return reduce(p < 0 ? 'Min' : 'Max', sizes, axis, keepDims);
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
