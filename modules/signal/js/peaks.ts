// Peaks of a series.

import { DTYPES } from '../../../js/base/dtypes.js';
import { invalid, mustBe } from '../../../js/base/errors.js';
import { describe } from '../../../js/functions/axes.js';
import { toTensor } from '../../../js/tensor/convert.js';
import { run } from '../../../js/tensor/dispatch.js';
import { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';
import { realSignal } from './samples.js';

/** The least value, or `[least, most]`, where `null` sets no bound. */
export type Bounds = number | Tensor | readonly [number | Tensor | null, number | Tensor | null];

export interface PeakOptions {
  readonly height?: Bounds;
  /** The drop to each of the two neighbouring samples. */
  readonly threshold?: Bounds;
  /** The fewest samples between two peaks. Lower peaks give way to higher ones. */
  readonly distance?: number | Tensor;
  /** How far the series must come down from a peak before it reaches a higher point. */
  readonly prominence?: Bounds;
  /** In samples, `relHeight` times the prominence below the top. */
  readonly width?: Bounds;
  /** From 0 to 1; 0.5 unless given. */
  readonly relHeight?: number;
  /** The samples in a flat top. */
  readonly plateauSize?: Bounds;
}

const PROPERTIES = ['height', 'threshold', 'prominence', 'width', 'plateauSize'] as const;

function scalar(name: string, value: unknown): number | Tensor {
  if (typeof value === 'number') return value;
  if (!(value instanceof Tensor) || value.rank) mustBe(name, 'a number or a scalar', value);
  return toTensor(value, DTYPES.float64);
}

function boundsOf(name: string, given: Bounds | undefined): (number | Tensor)[] {
  const isPair = typeof given === 'object' && !(given instanceof Tensor);
  if (isPair && given.length !== 2) mustBe(name, 'a number or [least, most]', given);
  const [least, most] = isPair ? given : [given];
  return [least ?? -Infinity, most ?? Infinity].map((it) => scalar(name, it));
}

/**
 * The indices of a vector's local maxima that meet every condition. A flat top counts once, at its
 * middle; the two ends and the neighbours of a NaN do not count.
 * @example
 * tl.signal.findPeaks([0, 2, 1, 5, 5, 5, 0, 3]); // [1, 4]
 * tl.signal.findPeaks([0, 2, 1, 5, 0], { prominence: 2 }); // [3]
 */
export function findPeaks(x: TensorLike, options: PeakOptions = {}): Tensor<'int32'> {
  const series = realSignal(x);
  if (series.rank !== 1) invalid(`x must be a vector, not ${describe(series)}`);
  const limits = PROPERTIES.flatMap((name) => boundsOf(name, options[name]));
  const flat = limits.every((it) => typeof it === 'number')
    ? limits
    : run('Pack', limits, { T: 'float64' });
  const bounds = toTensor(flat, DTYPES.float64, [PROPERTIES.length, 2]);
  const distance = scalar('distance', options.distance ?? 1);
  return run('FindPeaks', [series, bounds, distance, options.relHeight ?? 0.5]);
}
