// Puts a series onto another grid.
import { castTo, type Like, type TensorLike, toTensor } from '../../core/convert.js';
import { runAll } from '../../core/dispatch.js';
import { DTYPES, isInteger } from '../../core/dtypes.js';
import { Tensor } from '../../core/tensor.js';
import { asType, typed, weakType } from '../maps/promotion.js';
import { apply } from './arguments.js';

const { float32, float64, int32, int64 } = DTYPES;

/**
 * The straight lines through the points (`xp`, `fp`) at each `x`, level beyond their ends. `xp`
 * must not fall.
 * @example
 * tl.interp([0, 1.5, 9], [1, 2], [10, 20]); // [10, 15, 20]
 */
export const interp = (x: TensorLike, xp: TensorLike, fp: TensorLike): Tensor<'float64'> =>
  apply('Interp', ...[x, xp, fp].map((value) => asType(value, float64)));

export type Summary = 'sum' | 'mean' | 'min' | 'max' | 'count' | 'last';
type Interval = number | bigint | Tensor;

function bucketed(x: TensorLike, times: TensorLike, interval: Interval, how: Summary): Tensor[] {
  const given = typed(times);
  const own = given instanceof Tensor ? given.type : weakType(given);
  const whole = own && isInteger(own) && (typeof interval !== 'number' || interval % 1 === 0);
  const type = whole ? int64 : float64;
  return runAll('Resample', [asType(x, float64), asType(given, type), toTensor(interval, type)], {
    how,
  });
}

/**
 * Summarises the rows of `x` in buckets of time that start at multiples of `interval`, from the
 * earliest time's to the latest's. NaN is skipped. An empty bucket has a sum and a count of 0, and
 * is NaN otherwise.
 * @example
 * tl.resample([1, 2, 3, 4], [10, 14, 21, 45], 10, 'sum'); // [3, 3, 0, 4]
 */
export function resample(
  x: TensorLike,
  times: TensorLike,
  interval: Interval,
  how: Summary = 'mean',
): Tensor<'float32' | 'float64' | 'int32'> {
  const input = typed(x) as Tensor;
  const type = how === 'count' ? int32 : input?.type === float32 ? float32 : float64;
  return castTo(bucketed(input, times, interval, how)[0], type) as Tensor<never>;
}

/**
 * The time at which each bucket of `resample` starts.
 * @example
 * tl.resampleTimes([10, 14, 21, 45], 10); // [10, 20, 30, 40]
 */
export const resampleTimes = (times: TensorLike, interval: Interval): Tensor<'float64' | 'int64'> =>
  bucketed(times, times, interval, 'count')[1] as Tensor<never>;

/**
 * A chart's envelope: the least and the greatest value in each of `buckets` nearly equal stretches
 * of an axis, skipping NaN. A shorter axis keeps its length.
 * @example
 * tl.downsampleMinMax([1, 5, 2, 8, 3, 4], 2).max; // [5, 8]
 */
export function downsampleMinMax<X extends TensorLike>(
  x: X,
  buckets: number,
  axis = 0,
): { min: Like<X>; max: Like<X> } {
  const [min, max] = runAll('DownsampleMinMax', [x, axis, buckets]);
  return { min, max };
}
