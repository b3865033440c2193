// Prints what a page downloads, gzipped, when Vite has built it: its scripts, the worker, and the
// largest variant of each binary. It fails if the core is over its limit.
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';

const { build } = await import(createRequire(resolve('tests/hosts/package.json')).resolve('vite'));

const CORE_LIMIT = 100_000;
const ROOT = 'build/download-size';

const withModules = (names) => `import { createContext } from 'tensorlet/core';
import { ${names} } from 'tensorlet/modules';
globalThis.tl = await createContext({ use: [${names}] });`;
const from = (entry) => `import { createContext } from '${entry}';
globalThis.tl = await createContext();`;

const APPS = {
  'tensorlet/core': from('tensorlet/core'),
  'with series and streams': withModules('series, streams'),
  tensorlet: from('tensorlet'),
};

async function measure(source) {
  writeFileSync(`${ROOT}/main.js`, source);
  const { output } = await build({ root: ROOT, logLevel: 'error', build: { write: false } });
  const scripts = output.map((file) => file.code).join();
  const sizes = new Map();
  for (const file of output) {
    // Of the scripts that load on demand, only the worker is fetched at the start.
    if (file.isDynamicEntry || !/\.(js|wasm)$/.test(file.fileName)) continue;
    // Vite copies the binaries of all modules, though nothing refers to those that are not used.
    if (!file.code && !scripts.includes(basename(file.fileName))) continue;
    const name = (file.names?.[0] ?? file.fileName).replace(/-relaxed|-threads/g, '');
    const bytes = gzipSync(file.code ?? file.source, { level: 9 }).length;
    sizes.set(name, Math.max(bytes, sizes.get(name) ?? 0));
  }
  const total = (ending) =>
    [...sizes].reduce((sum, [name, bytes]) => sum + (name.endsWith(ending) ? bytes : 0), 0);
  return { js: total('.js'), wasm: total('.wasm') };
}

rmSync(ROOT, { recursive: true, force: true });
mkdirSync(`${ROOT}/node_modules`, { recursive: true });
symlinkSync(resolve('.'), `${ROOT}/node_modules/tensorlet`);
writeFileSync(`${ROOT}/index.html`, '<script type="module" src="./main.js"></script>');

const kB = (bytes) => `${(bytes / 1000).toFixed(1)} kB`;
for (const [name, source] of Object.entries(APPS)) {
  const { js, wasm } = await measure(source);
  console.log(`${name}: ${kB(js + wasm)} (JS ${kB(js)}, wasm ${kB(wasm)})`);
  if (name === 'tensorlet/core' && js + wasm > CORE_LIMIT) {
    console.error(`The core is over ${kB(CORE_LIMIT)}: move something to a module.`);
    process.exitCode = 1;
  }
}
rmSync(ROOT, { recursive: true });
