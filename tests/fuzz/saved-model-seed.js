// A SavedModel as one input of savedmodel.c.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { delimited, message } from '../js/support/graphdef.js';

const FILES = { 100: /\.index$/, 101: /\.data-/, 102: /^assets.*\.(txt|csv)$/ };

/** The fields of a message that holds only varints and delimited ones. */
function* fieldsOf(bytes) {
  let at = 0;
  const varint = () => {
    let value = 0;
    for (let scale = 1, more = true; more; scale *= 128) {
      more = bytes[at] > 127;
      value += (bytes[at++] & 127) * scale;
    }
    return value;
  };
  while (at < bytes.length) {
    const [start, key, value] = [at, varint(), varint()];
    const body = bytes.subarray(at, key % 8 === 2 ? at + value : at);
    at += body.length;
    yield { number: key >> 3, body, whole: bytes.subarray(start, at) };
  }
}

/** `rules` gives, by field number, null to drop a field or the rules within it. */
const pruned = (bytes, rules) =>
  message(
    Array.from(fieldsOf(bytes), ({ number, body, whole }) => {
      if (!(number in rules)) return whole;
      const within = typeof rules[number] === 'function' ? rules[number](body) : rules[number];
      return within ? delimited(number, pruned(body, within)) : Buffer.alloc(0);
    }),
  );

// Most of a small model is never read: descriptions of ops, Python's objects, and annotations.
const NODE = { 5: (entry) => entry[2] !== '_'.charCodeAt(0) && {}, 6: null };
const FUNCTION = (body) => !body.includes('SaveV2') && { 3: NODE, 5: null, 7: null };
const UNREAD = { 2: { 1: null, 2: { 1: NODE, 2: { 1: FUNCTION }, 5: null }, 7: null } };

export function packSavedModel(folder) {
  const paths = readdirSync(folder, { recursive: true }).sort();
  const others = Object.entries(FILES).flatMap(([number, pattern]) => {
    const path = paths.findLast((it) => pattern.test(it));
    return path ? [delimited(Number(number), readFileSync(join(folder, path)))] : [];
  });
  return message(pruned(readFileSync(join(folder, 'saved_model.pb')), UNREAD), others);
}
