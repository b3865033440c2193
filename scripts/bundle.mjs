// Bundles js/ into dist/, with source maps.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { build } from 'rolldown';

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));

const bundle = (input) => ({
  input,
  // A library's build for browsers may rely on what an AudioWorklet lacks.
  platform: 'neutral',
  resolve: { mainFields: ['module', 'main'] },
  external: ['./embedded.js', /^node:/],
  makeAbsoluteExternalsRelative: false,
  checks: { pluginTimings: false },
  preserveEntrySignatures: 'allow-extension',
  transform: { target: 'es2022', define: { VERSION: JSON.stringify(version) } },
  output: {
    dir: 'dist',
    chunkFileNames: ({ isDynamicEntry }) => (isDynamicEntry ? 'models.js' : 'shared-[name].js'),
    // Node prints the line that threw an uncaught error, which must not be the whole bundle.
    minify: { compress: true, mangle: true, codegen: { removeWhitespace: false } },
    sourcemap: true,
    comments: { legal: false, jsdoc: false, annotation: true },
  },
});

for (const name of readdirSync('dist').filter((it) => it.startsWith('shared-')))
  rmSync(`dist/${name}`);
await build([
  // One build, so that each class exists once whichever entry points a program imports.
  bundle({
    index: 'js/index.ts',
    core: 'js/core.ts',
    modules: 'js/modules.ts',
    npy: 'js/npy/index.ts',
    cli: 'js/cli/main.ts',
  }),
  bundle({ worker: 'js/wasm/worker.ts' }),
]);
