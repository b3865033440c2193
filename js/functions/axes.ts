// Axes, as the everyday functions read them.
import type { Tensor } from '../core/tensor.js';

export const allAxes = (x: Tensor): number[] => x.shape.map((_, axis) => axis);

/** An axis counted from the start. One that `x` lacks is an error. */
export function axisOf(x: Tensor, axis: number): number {
  x.dim(axis);
  return axis < 0 ? axis + x.rank : axis;
}
