// Puts flat JS arrays into linear memory.
import type { DTypeInfo } from '../base/dtypes.js';
import { byteLength, type Text, writeText } from '../base/text.js';
import { TAG_BITS } from '../generated/constants.js';
import { viewAt } from './header.js';
import { counted, type Instance } from './instance.js';

/** The tagged handle of a handle whose elements are unset, or on the storage of the `source` slot. */
export function createHandle(
  rt: Instance,
  type: DTypeInfo,
  shape: readonly number[],
  isBuffer: boolean,
  source = 0,
): number {
  return rt.call(() => rt.exports.createHandle(type.code, isBuffer, source), counted(shape));
}

/** Lends `use` the strings as an array of `tl_bytes`. */
export function withStrings<R>(
  rt: Instance,
  strings: readonly Text[],
  use: (address: number) => R,
): R {
  const tableBytes = 8 * strings.length;
  /** Where each array of bytes comes first. Later places share its string; see tensor/block.h. */
  const firsts = new Map<Text, number>();
  let bytes = tableBytes;
  for (const [index, string] of strings.entries()) {
    if (firsts.has(string)) continue;
    if (typeof string !== 'string') firsts.set(string, index);
    bytes += byteLength(string);
  }
  return rt.withBlock(bytes, (address) => {
    const { u8, u32 } = rt.heap;
    let entry = address / 4;
    let at = address + tableBytes;
    for (const [index, string] of strings.entries()) {
      const back = index - (firsts.get(string) ?? index);
      const size = back ? 0 : writeText(string, u8, at);
      u32[entry++] = back ? 0 : at;
      u32[entry++] = back || size;
      at += size;
    }
    return use(address);
  });
}

/** The tagged handle of a handle on a copy of `elements`, which are as many as the shape holds. */
export function upload(
  rt: Instance,
  type: DTypeInfo,
  shape: readonly number[],
  elements: ArrayLike<unknown>,
  isBuffer = false,
): number {
  const handle = createHandle(rt, type, shape, isBuffer);
  const slot = handle >> TAG_BITS;
  try {
    if (type.kind === 'S') {
      withStrings(rt, elements as Text[], (strings) =>
        rt.call(() => rt.exports.assignBlock(slot, strings, elements.length, false), counted([])),
      );
    } else if (elements.length) {
      viewAt(rt, slot, type, 0, elements.length / type.lanes).set(elements as never);
    }
    return handle;
  } catch (error) {
    rt.exports.releaseHandle(slot);
    throw error;
  }
}
