// Logic on bools and on the bits of integers, and selection.

import { DTYPES } from '../../base/dtypes.js';
import { isWeak } from '../../tensor/convert.js';
import { run } from '../../tensor/dispatch.js';
import type { Tensor } from '../../tensor/tensor.js';
import type { TensorLike } from '../../tensor/types.js';
import { areAlike } from './apply.js';
import { asType, promote } from './promotion.js';
import type { Bits, Picked } from './result-types.js';

/** Whatever is not zero is true. */
const truth = (x: TensorLike): Tensor => asType(x, DTYPES.bool);

/** Plain numbers take the integer dtype beside them, or the op's own choice. */
const onBits = (op: string, a: TensorLike, b: TensorLike): Tensor<never> =>
  run(op, isWeak(a) || isWeak(b) ? [a, b] : promote([a, b]));

/**
 * Whether both are true.
 * @example
 * tl.logicalAnd([true, false], true); // [true, false]
 */
export function logicalAnd(a: TensorLike, b: TensorLike): Tensor<'bool'> {
  return run('LogicalAnd', [truth(a), truth(b)]);
}

/**
 * Whether either is true.
 * @example
 * tl.logicalOr([true, false], true); // [true, true]
 */
export function logicalOr(a: TensorLike, b: TensorLike): Tensor<'bool'> {
  return run('LogicalOr', [truth(a), truth(b)]);
}

/**
 * Whether exactly one is true.
 * @example
 * tl.logicalXor([true, false], true); // [false, true]
 */
export function logicalXor(a: TensorLike, b: TensorLike): Tensor<'bool'> {
  return run('NotEqual', [truth(a), truth(b)]);
}

/**
 * Whether each value is false.
 * @example
 * tl.logicalNot([true, false]); // [false, true]
 */
export function logicalNot(x: TensorLike): Tensor<'bool'> {
  return run('LogicalNot', [truth(x)]);
}

/**
 * a & b.
 * @example
 * tl.bitwiseAnd([5, 6], 3); // [1, 2]
 */
export function bitwiseAnd<A extends TensorLike, B extends TensorLike>(a: A, b: B): Bits<A, B> {
  return onBits('BitwiseAnd', a, b);
}

/**
 * a | b.
 * @example
 * tl.bitwiseOr([5, 6], 3); // [7, 7]
 */
export function bitwiseOr<A extends TensorLike, B extends TensorLike>(a: A, b: B): Bits<A, B> {
  return onBits('BitwiseOr', a, b);
}

/**
 * a ^ b.
 * @example
 * tl.bitwiseXor([5, 6], 3); // [6, 5]
 */
export function bitwiseXor<A extends TensorLike, B extends TensorLike>(a: A, b: B): Bits<A, B> {
  return onBits('BitwiseXor', a, b);
}

/**
 * a << b, with b limited to the dtype's bits.
 * @example
 * tl.leftShift([5, 6], 3); // [40, 48]
 */
export function leftShift<A extends TensorLike, B extends TensorLike>(a: A, b: B): Bits<A, B> {
  return onBits('LeftShift', a, b);
}

/**
 * a >> b, which keeps the sign of signed integers.
 * @example
 * tl.rightShift([40, -8], 3); // [5, -1]
 */
export function rightShift<A extends TensorLike, B extends TensorLike>(a: A, b: B): Bits<A, B> {
  return onBits('RightShift', a, b);
}

/**
 * ~x.
 * @example
 * tl.bitwiseNot([0, 5]); // [-1, -6]
 */
export function bitwiseNot<X extends TensorLike>(x: X): Bits<X, X> {
  return run('Invert', [x]);
}

/**
 * a where the condition is true and b elsewhere; all three broadcast.
 * @example
 * tl.where([true, false], [1, 2], 0); // [1, 0]
 */
export function where<A extends TensorLike, B extends TensorLike>(
  condition: TensorLike,
  a: A,
  b: B,
): Picked<A, B> {
  return run('SelectV2', [
    truth(condition),
    ...(areAlike(a, b) ? [a, b] : promote([a, b])),
  ]) as never;
}
