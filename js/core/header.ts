// Reads a resident tensor's `tl_tensor` in place; src/api/exports/tensors.c pins the offsets.
import type { DTypeInfo, TypedArray } from './dtypes.js';
import type { Runtime } from './runtime.js';

/** Offsets in 32-bit words. The dimensions come first. */
const RANK = 17;
const SIZE = 18;
const DATA = 19;
const BASE = 21;
/** In a `tl_box`. */
const BOX_SIZE = 2;
const BOX_PAYLOAD_BYTES = 16;

const wordOf = (rt: Runtime, slot: number): number => rt.exports.headerAt(slot) >>> 2;

export function shapeAt(rt: Runtime, slot: number): number[] {
  const word = wordOf(rt, slot);
  const { u32 } = rt.heap;
  const shape: number[] = [];
  for (let axis = 0; axis < u32[word + RANK]; axis++) shape.push(u32[word + 2 * axis]);
  return shape;
}

export const sizeAt = (rt: Runtime, slot: number): number => rt.heap.u32[wordOf(rt, slot) + SIZE];

export const addressAt = (rt: Runtime, slot: number): number =>
  rt.heap.u32[wordOf(rt, slot) + DATA];

/** The same for every handle on one storage. */
export function storageAt(rt: Runtime, slot: number): number {
  const word = wordOf(rt, slot);
  return rt.heap.u32[word + BASE] >>> 2 || word;
}

/** Elements in place, valid until memory grows. */
export function viewAt(
  rt: Runtime,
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
export function stringsOf<T>(rt: Runtime, boxes: TypedArray, read: (bytes: Uint8Array) => T): T[] {
  const { u8, u32 } = rt.heap;
  return Array.from(boxes as Uint32Array, (box) => {
    const start = box + BOX_PAYLOAD_BYTES;
    return read(u8.subarray(start, box ? start + u32[(box >>> 2) + BOX_SIZE] : start));
  });
}
