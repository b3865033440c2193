// UTF-8, from libraries that also work in an AudioWorklet, which has no TextDecoder or TextEncoder.
import { utf8toStringLoose } from '@exodus/bytes/utf8.js';
import { length, write } from '@protobufjs/utf8';

/** A string, or its bytes. */
export type Text = string | Uint8Array;

/** A bad byte becomes U+FFFD. It decodes a copy, since browsers refuse shared memory. */
export const decodeText = (bytes: Uint8Array): string => utf8toStringLoose(new Uint8Array(bytes));

export const byteLength = (text: Text): number =>
  typeof text === 'string' ? length(text) : text.length;

/** Gives the number of bytes. Half a surrogate pair becomes U+FFFD. */
export function writeText(text: Text, to: Uint8Array, at: number): number {
  if (typeof text === 'string') return write(text.toWellFormed(), to, at);
  to.set(text, at);
  return text.length;
}

export function encodeText(text: string): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(length(text));
  writeText(text, bytes, 0);
  return bytes;
}
