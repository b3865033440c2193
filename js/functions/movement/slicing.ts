// Regular parts of a tensor.

import { toTensor } from '../../tensor/convert.js';
import { run } from '../../tensor/dispatch.js';
import type { Like, TensorLike } from '../../tensor/types.js';
import { type Integers, perAxis } from './arguments.js';

/**
 * The block of `size` that starts at `begin`. A size of -1 reaches to the end, and axes that are
 * left out are taken whole.
 * @example
 * tl.slice([[1, 2], [3, 4], [5, 6]], 1, 2); // [[3, 4], [5, 6]]
 */
export function slice<X extends TensorLike>(
  x: X,
  begin: number | Integers,
  size?: number | Integers,
): Like<X> {
  const input = toTensor(x);
  const { rank } = input;
  return run('Slice', [input, perAxis(rank, begin, 0), perAxis(rank, size, -1)]);
}

/**
 * Python's `x[begin:end:stride]` on each axis. Bit `i` of a mask makes entry `i` an open
 * beginning, an open end, an ellipsis, a new axis or a single index.
 * @example
 * tl.stridedSlice([10, 20, 30, 40], [-3], [-5], [-1]); // [20, 10]
 */
export function stridedSlice<X extends TensorLike>(
  x: X,
  begin: Integers,
  end: Integers,
  strides?: Integers,
  beginMask?: number,
  endMask?: number,
  ellipsisMask?: number,
  newAxisMask?: number,
  shrinkAxisMask?: number,
): Like<X> {
  const steps = strides ?? (Array.isArray(begin) ? begin.map(() => 1) : run('OnesLike', [begin]));
  return run('StridedSlice', [x, begin, end, steps], {
    begin_mask: beginMask,
    end_mask: endMask,
    ellipsis_mask: ellipsisMask,
    new_axis_mask: newAxisMask,
    shrink_axis_mask: shrinkAxisMask,
  });
}
