// The `linalg` group.

import { run } from '../../../js/tensor/dispatch.js';
import type { Like, TensorLike } from '../../../js/tensor/types.js';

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
