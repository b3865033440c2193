// Puts a series onto another grid.

import { DTYPES, isInteger } from '../../../js/base/dtypes.js';
import { mustBe } from '../../../js/base/errors.js';
import { asType, typed, weakType } from '../../../js/functions/elementwise/promotion.js';
import type { Inexact } from '../../../js/functions/elementwise/result-types.js';
import { apply } from '../../../js/functions/reductions/arguments.js';
import { nanMax, nanMin } from '../../../js/functions/reductions/reductions.js';
import { castTo } from '../../../js/tensor/convert.js';
import { run, runAll } from '../../../js/tensor/dispatch.js';
import { Tensor } from '../../../js/tensor/tensor.js';
import type { KindOf, Like, TensorLike } from '../../../js/tensor/types.js';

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

export type SummaryDType<Kind, How> = How extends 'count'
  ? 'int32'
  : Kind extends 'float32'
    ? 'float32'
    : 'float64';
export type TimeDType<Kind> = Kind extends Inexact | 'plain' ? 'float64' : 'float64' | 'int64';

/** NumPy's and pandas's mark for a missing time. */
const NOT_A_TIME = -(2n ** 63n);

/** How many intervals after 0 the bucket of each time starts. */
interface Buckets {
  /** int64 where that keeps the times exact, and else float64 with NaN for a missing time. */
  readonly numbers: Tensor;
  /** Of int64 numbers: which are of real times. */
  readonly present?: Tensor;
}

function bucketsOf(times: TensorLike, interval: number | bigint): Buckets {
  if (!(interval > 0 && interval < Infinity)) mustBe('interval', 'a positive number', interval);
  const given = typed(times);
  const own = given instanceof Tensor ? given.type : weakType(given);
  const isWhole = Number(interval) % 1 === 0;
  const present = own === int64 ? apply('NotEqual', asType(given, int64), NOT_A_TIME) : undefined;
  if (own && isInteger(own) && isWhole) {
    return { numbers: apply('FloorDiv', asType(given, int64), interval), present };
  }
  let quotients = apply('RealDiv', asType(given, float64), Number(interval));
  if (present) quotients = apply('SelectV2', present, quotients, Number.NaN);
  if (isWhole) return { numbers: apply('Floor', quotients) };
  // 0.3 is a little under three times 0.1. A time within its own rounding of an edge is on it.
  const precision = own === float32 ? 2 ** -24 : 2 ** -51;
  const margin = apply('Minimum', apply('Mul', apply('Abs', quotients), precision), 2 ** -10);
  return { numbers: apply('Floor', apply('AddV2', quotients, margin)) };
}

/** The first and the last bucket that has a time. With no times, the last is before the first. */
function spanOf({ numbers, present }: Buckets): [first: Tensor, last: Tensor] {
  const known = (filler: bigint): Tensor =>
    present ? apply('SelectV2', present, numbers, filler) : numbers;
  const ends = [nanMin(known(-NOT_A_TIME - 1n)), nanMax(known(NOT_A_TIME))];
  const some = apply('LessEqual', ...ends);
  return [apply('SelectV2', some, ends[0], 0), apply('SelectV2', some, ends[1], -1)];
}

/**
 * Summarises the rows of `x` in buckets of time that start at multiples of `interval`, from the
 * earliest time's to the latest's. NaN is skipped, and so is a row whose time is NaN or NaT. An empty bucket has a sum and a count of 0, and
 * is NaN otherwise.
 * @example
 * tl.resample([1, 2, 3, 4], [10, 14, 21, 45], 10, 'sum'); // [3, 3, 0, 4]
 */
export function resample<X extends TensorLike, How extends Summary = 'mean'>(
  x: X,
  times: TensorLike,
  interval: number | bigint,
  how: How = 'mean' as How,
): Tensor<SummaryDType<KindOf<X>, How>> {
  const input = typed(x) as Tensor;
  const type = how === 'count' ? int32 : input?.type === float32 ? float32 : float64;
  const buckets = bucketsOf(times, interval);
  let { numbers } = buckets;
  if (numbers.type === int64) {
    // Counted from the first bucket, they fit float64.
    numbers = castTo(apply('Sub', numbers, spanOf(buckets)[0]), float64);
    if (buckets.present) numbers = apply('SelectV2', buckets.present, numbers, Number.NaN);
  }
  const summaries = run('Resample', [asType(input, float64), numbers, 1], { how });
  return castTo(summaries, type) as Tensor<never>;
}

/**
 * The time at which each bucket of `resample` starts.
 * @example
 * tl.resampleTimes([10, 14, 21, 45], 10); // [10, 20, 30, 40]
 */
export function resampleTimes<T extends TensorLike>(
  times: T,
  interval: number | bigint,
): Tensor<TimeDType<KindOf<T>>> {
  const [first, last] = spanOf(bucketsOf(times, interval));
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
  buckets: number | Tensor,
  axis = 0,
): { min: Like<X>; max: Like<X> } {
  const [least, most] = runAll('DownsampleMinMax', [x, axis, buckets]);
  return { min: least, max: most };
}
