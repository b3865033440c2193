// Bundles js/ into dist/, with source maps.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { build } from 'rolldown';

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));

/** Code that entry points share is split by who needs it. A part is named for a source in it. */
const CHUNK_NAMES = {
  'js/tensor/tensor.ts': 'shared-tensor',
  'js/tensor/dispatch.ts': 'shared-ops',
  'js/context/context.ts': 'shared-context',
  'js/generated/graphs.code.ts': 'shared-modules',
};

function chunkFileNames({ isDynamicEntry, moduleIds, name }) {
  if (isDynamicEntry) return name === 'tfjs-files' ? 'tfjs-models.js' : 'models.js';
  const source = Object.keys(CHUNK_NAMES).find((path) => moduleIds.includes(resolve(path)));
  return `${CHUNK_NAMES[source] ?? 'shared-[name]'}.js`;
}

/** The command line imports the package's entry points, as any program does. */
const ENTRY_FILES = { '../index.js': './index.js', '../npy/index.js': './npy.js' };

const bundle = (input, paths = {}) => ({
  input,
  // A library's build for browsers may rely on what an AudioWorklet lacks.
  platform: 'neutral',
  resolve: { mainFields: ['module', 'main'] },
  external: ['./embedded.js', /^node:/, ...Object.keys(paths)],
  makeAbsoluteExternalsRelative: false,
  checks: { pluginTimings: false },
  preserveEntrySignatures: 'allow-extension',
  transform: { target: 'es2022', define: { VERSION: JSON.stringify(version) } },
  output: {
    dir: 'dist',
    paths,
    chunkFileNames,
    // Node prints the line that threw an uncaught error, which must not be the whole bundle.
    minify: { compress: true, mangle: true, codegen: { removeWhitespace: false } },
    sourcemap: true,
    comments: { legal: false, jsdoc: false, annotation: true },
  },
});

for (const name of readdirSync('dist')) {
  if (/\.js(\.map)?$/.test(name) && name !== 'embedded.js') rmSync(`dist/${name}`);
}
await build([
  // One build, so that each class exists once whichever entry points a program imports.
  bundle({
    index: 'js/index.ts',
    core: 'js/core.ts',
    modules: 'js/modules.ts',
    npy: 'js/npy/index.ts',
  }),
  bundle({ cli: 'js/cli/main.ts' }, ENTRY_FILES),
  bundle({ worker: 'js/wasm/worker.ts' }),
]);
