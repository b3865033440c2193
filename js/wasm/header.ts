// Reads a resident tensor's `tl_tensor` in place.
import type { DTypeInfo, TypedArray } from '../base/dtypes.js';
import {
  BOX_PAYLOAD,
  BOX_SIZE,
  TENSOR_BASE,
  TENSOR_DIMS,
  TENSOR_RANK,
  TENSOR_SIZE,
} from '../generated/constants.js';
import type { Instance } from './instance.js';

/** Where the struct is in `heap.u32`. */
const wordOf = (rt: Instance, slot: number): number => rt.exports.headerAt(slot) >>> 2;

export function shapeAt(rt: Instance, slot: number): number[] {
  const word = wordOf(rt, slot);
  const { u32 } = rt.heap;
  const shape: number[] = [];
  // A dimension has 64 bits, of which a tensor's needs the low half.
  for (let axis = 0; axis < u32[word + TENSOR_RANK / 4]; axis++) {
    shape.push(u32[word + TENSOR_DIMS / 4 + 2 * axis]);
  }
  return shape;
}

export const rankAt = (rt: Instance, slot: number): number =>
  rt.heap.u32[wordOf(rt, slot) + TENSOR_RANK / 4];

export const sizeAt = (rt: Instance, slot: number): number =>
  rt.heap.u32[wordOf(rt, slot) + TENSOR_SIZE / 4];

export const addressAt = (rt: Instance, slot: number): number => rt.exports.elementsAt(slot) >>> 0;

/** The same for every handle on one storage. */
export function storageAt(rt: Instance, slot: number): number {
  const word = wordOf(rt, slot);
  return rt.heap.u32[word + TENSOR_BASE / 4] >>> 2 || word;
}

/** Elements in place, valid until memory grows. */
export function viewAt(
  rt: Instance,
  slot: number,
  type: DTypeInfo,
  offset = 0,
  count = sizeAt(rt, slot),
): TypedArray {
  const start = addressAt(rt, slot) + offset * type.width;
  return new type.array(rt.heap.buffer, start, count * type.lanes);
}

export const copyOf = (bytes: Uint8Array): Uint8Array<ArrayBuffer> => bytes.slice();

/** What `read` makes of each string that the elements of a string tensor point at, in place. */
export function stringsOf<T>(rt: Instance, boxes: TypedArray, read: (bytes: Uint8Array) => T): T[] {
  const { u8, u32 } = rt.heap;
  return Array.from(boxes as Uint32Array, (box) => {
    const start = box + BOX_PAYLOAD;
    return read(u8.subarray(start, box ? start + u32[(box + BOX_SIZE) >>> 2] : start));
  });
}
