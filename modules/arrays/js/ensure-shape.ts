import { invalid, show } from '../../../js/base/errors.js';
import { integersOf } from '../../../js/base/values.js';
import { describe } from '../../../js/functions/axes.js';
import { toTensor } from '../../../js/tensor/convert.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Like, TensorLike } from '../../../js/tensor/types.js';

/**
 * Gives `x`, and fails unless it has that shape, in which null is any size. A trace learns the
 * sizes, and checks them when it runs.
 * @example
 * tl.ensureShape([[1, 2]], [null, 2]); // [[1, 2]]
 */
export function ensureShape<X extends TensorLike>(
  x: X,
  shape: readonly (number | null)[],
): Like<X> {
  const input = toTensor(x);
  const sizes = integersOf(
    'shape',
    Array.from(shape, (size) => size ?? -1),
  );
  if (input.traced) return run('EnsureShape', [input], { shape: sizes });
  const fits = (size: number, axis: number): boolean => size === -1 || size === input.shape[axis];
  if (input.rank !== sizes.length || !sizes.every(fits)) {
    invalid(`${describe(input)} does not have the shape ${show(shape)}`);
  }
  return input as Like<X>;
}
