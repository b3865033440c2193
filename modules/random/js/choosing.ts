// Random choices: of classes, of an order, and of values to drop.

import { DTYPES } from '../../../js/base/dtypes.js';
import { invalid, show } from '../../../js/base/errors.js';
import { describe, lengthOf, shapeFrom } from '../../../js/functions/axes.js';
import { toFloat } from '../../../js/functions/elementwise/promotion.js';
import type { FloatLike } from '../../../js/functions/elementwise/result-types.js';
import { checkRank, withAxis } from '../../../js/functions/ranks.js';
import { toTensor } from '../../../js/tensor/convert.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { Like, TensorLike } from '../../../js/tensor/types.js';
import { type Seed, seedsOf } from './seeds.js';

/**
 * Draws classes, with replacement, from a vector of logits or from each row of a matrix. With
 * `normalized` they are probabilities instead.
 * @example
 * tl.multinomial([0, 1, 0], 3, null, true); // [1, 1, 1]
 */
export function multinomial(
  logits: TensorLike,
  numSamples: number | Tensor,
  seed?: Seed | null,
  normalized = false,
): Tensor<'int32'> {
  const x = normalized ? run('Log', [toFloat(logits)]) : toFloat(logits);
  checkRank('logits', x, [1, 2], '[classes] or [batch, classes]');
  const draw = (rows: Tensor): Tensor<never> =>
    run('Multinomial', [rows, numSamples], { output_dtype: 'int32', ...seedsOf(seed) });
  return x.rank === 2 ? draw(x) : withAxis(x, 0, draw);
}

/**
 * The whole numbers below `n` in a random order; or, given rows, those in a random order.
 * @example
 * tl.permutation(4, 1).sum().item(); // 6n
 */
export function permutation(n: number, seed?: Seed): Tensor<'int32'>;
export function permutation<X extends TensorLike>(n: X, seed?: Seed): Like<X>;
export function permutation(n: TensorLike, seed?: Seed): Tensor {
  const isCount = typeof n === 'number';
  if (isCount && !(Number.isInteger(n) && n >= 0)) invalid(`n must be a count, not ${n}`);
  let rows = isCount ? toTensor(n, DTYPES.int32) : toTensor(n);
  if (!rows.rank) rows = run('Range', [0, rows, 1]);
  return run('RandomShuffle', [rows], seedsOf(seed));
}

/**
 * Makes each value 0 with probability `rate`, and scales the others so that the mean stays. One
 * choice is made for each element of `noiseShape`, which broadcasts; null there is the size of `x`.
 * @example
 * tl.dropout(tl.ones([1000]), 0.5).max(); // 2
 * tl.dropout(tl.ones([1000, 2]), 0.5, [null, 1]).min(1).max(); // 2
 */
export function dropout<X extends TensorLike>(
  x: X,
  rate: number,
  noiseShape?: readonly (number | null)[] | null,
  seed?: Seed,
): FloatLike<X> {
  if (!(rate >= 0 && rate < 1)) invalid(`rate must be from 0 up to 1, not ${rate}`);
  const input = toFloat(x);
  const sizes = noiseShape?.map((size, i) => {
    const axis = input.rank - noiseShape.length + i;
    const own = axis < 0 ? 0 : lengthOf(input, axis);
    if (axis < 0 || (size != null && size !== 1 && typeof own === 'number' && size !== own)) {
      invalid(`noiseShape ${show(noiseShape)} does not broadcast to ${describe(input)}`);
    }
    return size ?? own;
  });
  if (!rate) return input as FloatLike<X>;
  const shape = sizes ? shapeFrom(sizes) : run('Shape', [input]);
  const noise = run('RandomUniform', [shape], { dtype: 'float32', ...seedsOf(seed) });
  const scaled = run('Mul', [input, 1 / (1 - rate)]);
  return run('SelectV2', [run('GreaterEqual', [noise, rate]), scaled, 0]);
}
