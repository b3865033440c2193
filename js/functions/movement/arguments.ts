// What the functions of this folder share in reading their arguments.

import { DTYPES, isInteger } from '../../base/dtypes.js';
import { castTo, isWeak, toTensor } from '../../tensor/convert.js';
import type { Tensor } from '../../tensor/tensor.js';
import type { AnyTypedArray } from '../../tensor/types.js';

/** Whole numbers, such as a shape. A tensor of them need not be known until a graph runs. */
export type Integers = readonly (number | bigint)[] | AnyTypedArray | Tensor;

/** A single number as a list of one. */
export const listOf = (value: unknown): unknown => (typeof value === 'number' ? [value] : value);

/** A list lengthened with `filler` to one item for each of `rank` axes. */
export function perAxis(rank: number, value: unknown, filler: number): unknown {
  const list = listOf(value ?? []);
  if (!Array.isArray(list) || list.length >= rank) return list;
  const full = list.slice();
  for (let axis = list.length; axis < rank; axis++) full.push(filler);
  return full;
}

/** `[before, after]` for each axis. */
export type Margins = readonly (readonly number[])[] | Tensor;

/** Indices of any integer dtype, in one that every op takes. */
export function asIndices(value: unknown): unknown {
  if (isWeak(value)) return value;
  const x = toTensor(value);
  if (!isInteger(x.type) || x.dtype === 'int32') return x;
  return castTo(x, x.type.width < 4 ? DTYPES.int32 : DTYPES.int64);
}
