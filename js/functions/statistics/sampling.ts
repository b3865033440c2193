// Puts a series onto another grid.
import { castTo, type Like, type TensorLike } from '../../core/convert.js';
import { run, runAll } from '../../core/dispatch.js';
import { DTYPES, isInteger, isNumeric } from '../../core/dtypes.js';
import { mustBe } from '../../core/errors.js';
import { Tensor } from '../../core/tensor.js';
import { asType, typed, weakType } from '../maps/promotion.js';
import { apply } from './arguments.js';
import { max, min } from './reductions.js';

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

/** As int64 where that keeps them exact, and else as float64. */
function timesOf(times: TensorLike, interval: number | bigint): Tensor {
  if (!(isNumeric(interval) && interval > 0 && interval < Infinity))
    mustBe('the interval', 'a positive number', interval);
  const given = typed(times);
  const own = given instanceof Tensor ? given.type : weakType(given);
  return asType(given, own && isInteger(own) && Number(interval) % 1 === 0 ? int64 : float64);
}

/** How many intervals after 0 the bucket of each time starts. */
const bucketOf = (times: Tensor, interval: number | bigint): Tensor =>
  times.type === int64
    ? apply('FloorDiv', times, interval)
    : apply('Floor', apply('RealDiv', times, interval));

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
  interval: number | bigint,
  how: Summary = 'mean',
): Tensor<'float32' | 'float64' | 'int32'> {
  const input = typed(x) as Tensor;
  const type = how === 'count' ? int32 : input?.type === float32 ? float32 : float64;
  let instants = timesOf(times, interval);
  let step = Number(interval);
  if (instants.type === int64) {
    // Counted from the first bucket, integer times fit float64.
    const buckets = bucketOf(instants, interval);
    instants = castTo(apply('Sub', buckets, min(buckets)), float64);
    step = 1;
  }
  return castTo(
    run('Resample', [asType(input, float64), instants, step], { how }),
    type,
  ) as Tensor<never>;
}

/**
 * The time at which each bucket of `resample` starts.
 * @example
 * tl.resampleTimes([10, 14, 21, 45], 10); // [10, 20, 30, 40]
 */
export function resampleTimes(
  times: TensorLike,
  interval: number | bigint,
): Tensor<'float64' | 'int64'> {
  const instants = timesOf(times, interval);
  if (instants.size === 0) return instants as Tensor<never>;
  const [first, last] = [min(instants), max(instants)].map((end) => bucketOf(end, interval));
  return apply('Mul', apply('Range', first, apply('AddV2', last, 1), 1), interval);
}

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
  const [least, most] = runAll('DownsampleMinMax', [x, axis, buckets]);
  return { min: least, max: most };
}
