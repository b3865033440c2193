// For functions whose ops want one particular rank.
import { invalid } from '../base/errors.js';
import { run } from '../tensor/dispatch.js';
import type { Tensor } from '../tensor/tensor.js';
import { describe } from './axes.js';

/** Calls `body` with an axis of length 1 added, and takes it off the result. */
export const withAxis = (x: Tensor, axis: number, body: (wide: Tensor) => Tensor): Tensor<never> =>
  run('Squeeze', [body(run('ExpandDims', [x, axis]))], { squeeze_dims: [axis] });

export function checkRank(name: string, x: Tensor, ranks: number[], form: string): void {
  if (!ranks.includes(x.rank)) invalid(`${name} must be ${form}, not ${describe(x)}`);
}

/** Lets one image stand for a batch of one. */
export function batched(x: Tensor, body: (images: Tensor) => Tensor): Tensor<never> {
  if (x.rank === 4) return body(x) as Tensor<never>;
  checkRank('x', x, [3], 'an image of [height, width, channels], or a batch of them');
  return withAxis(x, 0, body);
}
