import { promote, Use } from '../../../js/functions/elementwise/promotion.js';
import type { Joined } from '../../../js/functions/elementwise/result-types.js';
import { concat } from '../../../js/functions/movement/joining.js';
import {
  apply,
  type Measured,
  measurable,
  reduce,
} from '../../../js/functions/reductions/arguments.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Optional, TensorLike } from '../../../js/tensor/types.js';
import { norm } from './norms.js';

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
  const parts = promote(y == null ? [x] : [x, y], Use.Joining).map(measurable);
  const rows = concat(
    parts.map((part) =>
      part.rank < 2
        ? apply('ExpandDims', part, 0)
        : rowVar
          ? part
          : apply('Transpose', part, [1, 0]),
    ),
  );
  // Less its first value, a flat row is exactly zero, however its mean would round.
  const shifted = apply(
    'Sub',
    rows,
    run('StridedSlice', [rows, [0, 0], [0, 1], [1, 1]], { end_mask: 1 }),
  );
  const centred = apply('Sub', shifted, reduce('Mean', shifted, 1, true));
  const unit = apply('RealDiv', centred, norm(centred, 2, 1, true));
  const matrix = apply('ClipByValue', run('MatMul', [unit, unit], { transpose_b: true }), -1, 1);
  return y == null && parts[0].rank < 2 ? apply('Squeeze', matrix) : matrix;
}
