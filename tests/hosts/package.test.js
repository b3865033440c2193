// The package as npm delivers it, and the C library as `make install` does.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import esbuild from 'esbuild';
import * as vite from 'vite';
import { dependency, emptyProject, projectWithTarball, ROOT, run } from './installed.js';

const { folder, tarball } = projectWithTarball();
const tool = (name) => dependency(`.bin/${name}`);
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

for (const [version, tsc] of [
  ['5.7', dependency('typescript-5.7/bin/tsc')],
  ['5.9', dependency('typescript-5.9/bin/tsc')],
  ['7', join(ROOT, 'node_modules/.bin/tsc')],
]) {
  test(`the types of every entry compile under TypeScript ${version}`, () => {
    const flags = '--noEmit --strict --module nodenext --target es2022 --lib es2022,dom';
    run(tsc, [...flags.split(' '), 'types.ts'], folder);
  });
}

test('each entry has types that compile alone', () => {
  const flags = '--noEmit --strict --module preserve --target es2022 --lib es2022,dom';
  for (const entry of ['tensorlet', 'tensorlet/core', 'tensorlet/modules', 'tensorlet/npy']) {
    writeFileSync(join(folder, 'alone.ts'), `export * from '${entry}';`);
    run(join(ROOT, 'node_modules/.bin/tsc'), [...flags.split(' '), 'alone.ts'], folder);
  }
});

test('with no bundler, the scripts of an entry arrive in two rounds', () => {
  const importsOf = (file) =>
    readFileSync(join(folder, 'node_modules/tensorlet/dist', file), 'utf8').match(
      /(?<=^import .*")\.\/[^"]+/gm,
    ) ?? [];
  for (const entry of ['index.js', 'core.js']) {
    const chunks = importsOf(entry);
    assert.ok(chunks.length > 0 && chunks.length <= 4, `${entry} imports ${chunks}`);
    assert.deepEqual(
      chunks.flatMap(importsOf).filter((it) => !chunks.includes(it)),
      [],
    );
  }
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
    import { createContext as createCore } from 'tensorlet/core';
    import { products } from 'tensorlet/modules';
    Promise.all([createContext(), createCore({ use: [products] })]).then((contexts) =>
      console.log(contexts.map((tl) => tl.dot([1, 2], [3, 4]).item()).join()));`;
  writeFileSync(join(folder, 'server.js'), source);
  const build = { ssr: 'server.js', outDir: 'ssr' };
  await vite.build({ root: folder, logLevel: 'error', build, ssr: { noExternal: true } });
  const options = { bundle: true, platform: 'node', logLevel: 'error', absWorkingDir: folder };
  await esbuild.build({ ...options, entryPoints: ['server.js'], outfile: 'ssr/bundle.cjs' });
  for (const file of ['ssr/server.js', 'ssr/bundle.cjs']) {
    assert.equal(run(process.execPath, [file], folder), '11,11\n');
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
