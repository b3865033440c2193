import type { Joined } from '../../../js/functions/elementwise/result-types.js';
import { apply, type Measured } from '../../../js/functions/reductions/arguments.js';
import { variablesOf } from '../../../js/functions/reductions/variables.js';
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
  const [rows, isVector] = variablesOf(x, y, rowVar);
  const matrix = apply('NanCorrcoef', rows);
  return isVector ? apply('Squeeze', matrix) : matrix;
}
