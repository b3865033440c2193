import type { Joined } from '../../../js/functions/elementwise/result-types.js';
import {
  apply,
  type Centred,
  countAlong,
  type Measured,
  reduce,
} from '../../../js/functions/reductions/arguments.js';
import { variablesOf } from '../../../js/functions/reductions/variables.js';
import { castTo } from '../../../js/tensor/convert.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { Optional, TensorLike } from '../../../js/tensor/types.js';
import { conjugate } from './complex.js';
import { mayNeedGradient, withGradientOf } from './differentiating.js';
import { norm } from './norms.js';

/** A row for each variable, less its mean; and whether there is just one vector. */
function deviationsOf(x: TensorLike, y: Optional, rowVar: boolean): [Tensor, boolean] {
  const [all, isVector] = variablesOf(x, y, rowVar);
  // Less its first value, a flat row is exactly zero, however its mean would round.
  const firsts = run('StridedSlice', [all, [0, 0], [0, 1], [1, 1]], { end_mask: 1 });
  const shifted = apply('Sub', all, firsts);
  return [apply('Sub', shifted, reduce('Mean', shifted, 1, true)), isVector];
}

const timesAdjoint = (rows: Tensor): Tensor =>
  run('MatMul', [rows, conjugate(rows)], { transpose_b: true });

/** Takes off what rounding has put past ±1, and leaves the derivatives as they were. */
function withinOne(x: Tensor): Tensor<never> {
  const clipped = apply('ClipByValue', x, -1, 1);
  return mayNeedGradient(x) ? withGradientOf(clipped, x) : clipped;
}

/**
 * The covariance of each row with each other, divided by n − `ddof`, which is 1. The rows of `y` come
 * after those of `x`; with `rowVar` false, the variables are columns.
 * @example
 * tl.cov([1, 2, 3], [6, 4, 2]); // [[1, -2], [-2, 4]]
 */
export function cov<X extends TensorLike, Y extends Optional = undefined>(
  x: X,
  y?: Y,
  rowVar = true,
  options?: { ddof?: number },
): Centred<Joined<[X, Y]>> {
  const [deviations, isVector] = deviationsOf(x, y, rowVar);
  const count = countAlong(deviations, 1);
  const divisor = apply('Maximum', apply('Sub', count, options?.ddof ?? 1), 0);
  const matrix = apply('RealDiv', timesAdjoint(deviations), castTo(divisor, deviations.type));
  return isVector ? apply('Squeeze', matrix) : matrix;
}

/**
 * Pearson's correlation of each row with each other. The rows of `y` come after those of `x`; with
 * `rowVar` false, the variables are columns. A variable that never changes gives NaN.
 * @example
 * tl.corrcoef([1, 2, 3], [6, 4, 2]); // [[1, -1], [-1, 1]]
 */
export function corrcoef<X extends TensorLike, Y extends Optional = undefined>(
  x: X,
  y?: Y,
  rowVar = true,
): Measured<Joined<[X, Y]>> {
  const [deviations, isVector] = deviationsOf(x, y, rowVar);
  const unit = apply('RealDiv', deviations, norm(deviations, 2, 1, true));
  const matrix = withinOne(timesAdjoint(unit));
  return isVector ? apply('Squeeze', matrix) : matrix;
}
