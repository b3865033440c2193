// Helpers for functions that work along the last axis, whose length a trace may not know.
import { run } from '../../core/dispatch.js';
import type { Tensor } from '../../core/tensor.js';

/** The length of the last axis as a vector of one, which is a tensor if it is symbolic. */
export function lastLength(x: Tensor): number[] | Tensor {
  const length = x.dim(-1);
  if (typeof length === 'number') return [length];
  return run('StridedSlice', [run('Shape', [x]), [-1], [0], [1]], { end_mask: 1 });
}

/** Appends `count` elements, zeros unless `value` is given. */
export function padEndOf(x: Tensor, count: number, value = 0): Tensor {
  if (count <= 0) return x;
  const paddings = x.shape.map((_, axis) => [0, axis === x.rank - 1 ? count : 0]);
  return value ? run('PadV2', [x, paddings, value]) : run('Pad', [x, paddings]);
}

/** Appends zeros so that the last axis is at least `length` long. */
export function extendTo(x: Tensor, length: number): Tensor {
  const known = x.dim(-1);
  return padEndOf(x, typeof known === 'number' ? length - known : length);
}
