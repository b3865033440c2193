// Weighted means, ranks, running extremes and integrals.
import { DTYPES } from '../../../js/base/dtypes.js';
import { invalid } from '../../../js/base/errors.js';
import {
  allAxes,
  axisOf,
  describe,
  lengthOf,
  shapeFrom,
  sizesDiffer,
} from '../../../js/functions/axes.js';
import { mul } from '../../../js/functions/elementwise/arithmetic.js';
import { promote, toFloat, Use } from '../../../js/functions/elementwise/promotion.js';
import type { FloatLike, Quotient } from '../../../js/functions/elementwise/result-types.js';
import { at } from '../../../js/functions/movement/at.js';
import { flatten } from '../../../js/functions/movement/shapes.js';
import {
  type Averaged,
  apply,
  averageable,
  measurable,
  reduce,
  swapWithLast,
} from '../../../js/functions/reductions/arguments.js';
import { argMax, mean } from '../../../js/functions/reductions/reductions.js';
import { castTo, isWeak, toTensor } from '../../../js/tensor/convert.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { Like, TensorLike } from '../../../js/tensor/types.js';
import { nanQuantile } from '../../distributions/js/quantiles.js';
import { argSort } from '../../statistics/js/order.js';

type Axis = number | readonly number[] | null;

export interface KeepDimsOptions {
  readonly keepDims?: boolean;
}

/** Lays a tensor that has just these axes of `x` along them, so that it broadcasts. */
function laidAlong(name: string, values: Tensor, x: Tensor, axes: readonly number[]): Tensor {
  const differs = (axis: number, i: number): boolean =>
    sizesDiffer(values.staticShape[i], x.staticShape[axis]);
  if (values.rank !== axes.length || axes.some(differs)) {
    invalid(
      `${name} ${describe(values)} must have the shape of ${describe(x)}, or of its axes [${axes}]`,
    );
  }
  const order = allAxes(values).sort((a, b) => axes[a] - axes[b]);
  const sizes = allAxes(x).map((axis) => (axes.includes(axis) ? lengthOf(x, axis) : 1));
  return apply('Reshape', apply('Transpose', values, order), shapeFrom(sizes));
}

/**
 * The mean, weighted by a tensor of the shape of `x` or of the axes that are averaged.
 * @example
 * tl.average([[1, 2], [3, 6]], 0, [3, 1]); // [1.5, 3]
 */
export function average<X extends TensorLike>(
  x: X,
  axis?: Axis,
  weights?: null,
  options?: KeepDimsOptions,
): Averaged<X>;
export function average<X extends TensorLike, W extends TensorLike>(
  x: X,
  axis: Axis | undefined,
  weights: W | null | undefined,
  options?: KeepDimsOptions,
): Quotient<X, W>;
export function average(
  x: TensorLike,
  axis?: Axis,
  weights?: TensorLike | null,
  { keepDims }: KeepDimsOptions = {},
): Tensor {
  if (weights == null) return mean(x, axis, keepDims);
  const pair = promote([x, weights], Use.Arithmetic).map(averageable);
  const [input, given] = pair.map(measurable);
  const axes = axis == null ? allAxes(input) : [axis].flat().map((it) => axisOf(input, it));
  const laid = laidAlong(
    'weights',
    given,
    input,
    given.rank === input.rank ? allAxes(input) : axes,
  );
  const total = reduce('Sum', apply('Mul', input, laid), axes, keepDims);
  return castTo(apply('RealDiv', total, reduce('Sum', laid, axes, keepDims)), pair[0].type);
}

function placeOfExtreme(op: string, x: TensorLike, axis?: number): Tensor<'int32'> {
  const input: Tensor = axis === undefined ? flatten(x) : toTensor(x);
  const along = axis ?? 0;
  const isFloat = input.type.kind === 'f';
  let extreme: Tensor = reduce(isFloat ? `Nan${op}` : op, input, along, true);
  if (isFloat) {
    // The check refuses infinities too, which tanh makes finite. Using its result keeps it in a trace.
    const checked = run('CheckNumerics', [apply('Tanh', extreme)], {
      message: 'a slice is all NaN',
    });
    extreme = apply('SelectV2', apply('IsNan', checked), checked, extreme);
  }
  return argMax(apply('Equal', input, extreme), along);
}

/**
 * Where the largest value that is not NaN first stands: along an axis, or else in the flattened
 * tensor. A slice of NaN alone is an error.
 * @example
 * tl.nanArgMax([1, NaN, 3]); // 2
 */
export const nanArgMax = (x: TensorLike, axis?: number): Tensor<'int32'> =>
  placeOfExtreme('Max', x, axis);

/**
 * The same for the smallest.
 * @example
 * tl.nanArgMin([NaN, 1, 3]); // 1
 */
export const nanArgMin = (x: TensorLike, axis?: number): Tensor<'int32'> =>
  placeOfExtreme('Min', x, axis);

/**
 * The `median` of what is not NaN.
 * @example
 * tl.nanMedian([1, NaN, 4]); // 2.5
 */
export const nanMedian = <X extends TensorLike>(x: X, axis?: Axis): Averaged<X> =>
  nanQuantile(x, 0.5, axis);

