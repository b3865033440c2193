// symbols.mjs FOLDER OBJECT...: from the objects of the modules, works out which symbols each uses
// from outside, and writes for the core and each module the linker options that export them.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { MODULES } from './output.mjs';

/** The rest come from the C library, or from the loader: see js/wasm/link.ts, and the imports in C. */
const FROM_CORE = /^tl_(?!js_(now|transfer|run_code)$)/;

const nm = `${String(execFileSync('em-config', ['LLVM_ROOT'])).trim()}/llvm-nm`;
const [folder, ...objects] = process.argv.slice(2);
const listing = execFileSync(nm, ['--extern-only', '--print-file-name', ...new Set(objects)]);
const owners = new Map();
const uses = [];
for (const [, path, kind, symbol] of String(listing).matchAll(/^(\S+):.* (\w) (\S+)$/gm)) {
  const module = path.match(/(?:modules|families)\/(\w+)/)[1];
  if (kind === 'U') uses.push({ module, symbol });
  else owners.set(symbol, module);
}

mkdirSync(folder, { recursive: true });
for (const owner of [...MODULES, 'core']) {
  const wanted = uses
    .filter(({ module, symbol }) => module !== owner && (owners.get(symbol) ?? 'core') === owner)
    .filter(({ symbol }) => owner !== 'core' || FROM_CORE.test(symbol))
    .map(({ symbol }) => `--export=${symbol}\n`);
  writeFileSync(`${folder}/${owner}.rsp`, [...new Set(wanted)].sort().join(''));
}
