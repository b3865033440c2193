// Appends to a binary the custom section by which the loader knows its version and its name.
import { appendFileSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';

const CUSTOM_SECTION = 0;

const [file] = process.argv.slice(2);
const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
/** Each part is under 128 bytes, so its size takes one. */
const sized = (bytes) => [bytes.length, ...bytes];
const body = [...sized(Buffer.from('tensorlet')), ...Buffer.from(`${version} ${basename(file)}`)];
appendFileSync(file, Buffer.from([CUSTOM_SECTION, ...sized(body)]));
