// Not TextDecoder: it rejects shared memory, and an AudioWorklet has none.
import { length, read, write } from '@protobufjs/utf8';

export const decodeText = (bytes: Uint8Array): string => read(bytes, 0, bytes.length);

export function encodeText(text: string): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(length(text));
  write(text, bytes, 0);
  return bytes;
}
