// Blocks of space, moved into the batch or the channels and back.

import type { Integers, Margins } from '../../../js/functions/movement/arguments.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Like, TensorLike } from '../../../js/tensor/types.js';

/**
 * Pads the axes after the batch, and moves the place within each block into the batch.
 * @example
 * tl.spaceToBatchND([[1, 2, 3]], [2], [[0, 1]]); // [[1, 3], [2, 0]]
 */
export const spaceToBatchND = <X extends TensorLike>(
  x: X,
  blockShape: Integers,
  paddings: Margins,
): Like<X> => run('SpaceToBatchND', [x, blockShape, paddings]);

/**
 * The inverse of `spaceToBatchND`.
 * @example
 * tl.batchToSpaceND([[1, 3], [2, 0]], [2], [[0, 1]]); // [[1, 2, 3]]
 */
export const batchToSpaceND = <X extends TensorLike>(
  x: X,
  blockShape: Integers,
  crops: Margins,
): Like<X> => run('BatchToSpaceND', [x, blockShape, crops]);

/**
 * Moves each square block of pixels into the channels of one pixel.
 * @example
 * tl.spaceToDepth([[[[1], [2]], [[3], [4]]]], 2); // [[[[1, 2, 3, 4]]]]
 */
export const spaceToDepth = <X extends TensorLike>(
  x: X,
  blockSize: number,
  dataFormat?: 'NHWC' | 'NCHW',
): Like<X> => run('SpaceToDepth', [x], { block_size: blockSize, data_format: dataFormat });

/**
 * Spreads the channels of each pixel over a square block of pixels.
 * @example
 * tl.depthToSpace([[[[1, 2, 3, 4]]]], 2); // [[[[1], [2]], [[3], [4]]]]
 */
export const depthToSpace = <X extends TensorLike>(
  x: X,
  blockSize: number,
  dataFormat?: 'NHWC' | 'NCHW',
): Like<X> => run('DepthToSpace', [x], { block_size: blockSize, data_format: dataFormat });
