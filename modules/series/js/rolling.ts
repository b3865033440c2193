// Statistics of a window that moves along an axis. All of them stream.

import { DTYPES } from '../../../js/base/dtypes.js';
import { invalid } from '../../../js/base/errors.js';
import type { Joined } from '../../../js/functions/elementwise/result-types.js';
import { type Measured, measurable } from '../../../js/functions/reductions/arguments.js';
import { castTo, toTensor } from '../../../js/tensor/convert.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';
import { asFraction, pairOf, timesOf } from './arguments.js';

const { float64, int64 } = DTYPES;

export interface RollingOptions {
  /** Skips NaN, and gives a result once a window holds this many values. */
  readonly minPeriods?: number;
  /** Centres each window on its row. One of even length has the extra row before. */
  readonly center?: boolean;
  /** Variances and covariances divide by the count less this. */
  readonly ddof?: number;
  /**
   * The time of each row, in order. The window is then a duration: the rows so far in
   * (t − window, t]. `minPeriods` is 1 unless given.
   */
  readonly times?: TensorLike;
}

export type Rolling = <X extends TensorLike>(
  x: X,
  window: number | Tensor,
  axis?: number | RollingOptions,
  options?: RollingOptions,
) => Measured<X>;

export type RollingOfTwo = <X extends TensorLike, Y extends TensorLike>(
  x: X,
  y: Y,
  window: number | Tensor,
  axis?: number | RollingOptions,
  options?: RollingOptions,
) => Measured<Joined<[X, Y]>>;

/** `operands` are the series, and any second one or fraction. */
function roll(
  statistic: string,
  [x, ...rest]: readonly (Tensor | number)[],
  window: number | Tensor,
  axis: number | RollingOptions = 0,
  options?: RollingOptions,
): Tensor<never> {
  if (typeof axis === 'object' && options) invalid('the options are given twice');
  const { minPeriods, center, ddof, times } = (typeof axis === 'object' ? axis : options) ?? {};
  const along = typeof axis === 'object' ? 0 : axis;
  const attrs = { center, ddof: /Variance|Std|Cov/.test(statistic) ? ddof : undefined };
  const size = typeof window === 'number' ? window : toTensor(window, times ? float64 : int64);
  if (times === undefined) {
    return run(`Rolling${statistic}`, [x, along, size, minPeriods ?? size, ...rest], attrs);
  }
  const given = timesOf(times);
  const moments = castTo(given, given.type.width === 8 && given.type !== float64 ? int64 : float64);
  const inputs = [x, along, size, minPeriods ?? 1, ...rest, moments];
  return run(`Rolling${statistic}ByTime`, inputs, attrs);
}

const rolling =
  (statistic: string): Rolling =>
  (x, window, axis, options) =>
    roll(statistic, [measurable(x)], window, axis, options);

const rollingOfTwo =
  (statistic: string): RollingOfTwo =>
  (x, y, window, axis, options) =>
    roll(statistic, pairOf(x, y), window, axis, options);

/**
 * The sum of each value and the `window - 1` before it: NaN until the window is full, and while it
 * holds a NaN.
 * @example
 * tl.rollingSum([1, 2, 3, 4], 2).slice(1); // [3, 5, 7]
 * tl.rollingSum([1, NaN, 3, 4], 2, { minPeriods: 1 }); // [1, 1, 3, 7]
 * tl.rollingSum([1, 2, 3, 4], 60, { times: [0, 50, 100, 200] }); // [1, 3, 5, 4]
 */
export const rollingSum: Rolling = rolling('Sum');

/**
 * As `rollingSum`, for means.
 * @example
 * tl.rollingMean([1, 2, 3, 4], 2, { minPeriods: 1 }); // [1, 1.5, 2.5, 3.5]
 * tl.rollingMean([1, 2, 6, 4], 3, { center: true }); // [NaN, 3, 4, NaN]
 */
export const rollingMean: Rolling = rolling('Mean');

/**
 * As `rollingSum`, for `variance`, which divides by n − `ddof`.
 * @example
 * tl.rollingVariance([1, 3, 7], 2, { ddof: 1 }); // [NaN, 2, 8]
 */
export const rollingVariance: Rolling = rolling('Variance');

/**
 * The square root of `rollingVariance`.
 * @example
 * tl.rollingStd([1, 3, 7], 2, { minPeriods: 1 }); // [0, 1, 2]
 */
export const rollingStd: Rolling = rolling('Std');

/**
 * As `rollingSum`, for the smallest values.
 * @example
 * tl.rollingMin([1, 3, 2, 5], 2, { minPeriods: 1 }); // [1, 1, 2, 2]
 */
export const rollingMin: Rolling = rolling('Min');

/**
 * As `rollingSum`, for the largest values.
 * @example
 * tl.rollingMax([1, 3, 2, 5], 2, { minPeriods: 1 }); // [1, 3, 3, 5]
 */
export const rollingMax: Rolling = rolling('Max');

/**
 * As `rollingSum`, for the `quantile` at one fraction `q`.
 * @example
 * tl.rollingQuantile([1, 5, 3, 9], 3, 0.75); // [NaN, NaN, 4, 7]
 */
export const rollingQuantile = <X extends TensorLike>(
  x: X,
  window: number | Tensor,
  q: number | Tensor,
  axis?: number | RollingOptions,
  options?: RollingOptions,
): Measured<X> => roll('Quantile', [measurable(x), asFraction(q)], window, axis, options);

/**
 * As `rollingSum`, for medians.
 * @example
 * tl.rollingMedian([1, 90, 3, 4], 3, { center: true }); // [NaN, 3, 4, NaN]
 */
export const rollingMedian: Rolling = (x, window, axis, options) =>
  rollingQuantile(x, window, 0.5, axis, options);

/**
 * As `rollingVariance`, for the covariance over the rows where both are present.
 * @example
 * tl.rollingCov([1, 3, 7], [4, 2, 4], 2); // [NaN, -1, 2]
 */
export const rollingCov: RollingOfTwo = rollingOfTwo('Cov');

/**
 * As `rollingCov`, for Pearson's correlation. It is NaN while either series is flat.
 * @example
 * tl.rollingCorr([1, 3, 7, 8], [4, 2, 4, 4], 2); // [NaN, -1, 1, NaN]
 */
export const rollingCorr: RollingOfTwo = rollingOfTwo('Corr');