/**
 * The largest value so far. As in pandas, a NaN stays in its place and counts for nothing.
 * @example
 * tl.cummax([1, 3, NaN, 2]); // [1, 3, NaN, 3]
 */
export const cummax = <X extends TensorLike>(x: X, axis = 0): Like<X> => apply('Cummax', x, axis);

/**
 * The smallest value so far.
 * @example
 * tl.cummin([3, 1, 2]); // [3, 1, 1]
 */
export const cummin = <X extends TensorLike>(x: X, axis = 0): Like<X> => apply('Cummin', x, axis);

export interface RankOptions {
  /** What equal values get: the `'average'` of their ranks unless set. */
  readonly method?: 'average' | 'min' | 'max' | 'dense' | 'ordinal';
}

/**
 * The rank of each value along an axis, from 1. NaN has none, and stays NaN.
 * @example
 * tl.rankData([20, 10, NaN, 20]); // [2.5, 1, NaN, 2.5]
 */
export function rankData(
  x: TensorLike,
  axis = 0,
  { method = 'average' }: RankOptions = {},
): Tensor<'float64'> {
  const given = toTensor(x);
  const input = swapWithLast(given.dtype === 'bool' ? castTo(given, DTYPES.int8) : given, axis);
  const order = argSort(input);
  const sorted = run('GatherElements', [input, order], { axis: -1 });
  const count = lengthOf(input, -1);
  const ordinals = apply('AddV2', run('Range', [0, count, 1], { Tidx: 'int32' }), 1);
  const differs = (shift: number): Tensor =>
    apply('NotEqual', sorted, apply('Roll', sorted, shift, -1));
  const lowest = (): Tensor => cummax(apply('SelectV2', differs(1), ordinals, 1), -1);
  const highest = (): Tensor => {
    const ends = apply('SelectV2', differs(-1), ordinals, count);
    return apply('ReverseV2', cummin(apply('ReverseV2', ends, [-1]), -1), [-1]);
  };
  const starts = (): Tensor => apply('LogicalOr', differs(1), apply('Equal', ordinals, 1));
  const ranks = {
    average: () => mul(apply('AddV2', averageable(lowest()), averageable(highest())), 0.5),
    min: lowest,
    max: highest,
    dense: () => apply('Cumsum', castTo(starts(), DTYPES.int32), -1),
    ordinal: () => ordinals,
  }[method]();
  const kept = apply('SelectV2', apply('Equal', sorted, sorted), averageable(ranks), Number.NaN);
  return swapWithLast(run<'float64'>('ScatterElements', [kept, order, kept], { axis: -1 }), axis);
}

export interface TrapezoidOptions {
  /** The spacing, where there is no `x`: 1 unless set. */
  readonly dx?: number;
  /** The last unless set. */
  readonly axis?: number;
}

/**
 * The integral of `y` by the trapezoid rule, over `x` or else over even steps.
 * @example
 * tl.trapezoid([1, 2, 3]); // 4
 * tl.trapezoid([1, 2, 3], [0, 1, 3]); // 6.5
 */
export function trapezoid<Y extends TensorLike>(
  y: Y,
  x?: null,
  options?: TrapezoidOptions,
): Averaged<Y>;
export function trapezoid<Y extends TensorLike, X extends TensorLike>(
  y: Y,
  x: X | null | undefined,
  options?: TrapezoidOptions,
): Quotient<Y, X>;
export function trapezoid(
  y: TensorLike,
  x?: TensorLike | null,
  { dx, axis = -1 }: TrapezoidOptions = {},
): Tensor {
  const values = averageable(x == null ? y : promote([y, x], Use.Arithmetic)[0]);
  const along = axisOf(values, axis);
  const neighbours = (op: string, series: Tensor): Tensor => {
    const before = Array(along).fill(':');
    return apply(op, at(series, ...before, '1:'), at(series, ...before, ':-1'));
  };
  let steps: Tensor | number = dx ?? 1;
  if (x != null) {
    if (dx !== undefined) invalid('give x or dx, not both');
    // Plain numbers, such as times, keep their digits until their differences are taken.
    const places = isWeak(x) ? toTensor(x, DTYPES.float64) : averageable(x);
    steps = neighbours(
      'Sub',
      places.rank === values.rank ? places : laidAlong('x', places, values, [along]),
    );
    steps = castTo(steps, values.type);
  }
  return mul(reduce('Sum', mul(neighbours('AddV2', values), steps), along), 0.5);
}

export interface UnwrapOptions {
  /** 2π unless set. */
  readonly period?: number;
  /** Smaller steps are left alone: half the period unless set. */
  readonly discont?: number;
  /** The last unless set. */
  readonly axis?: number;
}

/**
 * Removes the jumps of a phase, by adding whole periods.
 * @example
 * tl.unwrap([350, 10, 30], { period: 360 }); // [350, 370, 390]
 */
export function unwrap<X extends TensorLike>(x: X, options: UnwrapOptions = {}): FloatLike<X> {
  const { period = 2 * Math.PI, discont = period / 2, axis = -1 } = options;
  return apply('Unwrap', toFloat(x), axis, period, discont);
}
