// Reordering and repeating elements.
import { type Like, type TensorLike, toTensor } from '../../core/convert.js';
import { run } from '../../core/dispatch.js';
import type { Tensor } from '../../core/tensor.js';
import { type Integers, listOf } from './arguments.js';

const axesBackwards = (x: Tensor): number[] => x.shape.map((_, axis) => ~axis);

/**
 * Axis `i` of the result is axis `perm[i]` of `x`. By default the axes are reversed.
 * @example
 * tl.transpose([[1, 2], [3, 4]]); // [[1, 3], [2, 4]]
 */
export function transpose<X extends TensorLike>(x: X, perm?: Integers): Like<X> {
  const input = toTensor(x);
  return run('Transpose', [input, perm ?? axesBackwards(input)]);
}

/**
 * Reverses the order along the given axes, or along all.
 * @example
 * tl.reverse([[1, 2], [3, 4]], 1); // [[2, 1], [4, 3]]
 */
export function reverse<X extends TensorLike>(x: X, axis?: number | Integers): Like<X> {
  const input = toTensor(x);
  return run('ReverseV2', [input, listOf(axis) ?? axesBackwards(input)]);
}

/**
 * Shifts elements along axes. Those that leave at one end come back at the other.
 * @example
 * tl.roll([1, 2, 3, 4], 1); // [4, 1, 2, 3]
 */
export const roll = <X extends TensorLike>(
  x: X,
  shift: number | Integers,
  axis: number | Integers = 0,
): Like<X> => run('Roll', [x, listOf(shift), listOf(axis)]);

/**
 * Repeats the whole tensor `reps[i]` times along each axis `i`.
 * @example
 * tl.tile([1, 2], [2]); // [1, 2, 1, 2]
 */
export const tile = <X extends TensorLike>(x: X, reps: Integers): Like<X> => run('Tile', [x, reps]);

/**
 * Repeats along new leading axes and axes of size 1.
 * @example
 * tl.broadcastTo([1, 2], [2, 2]); // [[1, 2], [1, 2]]
 */
export const broadcastTo = <X extends TensorLike>(x: X, shape: Integers): Like<X> =>
  run('BroadcastTo', [x, shape]);
