// Axes and their sizes, as the everyday functions read them. A trace may not know a size.
import { shapeText } from '../base/dimensions.js';
import { invalid, show } from '../base/errors.js';
import { run } from '../tensor/dispatch.js';
import type { Tensor } from '../tensor/tensor.js';

export const allAxes = (x: Tensor): number[] => x.staticShape.map((_, axis) => axis);

/** An axis counted from the start. One that `x` lacks is an error. */
export function axisOf(x: Tensor, axis: number): number {
  const { rank } = x;
  if (!(Number.isInteger(axis) && axis >= -rank && axis < rank)) {
    invalid(`axis ${show(axis)} is outside ${shapeText(x.staticShape)}`);
  }
  return axis < 0 ? axis + rank : axis;
}

/** The size of an axis; undefined under a trace that does not know it. */
export function knownLength(x: Tensor, axis: number): number | undefined {
  const dim = x.staticShape[axisOf(x, axis)];
  return typeof dim === 'number' ? dim : undefined;
}

/** Whether two sizes are certain not to be equal. A trace finds out about the rest when it runs. */
export const sizesDiffer = (a: unknown, b: unknown): boolean =>
  typeof a === 'number' && typeof b === 'number' && a !== b;

/** As `knownLength`, for the number of elements. */
export const knownSize = (x: Tensor): number | undefined =>
  x.staticShape.every((dim) => typeof dim === 'number') ? x.size : undefined;

/** The size of an axis, as an int32 scalar where it is not known. */
export const lengthOf = (x: Tensor, axis: number): number | Tensor =>
  knownLength(x, axis) ?? run('GatherV2', [run('Shape', [x]), axisOf(x, axis), 0]);

/** A shape, for an op, of sizes that may be such scalars. */
export const shapeFrom = (sizes: readonly (number | Tensor)[]): number[] | Tensor =>
  sizes.every((size) => typeof size === 'number')
    ? (sizes as number[])
    : run('Pack', sizes, { T: 'int32' });

/** Whether it is known to have no elements. */
export const isEmpty = (x: Tensor): boolean => x.staticShape.includes(0);

/** Such as `float32 [2,T]`, for messages. */
export const describe = (x: Pick<Tensor, 'dtype' | 'staticShape'>): string =>
  `${x.dtype} ${shapeText(x.staticShape)}`;

/** `x[begin:end:step]` along an axis, as Python reads it. */
export function cutAxis(
  x: Tensor,
  axis: number,
  begin: number,
  end: number | null,
  step = 1,
): Tensor<never> {
  const along = axisOf(x, axis);
  const list = (others: number, own: number): number[] => [...Array(along).fill(others), own];
  return run('StridedSlice', [x, list(0, begin), list(0, end ?? 0), list(1, step)], {
    end_mask: 2 ** (along + (end === null ? 1 : 0)) - 1,
  });
}
