// Reordering and repeating elements.

import { DTYPES } from '../../base/dtypes.js';
import { toTensor } from '../../tensor/convert.js';
import { run } from '../../tensor/dispatch.js';
import type { Tensor } from '../../tensor/tensor.js';
import type { Like, TensorLike } from '../../tensor/types.js';
import { allAxes } from '../axes.js';
import { type Integers, listOf } from './arguments.js';

const axesBackwards = (x: Tensor): number[] => allAxes(x).map((axis) => ~axis);

/**
 * Axis `i` of the result is axis `perm[i]` of `x`. By default the axes are reversed. With
 * `conjugate`, complex numbers are conjugated too.
 * @example
 * tl.transpose([[1, 2], [3, 4]]); // [[1, 3], [2, 4]]
 */
export function transpose<X extends TensorLike>(x: X, perm?: Integers, conjugate = false): Like<X> {
  const input = toTensor(x);
  const moved = run('Transpose', [input, perm ?? axesBackwards(input)]);
  return conjugate && input.type.kind === 'c' ? run('Conj', [moved]) : moved;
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
 * Shifts elements along axes. Those that leave at one end come back at the other. With no axis,
 * it shifts them as if they were one row, as NumPy does.
 * @example
 * tl.roll([1, 2, 3, 4], 1); // [4, 1, 2, 3]
 */
export function roll<X extends TensorLike>(
  x: X,
  shift: number | Integers,
  axis?: number | Integers,
): Like<X> {
  const input = toTensor(x);
  const along = (values: Tensor, axes: number | Integers): Tensor<never> => {
    // One shift serves every axis, and one axis takes every shift.
    const lists = [shift, axes].map((it) => toTensor(listOf(it), DTYPES.int64));
    const shape = run(
      'BroadcastArgs',
      lists.map((it) => run('Shape', [it])),
    );
    return run('Roll', [values, ...lists.map((it) => run('BroadcastTo', [it, shape]))]);
  };
  if (
    typeof shift === 'number' &&
    typeof axis !== 'object' &&
    (axis !== undefined || input.rank === 1)
  ) {
    return run('Roll', [input, [shift], [axis ?? 0]]);
  }
  if (axis !== undefined) return along(input, axis);
  return run('Reshape', [
    along(run('Reshape', [input, [-1]]), 0),
    run('Shape', [input], { out_type: 'int64' }),
  ]);
}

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
