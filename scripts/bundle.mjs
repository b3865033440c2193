// Bundles js/ into dist/, with source maps.
import { readFileSync } from 'node:fs';
import { build } from 'rolldown';

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));

/** The other entry points import the main bundle, so that each class exists once. */
const shareBundles = {
  name: 'share-bundles',
  resolveId(path) {
    if (!/^(\.\.\/)+(npy\/)?index\.js$/.test(path)) return null;
    return { id: path.includes('npy') ? './npy.js' : './index.js', external: true };
  },
};

const bundle = (input, plugins = []) => ({
  input,
  plugins,
  // A library's build for browsers may rely on what an AudioWorklet lacks.
  platform: 'neutral',
  resolve: { mainFields: ['module', 'main'] },
  external: ['./embedded.js', /^node:/],
  makeAbsoluteExternalsRelative: false,
  checks: { pluginTimings: false },
  // What the model loader shares with the main bundle stays there, and not in a third file.
  preserveEntrySignatures: 'allow-extension',
  transform: { target: 'es2022', define: { VERSION: JSON.stringify(version) } },
  output: {
    dir: 'dist',
    chunkFileNames: ({ isDynamicEntry }) => (isDynamicEntry ? 'models.js' : '[name].js'),
    // Node prints the line that threw an uncaught error, which must not be the whole bundle.
    minify: { compress: true, mangle: true, codegen: { removeWhitespace: false } },
    sourcemap: true,
    comments: false,
  },
});

await build([
  bundle({ index: 'js/index.ts' }),
  bundle({ worker: 'js/worker.ts' }),
  bundle({ npy: 'js/npy/index.ts' }, [shareBundles]),
  bundle({ cli: 'js/cli/main.ts' }, [shareBundles]),
]);
