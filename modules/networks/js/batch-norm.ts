import { add, mul, rsqrt, sub } from '../../../js/functions/elementwise/arithmetic.js';
import { promote, toFloat, Use } from '../../../js/functions/elementwise/promotion.js';
import type { Blended, FloatLike } from '../../../js/functions/elementwise/result-types.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { Optional, TensorLike } from '../../../js/tensor/types.js';

/**
 * (x - mean) * scale / sqrt(variance + varianceEpsilon) + offset; all of them broadcast.
 * @example
 * tl.batchNorm([[1, 2], [3, 6]], [2, 4], [1, 4], null, null, 0); // [[-1, -1], [1, 1]]
 */
export function batchNorm<
  X extends TensorLike,
  M extends TensorLike,
  V extends TensorLike,
  O extends Optional = undefined,
  S extends Optional = undefined,
>(
  x: X,
  mean: M,
  variance: V,
  offset?: O,
  scale?: S,
  varianceEpsilon: number | Tensor = 0.001,
): Blended<[FloatLike<X>, M, V, O, S]> {
  const [value, centre, spread] = promote([toFloat(x), mean, variance], Use.Arithmetic);
  const gain: Tensor = rsqrt(add(spread, varianceEpsilon));
  const scaled: Tensor = mul(sub(value, centre), scale == null ? gain : mul(gain, scale));
  return (offset == null ? scaled : add(scaled, offset)) as never;
}
