// Helpers for functions that work along the last axis, whose length a trace may not know.

import { invalid } from '../../../js/base/errors.js';
import { allAxes, knownLength, lengthOf, shapeFrom } from '../../../js/functions/axes.js';
import { moveTo } from '../../../js/functions/permuting.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';

export interface AxisOptions {
  /** The signal's axis of time; the last unless given. */
  readonly axis?: number;
}

/** Sorts optional arguments from the options, which may stand in the place of any of them. */
export function splitOptions<Args extends unknown[]>(
  ...args: Args
): [axis: number, ...{ [I in keyof Args]: Exclude<Args[I], AxisOptions> | undefined }] {
  const at = args.findIndex((it) => typeof it === 'object');
  if (at < 0) return [-1, ...args] as never;
  if (args.slice(at + 1).some((it) => it !== undefined)) invalid('the options must come last');
  return [(args[at] as AxisOptions).axis ?? -1, ...args.slice(0, at)] as never;
}

/** Applies a function of the last axis to another. */
export function alongAxis(x: Tensor, axis: number, body: (x: Tensor) => Tensor): Tensor<never> {
  return (axis === -1 ? body(x) : moveTo(body(moveTo(x, axis, -1)), -1, axis)) as Tensor<never>;
}

/** The length of the last axis as a vector of one, which is a tensor if it is symbolic. */
export const lastLength = (x: Tensor): number[] | Tensor => shapeFrom([lengthOf(x, -1)]);

/** Appends `count` elements, zeros unless `value` is given. */
export function padEndOf(x: Tensor, count: number, value = 0): Tensor {
  if (count <= 0) return x;
  const paddings = allAxes(x).map((axis) => [0, axis === x.rank - 1 ? count : 0]);
  return value !== 0 ? run('PadV2', [x, paddings, value]) : run('Pad', [x, paddings]);
}

/** Appends zeros so that the last axis is at least `length` long. */
export function extendTo(x: Tensor, length: number): Tensor {
  return padEndOf(x, length - (knownLength(x, -1) ?? 0));
}
