import { promote, Use } from '../../../js/functions/elementwise/promotion.js';
import type { Joined } from '../../../js/functions/elementwise/result-types.js';
import { concat } from '../../../js/functions/movement/joining.js';
import { apply, type Measured, measurable } from '../../../js/functions/reductions/arguments.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { Optional, TensorLike } from '../../../js/tensor/types.js';

/**
 * As `corrcoef`, but each pair of variables is compared where neither is NaN, as pandas does.
 * @example
 * tl.nanCorrcoef([1, 2, NaN, 3], [6, 4, 9, 2]); // [[1, -1], [-1, 1]]
 */
export function nanCorrcoef<X extends TensorLike, Y extends Optional = undefined>(
  x: X,
  y?: Y,
  rowVar = true,
): Measured<Joined<[X, Y]>> {
  const parts = promote(y == null ? [x] : [x, y], Use.Joining).map(measurable);
  const asRows = (part: Tensor): Tensor =>
    part.rank < 2 ? apply('ExpandDims', part, 0) : rowVar ? part : apply('Transpose', part, [1, 0]);
  const matrix = apply('NanCorrcoef', concat(parts.map(asRows)));
  return y == null && parts[0].rank < 2 ? apply('Squeeze', matrix) : matrix;
}
