// Arithmetic. Operands broadcast, promote as promotion.ts says, and widen as widening.ts does.

import { DTYPES, type DTypeInfo, promoteTypes } from '../../base/dtypes.js';
import { checkArray, invalid } from '../../base/errors.js';
import { isWeak } from '../../tensor/convert.js';
import { run } from '../../tensor/dispatch.js';
import type { Tensor } from '../../tensor/tensor.js';
import type { Like, TensorLike } from '../../tensor/types.js';
import { areAlike, arithmetic, inexact, onFloats, partOf, unless, widening } from './apply.js';
import { asType, isTensor, promote, tensorOf, Use, weakType } from './promotion.js';
import type {
  Arithmetic,
  FloatLike,
  Magnitude,
  Negated,
  Operands,
  PickedAmong,
  ProductOf,
  Promoted,
  Quotient,
  Widened,
} from './result-types.js';
import {
  differenceRange,
  isNarrow,
  productRange,
  type Range,
  rangeOf,
  squareRange,
  typeHolding,
  widenedSum,
  wraps,
} from './widening.js';

const inInt32 = (): DTypeInfo => DTYPES.int32;
const forProduct = (a: Range, b: Range): DTypeInfo => typeHolding(productRange(a, b));
const forSquaredDifference = (a: Range, b: Range): DTypeInfo =>
  typeHolding(squareRange(differenceRange(a, b)));

/** The negative of the least 8- or 16-bit integer does not fit its dtype. */
const negatable = (x: Tensor): Tensor =>
  x.type.kind === 'i' && isNarrow(x.type) ? asType(x, DTYPES.int32) : x;

/**
 * a + b. Strings are joined, and two bools give their logical or, as in NumPy.
 * @example
 * tl.add([1, 2], 10); // [11, 12]
 */
export function add<A extends TensorLike, B extends TensorLike>(
  a: A,
  b: B,
): Arithmetic<A, B, 'int32'> {
  if (areAlike(a, b) && a.type.kind === 'f') return run('AddV2', [a, b]) as never;
  const isText = [a, b].some(
    (it) => (isTensor(it) ? it.type : isWeak(it) && weakType(it)) === DTYPES.string,
  );
  return widening(isText ? 'Add' : 'AddV2', a, b, inInt32, 'LogicalOr');
}

/**
 * a - b.
 * @example
 * tl.sub([1, 2], 10); // [-9, -8]
 */
export function sub<A extends TensorLike, B extends TensorLike>(
  a: A,
  b: B,
): Arithmetic<A, B, 'int32'> {
  return widening('Sub', a, b, inInt32);
}

/**
 * a * b.
 * @example
 * tl.mul(tl.tensor([1, 3], [2], 'int32'), 0.5); // [0.5, 1.5]
 */
export function mul<A extends TensorLike, B extends TensorLike>(
  a: A,
  b: B,
): Arithmetic<A, B, 'int32' | 'uint32'> {
  return widening('Mul', a, b, forProduct, 'LogicalAnd');
}

/**
 * a / b. Integers give float64.
 * @example
 * tl.div([1, 3], 2); // [0.5, 1.5]
 */
export function div<A extends TensorLike, B extends TensorLike>(a: A, b: B): Quotient<A, B> {
  return inexact('RealDiv', a, b);
}

/**
 * a / b, but 0 where b is 0.
 * @example
 * tl.divNoNan([1, 3], [0, 2]); // [0, 1.5]
 */
export function divNoNan<A extends TensorLike, B extends TensorLike>(a: A, b: B): Quotient<A, B> {
  return inexact('DivNoNan', a, b);
}

/**
 * a / b, rounded down. Dividing integers by 0 is an error.
 * @example
 * tl.floorDiv([7, -7], 2); // [3, -4]
 */
export function floorDiv<A extends TensorLike, B extends TensorLike>(
  a: A,
  b: B,
): Arithmetic<A, B, 'int32'> {
  return widening('FloorDiv', a, b, inInt32);
}

/**
 * The remainder of `floorDiv`, which has the sign of b.
 * @example
 * tl.mod([7, -7], 3); // [1, 2]
 */
export function mod<A extends TensorLike, B extends TensorLike>(a: A, b: B): Promoted<A, B> {
  return arithmetic('FloorMod', a, b);
}

/**
 * a to the power b. 8- and 16-bit integers give float64; wider ones to a negative integer power are
 * an error.
 * @example
 * tl.pow([2, 9], [3, 0.5]); // [8, 3]
 */
export function pow<A extends TensorLike, B extends TensorLike>(
  a: A,
  b: B,
): Arithmetic<A, B, 'float64'> {
  // The same bits, by an op that is cheap enough to be fused.
  if (b === 2 && isTensor(a) && a.type.kind === 'f') return run('Square', [a]) as never;
  return widening('Pow', a, b, () => DTYPES.float64);
}

/**
 * (a - b) squared.
 * @example
 * tl.squaredDifference([1, 5], 2); // [1, 9]
 */
export function squaredDifference<A extends TensorLike, B extends TensorLike>(
  a: A,
  b: B,
): Arithmetic<A, B, 'int32' | 'uint32' | 'int64'> {
  return widening('SquaredDifference', a, b, forSquaredDifference);
}

