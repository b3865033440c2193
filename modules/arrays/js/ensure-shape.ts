import { invalid } from '../../../js/base/errors.js';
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
  if (input.traced) return run('EnsureShape', [input], { shape: shape.map((size) => size ?? -1) });
  if (
    input.rank !== shape.length ||
    shape.some((size, axis) => (size ?? input.shape[axis]) !== input.shape[axis])
  ) {
    invalid(`${describe(input)} does not have the shape [${shape.map((size) => size ?? '?')}]`);
  }
  return input as Like<X>;
}
