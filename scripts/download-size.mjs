// Prints the most that a page downloads, gzipped: the JS and the largest wasm.
import { readdirSync, readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';

const gzipped = (name) => gzipSync(readFileSync(`dist/${name}`), { level: 9 }).length;
const kB = (bytes) => `${(bytes / 1000).toFixed(1)} kB`;

const js = gzipped('index.js');
const wasm = Math.max(
  ...readdirSync('dist')
    .filter((name) => name.endsWith('.wasm'))
    .map(gzipped),
);
const onDemand = gzipped('models.js') + gzipped('worker.js');
const total = js + wasm + onDemand;
console.log(
  `Download, gzipped: ${kB(js + wasm)} (JS ${kB(js)}, wasm ${kB(wasm)}); ` +
    `${kB(total)} with the model loader and the worker`,
);