/**
 * The larger of each pair, or NaN if either is.
 * @example
 * tl.maximum([1, 5], 2); // [2, 5]
 */
export function maximum<A extends TensorLike, B extends TensorLike>(a: A, b: B): Promoted<A, B> {
  return arithmetic('Maximum', a, b, 'LogicalOr');
}

/**
 * The smaller of each pair, or NaN if either is.
 * @example
 * tl.minimum([1, 5], 2); // [1, 2]
 */
export function minimum<A extends TensorLike, B extends TensorLike>(a: A, b: B): Promoted<A, B> {
  return arithmetic('Minimum', a, b, 'LogicalAnd');
}

/**
 * The sum of tensors of one shape.
 * @example
 * tl.addN([[1, 2], [3, 4], [5, 6]]); // [9, 12]
 */
export function addN<T extends Operands>(tensors: T): ProductOf<T> {
  checkArray('tensors', tensors);
  const widen = (x: Tensor): Tensor => {
    if (x.type.kind === 'b') return asType(x, DTYPES.int32);
    return tensors.some(wraps) ? x : widenedSum(x, tensors.length);
  };
  return run('AddN', promote(tensors, Use.Arithmetic).map(widen));
}

/**
 * -x. Unsigned integers become signed ones that are wider, where there are any.
 * @example
 * tl.neg([1, -2]); // [-1, 2]
 */
export function neg<X extends TensorLike>(x: X): Negated<X> {
  const value = negatable(tensorOf(x));
  return run('Neg', [asType(value, promoteTypes(value.type, DTYPES.int8))]) as never;
}

/**
 * The magnitude; of complex numbers, as reals.
 * @example
 * tl.abs([1, -2]); // [1, 2]
 */
export function abs<X extends TensorLike>(x: X): Magnitude<X> {
  const value = negatable(tensorOf(x));
  return value.type.kind === 'c' ? partOf('ComplexAbs', value) : unless('bu', 'Abs', value);
}

/**
 * -1, 0 or 1; NaN stays NaN.
 * @example
 * tl.sign([-3, 0, 2]); // [-1, 0, 1]
 */
export function sign<X extends TensorLike>(x: X): Like<X> {
  const value = tensorOf(x);
  return value.type.kind === 'u' ? arithmetic('Minimum', value, 1n) : unless('b', 'Sign', value);
}

/**
 * x * x.
 * @example
 * tl.square([2, -3]); // [4, 9]
 */
export function square<X extends TensorLike>(x: X): Widened<X> {
  const value = tensorOf(x);
  if (!isNarrow(value.type)) return unless('b', 'Square', value);
  return run('Square', [asType(value, typeHolding(squareRange(rangeOf(value.type))))]);
}

/**
 * The square root.
 * @example
 * tl.sqrt([4, 9]); // [2, 3]
 */
export function sqrt<X extends TensorLike>(x: X): FloatLike<X> {
  return onFloats('Sqrt', x);
}

/**
 * 1 / sqrt(x).
 * @example
 * tl.rsqrt([4, 16]); // [0.5, 0.25]
 */
export function rsqrt<X extends TensorLike>(x: X): FloatLike<X> {
  return onFloats('Rsqrt', x);
}

/**
 * 1 / x.
 * @example
 * tl.reciprocal([2, -4]); // [0.5, -0.25]
 */
export function reciprocal<X extends TensorLike>(x: X): FloatLike<X> {
  return onFloats('Reciprocal', x);
}

/**
 * Rounds down.
 * @example
 * tl.floor([1.5, -1.5]); // [1, -2]
 */
export function floor<X extends TensorLike>(x: X): Like<X> {
  return unless('biu', 'Floor', x);
}

/**
 * Rounds up.
 * @example
 * tl.ceil([1.5, -1.5]); // [2, -1]
 */
export function ceil<X extends TensorLike>(x: X): Like<X> {
  return unless('biu', 'Ceil', x);
}

/**
 * Rounds to the nearest whole number, and halves to the even one.
 * @example
 * tl.round([1.5, 2.5, 2.6]); // [2, 2, 3]
 */
export function round<X extends TensorLike>(x: X): Like<X> {
  return unless('biu', 'Round', x);
}

/**
 * Limits values to a range; NaN stays NaN. Integers keep their dtype if it holds both bounds.
 * @example
 * tl.clipByValue([-1, 2, 9], 0, 5); // [0, 2, 5]
 */
export function clipByValue<X extends TensorLike, L extends TensorLike, M extends TensorLike>(
  x: X,
  least: L,
  most: M,
): PickedAmong<[X, L, M]> {
  if (typeof least === 'number' && typeof most === 'number' && least > most) {
    invalid(`the lower bound ${least} is above the upper bound ${most}`);
  }
  if (areAlike(x, least) && typeof least === 'number' && typeof most === 'number') {
    return run('ClipByValue', [x, least, most]) as never;
  }
  const [value, low, high] = promote([x, least, most]);
  return maximum(minimum(value, high), low) as never;
}
