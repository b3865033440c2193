// What the functions of this folder share in reading their arguments.
import type { AnyTypedArray } from '../../core/convert.js';
import type { Tensor } from '../../core/tensor.js';

/** Whole numbers, such as a shape. A tensor of them need not be known until a graph runs. */
export type Integers = readonly (number | bigint)[] | AnyTypedArray | Tensor;

/** The dtype of plain numbers. */
export type DefaultFloat = 'float32' | 'float64';

/** A single number as a list of one. */
export const listOf = (value: unknown): unknown => (typeof value === 'number' ? [value] : value);

/** A list lengthened with `filler` to one item for each axis of `x`. */
export function perAxis(x: Tensor, value: unknown, filler: number): unknown {
  const list = listOf(value ?? []);
  return Array.isArray(list) ? [...list, ...x.shape.slice(list.length).map(() => filler)] : list;
}
