// The package as npm delivers it, and the C library as `make install` does.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import esbuild from 'esbuild';
import * as vite from 'vite';
import { emptyProject, projectWithTarball, ROOT, run } from './installed.js';

const { folder, tarball } = projectWithTarball();
const tool = (name) => fileURLToPath(new URL(`node_modules/.bin/${name}`, import.meta.url));
/** The machine's own, and the toolchain's newer one. */
const NODES = [...new Set([process.execPath, process.env.OTHER_NODE ?? process.execPath])];

function assertUsable(project) {
  const [, example, printed] = readFileSync(join(ROOT, 'README.md'), 'utf8').match(
    /```js\n(.*?)```\s*```text\n(.*?)```/s,
  );
  writeFileSync(join(project, 'example.js'), example);
  for (const node of NODES) assert.equal(run(node, ['example.js'], project), printed);
  assert.match(run('npx', ['--no-install', '--', 'tensorlet', '--help'], project), /inspect/);
}

test('the tarball needs no dependency and no install script', () => {
  const { dependencies, scripts } = JSON.parse(
    readFileSync(join(folder, 'node_modules/tensorlet/package.json')),
  );
  assert.equal(dependencies, undefined);
  assert.deepEqual(
    Object.keys(scripts).filter((name) => /install/.test(name)),
    [],
  );
  assertUsable(folder);
});

test('a git URL installs, building through prepare', () => {
  const project = emptyProject();
  run('npm', ['install', `git+${pathToFileURL(ROOT)}`], project);
  assertUsable(project);
});

test('publint and arethetypeswrong find nothing', () => {
  run(tool('publint'), ['--strict', tarball], folder);
  run(tool('attw'), [tarball], ROOT);
});

test('TypeScript knows what data() returns', () => {
  const flags = '--noEmit --strict --module nodenext --target esnext'.split(' ');
  run(join(ROOT, 'node_modules/.bin/tsc'), [...flags, 'types.ts'], folder);
});

test('require works where Node allows it', () => {
  const script = `process.features.require_module === false ? console.log(3) :
    require('tensorlet').createContext().then((tl) => console.log(tl.add(1, 2).item()))`;
  for (const node of NODES) {
    assert.equal(run(node, ['--input-type=commonjs', '--eval', script], folder), '3\n');
  }
});

test('server-side rendering and server bundles work', async () => {
  const source = `import { createContext } from 'tensorlet';
    createContext().then((tl) => console.log(tl.add(1, 2).item()));`;
  writeFileSync(join(folder, 'server.js'), source);
  const build = { ssr: 'server.js', outDir: 'ssr' };
  await vite.build({ root: folder, logLevel: 'error', build, ssr: { noExternal: true } });
  const options = { bundle: true, platform: 'node', logLevel: 'error', absWorkingDir: folder };
  await esbuild.build({ ...options, entryPoints: ['server.js'], outfile: 'ssr/bundle.cjs' });
  for (const file of ['ssr/server.js', 'ssr/bundle.cjs']) {
    assert.equal(run(process.execPath, [file], folder), '3\n');
  }
});

test('the C example builds against an installed library', () => {
  const prefix = emptyProject();
  run('make', ['install', `PREFIX=${prefix}`], ROOT);
  const example = join(ROOT, 'examples/row_means.c');
  run(
    'emcc',
    [
      '-Iinclude',
      example,
      '-Llib',
      '-ltensorlet',
      '-sALLOW_MEMORY_GROWTH',
      '-sSTACK_SIZE=256KB',
      '-o',
      'main.cjs',
    ],
    prefix,
  );
  assert.equal(run(process.execPath, ['main.cjs'], prefix), '2 20\n');
});
