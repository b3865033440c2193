// Puts flat JS arrays into linear memory.
import type { DTypeInfo } from './dtypes.js';
import { viewAt } from './header.js';
import { counted, type Runtime } from './runtime.js';
import { byteLength, type Text, writeText } from './text.js';

/** The ticket of a handle whose elements are unset, or on the storage of the `source` slot. */
export function createHandle(
  rt: Runtime,
  type: DTypeInfo,
  shape: readonly number[],
  isBuffer: boolean,
  source = 0,
): number {
  return rt.call(() => rt.exports.createHandle(type.code, isBuffer, source), counted(shape));
}

/** Lends `use` the strings as an array of `tl_bytes`. */
export function withStrings<R>(
  rt: Runtime,
  strings: readonly Text[],
  use: (address: number) => R,
): R {
  const tableBytes = 8 * strings.length;
  const bytes = strings.reduce((total, string) => total + byteLength(string), tableBytes);
  return rt.withBlock(bytes, (address) => {
    const { u8, u32 } = rt.heap;
    let entry = address / 4;
    let at = address + tableBytes;
    for (const string of strings) {
      const size = writeText(string, u8, at);
      u32[entry++] = at;
      u32[entry++] = size;
      at += size;
    }
    return use(address);
  });
}

/** The ticket of a handle on a copy of `elements`, which are as many as the shape holds. */
export function upload(
  rt: Runtime,
  type: DTypeInfo,
  shape: readonly number[],
  elements: ArrayLike<unknown>,
  isBuffer = false,
): number {
  const ticket = createHandle(rt, type, shape, isBuffer);
  const slot = ticket >> 6;
  try {
    if (type.kind === 'S') {
      withStrings(rt, elements as Text[], (strings) =>
        rt.call(() => rt.exports.assignBlock(slot, strings, elements.length, false), counted([])),
      );
    } else if (elements.length) {
      viewAt(rt, slot, type, 0, elements.length / type.lanes).set(elements as never);
    }
    return ticket;
  } catch (error) {
    rt.exports.releaseHandle(slot);
    throw error;
  }
}
