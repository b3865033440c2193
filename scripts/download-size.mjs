// Prints what a page downloads, gzipped: the JS and the largest wasm. With --check, it
// fails above the limit.
import { readdirSync, readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';

const LIMIT = 170_000;
const gzipped = (name) => gzipSync(readFileSync(`dist/${name}`), { level: 9 }).length;
const kB = (bytes) => `${(bytes / 1000).toFixed(1)} kB`;

const js = gzipped('index.js');
const binaries = readdirSync('dist').filter((name) => name.endsWith('.wasm'));
const wasm = Math.max(...binaries.map(gzipped));
console.log(
  `Download, gzipped: ${kB(js + wasm)} (JS ${kB(js)}, wasm ${kB(wasm)}); limit ${kB(LIMIT)}`,
);
console.log(`Loading a model from files or a URL fetches ${kB(gzipped('models.js'))} more.`);
if (process.argv.includes('--check') && js + wasm > LIMIT) process.exitCode = 1;
