// Softmax, along any axis.

import { toFloat } from '../../../js/functions/elementwise/promotion.js';
import type { FloatLike } from '../../../js/functions/elementwise/result-types.js';
import { apply, isLast, reduce } from '../../../js/functions/reductions/arguments.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';

function normalise(logs: boolean, logits: TensorLike, axis: number): Tensor<never> {
  const x = toFloat(logits);
  if (isLast(x, axis)) return apply(logs ? 'LogSoftmax' : 'Softmax', x);
  const shifted = apply('Sub', x, reduce('Max', x, axis, true));
  const weights = apply('Exp', shifted);
  const total = reduce('Sum', weights, axis, true);
  return logs ? apply('Sub', shifted, apply('Log', total)) : apply('RealDiv', weights, total);
}

/**
 * exp(x), scaled to add up to 1 along an axis.
 * @example
 * tl.softmax([0, Math.log(3)]); // [0.25, 0.75]
 */
export const softmax = <X extends TensorLike>(logits: X, axis = -1): FloatLike<X> =>
  normalise(false, logits, axis);

/**
 * The logarithm of `softmax`, accurate where that would be 0.
 * @example
 * tl.logSoftmax([0, 1000]); // [-1000, 0]
 */
export const logSoftmax = <X extends TensorLike>(logits: X, axis = -1): FloatLike<X> =>
  normalise(true, logits, axis);
