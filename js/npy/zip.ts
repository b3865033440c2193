// Reads a zip archive, with its 64-bit extension. fflate neither checks sums nor tells methods.
import { inflateSync, strFromU8, ZipPassThrough } from 'fflate';
import { fail, viewOf } from './input.js';

const END = 0x06054b50;
const END_64 = 0x06064b50;
const END_64_LOCATOR = 0x07064b50;
const DIRECTORY_ENTRY = 0x02014b50;
const LOCAL_HEADER = 0x04034b50;
const EXTRA_64 = 1;
/** A 32-bit field with this value is in the 64-bit extra field instead. */
const ESCAPE = 0xffffffff;
const ENCRYPTED = 1;
const UTF8_NAME = 1 << 11;
const STORED = 0;
const DEFLATED = 8;
const OTHER_METHODS: Record<number, string> = {
  9: 'Deflate64',
  12: 'bzip2',
  14: 'LZMA',
  93: 'zstd',
};
/** No deflate stream expands by more. */
const LARGEST_RATIO = 1032;

export interface ZipEntry {
  readonly name: string;
  readonly flags: number;
  readonly method: number;
  readonly checksum: number;
  /** In bytes: expanded, as stored, and where its local header starts. */
  readonly size: number;
  readonly storedSize: number;
  readonly offset: number;
}

const damaged = (problem: string): never => fail('DATA_LOSS', `the archive is damaged: ${problem}`);

/** A field that lies past the end of the archive is damage too. */
function guarded<R>(read: () => R): R {
  try {
    return read();
  } catch (error) {
    if (error instanceof RangeError) damaged('it points past its own end');
    throw error;
  }
}

const uint64 = (view: DataView, at: number): number => Number(view.getBigUint64(at, true));

function findDirectory(view: DataView): { start: number; count: number } {
  let end = view.byteLength - 22;
  while (end >= 0 && view.getUint32(end, true) !== END) end--;
  if (end < 0) {
    fail('DATA_LOSS', `the archive is cut off: its ${view.byteLength} bytes have no directory`);
  }
  if (end < 20 || view.getUint32(end - 20, true) !== END_64_LOCATOR) {
    return { start: view.getUint32(end + 16, true), count: view.getUint16(end + 10, true) };
  }
  const end64 = uint64(view, end - 12);
  if (view.getUint32(end64, true) !== END_64) damaged('its 64-bit directory is missing');
  return { start: uint64(view, end64 + 48), count: uint64(view, end64 + 32) };
}

/** Replaces each escaped field by the next number of the 64-bit extra field. */
function widen(view: DataView, fields: number[], extras: number, extrasEnd: number): number[] {
  let at = extras;
  while (at < extrasEnd && view.getUint16(at, true) !== EXTRA_64) {
    at += 4 + view.getUint16(at + 2, true);
  }
  let taken = 0;
  return fields.map((field) =>
    field === ESCAPE && at < extrasEnd ? uint64(view, at + 4 + 8 * taken++) : field,
  );
}

export function listEntries(bytes: Uint8Array): ZipEntry[] {
  return guarded(() => {
    const view = viewOf(bytes);
    const { start, count } = findDirectory(view);
    const entries: ZipEntry[] = [];
    let stored = 0;
    let at = start;
    while (view.getUint32(at, true) === DIRECTORY_ENTRY) {
      const [flags, method, nameBytes, extraBytes, commentBytes] = [8, 10, 28, 30, 32].map(
        (field) => view.getUint16(at + field, true),
      );
      const extras = at + 46 + nameBytes;
      const fields = [24, 20, 42].map((field) => view.getUint32(at + field, true));
      const [size, storedSize, offset] = widen(view, fields, extras, extras + extraBytes);
      const name = strFromU8(bytes.subarray(at + 46, extras), !(flags & UTF8_NAME));
      const checksum = view.getInt32(at + 16, true);
      entries.push({ name, flags, method, checksum, size, storedSize, offset });
      stored += storedSize;
      if (stored > bytes.length || (method === DEFLATED && size > storedSize * LARGEST_RATIO)) {
        damaged(`${bytes.length} bytes cannot hold what it lists`);
      }
      at = extras + extraBytes + commentBytes;
    }
    return entries.length === count ? entries : damaged('entries are missing');
  });
}

/** Fails unless the entry is stored in a way that can be read. */
export function checkReadable({ flags, method }: ZipEntry): void {
  if (flags & ENCRYPTED) fail('UNIMPLEMENTED', 'it is encrypted: unpack it, and zip it again');
  if (method === STORED || method === DEFLATED) return;
  const name = OTHER_METHODS[method] ?? `method ${method}`;
  fail('UNIMPLEMENTED', `it is compressed with ${name}: use numpy.savez or savez_compressed`);
}

export const isCompressed = ({ method }: ZipEntry): boolean => method !== STORED;

function checksumOf(data: Uint8Array): number {
  const stream = new ZipPassThrough('');
  stream.ondata = () => {};
  stream.push(data, true);
  return stream.crc | 0;
}

function inflate(stored: Uint8Array, size: number): Uint8Array {
  try {
    return inflateSync(stored, { out: new Uint8Array(size) });
  } catch (error) {
    return damaged((error as Error).message);
  }
}

export function readEntry(bytes: Uint8Array, entry: ZipEntry): Uint8Array {
  const start = guarded(() => {
    const view = viewOf(bytes);
    const at = entry.offset;
    if (view.getUint32(at, true) !== LOCAL_HEADER) damaged('an entry is not where it is listed');
    return at + 30 + view.getUint16(at + 26, true) + view.getUint16(at + 28, true);
  });
  const stored = bytes.subarray(start, start + entry.storedSize);
  const data = isCompressed(entry) ? inflate(stored, entry.size) : stored;
  return checksumOf(data) === entry.checksum ? data : fail('DATA_LOSS', 'its checksum is wrong');
}
