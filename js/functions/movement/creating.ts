// Tensors made from a few values.
import { type DTypeOf, type Like, type TensorLike, toTensor } from '../../core/convert.js';
import { run } from '../../core/dispatch.js';
import { type DType, dtypeNamed } from '../../core/dtypes.js';
import type { Tensor } from '../../core/tensor.js';
import type { DefaultFloat, Integers } from './arguments.js';

/**
 * One value throughout a shape.
 * @example
 * tl.fill([2], 7, 'int32'); // [7, 7]
 */
export function fill<V extends TensorLike, D extends DType = DTypeOf<V> & DType>(
  shape: Integers,
  value: V,
  dtype?: D,
): Tensor<D> {
  if (!dtype || typeof value !== 'object') return run('Fill', [shape, value], { T: dtype });
  return run('Fill', [shape, toTensor(value, dtypeNamed(dtype))]);
}

/**
 * Zeros, false or empty strings.
 * @example
 * tl.zeros([2]); // [0, 0]
 */
export const zeros = <D extends DType = DefaultFloat>(shape: Integers, dtype?: D): Tensor<D> =>
  fill(shape, dtype === 'string' ? '' : 0, dtype);

/**
 * Ones, or true.
 * @example
 * tl.ones([2], 'bool'); // [true, true]
 */
export const ones = <D extends DType = DefaultFloat>(shape: Integers, dtype?: D): Tensor<D> =>
  fill(shape, 1, dtype);

/**
 * Zeros in the shape and dtype of `x`.
 * @example
 * tl.zerosLike([5, 6]); // [0, 0]
 */
export const zerosLike = <X extends TensorLike>(x: X): Like<X> => run('ZerosLike', [x]);

/**
 * Ones in the shape and dtype of `x`.
 * @example
 * tl.onesLike([5, 6]); // [1, 1]
 */
export const onesLike = <X extends TensorLike>(x: X): Like<X> => run('OnesLike', [x]);
