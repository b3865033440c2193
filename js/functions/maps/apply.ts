// How the everyday elementwise functions bring their arguments to an op.
import type { DTypeOf, TensorLike } from '../../core/convert.js';
import { run } from '../../core/dispatch.js';
import { DTYPES, type DType, type DTypeInfo } from '../../core/dtypes.js';
import type { Tensor } from '../../core/tensor.js';
import {
  asType,
  isTensor,
  promote,
  promoteTypes,
  tensorOf,
  toFloat,
  typed,
  Use,
  weakType,
} from './promotion.js';
import { isNarrow, type Range, rangeOf } from './widening.js';

type Inexact = 'float16' | 'float32' | 'float64' | 'complex64' | 'complex128';
type FloatOf<D> = D extends Inexact ? D : 'float32' | 'float64';
type PartOf<D> = D extends 'complex64' ? 'float32' : D extends 'complex128' ? 'float64' : D;
type MagnitudeOf<D> = D extends 'int8' | 'int16' ? 'int32' : PartOf<D>;
type IsPlain<V> = V extends number ? true : V extends readonly number[] ? true : false;

/** A tensor of the float or complex dtype of `X`, or else of the default float. */
export type FloatLike<X> = Tensor<FloatOf<DTypeOf<X>> & DType>;

/** A tensor of the dtype of `X`, or of its parts if that is complex. */
export type RealLike<X> = Tensor<PartOf<DTypeOf<X>> & DType>;

/** The same, but for narrow signed integers, whose magnitudes are int32. */
export type Magnitude<X> = Tensor<MagnitudeOf<DTypeOf<X>> & DType>;

/** The result of arithmetic, as far as the types tell: floats beside their like or plain numbers. */
export type Promoted<A, B> = [DTypeOf<A>] extends [Inexact]
  ? IsPlain<B> extends true
    ? FloatLike<A>
    : [DTypeOf<B>] extends [DTypeOf<A>]
      ? FloatLike<A>
      : Tensor
  : Tensor;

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
