// The `linalg` group.

import { type Measured, measurable } from '../../../js/functions/reductions/arguments.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Like, TensorLike } from '../../../js/tensor/types.js';
import { norm as normAlong } from '../../norms/js/norms.js';

export * from './decompositions.js';
export * from './systems.js';

/**
 * Keeps a band of diagonals of each matrix, and zeroes the rest. A negative count keeps them all.
 * @example
 * tl.linalg.bandPart([[1, 2], [3, 4]], -1, 0); // [[1, 0], [3, 4]]
 */
export const bandPart = <X extends TensorLike>(
  x: X,
  numLower: TensorLike,
  numUpper: TensorLike,
): Like<X> => run('MatrixBandPart', [x, numLower, numUpper]);

/**
 * As `tl.norm`, but as in NumPy, a matrix with no `axis` gets the matrix norm of that order.
 * @example
 * tl.linalg.norm([[1, -2], [3, 4]], 1); // 6
 */
export function norm<X extends TensorLike>(
  x: X,
  ord: number | 'euclidean' | 'fro' | 'nuc' = 'euclidean',
  axis?: number | readonly number[] | null,
  keepDims?: boolean,
): Measured<X> {
  const input = measurable(x);
  return normAlong(input, ord, axis ?? (input.rank === 2 ? [0, 1] : null), keepDims) as never;
}
