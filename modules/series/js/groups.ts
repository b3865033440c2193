// Summarises groups of rows: those with one key, or in one bucket of time.

import { DTYPES, isInteger } from '../../../js/base/dtypes.js';
import { invalid, mustBe } from '../../../js/base/errors.js';
import { asType, holdsAll, typed } from '../../../js/functions/elementwise/promotion.js';
import type { Inexact } from '../../../js/functions/elementwise/result-types.js';
import { apply } from '../../../js/functions/reductions/arguments.js';
import { castTo, isWeak } from '../../../js/tensor/convert.js';
import { run, runAll } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { DTypeOf, KindOf, TensorLike } from '../../../js/tensor/types.js';
import { timesOf, withEveryDigit } from './arguments.js';

const { float32, float64, int32, int64 } = DTYPES;

/** `'first'` and `'last'` go by row, and `'std'` divides by n. */
export type Summary =
  'sum' | 'mean' | 'min' | 'max' | 'count' | 'first' | 'last' | 'std' | 'median';

export type SummaryDType<Kind, How> = How extends 'count'
  ? 'int32'
  : Kind extends 'float32'
    ? 'float32'
    : 'float64';
export type KeyDType<Keys> = DTypeOf<Keys, 'float64'>;
export type TimeDType<Kind> = Kind extends Inexact | 'plain' ? 'float64' : 'float64' | 'int64';

export interface ResampleOptions {
  /** A time at which a bucket starts; 0 unless given. */
  readonly origin?: TensorLike;
}

/** The rows as floats. Strings can only be counted. */
function rowsOf(x: TensorLike, how: Summary): Tensor {
  let rows = withEveryDigit(x);
  if (rows.type.kind === 'S' && how === 'count') rows = apply('Equal', rows, rows);
  if (rows.type.kind === 'S' || rows.type.kind === 'c') {
    invalid(`${rows.dtype} values have no ${how}`);
  }
  return rows.type === float32 ? rows : castTo(rows, float64);
}

const isText = (key: unknown): boolean => typeof key === 'string';

const summariesOf = (summaries: Tensor, rows: Tensor, how: Summary): Tensor<never> =>
  castTo(summaries, how === 'count' ? int32 : rows.type) as Tensor<never>;

/**
 * Summarises the rows of `x` that have the same key, with the keys in rising order. NaN is skipped,
 * and so is a row whose key is NaN.
 * @example
 * tl.groupBy(['b', 'a', 'b'], [1, 5, 2], 'sum').keys; // ["a", "b"]
 * tl.groupBy(['b', 'a', 'b'], [1, 5, 2], 'sum').values; // [5, 3]
 */
export function groupBy<K extends TensorLike, X extends TensorLike, How extends Summary = 'mean'>(
  keys: K,
  x: X,
  how: How = 'mean' as How,
): { keys: Tensor<KeyDType<K>>; values: Tensor<SummaryDType<KindOf<X>, How>> } {
  const rows = rowsOf(x, how);
  const lacksText = Array.isArray(keys) && keys.includes(null) && keys.some(isText);
  const labels = withEveryDigit(lacksText ? keys.map((key) => key ?? '') : keys);
  const [distinct, summaries] = runAll('GroupBy', [rows, labels], { how });
  return { keys: distinct, values: summariesOf(summaries, rows, how) };
}

/** NumPy's and pandas's mark for a missing time. */
const NOT_A_TIME = -(2n ** 63n);

const isWhole = (value: TensorLike): boolean =>
  isWeak(value) ? holdsAll(int64, value) : isInteger((typed(value) as Tensor).type);

/** The times and the interval or edges as the ops take them, and the way back to the given times. */
interface Grid {
  readonly inputs: readonly [Tensor, Tensor | number];
  readonly scale?: number;
  readonly start?: Tensor;
}

function gridOf(times: TensorLike, interval: TensorLike, origin?: TensorLike): Grid {
  const given = timesOf(times);
  if (typeof interval === 'number' && !(interval > 0 && interval < Infinity)) {
    mustBe('interval', 'a positive number', interval);
  }
  if (typeof interval === 'string') mustBe('interval', "a number in the times' unit", interval);
  const type = isInteger(given.type) && isWhole(interval) && isWhole(origin ?? 0) ? int64 : float64;
  const grid = typeof interval === 'number' && type === float64 ? interval : asType(interval, type);
  const start = origin === undefined ? undefined : asType(origin, type);
  if (start && typeof grid !== 'number' && grid.rank) invalid('edges leave no use for an origin');
  let moments = castTo(given, type);
  if (start) moments = apply('Sub', moments, start);
  if (given.type === int64 && moments !== given) {
    const missing = type === int64 ? NOT_A_TIME : Number.NaN;
    moments = apply('SelectV2', apply('Equal', given, NOT_A_TIME), missing, moments);
  }
  if (typeof grid !== 'number' || grid % 1 === 0) return { inputs: [moments, grid], start };
  // 0.3 is a little under three times 0.1. A time within its own rounding of an edge is on it.
  const precision = (given.type === float32 ? 2 ** -24 : 2 ** -51) / grid;
  const size = apply('Abs', moments);
  const rounding = apply(
    'Mul',
    start ? apply('AddV2', size, apply('Abs', start)) : size,
    precision,
  );
  const numbers = apply(
    'AddV2',
    apply('RealDiv', moments, grid),
    apply('Minimum', rounding, 2 ** -10),
  );
  return { inputs: [numbers, 1], scale: grid, start };
}

/**
 * Summarises the rows of `x` in buckets of time. They start at multiples of `interval`, from the
 * earliest time's to the latest's; or `interval` is a rising list of their edges. NaN is skipped,
 * and so is a row whose time is NaN or NaT. An empty bucket has a sum and a count of 0, and is NaN
 * otherwise.
 * @example
 * tl.resample([1, 2, 3, 4], [10, 14, 21, 45], 10, 'sum'); // [3, 3, 0, 4]
 * tl.resample([1, 2, 3, 4], [10, 14, 21, 45], [0, 12, 40], 'sum'); // [1, 5]
 */
export function resample<X extends TensorLike, How extends Summary = 'mean'>(
  x: X,
  times: TensorLike,
  interval: TensorLike,
  how: How = 'mean' as How,
  options?: ResampleOptions,
): Tensor<SummaryDType<KindOf<X>, How>> {
  const rows = rowsOf(x, how);
  const { inputs } = gridOf(times, interval, options?.origin);
  return summariesOf(run('Resample', [rows, ...inputs], { how }), rows, how);
}

/**
 * The time at which each bucket of `resample` starts.
 * @example
 * tl.resampleTimes([10, 14, 21, 45], 10); // [10, 20, 30, 40]
 * tl.resampleTimes([10, 14, 21], 10, { origin: 3 }); // [3, 13]
 */
export function resampleTimes<T extends TensorLike>(
  times: T,
  interval: TensorLike,
  options?: ResampleOptions,
): Tensor<TimeDType<KindOf<T>>> {
  const { inputs, scale, start } = gridOf(times, interval, options?.origin);
  const starts = run('ResampleTimes', inputs);
  const scaled = scale ? apply('Mul', starts, scale) : starts;
  return start ? apply('AddV2', scaled, start) : scaled;
}
