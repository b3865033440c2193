// Appends the section by which the loader knows a binary's version and variant.
import { appendFileSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';

const file = process.argv[2];
const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
const name = 'tensorlet';
const body = Buffer.from(`${String.fromCharCode(name.length)}${name}${version} ${basename(file)}`);
appendFileSync(file, Buffer.concat([Buffer.from([0, body.length]), body]));
