// Arithmetic on 8- and 16-bit integers is done in a dtype that holds every result that it can have.
// That is int32, as in C and TF.js, wherever int32 is enough.

import { DTYPES, type DTypeInfo, isInteger } from '../../base/dtypes.js';
import { castTo, isWeak } from '../../tensor/convert.js';
import type { Tensor } from '../../tensor/tensor.js';
import { tensorOf, weakType } from './promotion.js';

/** The least and the greatest value. */
export type Range = readonly [number, number];

export const isNarrow = (type: DTypeInfo): boolean => isInteger(type) && type.width < 4;

/** Whether an operand is a bigint, which asks for the tensor's own dtype. */
export const wraps = (operand: unknown): boolean =>
  isWeak(operand) && weakType(operand) === DTYPES.int64;

/** Of a bool, or of an integer dtype. */
export function rangeOf({ kind, width }: DTypeInfo): Range {
  const count = kind === 'b' ? 2 : 2 ** (8 * width);
  return kind === 'i' ? [-count / 2, count / 2 - 1] : [0, count - 1];
}

export function productRange(a: Range, b: Range): Range {
  const corners = [a[0] * b[0], a[0] * b[1], a[1] * b[0], a[1] * b[1]];
  return [Math.min(...corners), Math.max(...corners)];
}

export const differenceRange = (a: Range, b: Range): Range => [a[0] - b[1], a[1] - b[0]];

export const squareRange = ([least, most]: Range): Range => [0, Math.max(-least, most) ** 2];

/** The dtype for one value of that range. */
export function typeHolding([least, most]: Range): DTypeInfo {
  if (least >= -(2 ** 31) && most < 2 ** 31) return DTYPES.int32;
  return least >= 0 && most < 2 ** 32 ? DTYPES.uint32 : DTYPES.int64;
}

/** The dtype for a sum of that many terms, each in that range. */
export function typeForSum([least, most]: Range, terms: number): DTypeInfo {
  return Math.max(-least, most) * terms < 2 ** 31 ? DTYPES.int32 : DTYPES.int64;
}

/** A tensor in which that many of its values can be added up. */
export function widenedSum(value: unknown, terms: number): Tensor {
  const x = tensorOf(value);
  return isNarrow(x.type) ? castTo(x, typeForSum(rangeOf(x.type), terms)) : x;
}
