// Putting axes in another order, with no op where that changes nothing.
import { run } from '../tensor/dispatch.js';
import type { Tensor } from '../tensor/tensor.js';
import { allAxes, axisOf } from './axes.js';

export const transposed = (x: Tensor, order: readonly number[]): Tensor<never> =>
  order.every((axis, i) => axis === i) ? (x as Tensor<never>) : run('Transpose', [x, order]);

/** The order that undoes this one. */
export const inverseOf = (order: readonly number[]): number[] =>
  order.map((_, i) => order.indexOf(i));

/** Moves an axis to another place, keeping the order of the others. */
export function moveTo(x: Tensor, axis: number, place: number): Tensor<never> {
  const order = allAxes(x);
  order.splice(axisOf(x, place), 0, ...order.splice(axisOf(x, axis), 1));
  return transposed(x, order);
}
