import assert from 'node:assert/strict';
import { test } from 'node:test';
import { build } from 'esbuild';
import { filesIn } from './support/examples.js';

/** By file, those that it imports as it loads. Imports of types are gone by then. */
async function importsByFile() {
  const { metafile } = await build({
    entryPoints: [...filesIn('js', '.ts'), ...filesIn('modules', '.ts')],
    tsconfigRaw: { compilerOptions: { verbatimModuleSyntax: true } },
    bundle: true,
    splitting: true,
    format: 'esm',
    packages: 'external',
    outdir: 'unwritten',
    write: false,
    metafile: true,
    logLevel: 'silent',
  });
  const isStatic = ({ kind, external }) => kind === 'import-statement' && !external;
  return new Map(
    Object.entries(metafile.inputs).map(([file, { imports }]) => [
      file,
      imports.filter(isStatic).map(({ path }) => path),
    ]),
  );
}

function cyclesIn(imports) {
  const cycles = [];
  const visited = new Set();
  const visit = (file, trail) => {
    if (trail.includes(file)) cycles.push([...trail.slice(trail.indexOf(file)), file].join(' > '));
    if (visited.has(file)) return;
    visited.add(file);
    for (const next of imports.get(file)) visit(next, [...trail, file]);
  };
  for (const file of imports.keys()) visit(file, []);
  return cycles;
}

test('js/ and modules/ have no cycle of imports at run time', async () => {
  const imports = await importsByFile();
  assert.deepEqual(cyclesIn(imports), []);
  imports.get('js/base/errors.ts').push('js/index.ts');
  assert.notDeepEqual(cyclesIn(imports), [], 'a cycle would go unseen');
});
