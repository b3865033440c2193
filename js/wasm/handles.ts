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

/** Past this many distinct strings, looking up more would cost more than sharing them saves. */
const MOST_SHARED_STRINGS = 2 ** 14;

/** For each string, how many places back its first equal is, or 0. Those share their text. */
function findRepeats(strings: readonly Text[]): Uint32Array {
  const repeats = new Uint32Array(strings.length);
  const firsts = new Map<Text, number>();
  for (let index = 0; index < strings.length; index++) {
    const string = strings[index];
    const first = firsts.get(string);
    if (first !== undefined) repeats[index] = index - first;
    else if (firsts.size < MOST_SHARED_STRINGS || typeof string !== 'string')
      firsts.set(string, index);
  }
  return repeats;
}

/** Lends `use` the strings as an array of `tl_bytes`, with repeats as tensor/block.h has them. */
export function withStrings<R>(
  rt: Instance,
  strings: readonly Text[],
  use: (address: number) => R,
): R {
  const tableBytes = 8 * strings.length;
  const repeats = findRepeats(strings);
  let bytes = tableBytes;
  for (let i = 0; i < strings.length; i++) if (!repeats[i]) bytes += byteLength(strings[i]);
  return rt.withBlock(bytes, (address) => {
    const { u8, u32 } = rt.heap;
    for (let i = 0, entry = address / 4, at = address + tableBytes; i < strings.length; i++) {
      const size = repeats[i] ? 0 : writeText(strings[i], u8, at);
      u32[entry++] = repeats[i] ? 0 : at;
      u32[entry++] = repeats[i] || size;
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
      // V8 copies to shared memory byte by byte, ten times as slowly, unless both sides are aligned.
      const isAskew = rt.linker.pool.isShared && (elements as Uint8Array).byteOffset % 8;
      const source = isAskew ? new type.array(elements as never) : elements;
      viewAt(rt, slot, type, 0, elements.length / type.lanes).set(source as never);
    }
    return handle;
  } catch (error) {
    rt.exports.releaseHandle(slot);
    throw error;
  }
}
