// Copies values out of linear memory, or out of a parked tensor.
import { DTYPES, type DTypeInfo, isInteger, type TypedArray } from '../base/dtypes.js';
import { decodeText } from '../base/text.js';
import { checkNestable } from '../base/values.js';
import type { Resource } from '../lifetimes/resource.js';
import type { Runtime } from '../lifetimes/runtime.js';
import { stringsOf, viewAt } from '../wasm/header.js';

/** A tensor or a buffer. */
export type Readable = Resource & { readonly rt: Runtime };

/** A copy of `count` elements as they are stored: float16 as bits, strings as `read` gives them. */
export function readStored<T>(
  resource: Readable,
  read: (bytes: Uint8Array) => T,
  offset = 0,
  count?: number,
): TypedArray | T[] {
  resource.checkHasData();
  const { rt, slot, type } = resource;
  if (!slot) {
    const end = count === undefined ? undefined : (offset + count) * type.lanes;
    const copy = rt.parking.elementsAs(resource).slice(offset * type.lanes, end);
    return Array.isArray(copy) ? copy.map(read) : copy;
  }
  resource.used = rt.clock;
  resource.unread = false;
  const view = viewAt(rt, slot, type, offset, count);
  // Unlike `slice`, this does not clear the copy first.
  return type.kind === 'S' ? stringsOf(rt, view, read) : new type.array(view as never);
}

/** A copy of `count` elements as `data()` gives them. */
export function readData(
  resource: Readable,
  offset?: number,
  count?: number,
): TypedArray | string[] {
  const stored = readStored(resource, decodeText, offset, count);
  const { rt, type } = resource;
  if (type !== DTYPES.float16) return stored;
  const { length } = stored;
  const widen = (floats: number): Float32Array<ArrayBuffer> => {
    const halves = floats + 4 * length;
    new Uint16Array(rt.heap.buffer, halves, length).set(stored as Uint16Array);
    rt.exports.widenHalves(floats, halves, length);
    return new Float32Array(rt.heap.buffer, floats, length).slice();
  };
  return rt.enter(() => rt.withBlock(6 * length, widen));
}

/** Element `index` of what `data()` gave. */
export function itemAt(data: ArrayLike<unknown>, type: DTypeInfo, index: number): unknown {
  if (type.kind === 'c') return [data[2 * index], data[2 * index + 1]];
  return type.kind === 'b' ? data[index] !== 0 : data[index];
}

/** Minifiers drop the `new` of `new Array`, without which V8 does not learn what a row will hold. */
const Row = Array;

/** Nothing but numbers passes here, so the engine stores them unboxed. */
function rowOfNumbers(data: Float64Array, start: number, length: number): number[] {
  const row = new Row(length);
  for (let i = 0; i < length; i++) row[i] = data[start + i];
  return row;
}

export function nest(data: ArrayLike<unknown>, type: DTypeInfo, shape: readonly number[]): unknown {
  checkNestable(shape);
  const isNumbers = type.kind === 'f' || (isInteger(type) && type.width < 8);
  if (!isNumbers || !shape.length) return nestItems(shape, (i) => itemAt(data, type, i));
  const numbers = data instanceof Float64Array ? data : new Float64Array(data as number[]);
  const length = shape[shape.length - 1];
  return nestItems(shape.slice(0, -1), (i) => rowOfNumbers(numbers, i * length, length));
}

function nestItems(
  shape: readonly number[],
  item: (index: number) => unknown,
  at = 0,
  axis = 0,
): unknown {
  if (axis === shape.length) return item(at);
  const length = shape[axis];
  const row = new Array(length);
  const isLast = axis + 1 === shape.length;
  for (let i = 0, index = at * length; i < length; i++, index++)
    row[i] = isLast ? item(index) : nestItems(shape, item, index, axis + 1);
  return row;
}

/** Nested values with no bigints, which JSON refuses. */
export function readJson<T>(resource: Readable): T {
  const data: ArrayLike<unknown> = readData(resource);
  const plain = (item: unknown): unknown =>
    Number.isSafeInteger(Number(item)) ? Number(item) : `${item}`;
  const items = typeof data[0] === 'bigint' ? Array.from(data, plain) : data;
  return nest(items, resource.type, resource.shape) as T;
}
