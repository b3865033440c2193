// Named arrays: an .npz file, which is a zip archive of .npy files.
import { zipSync } from 'fflate';
import type { CoreContext } from '../context/context.js';
import { Tensor } from '../tensor/tensor.js';
import { readArray, writeArray } from './array.js';
import { bytesOf, checkMagic, checkOption, type FileBytes, fail, within } from './input.js';
import { checkReadable, isCompressed, listEntries, readEntry, type ZipEntry } from './zip.js';

const SUFFIX = '.npy';
const DEFAULT_MAX_BYTES = 2 ** 30;
/** What a zip archive holds without its 64-bit extension, which fflate does not write. */
const MOST_ARRAYS = 65535;

/** The entries of the arrays, once it is known that all can be read within `maxBytes`. */
function findArrays(bytes: Uint8Array, maxBytes: number): ZipEntry[] {
  const entries = listEntries(bytes);
  const arrays = entries.filter(
    ({ name }) => name.endsWith(SUFFIX) && !name.startsWith('__MACOSX/'),
  );
  if (entries.length && !arrays.length) {
    fail('INVALID_ARGUMENT', `the archive holds no ${SUFFIX} files`);
  }
  for (const entry of arrays) within(entry.name, () => checkReadable(entry));
  const expanded = arrays.filter(isCompressed).reduce((total, { size }) => total + size, 0);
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
  tl: CoreContext,
  bytes: FileBytes,
  options?: { maxBytes?: number },
): Record<string, Tensor> {
  return within('fromNpz', () => {
    const archive = bytesOf(bytes);
    checkMagic(archive, 'PK', 'an .npz');
    checkOption(options, 'maxBytes', 'number');
    const arrays = findArrays(archive, options?.maxBytes ?? DEFAULT_MAX_BYTES);
    const read = (entry: ZipEntry): [string, Tensor] =>
      within(entry.name, () => [
        entry.name.slice(0, -SUFFIX.length),
        readArray(tl, readEntry(archive, entry)),
      ]);
    return Object.fromEntries(tl.tidy(() => arrays.map(read)));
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
    checkOption(options, 'compress', 'boolean');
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
