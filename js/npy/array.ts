// One array: an .npy file.
import type { CoreContext } from '../context/context.js';
import { Tensor } from '../tensor/tensor.js';
import { noteDates } from './dates.js';
import { CODES, type Element, readHeader, writeHeader } from './header.js';
import { bytesOf, checkLength, type FileBytes, fail, within } from './input.js';
import { readStrings, writeStrings } from './strings.js';

/** The elements as a vector. */
function readNumbers(tl: CoreContext, data: Uint8Array, element: Element): Tensor {
  const { dtype, kind, width, bigEndian } = element;
  if (dtype === 'bool') return tl.tensor(data, null, dtype);
  if (width === 1) return tl.bitcast(data, dtype);
  const numbers = tl.reshape(data, [-1, kind === 'c' ? width / 2 : width]);
  return tl.bitcast((bigEndian ? numbers.reverse(1) : numbers).reshape([-1, width]), dtype);
}

export function readArray(tl: CoreContext, bytes: Uint8Array): Tensor {
  const header = readHeader(bytes);
  const { dtype, shape, fortranOrder, offset } = header;
  const count = shape.includes(0) ? 0 : shape.reduce((size, dim) => size * dim, 1);
  const end = offset + count * header.width;
  checkLength(bytes, end, `${dtype} [${shape}]`);
  const data = bytes.subarray(offset, end);
  const x = tl.tidy(() => {
    const elements =
      dtype === 'string'
        ? tl.tensor(readStrings(data, count, header), [count], dtype)
        : readNumbers(tl, data, header);
    return fortranOrder
      ? elements.reshape(shape.toReversed()).transpose()
      : elements.reshape(shape);
  });
  if (header.kind === 'M' && header.unit) noteDates(tl, x, header.unit);
  return x;
}

export function writeArray(x: Tensor): Uint8Array<ArrayBuffer> {
  if (!(x instanceof Tensor)) fail('INVALID_ARGUMENT', 'takes a tensor');
  const fileOf = (code: string, data: Uint8Array): Uint8Array<ArrayBuffer> => {
    const header = writeHeader(code, x.shape);
    const file = new Uint8Array(header.length + data.length);
    file.set(header);
    file.set(data, header.length);
    return file;
  };
  const { dtype } = x;
  if (dtype !== 'string') return x.borrow((view) => fileOf(CODES[dtype], bytesOf(view)));
  const { code, data } = writeStrings(x as Tensor<'string'>);
  return fileOf(code, data);
}

/**
 * Reads an .npy file. Dates and durations become int64 counts of their unit; see `datesOf`.
 * @example
 * fromNpy(tl, toNpy(tl.tensor([1, 2]))); // [1, 2]
 */
export const fromNpy = (tl: CoreContext, bytes: FileBytes): Tensor =>
  within('fromNpy', () => readArray(tl, bytesOf(bytes)));

/**
 * The .npy file of a tensor.
 * @example
 * const file = toNpy(tl.tensor([1, 2]));
 */
export const toNpy = (x: Tensor): Uint8Array<ArrayBuffer> => within('toNpy', () => writeArray(x));
