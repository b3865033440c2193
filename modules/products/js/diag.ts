import { broadcastTo, tile } from '../../../js/functions/movement/arranging.js';
import { flatten, reshape } from '../../../js/functions/movement/shapes.js';
import { toTensor } from '../../../js/tensor/convert.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { Like, TensorLike } from '../../../js/tensor/types.js';

/**
 * A tensor of twice the rank, with `x` on its diagonal and zeros elsewhere.
 * @example
 * tl.diag([1, 2]); // [[1, 0], [0, 2]]
 */
export function diag<X extends TensorLike>(x: X): Like<X> {
  const input = toTensor(x);
  const twice = (of: Tensor): Tensor => tile(run('Shape', [of]), [2]);
  const row = flatten(input);
  return reshape(
    run('MatrixBandPart', [broadcastTo(row, twice(row)), 0, 0]),
    twice(input),
  ) as Like<X>;
}
