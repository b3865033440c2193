// Not TextDecoder: it rejects shared memory, and an AudioWorklet has none.
import { length, read, write } from '@protobufjs/utf8';

/** A string, or its bytes. */
export type Text = string | Uint8Array;

export const decodeText = (bytes: Uint8Array): string => read(bytes, 0, bytes.length);

export const byteLength = (text: Text): number =>
  typeof text === 'string' ? length(text) : text.length;

/** Gives the number of bytes. */
export function writeText(text: Text, to: Uint8Array, at: number): number {
  if (typeof text === 'string') return write(text, to, at);
  to.set(text, at);
  return text.length;
}

export function encodeText(text: string): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(length(text));
  write(text, bytes, 0);
  return bytes;
}
