// The activations of neural networks.

import { run } from '../../tensor/dispatch.js';
import type { Tensor } from '../../tensor/tensor.js';
import type { Like, TensorLike } from '../../tensor/types.js';
import { onFloats, unless, widening } from './apply.js';
import { neg } from './arithmetic.js';
import { greater, lessEqual } from './comparison.js';
import { where } from './logic.js';
import { tensorOf, toFloat } from './promotion.js';
import type { Arithmetic, FloatLike, Picked } from './result-types.js';
import { productRange, typeHolding } from './widening.js';

/**
 * max(x, 0).
 * @example
 * tl.relu([-1, 2]); // [0, 2]
 */
export function relu<X extends TensorLike>(x: X): Like<X> {
  return unless('bu', 'Relu', x);
}

/**
 * x limited to the range 0 to 6.
 * @example
 * tl.relu6([-1, 2, 9]); // [0, 2, 6]
 */
export function relu6<X extends TensorLike>(x: X): Like<X> {
  return unless('b', 'Relu6', x);
}

/**
 * x where it is positive, and alpha * x elsewhere.
 * @example
 * tl.leakyRelu([-1, 2], 0.1); // [-0.1, 2]
 */
export function leakyRelu<X extends TensorLike>(x: X, alpha: number | Tensor = 0.2): FloatLike<X> {
  const value = toFloat(x);
  // The op's attribute is a float32, and cannot be a tensor.
  const fits = typeof alpha === 'number' && value.dtype === 'float32';
  return (fits ? run('LeakyRelu', [value], { alpha }) : prelu(value, alpha)) as never;
}

/**
 * `leakyRelu` with a tensor of slopes.
 * @example
 * tl.prelu([-1, -1, 2], [0.1, 0.5, 0.5]); // [-0.1, -0.5, 2]
 */
export function prelu<X extends TensorLike, A extends TensorLike>(
  x: X,
  alpha: A,
): Arithmetic<X, A, 'int32' | 'uint32'> {
  return widening('Prelu', x, alpha, (a, b) => typeHolding(productRange(a, b)));
}

/**
 * x where it is positive, and exp(x) - 1 elsewhere.
 * @example
 * tl.elu([-1, 2]); // [-0.6321, 2]
 */
export function elu<X extends TensorLike>(x: X): FloatLike<X> {
  return onFloats('Elu', x);
}

/**
 * `elu`, scaled so that it keeps a mean of 0 and a variance of 1.
 * @example
 * tl.selu([-1, 2]); // [-1.111, 2.101]
 */
export function selu<X extends TensorLike>(x: X): FloatLike<X> {
  return onFloats('Selu', x);
}

/**
 * 1 / (1 + exp(-x)).
 * @example
 * tl.sigmoid([-1, 2]); // [0.2689, 0.8808]
 */
export function sigmoid<X extends TensorLike>(x: X): FloatLike<X> {
  return onFloats('Sigmoid', x);
}

/**
 * log(1 + exp(x)).
 * @example
 * tl.softplus([-1, 2]); // [0.3133, 2.127]
 */
export function softplus<X extends TensorLike>(x: X): FloatLike<X> {
  return onFloats('Softplus', x);
}

/**
 * x / (1 + abs(x)).
 * @example
 * tl.softsign([-1, 2]); // [-0.5, 0.6667]
 */
export function softsign<X extends TensorLike>(x: X): FloatLike<X> {
  return onFloats('Softsign', x);
}

/**
 * log(sigmoid(x)), accurate for any x.
 * @example
 * tl.logSigmoid([-1000, 0]); // [-1000, -0.6931]
 */
export function logSigmoid<X extends TensorLike>(x: X): FloatLike<X> {
  return neg(softplus(neg(toFloat(x)))) as never;
}

/**
 * 1 where x is positive, NaN where it is NaN, and `alpha` elsewhere.
 * @example
 * tl.step([-1, 0, 2]); // [0, 0, 1]
 */
export function step<X extends TensorLike>(x: X, alpha: number | Tensor = 0): Picked<X, number> {
  const value = tensorOf(x);
  return where(greater(value, 0), 1, where(lessEqual(value, 0), alpha, value)) as never;
}
