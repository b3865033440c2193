// How the everyday elementwise functions bring their arguments to an op.

import { DTYPES, type DTypeInfo, promoteTypes } from '../../base/dtypes.js';
import { run } from '../../tensor/dispatch.js';
import type { Tensor } from '../../tensor/tensor.js';
import type { TensorLike } from '../../tensor/types.js';
import { asType, isTensor, promote, tensorOf, toFloat, typed, Use, weakType } from './promotion.js';
import { isNarrow, type Range, rangeOf } from './widening.js';

/** Whether an op can take the two as they are. */
export const areAlike = (a: unknown, b: unknown): a is Tensor =>
  isTensor(a) && (isTensor(b) ? a.type === b.type : typeof b === 'number' && a.type.kind === 'f');

/** Bools count as int8, as in NumPy. */
export const counted = (x: Tensor): Tensor => (x.type.kind === 'b' ? asType(x, DTYPES.int8) : x);

/** Runs an arithmetic op; on two bools, `logical` if there is one. */
export function arithmetic(op: string, a: TensorLike, b: TensorLike, logical?: string): never {
  if (areAlike(a, b) && a.type.kind !== 'b') return run(op, [a, b]) as never;
  const pair = promote([a, b], Use.Arithmetic);
  return (
    logical && pair[0].type.kind === 'b' ? run(logical, pair) : run(op, pair.map(counted))
  ) as never;
}

/**
 * As `arithmetic`, for an op whose results may not fit the dtype of its operands. `resultType` is
 * asked where those are 8- or 16-bit integers.
 */
export function widening(
  op: string,
  a: TensorLike,
  b: TensorLike,
  resultType: (a: Range, b: Range) => DTypeInfo,
  logical?: string,
): never {
  if (areAlike(a, b) && a.type.width >= 4) return run(op, [a, b]) as never;
  const [x, y] = [typed(a), typed(b)] as TensorLike[];
  const types = [x, y].map((it) => (isTensor(it) ? it.type : weakType(it)));
  const areSmall = types.every((type) => type && (isNarrow(type) || type.kind === 'b'));
  if (!areSmall || types.every((type) => type?.kind === 'b')) return arithmetic(op, x, y, logical);
  const type = resultType(rangeOf(types[0] as DTypeInfo), rangeOf(types[1] as DTypeInfo));
  return run(op, [asType(x, type), asType(y, type)]) as never;
}

/** Runs an op that only takes floats; integers become float64. */
export function inexact(op: string, a: TensorLike, b: TensorLike): never {
  if (areAlike(a, b) && a.type.kind === 'f') return run(op, [a, b]) as never;
  const [x, y] = promote([a, b], Use.Arithmetic);
  return run(op, [toFloat(x, DTYPES.float64), toFloat(y, DTYPES.float64)]) as never;
}

export const onFloats = (op: string, x: TensorLike): never => run(op, [toFloat(x)]) as never;

/** Runs an op that changes nothing of the dtype kinds listed in `unchanged`. */
export function unless(unchanged: string, op: string, value: TensorLike): never {
  const x = tensorOf(value);
  return (unchanged.includes(x.type.kind) ? x : run(op, [counted(x)])) as never;
}

/** Runs an op from complex numbers to reals; a real number is taken as a complex one. */
export function partOf(op: string, x: Tensor): never {
  const type = promoteTypes(x.type, DTYPES.complex64);
  return run(op, [asType(x, type)], { Tout: type.width > 8 ? 'float64' : 'float32' }) as never;
}
