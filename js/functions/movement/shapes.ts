// The same storage under another shape.

import type { DType } from '../../base/dtypes.js';
import { run } from '../../tensor/dispatch.js';
import type { Tensor } from '../../tensor/tensor.js';
import type { Like, TensorLike } from '../../tensor/types.js';
import { type Integers, listOf } from './arguments.js';

/**
 * The same elements in another shape, with no copy. One dimension may be -1.
 * @example
 * tl.reshape([1, 2, 3, 4], [2, -1]); // [[1, 2], [3, 4]]
 */
export const reshape = <X extends TensorLike>(x: X, shape: Integers): Like<X> =>
  run('Reshape', [x, shape]);

/**
 * The elements of `x` in the shape of `other`.
 * @example
 * tl.reshapeAs([1, 2], [[0], [0]]); // [[1], [2]]
 */
export const reshapeAs = <X extends TensorLike>(x: X, other: TensorLike): Like<X> =>
  reshape(x, run('Shape', [other]));

/**
 * The elements as a vector.
 * @example
 * tl.flatten([[1, 2], [3, 4]]); // [1, 2, 3, 4]
 */
export const flatten = <X extends TensorLike>(x: X): Like<X> => reshape(x, [-1]);

/**
 * Removes axes of size 1: the given ones, or all.
 * @example
 * tl.squeeze([[[1], [2]]]); // [1, 2]
 */
export const squeeze = <X extends TensorLike>(x: X, axis?: number | readonly number[]): Like<X> =>
  run('Squeeze', [x], { squeeze_dims: listOf(axis ?? undefined) as number[] });

/**
 * Inserts an axis of size 1.
 * @example
 * tl.expandDims([1, 2], 1); // [[1], [2]]
 */
export const expandDims = <X extends TensorLike>(x: X, axis = 0): Like<X> =>
  run('ExpandDims', [x, axis]);

/**
 * The same bytes as another dtype, with no copy. A narrower dtype adds a last axis, and a wider one
 * uses it up.
 * @example
 * tl.bitcast(new Float32Array([1]), 'uint8'); // [[0, 0, 128, 63]]
 */
export const bitcast = <D extends DType>(x: TensorLike, dtype: D): Tensor<D> =>
  run('Bitcast', [x], { type: dtype });

/**
 * The shape that two shapes broadcast to.
 * @example
 * tl.broadcastArgs([2, 1], [3]); // [2, 3]
 */
export const broadcastArgs = (first: Integers, second: Integers): Tensor<'int32' | 'int64'> =>
  run('BroadcastArgs', [first, second]);
