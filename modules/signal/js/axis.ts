// Helpers for functions that work along the last axis, whose length a trace may not know.

import { allAxes, knownLength, lengthOf, shapeFrom } from '../../../js/functions/axes.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';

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
