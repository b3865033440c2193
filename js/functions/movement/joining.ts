// Joining tensors, and taking them apart.

import { mustBe } from '../../base/errors.js';
import { toTensor } from '../../tensor/convert.js';
import { run, runAll } from '../../tensor/dispatch.js';
import type { Tensor } from '../../tensor/tensor.js';
import type { Like, TensorLike } from '../../tensor/types.js';
import { promote, Use } from '../elementwise/promotion.js';
import type { Joined, Operands } from '../elementwise/result-types.js';
import type { Integers } from './arguments.js';

function partsOf(tensors: readonly TensorLike[]): readonly Tensor[] {
  if (!Array.isArray(tensors) || !tensors.length) {
    mustBe('tensors', 'an array of at least one tensor', tensors);
  }
  return promote(tensors, Use.Joining);
}

/**
 * Joins any number of tensors along an axis that they have, in their common dtype.
 * @example
 * tl.concat([[1, 2], [3]]); // [1, 2, 3]
 */
export function concat<T extends Operands>(tensors: T, axis = 0): Joined<T> {
  const parts = partsOf(tensors);
  if (parts.length === 1) return split(parts[0], 1, axis)[0] as never;
  return run('ConcatV2', [...parts, axis]);
}

/**
 * Joins any number of tensors of one shape along a new axis, in their common dtype.
 * @example
 * tl.stack([[1, 2], [3, 4]], 1); // [[1, 3], [2, 4]]
 */
export const stack = <T extends Operands>(tensors: T, axis = 0): Joined<T> =>
  run('Pack', partsOf(tensors), { axis });

/**
 * The slices along an axis, each without that axis.
 * @example
 * tl.unstack([[1, 2], [3, 4]], 1)[0]; // [1, 3]
 */
export function unstack<X extends TensorLike>(x: X, axis = 0): Like<X>[] {
  const input = toTensor(x);
  return runAll('Unpack', [input], { axis, num: Number(input.dim(axis)) });
}

/**
 * Cuts an axis into a number of equal parts, or into parts of given sizes, of which one may be -1.
 * @example
 * tl.split([1, 2, 3, 4], [1, -1])[1]; // [2, 3, 4]
 */
export function split<X extends TensorLike>(x: X, parts: number | Integers, axis = 0): Like<X>[] {
  if (typeof parts === 'number') return runAll('Split', [axis, x], { num_split: parts });
  const count = Array.isArray(parts) ? parts.length : toTensor(parts).size;
  return runAll('SplitV', [x, parts, axis], { num_split: count });
}
