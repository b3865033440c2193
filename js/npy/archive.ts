// Named arrays: an .npz file, which is a zip archive of .npy files.
import { type UnzipFileInfo, unzipSync, ZipPassThrough, zipSync } from 'fflate';
import { type Context, Tensor, TensorletError } from '../index.js';
import { readArray, writeArray } from './array.js';
import { bytesOf, checkMagic, type FileBytes, fail, viewOf, within } from './input.js';

const SUFFIX = '.npy';
const DEFAULT_MAX_BYTES = 2 ** 30;
/** No deflate stream expands by more. */
const LARGEST_RATIO = 1032;
/** What a zip archive holds without its 64-bit extension, which fflate does not write. */
const MOST_ARRAYS = 65535;
const END_SIGNATURE = 0x06054b50;
const ENTRY_SIGNATURE = 0x02014b50;

/** The CRC-32 of each entry of the central directory, which fflate neither checks nor tells. */
function storedChecksums(bytes: Uint8Array): number[] {
  const view = viewOf(bytes);
  let end = bytes.length - 22;
  while (end >= 0 && view.getUint32(end, true) !== END_SIGNATURE) end--;
  if (end < 0)
    fail('DATA_LOSS', `the archive is cut off: its ${bytes.length} bytes have no directory`);
  const checksums = [];
  let at = view.getUint32(end + 16, true);
  while (at + 46 <= end && view.getUint32(at, true) === ENTRY_SIGNATURE) {
    checksums.push(view.getInt32(at + 16, true));
    // The lengths of the name, the extra field and the comment.
    at += [28, 30, 32].reduce((size, field) => size + view.getUint16(at + field, true), 46);
  }
  return checksums;
}

function checksumOf(data: Uint8Array): number {
  const stream = new ZipPassThrough('');
  stream.ondata = () => {};
  stream.push(data, true);
  return stream.crc | 0;
}

function unzip(
  bytes: Uint8Array,
  filter: (entry: UnzipFileInfo) => boolean,
): Record<string, Uint8Array> {
  try {
    return unzipSync(bytes, { filter });
  } catch (error) {
    if (error instanceof TensorletError) throw error;
    return fail('DATA_LOSS', `the archive is damaged: ${(error as Error).message}`);
  }
}

/** The checksum of each array's entry, once every declared size has been found believable. */
function survey(bytes: Uint8Array, maxBytes: number): Map<string, number> {
  const checksums = storedChecksums(bytes);
  const arrays = new Map<string, number>();
  let entries = 0;
  let packed = 0;
  let expanded = 0;
  unzip(bytes, ({ name, size, originalSize, compression }) => {
    packed += size;
    const impossible = packed > bytes.length || originalSize > size * LARGEST_RATIO;
    if (++entries > checksums.length || impossible) {
      fail('DATA_LOSS', `the archive is damaged: ${bytes.length} bytes cannot hold what it lists`);
    }
    if (!name.endsWith(SUFFIX) || name.startsWith('__MACOSX/')) return false;
    arrays.set(name, checksums[entries - 1]);
    if (compression) expanded += originalSize;
    return false;
  });
  if (entries < checksums.length) fail('DATA_LOSS', 'the archive is damaged: entries are missing');
  if (entries && !arrays.size) fail('INVALID_ARGUMENT', `the archive holds no ${SUFFIX} files`);
  if (!(expanded <= maxBytes)) {
    fail('RESOURCE_EXHAUSTED', `it expands to ${expanded} bytes, above maxBytes of ${maxBytes}`);
  }
  return arrays;
}

/**
 * Reads an .npz file, stored or compressed. `maxBytes`, by default 1 GiB, bounds what its
 * compressed arrays may expand to.
 * @example
 * fromNpz(tl, toNpz({ x: tl.tensor([1, 2]) })).x; // [1, 2]
 */
export function fromNpz(
  tl: Context,
  bytes: FileBytes,
  options?: { maxBytes?: number },
): Record<string, Tensor> {
  return within('fromNpz', () => {
    const archive = bytesOf(bytes);
    checkMagic(archive, 'PK', 'an .npz');
    const arrays = survey(archive, options?.maxBytes ?? DEFAULT_MAX_BYTES);
    const files = unzip(archive, ({ name }) => arrays.has(name));
    const read = ([name, checksum]: [string, number]): [string, Tensor] =>
      within(name, () => {
        if (checksumOf(files[name]) !== checksum) fail('DATA_LOSS', 'its checksum is wrong');
        return [name.slice(0, -SUFFIX.length), readArray(tl, files[name])];
      });
    return Object.fromEntries(tl.tidy(() => Array.from(arrays, read)));
  });
}

/**
 * The .npz file of named tensors, as `numpy.savez` or, with `compress`, `numpy.savez_compressed`.
 * @example
 * const file = toNpz({ x: tl.eye(3) }, { compress: true });
 */
export function toNpz(
  tensors: Readonly<Record<string, Tensor>>,
  options?: { compress?: boolean },
): Uint8Array<ArrayBuffer> {
  return within('toNpz', () => {
    if (
      tensors instanceof Tensor ||
      Object.prototype.toString.call(tensors) !== '[object Object]'
    ) {
      fail('INVALID_ARGUMENT', 'takes a record of tensors, such as { x }');
    }
    const files = Object.entries(tensors).map(([name, x]) => [
      name + SUFFIX,
      within(name, () => writeArray(x)),
    ]);
    if (files.length > MOST_ARRAYS) {
      fail('RESOURCE_EXHAUSTED', `${files.length} arrays are more than ${MOST_ARRAYS}`);
    }
    // A fixed date makes equal tensors give equal bytes.
    const mtime = new Date(1980, 0, 2);
    const level = options?.compress ? 6 : 0;
    return zipSync(Object.fromEntries(files), { level, mtime }) as Uint8Array<ArrayBuffer>;
  });
}
