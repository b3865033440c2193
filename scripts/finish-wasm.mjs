// Gives a binary's exports their short names (unless --names), drops those that only Emscripten's
// own JS would call, and appends the section by which the loader knows its version and variant.
import { readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { SHORT_NAMES } from './short-names.mjs';

const [CUSTOM_SECTION, EXPORT_SECTION] = [0, 7];
const UNUSED = /em_lib_deps|stack_alloc|stack_get|function_table/;

const [file, option] = process.argv.slice(2);
const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
const bytes = readFileSync(file);
let at = 8;

function readNumber() {
  const byte = bytes[at++];
  return byte < 128 ? byte : byte - 128 + 128 * readNumber();
}

function readSized() {
  const size = readNumber();
  at += size;
  return bytes.subarray(at - size, at);
}

const number = (n) => (n < 128 ? [n] : [128 + (n % 128), ...number(n >> 7)]);
const sized = (items) => [...number(items.length), ...items];
const section = (id, body) => Buffer.from([id, ...sized(body)]);

function rewriteExports() {
  readNumber();
  const kept = Array.from({ length: readNumber() }, () => {
    const name = String(readSized());
    const shown = (option !== '--names' && SHORT_NAMES.get(name)) || name;
    const entry = [...sized(Buffer.from(shown)), bytes[at++], ...number(readNumber())];
    return UNUSED.test(name) ? [] : [entry];
  }).flat();
  return section(EXPORT_SECTION, [...number(kept.length), ...kept.flat()]);
}

while (bytes[at++] !== EXPORT_SECTION) readSized();
const before = bytes.subarray(0, at - 1);
const exported = rewriteExports();
const label = [...sized(Buffer.from('tensorlet')), ...Buffer.from(`${version} ${basename(file)}`)];
writeFileSync(
  file,
  Buffer.concat([before, exported, bytes.subarray(at), section(CUSTOM_SECTION, label)]),
);
