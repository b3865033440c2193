// The header of an .npy file: a Python dict that gives the dtype, the order and the shape.
import { strToU8 } from 'fflate';
import type { DType } from '../base/dtypes.js';
import { checkLength, checkMagic, fail, latin1, viewOf } from './input.js';

const MAGIC = '\x93NUMPY';
const MAX_RANK = 8;
const ALIGNMENT = 64;
/** NumPy leaves room for the first dimension to grow to this many digits. */
const GROWTH_DIGITS = 21;
/** Far above any header without records; NumPy's own limit is 10,000. */
const LONGEST_HEADER = 65536;

/** NumPy's kind and width for each dtype of a fixed width. */
export const CODES: Record<Exclude<DType, 'string'>, string> = {
  bool: 'b1',
  int8: 'i1',
  int16: 'i2',
  int32: 'i4',
  int64: 'i8',
  uint8: 'u1',
  uint16: 'u2',
  uint32: 'u4',
  uint64: 'u8',
  float16: 'f2',
  float32: 'f4',
  float64: 'f8',
  complex64: 'c8',
  complex128: 'c16',
};

export interface Element {
  dtype: DType;
  /** NumPy's letter. */
  kind: string;
  /** In bytes. */
  width: number;
  bigEndian: boolean;
  /** Of dates and durations, as NumPy writes it: `D`, `ns` or `15m`. */
  unit?: string;
}

export interface Header extends Element {
  shape: number[];
  fortranOrder: boolean;
  /** Where the elements start in the file. */
  offset: number;
}

function elementOf(descr: string): Element {
  const [, order, kind, size, unit] = /^([<>|=]?)(\w)(\d*)(?:\[(\w*)\])?$/.exec(descr) ?? [];
  if (kind === 'O') {
    fail('UNIMPLEMENTED', 'it holds pickled Python objects: save an array of numbers or strings');
  }
  const code = (kind === 'M' || kind === 'm' ? 'i' : kind) + size;
  const dtype =
    size && (kind === 'S' || kind === 'U')
      ? 'string'
      : Object.entries(CODES).find((entry) => entry[1] === code)?.[0];
  if (!dtype) fail('UNIMPLEMENTED', `NumPy's dtype '${descr}' has no counterpart`);
  const width = Number(size) * (kind === 'U' ? 4 : 1);
  return { dtype: dtype as DType, kind, width, bigEndian: order === '>', unit };
}

function parse(text: string): Omit<Header, 'offset'> {
  const find = (key: string, value: RegExp): string | undefined =>
    new RegExp(`['"]${key}['"]\\s*:\\s*${value.source}`).exec(text)?.[1];
  const field = (key: string, value: RegExp): string =>
    find(key, value) ?? fail('DATA_LOSS', `the header has no valid '${key}'`);
  if (find('descr', /([[({])/)) {
    fail('UNIMPLEMENTED', 'it is a record array: save each field as an array of its own');
  }
  const element = elementOf(field('descr', /u?['"]([^'"]{1,40})['"]/));
  const fortranOrder = field('fortran_order', /(True|False)/) === 'True';
  // Python 2 wrote long integers with an L.
  const listed = field('shape', /\(((?:\s*\d{1,15}L?\s*,)*(?:\s*\d{1,15}L?)?)\s*\)/);
  const shape = listed.match(/\d+/g)?.map(Number) ?? [];
  if (shape.length > MAX_RANK) {
    fail('INVALID_ARGUMENT', `it has ${shape.length} axes, and a tensor at most ${MAX_RANK}`);
  }
  return { ...element, fortranOrder, shape };
}

export function readHeader(bytes: Uint8Array): Header {
  checkMagic(bytes, MAGIC, 'an .npy');
  checkLength(bytes, 12, 'the header');
  const [major, minor] = bytes.subarray(MAGIC.length);
  if (major < 1 || major > 3 || minor) {
    fail('UNIMPLEMENTED', `format version ${major}.${minor} is not 1.0, 2.0 or 3.0`);
  }
  const start = major === 1 ? 10 : 12;
  const view = viewOf(bytes);
  const offset = start + (major === 1 ? view.getUint16(8, true) : view.getUint32(8, true));
  checkLength(bytes, offset, 'the header');
  // Version 3 is UTF-8, which only the field names of records need.
  return { ...parse(latin1(bytes.subarray(start, Math.min(offset, LONGEST_HEADER)))), offset };
}

/** A version 1 header, byte for byte as NumPy writes it. `code` is a kind and a size, as 'f4'. */
export function writeHeader(code: string, shape: readonly number[]): Uint8Array {
  const order = /^(S\d+|[biu]1)$/.test(code) ? '|' : '<';
  const dims = shape.length === 1 ? `${shape[0]},` : shape.join(', ');
  const dict = `{'descr': '${order}${code}', 'fortran_order': False, 'shape': (${dims}), }`;
  const used = 11 + dict.length + (shape.length ? GROWTH_DIGITS - `${shape[0]}`.length : 0);
  const length = used + ALIGNMENT - (used % ALIGNMENT) - 10;
  const prefix = MAGIC + String.fromCharCode(1, 0, length & 255, length >> 8);
  return strToU8(`${prefix}${dict.padEnd(length - 1)}\n`, true);
}
