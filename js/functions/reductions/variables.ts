// How covariances and correlations read their arguments.
import { invalid } from '../../base/errors.js';
import type { Tensor } from '../../tensor/tensor.js';
import type { Optional, TensorLike } from '../../tensor/types.js';
import { describe } from '../axes.js';
import { promote, Use } from '../elementwise/promotion.js';
import { concat } from '../movement/joining.js';
import { apply, measurable } from './arguments.js';

/** A row for each variable of `x` and then of `y`; and whether there is just one vector. */
export function variablesOf(x: TensorLike, y: Optional, rowVar: boolean): [Tensor, boolean] {
  const parts = promote(y == null ? [x] : [x, y], Use.Joining).map(measurable);
  const rows = parts.map((part, i) => {
    if (part.rank > 2) invalid(`${'xy'[i]} must be a vector or a matrix, not ${describe(part)}`);
    if (part.rank < 2) return apply('ExpandDims', part, 0);
    return rowVar ? part : apply('Transpose', part, [1, 0]);
  });
  return y == null ? [rows[0], parts[0].rank < 2] : [concat(rows), false];
}
