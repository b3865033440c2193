// What the functions of this folder share in reading their arguments.

import { type DefaultFloat, DTYPES, type DTypeInfo, isInexact } from '../../base/dtypes.js';
import { castTo, toTensor } from '../../tensor/convert.js';
import { run } from '../../tensor/dispatch.js';
import { Tensor } from '../../tensor/tensor.js';
import type { AsDType, DTypeOf } from '../../tensor/types.js';
import { allAxes, axisOf } from '../axes.js';
import { toFloat } from '../elementwise/promotion.js';
import type { Inexact, Instead } from '../elementwise/result-types.js';

/** One axis or several; every axis when left out. */
export type Axes = number | readonly number[] | Tensor | null;

type SumDType<D> = D extends Inexact
  ? D
  : D extends 'bool'
    ? 'int32'
    : D extends `u${string}`
      ? 'uint64'
      : 'int64';
type MeanDType<D> = D extends Inexact ? D : 'float64';
type MeasureDType<D> = D extends 'float16' | 'float32' | 'complex64' ? 'float32' : 'float64';

/** What sums and products of `V` are. */
export type Summed<V, F extends DefaultFloat = DefaultFloat> = Tensor<
  AsDType<SumDType<DTypeOf<V, F>>>
>;
/** Floats stay as they are, and the rest become float64. */
export type Averaged<V, F extends DefaultFloat = DefaultFloat> = Tensor<
  AsDType<MeanDType<DTypeOf<V, F>>>
>;
/** As `Averaged`, but float32 for float16. */
export type Centred<V, F extends DefaultFloat = DefaultFloat> = Tensor<
  AsDType<Instead<MeanDType<DTypeOf<V, F>>, 'float16', 'float32'>>
>;
/** float32 for the narrower floats, and else float64. */
export type Measured<V, F extends DefaultFloat = DefaultFloat> = Tensor<
  AsDType<MeasureDType<DTypeOf<V, F>>>
>;

/** By rank. Making the list would cost a small call a fifth of its time. */
const everyAxis: number[][] = [];

export function axesOf(x: Tensor, axis?: Axes): NonNullable<Axes> {
  if (axis != null) return axis;
  const { rank } = x;
  everyAxis[rank] ??= allAxes(x);
  return everyAxis[rank];
}

export function sumType(x: Tensor): DTypeInfo {
  const { kind } = x.type;
  if (isInexact(x.type)) return x.type;
  return DTYPES[kind === 'b' ? 'int32' : kind === 'u' ? 'uint64' : 'int64'];
}

export function summable(value: unknown): Tensor {
  const x = toTensor(value);
  return castTo(x, sumType(x));
}

export const averageable = (value: unknown): Tensor => toFloat(value, DTYPES.float64);

/** Floats with room for squares. */
export function measurable(value: unknown): Tensor {
  const x = averageable(value);
  return x.type === DTYPES.float16 ? castTo(x, DTYPES.float32) : x;
}

export const apply = (op: string, ...inputs: unknown[]): Tensor<never> => run(op, inputs);

export const reduce = (op: string, x: Tensor, axis?: Axes, keepDims?: boolean): Tensor<never> =>
  run(op, [x, axesOf(x, axis)], keepDims ? { keep_dims: true } : undefined);

/**
 * How many values each result of a reduction covers. A trace counts them when it runs, since it takes
 * a slice of a named axis to have its full length, and a short input gives less.
 */
export function countAlong(x: Tensor, axis?: Axes): Tensor {
  const axes = axesOf(x, axis);
  const sizes =
    axes instanceof Tensor || x.traced
      ? apply(
          'GatherV2',
          apply('Shape', x),
          apply('FloorMod', toTensor(axes, DTYPES.int32), x.rank),
          0,
        )
      : Array.from(typeof axes === 'number' ? [axes] : axes, (it) => x.dim(it));
  return reduce('Prod', toTensor(sizes, DTYPES.float64));
}

/** Whether `axis` is the last. One that `x` lacks is an error, here or in the op. */
export const isLast = (x: Tensor, axis: number): boolean =>
  axis === -1 || axisOf(x, axis) === x.rank - 1;

export function swapWithLast<T extends Tensor>(x: T, axis: number): T {
  if (isLast(x, axis)) return x;
  const order = allAxes(x);
  order[x.rank - 1] = order.splice(axis, 1, x.rank - 1)[0];
  return apply('Transpose', x, order) as Tensor as T;
}

/** Drops the size-1 axes that a reduction kept. */
export const dropUnless = (
  keepDims: boolean | undefined,
  kept: Tensor<never>,
  axis?: Axes,
): Tensor<never> => (keepDims ? kept : reduce('Sum', kept, axis));
