/** A module of Node's, or undefined on any other host. Bundlers see no import to resolve. */
export const nodeModule: NodeJS.Process['getBuiltinModule'] = (name: string) =>
  globalThis.process?.getBuiltinModule?.(name) as never;

/** Firefox's engine alone has this class, in pages, workers and worklets alike. */
export const isSpiderMonkey = (): boolean => 'InternalError' in globalThis;

/** What `value` is, such as 'ArrayBuffer', whichever realm made it. */
export const classOf = (value: unknown): string =>
  Object.prototype.toString.call(value).slice(8, -1);

/** The bytes of a buffer or a view, in place; undefined for anything else. */
export function bytesOf(value: unknown): Uint8Array | undefined {
  if (ArrayBuffer.isView(value))
    return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  return classOf(value).endsWith('ArrayBuffer') ? new Uint8Array(value as ArrayBuffer) : undefined;
}
