// Takes a file's bytes from a user, and says what is wrong with them.
import { strFromU8 } from 'fflate';
import { type ErrorCode, TensorletError } from '../base/errors.js';

export type FileBytes = ArrayBufferView | ArrayBufferLike;

export function fail(code: ErrorCode, message: string): never {
  throw new TensorletError(code, message);
}

/** Runs `body`, putting `place` in front of its errors and making each a `TensorletError`. */
export function within<R>(place: string, body: () => R): R {
  try {
    return body();
  } catch (cause) {
    const message = `${place}: ${(cause as Error).message}`;
    if (cause instanceof TensorletError) fail(cause.code, message);
    const code = cause instanceof RangeError ? 'RESOURCE_EXHAUSTED' : 'INVALID_ARGUMENT';
    throw new TensorletError(code, message, { cause });
  }
}

export function bytesOf(file: FileBytes): Uint8Array {
  if (ArrayBuffer.isView(file))
    return new Uint8Array(file.buffer, file.byteOffset, file.byteLength);
  if (/ArrayBuffer]$/.test(Object.prototype.toString.call(file))) return new Uint8Array(file);
  return fail('INVALID_ARGUMENT', "takes a file's bytes, as a Uint8Array or an ArrayBuffer");
}

export const viewOf = (bytes: Uint8Array): DataView =>
  new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

export const latin1 = (bytes: Uint8Array): string => strFromU8(bytes, true);

/** What people end up with in place of the file that they meant, by its first bytes. */
const LOOKALIKES: [RegExp, string][] = [
  [/^$/, 'is empty'],
  [/^(\xef\xbb\xbf)?\s*</, "is an HTML or XML page, perhaps a server's error page"],
  [/^\s*[{[]/, "is JSON, perhaps a server's error"],
  [/^version https:\/\/git-lfs/, 'is a Git LFS pointer'],
  [/^\x80/, 'is a Python pickle'],
  [/^.\x8b/, 'is compressed with gzip: expand it first'],
  [/^PK/, 'is a zip archive: use fromNpz'],
  [/^\x93NUMPY/, 'is a single array: use fromNpy'],
];

/** Fails unless the file starts with `magic`, or with as much of it as the file has room for. */
export function checkMagic(bytes: Uint8Array, magic: string, format: string): void {
  const start = latin1(bytes.subarray(0, 256));
  if (start && magic.startsWith(start.slice(0, magic.length))) return;
  const found = LOOKALIKES.find(([pattern]) => pattern.test(start));
  const seen = found?.[1] ?? `starts with ${JSON.stringify(start.slice(0, 12))}`;
  fail('INVALID_ARGUMENT', `not ${format} file: it ${seen}`);
}

export function checkLength(bytes: Uint8Array, needed: number, what: string): void {
  if (bytes.length >= needed) return;
  fail(
    'DATA_LOSS',
    `the file is cut off: it has ${bytes.length} bytes, but ${what} needs ${needed}`,
  );
}

/** Checks the options of a function that has only one. */
export function checkOption(options: unknown, name: string, type: 'number' | 'boolean'): void {
  if (typeof (options ?? {}) !== 'object')
    fail('INVALID_ARGUMENT', `the options must be { ${name} }`);
  for (const [key, value] of Object.entries(options ?? {})) {
    if (key !== name) fail('INVALID_ARGUMENT', `there is no option named "${key}", only ${name}`);
    if (value != null && typeof value !== type)
      fail('INVALID_ARGUMENT', `${name} must be a ${type}`);
  }
}
