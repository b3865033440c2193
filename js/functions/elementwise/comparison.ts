// Comparisons. Between integers and anything else they are exact, and strings go by code points.

import { DTYPES, isInexact, isInteger, isLong } from '../../base/dtypes.js';
import { isWeak } from '../../tensor/convert.js';
import { run } from '../../tensor/dispatch.js';
import type { Tensor } from '../../tensor/tensor.js';
import type { TensorLike } from '../../tensor/types.js';
import { areAlike, counted, onFloats } from './apply.js';
import { asType, holdsAll, promote, typed, weakType } from './promotion.js';

const { int64, uint64, float64 } = DTYPES;

/** A weak value takes the dtype of `other` if that is inexact or holds it, and else a wide one. */
function settle(value: unknown, other: unknown): Tensor {
  if (!isWeak(value)) return value as Tensor;
  const own = weakType(value);
  if (own?.kind === 'S') return asType(value, own);
  const beside = isWeak(other) ? undefined : (other as Tensor).type;
  if (beside && isInexact(beside)) return asType(value, beside);
  const exact = [beside, int64, uint64].find(
    (type) => type && isInteger(type) && (own || type === beside) && holdsAll(type, value),
  );
  return asType(value, exact ?? float64);
}

/** What rounding `x` to float64 lost. Its low 11 bits and the rest each convert exactly. */
function residue(x: Tensor, rounded: Tensor): unknown {
  if (!isLong(x.type)) return 0;
  const low = run('BitwiseAnd', [x, 2047]);
  const high = asType(run('Sub', [x, low]), rounded.type);
  return run('AddV2', [run('Sub', [high, rounded]), asType(low, rounded.type)]);
}

function compare(op: string, a: TensorLike, b: TensorLike): Tensor<'bool'> {
  if (areAlike(a, b) && a.type.kind !== 'b' && a.type.kind !== 'S') return run(op, [a, b]);
  const [left, right] = [typed(a), typed(b)];
  const [x, y] = [settle(left, right), settle(right, left)];
  const pair = promote([x, y]).map(counted);
  // TensorFlow does not put strings in order.
  if (pair[0].type.kind === 'S' && /^(Less|Greater)/.test(op))
    return run(op, [run('CompareStrings', pair), 0]);
  const rough = run<'bool'>(op, pair);
  if (!isInexact(pair[0].type) || !(isLong(x.type) || isLong(y.type))) return rough;
  const fine = run(op, [residue(x, pair[0]), residue(y, pair[1])]);
  return run('SelectV2', [run('Equal', pair), fine, rough]);
}

/**
 * a == b.
 * @example
 * tl.equal([1, 2, 3], 2); // [false, true, false]
 */
export function equal(a: TensorLike, b: TensorLike): Tensor<'bool'> {
  return compare('Equal', a, b);
}

/**
 * a != b.
 * @example
 * tl.notEqual([1, 2, 3], 2); // [true, false, true]
 */
export function notEqual(a: TensorLike, b: TensorLike): Tensor<'bool'> {
  return compare('NotEqual', a, b);
}

/**
 * a < b.
 * @example
 * tl.less([1, 2, 3], 2); // [true, false, false]
 */
export function less(a: TensorLike, b: TensorLike): Tensor<'bool'> {
  return compare('Less', a, b);
}

/**
 * a <= b.
 * @example
 * tl.lessEqual([1, 2, 3], 2); // [true, true, false]
 */
export function lessEqual(a: TensorLike, b: TensorLike): Tensor<'bool'> {
  return compare('LessEqual', a, b);
}

/**
 * a > b.
 * @example
 * tl.greater([1, 2, 3], 2); // [false, false, true]
 */
export function greater(a: TensorLike, b: TensorLike): Tensor<'bool'> {
  return compare('Greater', a, b);
}

/**
 * a >= b.
 * @example
 * tl.greaterEqual([1, 2, 3], 2); // [false, true, true]
 */
export function greaterEqual(a: TensorLike, b: TensorLike): Tensor<'bool'> {
  return compare('GreaterEqual', a, b);
}

/**
 * Whether each value is NaN.
 * @example
 * tl.isNaN([1, NaN, Infinity]); // [false, true, false]
 */
// biome-ignore lint/suspicious/noShadowRestrictedNames: the name is TF.js's
export function isNaN(x: TensorLike): Tensor<'bool'> {
  return onFloats('IsNan', x);
}

/**
 * Whether each value is infinite.
 * @example
 * tl.isInf([1, NaN, Infinity]); // [false, false, true]
 */
export function isInf(x: TensorLike): Tensor<'bool'> {
  return onFloats('IsInf', x);
}

/**
 * Whether each value is neither NaN nor infinite.
 * @example
 * tl.isFinite([1, NaN, Infinity]); // [true, false, false]
 */
// biome-ignore lint/suspicious/noShadowRestrictedNames: the name is TF.js's
export function isFinite(x: TensorLike): Tensor<'bool'> {
  return onFloats('IsFinite', x);
}
