// NumPy's strings of a fixed width: bytes (S) or code points (U), padded with zeros.
import { strToU8 } from 'fflate';
import type { Tensor } from '../tensor/tensor.js';
import type { Element } from './header.js';
import { fail, viewOf } from './input.js';

/** Strings of width 0 take no room in a file, so its length does not bound their number. */
const MOST_EMPTY_STRINGS = 1 << 20;

export function readStrings(
  data: Uint8Array,
  count: number,
  { kind, width, bigEndian }: Element,
): (string | Uint8Array)[] {
  if (!width && count > MOST_EMPTY_STRINGS) {
    fail('RESOURCE_EXHAUSTED', `${count} strings of width 0 are more than ${MOST_EMPTY_STRINGS}`);
  }
  const view = viewOf(data);
  return Array.from({ length: count }, (_, index) => {
    const start = index * width;
    let end = start + width;
    while (end > start && !data[end - 1]) end--;
    if (kind === 'S') return data.subarray(start, end);
    let text = '';
    for (let at = start; at < end; at += 4) {
      const point = view.getUint32(at, !bigEndian);
      if (point > 0x10ffff)
        fail('DATA_LOSS', `string ${index} holds ${point}, which is no character`);
      text += String.fromCodePoint(point);
    }
    return text;
  });
}

const equal = (a: Uint8Array, b: Uint8Array): boolean =>
  a.length === b.length && a.every((byte, i) => byte === b[i]);

/** The strings as U if all are UTF-8, and else as S. */
export function writeStrings(x: Tensor<'string'>): { code: string; data: Uint8Array } {
  const encoded = x.bytes();
  const texts = x.data();
  const padded = encoded.findIndex((bytes) => bytes.at(-1) === 0);
  if (padded >= 0)
    fail('INVALID_ARGUMENT', `string ${padded} ends in a zero byte, which NumPy drops`);
  const isText = texts.every((text, i) => equal(strToU8(text), encoded[i]));
  const rows: ArrayLike<number>[] = isText
    ? texts.map((text) => Array.from(text, (character) => character.codePointAt(0) as number))
    : encoded;
  const size = rows.reduce((longest, row) => Math.max(longest, row.length), 1);
  const units = new (isText ? Uint32Array : Uint8Array)(size * rows.length);
  for (const [i, row] of rows.entries()) units.set(row, i * size);
  return { code: (isText ? 'U' : 'S') + size, data: new Uint8Array(units.buffer) };
}
