// Borders.

import { textOf } from '../../base/errors.js';
import { run } from '../../tensor/dispatch.js';
import type { Like, TensorLike } from '../../tensor/types.js';
import { promote } from '../elementwise/promotion.js';
import type { Picked } from '../elementwise/result-types.js';
import type { Margins } from './arguments.js';

/**
 * Adds a border of one value, by default zero. The dtype widens if it cannot hold the value.
 * @example
 * tl.pad([1, 2], [[1, 2]]); // [0, 1, 2, 0, 0]
 */
export function pad<X extends TensorLike, V extends TensorLike = X>(
  x: X,
  paddings: Margins,
  value?: V,
): Picked<X, V> {
  if (value === undefined) return run('Pad', [x, paddings]);
  const [input, constant] = promote([x, value]);
  return run('PadV2', [input, paddings, constant]);
}

/**
 * Adds a border that mirrors the inside. 'symmetric' repeats the edge, and 'reflect' does not.
 * @example
 * tl.mirrorPad([1, 2, 3], [[2, 1]], 'reflect'); // [3, 2, 1, 2, 3, 2]
 */
export const mirrorPad = <X extends TensorLike>(
  x: X,
  paddings: Margins,
  mode: 'reflect' | 'symmetric',
): Like<X> => run('MirrorPad', [x, paddings], { mode: textOf(mode).toUpperCase() });
